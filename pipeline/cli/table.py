from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import pipeline
from pipeline.cli import options
from pipeline.cli.output import report
from pipeline.runtime.outputs import printable

if TYPE_CHECKING:
    from pipeline.workflow.table import StoredTable

NAMED_COLUMNS = 10


def table(
    file: Annotated[Path, Argument(metavar="FILE", help="A CSV or TSV file of numbers.")],
    label: Annotated[str, Option(metavar="COLUMN", help="The column of classes.")],
    id: Annotated[str | None, Option(metavar="COLUMN", help="The column of sample ids.")] = None,
    group: Annotated[
        str | None, Option(metavar="COLUMN", help="What a fold must not split, such as a patient.")
    ] = None,
    positive: Annotated[str | None, Option(help="The label of the positive class.")] = None,
    name: Annotated[str | None, Option(help="Default: the file's.")] = None,
    transposed: Annotated[bool, Option("--transposed", help="Samples are in columns.")] = False,
    decimal: options.Decimal = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Leave this column out. May repeat.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="A feature that looks like ids or row numbers. May repeat."),
    ] = None,
    replace: options.Replace = False,
    cache: options.CacheFolder = None,
    as_json: options.Json = False,
) -> None:
    """Store a numeric table as a data set."""
    stored = pipeline.table(
        file,
        label,
        id=id,
        group=group,
        positive=positive,
        name=name,
        transposed=transposed,
        decimal=decimal,
        ignore=ignore,
        keep=keep,
        replace=replace,
        cache=cache,
    )
    report([stored], as_json, summary)


def summary(stored: "StoredTable") -> str:
    """Say in one line what was read, and each choice that was made for the user."""
    line = f"{stored.name}: {stored.pairs:,} samples, {stored.positives:,} positive"
    if stored.positive is not None:
        line += f" ({stored.positive})"
    line += f", {stored.features:,} {'feature' if stored.features == 1 else 'features'}"
    if stored.group is not None:
        line += f"; {stored.documents:,} groups by {stored.group}"
    if stored.left_out:
        line += f"; left out {', '.join(stored.left_out[:NAMED_COLUMNS])}"
    if len(stored.left_out) > NAMED_COLUMNS:
        line += f" and {len(stored.left_out) - NAMED_COLUMNS:,} more"
    return printable(line)
