"""The `cache list`, `cache verify` and `cache remove` commands."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

import pipeline
from pipeline.cli import options
from pipeline.cli.output import report

if TYPE_CHECKING:
    from pipeline.workflow.housekeeping import Stored

app = Typer(help="List, verify or remove what is in the cache.", no_args_is_help=True)


def line(stored: "Stored") -> str:
    address = "/".join(filter(None, (stored.name, stored.entry)))
    detail = stored.fault or stored.kernel or ""
    return f"{stored.state:10} {stored.bytes / 1e6:10,.1f} MB  {address}  {detail}".rstrip()


@app.command("list")
def list_entries(
    names: options.Names = None, cache: options.CacheFolder = None, as_json: options.Json = False
) -> None:
    """Show each entry's state and size."""
    report(pipeline.list_cache(names, cache=cache), as_json, line)


@app.command()
def verify(
    names: options.Names = None, cache: options.CacheFolder = None, as_json: options.Json = False
) -> None:
    """Compare every byte with its checksum. Exits with status 1 if anything is damaged."""
    results = pipeline.verify_cache(names, cache=cache)
    report(results, as_json, line)
    if any(stored.state == "damaged" for stored in results):
        raise Exit(1)


@app.command()
def remove(
    names: Annotated[
        list[str] | None,
        Argument(metavar="[NAME]...", help="A data set, or one entry as `cache list` shows it."),
    ] = None,
    kernels: options.Kernels = None,
    stale: Annotated[
        bool, Option("--stale", help="Only what is stale, damaged or unfinished.")
    ] = False,
    code: options.Code = None,
    cache: options.CacheFolder = None,
    as_json: options.Json = False,
) -> None:
    """Remove data sets or entries."""
    removed = pipeline.remove_from_cache(names, kernels=kernels, stale=stale, cache=cache)
    report(removed, as_json, lambda stored: f"removed {stored.path}")
