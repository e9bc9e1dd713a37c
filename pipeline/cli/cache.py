from typing import Annotated, Any

from typer import Argument, Exit, Option, Typer

import pipeline
from pipeline.cli.options import CacheFolder, Json, Kernels, Names
from pipeline.cli.output import report

app = Typer(help="List, verify or remove what is in the cache.", no_args_is_help=True)


def line(stored: Any) -> str:
    address = "/".join(filter(None, (stored.name, stored.entry)))
    detail = stored.fault or stored.kernel or ""
    return f"{stored.state:10} {stored.bytes / 1e6:10,.1f} MB  {address}  {detail}".rstrip()


@app.command("list")
def list_entries(names: Names = None, cache: CacheFolder = None, as_json: Json = False) -> None:
    """Show each entry's state and size."""
    report(pipeline.list_cache(names, cache=cache), as_json, line)


@app.command()
def verify(names: Names = None, cache: CacheFolder = None, as_json: Json = False) -> None:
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
    kernels: Kernels = None,
    stale: Annotated[
        bool, Option("--stale", help="Only what is stale, damaged or unfinished.")
    ] = False,
    cache: CacheFolder = None,
    as_json: Json = False,
) -> None:
    """Remove data sets or entries."""
    removed = pipeline.remove_from_cache(names, kernels=kernels, stale=stale, cache=cache)
    report(removed, as_json, lambda stored: f"removed {stored.path}")
