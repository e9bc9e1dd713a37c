from pathlib import Path
from typing import Annotated

from typer import Option

import pipeline
from pipeline.cli import options
from pipeline.cli.output import report


def train(
    out: Annotated[Path, Option(metavar="MODEL", help="The model file to write.")],
    names: options.Names = None,
    kernels: options.Kernels = None,
    method: Annotated[str | None, Option(metavar="SPEC", help=options.METHOD_NAMES)] = None,
    preset: options.Preset = None,
    labels: options.Labels = "binary",
    helpers: options.Helpers = None,
    seed: options.Seed = 0,
    repair: options.Repair = True,
    code: options.Code = None,
    device: options.Device = None,
    cache: options.CacheFolder = None,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Train one model on the named data sets. By default: the fast preset."""
    trained = pipeline.train(
        names,
        kernels,
        method,
        out=out,
        preset=preset,
        labels=labels,
        helpers=helpers,
        seed=seed,
        repair=repair,
        device=device,
        cache=cache,
    )
    line = "{0.model}: {0.method} on {0.rows:,} rows, of which {0.support_vectors:,} support it"
    report([trained], as_json, line.format, [out])
