from typing import Annotated

from typer import Option

import pipeline
from pipeline.cli.options import CacheFolder, Device, Dtype, Jobs, Json, Kernels, Names, Scheduler
from pipeline.cli.output import report


def gram(
    names: Names = None,
    kernels: Kernels = None,
    against: Annotated[
        str | None, Option(metavar="NAME", help="Take the columns from this data set.")
    ] = None,
    dtype: Dtype = "float32",
    device: Device = None,
    scheduler: Scheduler = None,
    cache: CacheFolder = None,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Compute Gram matrices, and say where they are."""
    with pipeline.scheduler(scheduler):
        results = pipeline.gram(
            names, kernels, against=against, dtype=dtype, device=device, cache=cache
        )
    report(results, as_json, lambda g: f"{g.name} {g.kernel}{' (cached)' * g.cached}: {g.matrix}")
