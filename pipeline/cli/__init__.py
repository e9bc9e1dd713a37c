"""The command line: one file a verb, each a thin layer over one call of `pipeline`."""

import io
import sys
import warnings

import typer

from pipeline.cli import cache, evaluate, export, gram, parse, predict, show, table, train
from pipeline.errors import InputError, InputWarning

app = typer.Typer(
    help="Kernels and kernel machines for protein-protein interactions.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for verb in (
    parse.parse,
    table.table,
    gram.gram,
    evaluate.evaluate,
    show.show,
    export.export,
    train.train,
    predict.predict,
):
    app.command()(verb)
app.add_typer(cache.app, name="cache")


def main() -> None:
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    warnings.simplefilter("always", InputWarning)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack Greek letters
    try:
        app(prog_name="python -m pipeline")
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        remedy = "Check the path, its permissions and the free disk space, and run this again."
        print(f"error: {place}{error.strerror or error}. {remedy}", file=sys.stderr)
        sys.exit(2)
    except MemoryError as error:
        print(
            f"error: out of memory ({error}). Use fewer kernels, rows or --jobs.", file=sys.stderr
        )
        sys.exit(2)
