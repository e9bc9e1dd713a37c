"""The `gram` command."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

import pipeline
from pipeline.cli import options
from pipeline.cli.output import report

if TYPE_CHECKING:
    from pipeline.data.grams import Gram


def line(made: "Gram") -> str:
    note = " (cached)" if made.cached else ""
    return f"{made.name} {made.kernel}{note}: {made.matrix}"


def gram(
    names: options.Names = None,
    kernels: options.Kernels = None,
    against: Annotated[
        str | None, Option(metavar="NAME", help="Take the columns from this data set.")
    ] = None,
    dtype: options.Dtype = "float32",
    code: options.Code = None,
    device: options.Device = None,
    scheduler: options.Scheduler = None,
    cache: options.CacheFolder = None,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Compute Gram matrices, and say where they are."""
    with pipeline.scheduler(scheduler):
        results = pipeline.gram(
            names, kernels, against=against, dtype=dtype, device=device, cache=cache
        )
    report(results, as_json, line)
