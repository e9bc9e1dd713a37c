"""Print the tables of docs/performance.md, as Markdown. Peers are measured in the same run.

    python scripts/benchmark.py DATA                     # all sections
    python scripts/benchmark.py DATA --section gram --released FOLDER

DATA is the folder of public data that docs/contributing.md describes. FOLDER is a checkout of the
last release, to compare with. The peers Intel MKL (the `benchmark` extra) and en_core_web_sm must
be installed for their sections. The scratch folder, under the current one, needs 20 GB.
"""

import contextlib
import os
import tempfile
import warnings
from pathlib import Path
from typing import Annotated

import typer
from benchmarking import learning, matrices, text
from benchmarking.inputs import Inputs
from benchmarking.measure import heading

SECTIONS = {
    section.__name__: section
    for section in (*matrices.SECTIONS, *learning.SECTIONS, *text.SECTIONS)
}


def main(
    data: Path,
    released: Path | None = None,
    section: Annotated[list[str] | None, typer.Option(help=", ".join(SECTIONS))] = None,
) -> None:
    warnings.simplefilter("ignore")
    inputs = Inputs(data.absolute(), released and released.absolute())
    with tempfile.TemporaryDirectory(dir=os.getcwd()) as scratch, contextlib.chdir(scratch):
        os.environ["PIPELINE_CACHE"] = os.path.abspath("cache")
        for name in section or SECTIONS:
            heading(str(SECTIONS[name].__doc__).partition("\n")[0])
            SECTIONS[name](inputs)


if __name__ == "__main__":
    typer.run(main)
