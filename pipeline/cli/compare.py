from pathlib import Path
from typing import Annotated

from typer import Argument

import pipeline
from pipeline.cli import options
from pipeline.cli.output import print_json


def compare(
    a: Annotated[Path, Argument(metavar="A", help="A folder that `evaluate --save` wrote.")],
    b: Annotated[Path, Argument(metavar="B", help="Another, with the same rows.")],
    seed: options.Seed = 0,
    table: options.TableFile = None,
    cache: options.UnusedCache = None,
    as_json: options.Json = False,
) -> None:
    """Test whether one saved run beats another, in F1 and in AUC."""
    comparisons = pipeline.compare(a, b, seed=seed, table=table, cache=cache)
    if as_json:
        print_json(comparisons)
    else:
        from pipeline.report.tables import comparison_table
        from pipeline.report.terminal import print_tables

        print_tables([comparison_table(comparisons)])
