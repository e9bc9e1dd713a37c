"""Print the tables of docs/performance.md, as Markdown. Peers are measured in the same run.

    python scripts/benchmark.py                   # all sections; downloads the five corpora
    python scripts/benchmark.py --corpora FOLDER --golub golub_train.csv --section gram

Intel MKL (the `benchmark` extra) and en_core_web_sm are peers if they are installed. The scratch
folder needs 20 GB.
"""

import contextlib
import os
import tempfile
import warnings
from pathlib import Path
from typing import Annotated

import typer
from benchmarking import sections


def main(
    corpora: Path = Path("corpora"),
    golub: Path | None = None,
    section: Annotated[list[str] | None, typer.Option(help=", ".join(sections.SECTIONS))] = None,
) -> None:
    warnings.simplefilter("ignore")
    files = sections.published(corpora.absolute()) | ({"golub": golub.absolute()} if golub else {})
    with tempfile.TemporaryDirectory(dir=os.getcwd()) as scratch, contextlib.chdir(scratch):
        os.environ["PIPELINE_CACHE"] = os.path.abspath("cache")
        for name in section or sections.SECTIONS:
            sections.run(name, files)


if __name__ == "__main__":
    typer.run(main)
