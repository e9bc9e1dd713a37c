from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import pipeline
from pipeline.cli import options
from pipeline.cli.output import report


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
        cache=cache,
    )
    report([stored], as_json, lambda t: f"{t.name}: {t.pairs:,} samples, {t.positives:,} positive")
