"""The command line: one file a verb, each a thin layer over one call of `pipeline`."""

import atexit
import gc
import io
import signal
import sys
import warnings
from typing import Annotated, NoReturn

import typer

import pipeline
from pipeline.cli import (
    cache,
    compare,
    evaluate,
    export,
    gram,
    listing,
    parse,
    predict,
    show,
    table,
    tag,
    train,
)
from pipeline.errors import InputError, InputWarning

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for verb in (
    predict.predict,
    tag.tag,
    parse.parse,
    table.table,
    gram.gram,
    evaluate.evaluate,
    compare.compare,
    train.train,
    show.show,
    export.export,
    listing.kernels,
    listing.methods,
):
    app.command()(verb)
app.add_typer(cache.app, name="cache")


def print_version(wanted: bool) -> None:
    if wanted:
        print(f"ppi-kernels {pipeline.__version__}")
        raise typer.Exit


@app.callback()
def program(
    version: Annotated[
        bool, typer.Option("--version", callback=print_version, help="Print the version.")
    ] = False,
) -> None:
    """Find protein-protein interactions in papers, with kernels and kernel machines."""


def fail(message: str) -> NoReturn:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(2)


def main() -> None:
    """Run the command line, and turn what a user can mend into a message and exit status 2."""
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    warnings.simplefilter("always", InputWarning)
    atexit.register(gc.freeze)  # a last collection over Numba's objects takes a tenth of a second
    # An exception unwinds the stack, which removes half-written files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack Greek letters
    try:
        app()
    except InputError as error:
        fail(str(error))
    except OSError as error:
        location = f"{error.filename}: " if error.filename else ""
        remedy = "Check the path, its permissions and the free disk space, and run this again."
        fail(f"{location}{error.strerror or error}. {remedy}")
    except MemoryError as error:
        fail(f"out of memory ({error}). Use fewer kernels or --jobs, or --method linear.")
