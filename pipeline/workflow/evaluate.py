"""`evaluate`: nested cross-validation, or a test on another data set."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pipeline.cache.store import safe_name
from pipeline.data.datasets import load, load_all
from pipeline.data.fold_files import write_folds
from pipeline.data.guard import OutputGuard
from pipeline.data.labels import check_label_kind
from pipeline.data.row_files import read_user_rows
from pipeline.errors import InputError
from pipeline.evaluation import presets, saved
from pipeline.evaluation.experiment import run_experiment
from pipeline.evaluation.folds import folds_for
from pipeline.evaluation.given import Matrices, matrix_files, read_matrices
from pipeline.evaluation.presets import Recipe
from pipeline.evaluation.problems import NEVER_TESTED, Problem
from pipeline.evaluation.runs import KernelChoice, Run, plan_runs, read_choices
from pipeline.kernels import KernelLike
from pipeline.learn.folds import check_classes
from pipeline.report.table_files import check_table_name, write_result_table
from pipeline.report.tables import Results
from pipeline.runtime.arguments import Folder, listed
from pipeline.runtime.outputs import whole_file


class Split(NamedTuple):
    """How to make the outer folds."""

    path: str | Path | None
    splits: int
    seed: int


def evaluate(
    names: str | Sequence[str] | None = None,
    kernels: KernelLike | Sequence[KernelLike] | None = None,
    methods: str | Sequence[str] | None = None,
    *,
    preset: str | None = None,
    labels: str = "binary",
    helpers: str | Sequence[str] | None = None,
    seed: int = 0,
    splits: int = 10,
    folds: str | Path | None = None,
    test: str | None = None,
    matrices: Matrices = None,
    rows: str | Path | None = None,
    repair: bool = True,
    report: str | Path | None = None,
    save: str | Path | None = None,
    table: str | Path | None = None,
    device: str | None = None,
    cache: Folder = None,
) -> Results:
    """Measure methods by cross-validation on each data set, or by a test on another.

    Parameters
    ----------
    names : str or list of str, optional
        The data sets. By default, all in the cache.
    kernels : spec, Kernel or feature kernel, or a list of them, optional
        By default sl, st and kbsps. A value such as ``q_max=2|3`` is searched in each fold.
    methods : str or list of str, optional
        By default svm and, for several kernels, rbmkl, abmkl and bmkl.
    preset : {"fast", "best"}, optional
        Takes the place of kernels and methods.
    labels : {"binary", "types", "directed"}
        What the classes are to tell apart.
    helpers : str or list of str, optional
        Other corpora that help in every training fold, as with ``--with``.
    seed, splits : int
        Fix the random folds, and their number.
    folds : path, optional
        Your own folds: a table of document and fold, or a folder with one list a fold.
    test : str, optional
        Train on all of `names` together, and test on this data set.
    matrices : path or array, a list of them, or a dict of them by name, optional
        Your own Gram matrices, used beside the kernels.
    rows : path, optional
        For matrices without a data set: a table of id, group and label.
    repair : bool
        Whether to clip the negative eigenvalues of an indefinite kernel.
    report, save, table : path, optional
        An HTML report, a folder for the folds, settings and scores, and a .csv or .tex table.
    device : str, optional
        Where PyTorch models run.
    cache : path, optional
        The cache folder.

    Returns
    -------
    list of Result
        One for each data set and method. The list has a `to_frame` method.

    Examples
    --------
    >>> pipeline.evaluate("sample", ["sl", "kbsps"], "rbmkl")[0].f1
    >>> pipeline.evaluate(["aimed", "bioinfer"], preset="fast", test="lll")
    """
    check_label_kind(labels)
    named_kernels: list[KernelLike] = listed(kernels)
    has_matrices = matrices is not None and len(listed(matrices)) > 0
    if test is not None and folds is not None:
        raise InputError("--test replaces cross-validation. Give --test or --folds, not both.")
    if has_matrices and (test or preset or listed(helpers)):
        raise InputError(
            "--matrix holds one data set's rows. Leave out --test, --with and --preset."
        )
    if rows is not None and (
        not has_matrices or listed(names) or named_kernels or labels != "binary"
    ):
        raise InputError("Give --rows with --matrix, and with no name, kernel or --labels.")
    inputs = matrix_files(matrices) + [Path(path) for path in (rows, folds) if path is not None]
    guard = OutputGuard(inputs, cache)
    page = None if report is None else guard.file(report)
    table_file = None if table is None else guard.file(check_table_name(table))
    folder = None if save is None else guard.folder(save)

    split = Split(folds, splits, seed)
    if rows is not None:
        problems = [problem_of_rows(Path(rows), split)]
    else:
        problems = list(problems_of(names, helpers, test, labels, split, cache))
    if has_matrices and len(problems) > 1:
        raise InputError("--matrix holds one data set's rows. Name that one, or give --rows.")
    given = Recipe(named_kernels, listed(methods))
    plans = [plan(problem, given, preset, matrices, device) for problem in problems]
    details = [None if folder is None else detail_files(guard, folder, p) for p in problems]

    results = Results()
    sections = []
    for problem, runs, files in zip(problems, plans, details, strict=True):
        found = run_experiment(problem, runs, seed, repair)
        results += found
        if files is not None:
            tested_folds = problem.folds[problem.folds != NEVER_TESTED]
            write_folds(files[saved.FOLDS], problem.tested.rows, tested_folds)
            saved.write_settings(files[saved.SETTINGS], found, seed)
            saved.write_scores(files[saved.SCORES], found)
        if page is not None:
            from pipeline.report.page import section_of

            sections.append(section_of(problem, runs, found))
    if page is not None:
        from pipeline.report.page import render

        with whole_file(page) as draft:
            draft.write_text(render(sections, seed), "utf-8")
    if table_file is not None:
        write_result_table(table_file, results)
    return results


def problem_of_rows(path: Path, split: Split) -> Problem:
    rows = read_user_rows(path)
    check_classes(rows.labels, str(path))
    return Problem.of_rows(path.stem, rows, folds_for(rows, *split))


def problems_of(
    names: str | Sequence[str] | None,
    helpers: str | Sequence[str] | None,
    test: str | None,
    labels: str,
    split: Split,
    cache: Folder,
) -> Iterator[Problem]:
    helping = load_all(helpers, cache) if listed(helpers) else []
    tested = None if test is None else load(test, cache=cache)
    datasets = load_all(names, cache)
    if not listed(names):
        taken = {dataset.full_name for dataset in (*helping, tested) if dataset is not None}
        datasets = [dataset for dataset in datasets if dataset.full_name not in taken]
    if not datasets:
        raise InputError(
            "The cache holds only the test set and helpers. Parse a corpus to train on."
        )
    if tested is not None:
        yield Problem.of_datasets(datasets, helping, labels, test=tested)
        return
    for dataset in datasets:
        check_classes(dataset.rows.labels, dataset.name)
        # With several data sets, each may be named as a helper of the others.
        others = [h for h in helping if len(datasets) == 1 or h.full_name != dataset.full_name]
        yield Problem.of_datasets([dataset], others, labels, folds=folds_for(dataset.rows, *split))


def plan(
    problem: Problem, given: Recipe, preset: str | None, matrices: Matrices, device: str | None
) -> list[Run]:
    default = presets.default_recipe(problem, presets.REPORT)
    if matrices is not None and len(listed(matrices)):
        default = Recipe((), default.methods)
    recipe = presets.choose(given, preset, problem, default)
    choices = read_choices(recipe.kernels, problem, device)
    brought = read_matrices(matrices, problem.tested.rows, [choice.name for choice in choices])
    choices += [KernelChoice(matrix.name, (matrix,)) for matrix in brought]
    methods = recipe.methods
    if len(choices) == 1 and not given.methods:
        methods = methods[:1]  # on one kernel, the other default methods are the same SVM
    return plan_runs(methods, choices, problem.task.labels)


def detail_files(guard: OutputGuard, folder: Path, problem: Problem) -> dict[str, Path]:
    name = "@".join(map(safe_name, problem.name.split("@")))
    endings = (saved.FOLDS, saved.SETTINGS, saved.SCORES)
    return {ending: guard.inside(folder, name + ending) for ending in endings}
