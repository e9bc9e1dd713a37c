"""`compare`: whether one saved run beats another."""

import itertools
from collections.abc import Collection
from pathlib import Path

from pipeline.data.guard import OutputGuard
from pipeline.errors import InputError
from pipeline.evaluation.comparison import Comparison, compare_systems
from pipeline.evaluation.saved import SavedRun, read_saved
from pipeline.report.table_files import check_table_name, write_comparison_table
from pipeline.runtime.arguments import Folder
from pipeline.runtime.records import Records


def compare(
    a: str | Path,
    b: str | Path,
    *,
    seed: int = 0,
    table: str | Path | None = None,
    cache: Folder = None,
) -> Records[Comparison]:
    """Test the differences in F1 and AUC between two runs of `evaluate`.

    Data sets are matched by name, unless each folder holds just one. Systems are matched by title
    if both runs have the same ones, and otherwise each of A's is compared with each of B's.

    Parameters
    ----------
    a, b : path
        Folders that ``evaluate(save=...)`` wrote. They must have the same rows and labels.
    seed : int
        Fixes the resampling.
    table : path, optional
        A .csv or .tex file to write the comparisons to.
    cache : path, optional
        The cache, whose data sets' sources `table` may not replace.

    Returns
    -------
    list of Comparison
        One for F1 and one for AUC, for each two systems. A difference is A's minus B's.

    Examples
    --------
    >>> pipeline.evaluate("sample", "kbsps", "svm", save="runs/kbsps")
    >>> pipeline.evaluate("sample", "st", "svm", save="runs/st")
    >>> pipeline.compare("runs/kbsps", "runs/st")[0].p_value
    """
    paths = [Path(a).expanduser(), Path(b).expanduser()]
    table_file = None if table is None else OutputGuard(paths, cache).file(check_table_name(table))
    comparisons = Records[Comparison]()
    for run_a, run_b in matching_runs(*paths):
        for title_a, title_b in matching_titles(run_a.systems, run_b.systems):
            comparisons += compare_systems(run_a, title_a, run_b, title_b, seed)
    if table_file is not None:
        write_comparison_table(table_file, comparisons)
    return comparisons


def matching_runs(a: Path, b: Path) -> list[tuple[SavedRun, SavedRun]]:
    runs_a, runs_b = read_saved(a), read_saved(b)
    names_a, names_b = [run.name for run in runs_a], [run.name for run in runs_b]
    if names_a != names_b and max(len(runs_a), len(runs_b)) > 1:
        raise InputError(
            f"{a} holds {', '.join(names_a)}, and {b} holds {', '.join(names_b)}, so their rows "
            "differ. Evaluate both on the same data sets, or name one .scores.tsv file of each."
        )
    return list(zip(runs_a, runs_b, strict=True))


def matching_titles(a: Collection[str], b: Collection[str]) -> list[tuple[str, str]]:
    if set(a) == set(b):
        return [(title, title) for title in a]
    return list(itertools.product(a, b))
