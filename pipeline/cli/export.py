from pathlib import Path
from typing import Annotated

from typer import Option

import pipeline
from pipeline.cli import options
from pipeline.cli.output import report


def export(
    name: options.Name,
    format: Annotated[str, Option(metavar="libsvm|mat|npz|features|conllu|penn")],
    out: Annotated[Path, Option(help="A folder for libsvm and features, otherwise a file.")],
    kernels: options.Kernels = None,
    seed: options.Seed = 0,
    splits: options.Splits = 10,
    folds: options.Folds = None,
    dtype: options.Dtype = "float32",
    device: options.Device = None,
    labels: options.Labels = "binary",
    code: options.Code = None,
    cache: options.CacheFolder = None,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Write matrices, features or parses for other tools."""
    files = pipeline.export(
        name,
        kernels,
        format=format,
        out=out,
        seed=seed,
        splits=splits,
        folds=folds,
        dtype=dtype,
        device=device,
        labels=labels,
        cache=cache,
    )
    report(files, as_json, str, [out])
