from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import pipeline
from pipeline.cli import options
from pipeline.cli.output import print_json


def show(
    name: options.Name,
    pair: Annotated[str, Argument(metavar="PAIR", help="Its id, as in rows.tsv.")],
    kernels: options.Kernels = None,
    picture: Annotated[
        Path | None, Option(metavar="FILE", help="Also draw it, as .png, .svg or .pdf.")
    ] = None,
    code: options.Code = None,
    cache: options.CacheFolder = None,
    as_json: options.Json = False,
) -> None:
    """Show a pair's sentence, tree, dependency graph and features."""
    view = pipeline.show(name, pair, kernels, picture=picture, cache=cache)
    if as_json:
        print_json([view])
    else:
        from pipeline.report.pair_terminal import print_pair

        print_pair(view)
