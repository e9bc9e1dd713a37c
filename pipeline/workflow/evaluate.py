"""`evaluate`: nested cross-validation, or a run from some corpora to another."""

import dataclasses
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pipeline.cache.rows import Rows, write_tsv
from pipeline.cache.store import safe_name
from pipeline.data.datasets import Dataset, load, load_all
from pipeline.data.fold_files import folds_for, write_folds
from pipeline.data.grams import check_fit, read_kernels
from pipeline.errors import InputError
from pipeline.evaluation.experiment import Problem, Result, run_experiment
from pipeline.evaluation.presets import REPORT, TABLES, choose
from pipeline.evaluation.problems import cached_problem, own_problem, own_rows, shared_rows
from pipeline.kernels.kernel import Kernel
from pipeline.learn.folds import check_classes
from pipeline.learn.methods import read_method
from pipeline.runtime.arguments import Folder, listed
from pipeline.runtime.outputs import check_output, text_cell, whole_file


class Trial(NamedTuple):
    """A problem, and what is known of its tested rows."""

    problem: Problem
    rows: Rows
    dataset: Dataset | None = None
    trained_on: list[str] | None = None
    left_out_sentences: int | None = None


def evaluate(
    names: str | Sequence[str] | None = None,
    kernels: str | Sequence[str] | None = None,
    methods: str | Sequence[str] | None = None,
    *,
    preset: str | None = None,
    seed: int = 0,
    splits: int = 10,
    folds: str | Path | None = None,
    test: str | None = None,
    matrices: str | Path | Sequence[str | Path] | None = None,
    rows: str | Path | None = None,
    repair: bool = True,
    report: str | Path | None = None,
    save: str | Path | None = None,
    device: str | None = None,
    cache: Folder = None,
) -> list[Result]:
    """Score each method on each data set, or with `test`, train on them all and test on that.

    `matrices` (.npy files) and `rows` (a TSV file) take the place of names and kernels. `report`
    names an HTML file to write, and `save` a folder for the folds, settings and scores.
    """
    datasets = [] if listed(matrices) or rows is not None else load_all(names, cache)
    recipe = choose(
        kernels, methods, preset, TABLES if datasets and datasets[0].is_table else REPORT
    )
    learners = list(dict.fromkeys(map(read_method, recipe.methods)))
    page = None if report is None else check_output(report)
    folder = None if save is None else check_output(save, folder=True)
    if test is not None and folds is not None:
        raise InputError("--test replaces cross-validation. Give --test or --folds, not both.")
    if listed(matrices) or rows is not None:
        if (
            not listed(matrices)
            or rows is None
            or listed(names)
            or listed(kernels)
            or test
            or preset
        ):
            raise InputError("Give --matrix with --rows, and with no name, kernel, preset or test.")
        own = own_rows(Path(rows))
        paths, split = list(map(Path, listed(matrices))), folds_for(own, folds, splits, seed)
        trials = iter([Trial(own_problem(paths, Path(rows), own, split, repair), own)])
    else:
        chosen = read_kernels(recipe.kernels, device)
        if test is None:
            trials = cross_validations(datasets, chosen, folds, splits, seed, repair)
        else:
            tested = load(test, cache=cache)
            training = [d for d in datasets if listed(names) or d.full_name != tested.full_name]
            trials = cross_corpus(training, tested, chosen, repair)
    results, sections = [], []
    for trial in trials:
        origin: dict[str, Any] = {
            "trained_on": trial.trained_on,
            "left_out_sentences": trial.left_out_sentences,
        }
        found = [
            dataclasses.replace(r, **origin) for r in run_experiment(trial.problem, learners, seed)
        ]
        results += found
        if folder:
            save_details(folder, trial, found)
        if page:
            from pipeline.report.page import section

            sentences = trial.dataset.sentences if trial.dataset else []
            sections.append(section(trial.problem, found, trial.rows, sentences))
        del trial  # frees the matrices before the next are read
    if page:
        from pipeline.report.page import render

        with whole_file(page) as draft:
            draft.write_text(render(sections, seed), "utf-8")
    return results


def cross_validations(
    datasets: Sequence[Dataset],
    kernels: Sequence[Kernel],
    path: str | Path | None,
    splits: int,
    seed: int,
    repair: bool,
) -> Iterator[Trial]:
    for dataset in datasets:
        check_fit([dataset], kernels)
        check_classes(dataset.rows.labels, dataset.name)
    assigned = [folds_for(dataset.rows, path, splits, seed) for dataset in datasets]
    for dataset, folds in zip(datasets, assigned, strict=True):
        yield Trial(cached_problem([dataset], None, kernels, folds, repair), dataset.rows, dataset)


def cross_corpus(
    training: Sequence[Dataset], test: Dataset, kernels: Sequence[Kernel], repair: bool
) -> Iterator[Trial]:
    if not training or test.full_name in [dataset.full_name for dataset in training]:
        raise InputError(f"{test.name} is the test set. Name other data sets to train on.")
    check_fit([*training, test], kernels)
    names = [dataset.name for dataset in training]
    check_classes(np.concatenate([dataset.rows.labels for dataset in training]), ", ".join(names))
    check_classes(test.rows.labels, test.name)
    shared, sentences = shared_rows(training, test)
    folds = np.repeat([0, 1], [len(shared), len(test)])
    problem = cached_problem(training, test, kernels, folds, repair)
    problem.labels[: len(shared)][shared] = 0
    yield Trial(problem, test.rows, test, names, sentences)


def save_details(folder: Path, trial: Trial, results: Sequence[Result]) -> None:
    rows, folds = trial.rows, trial.problem.folds[trial.problem.folds > 0]
    name = "@".join(map(safe_name, trial.problem.name.split("@")))
    write_folds(folder / f"{name}.folds.tsv", rows, folds)
    settings = [{"method": r.method, "kernels": r.kernels, "folds": r.folds} for r in results]
    with whole_file(folder / f"{name}.settings.json") as draft:
        draft.write_text(json.dumps(settings, indent=2) + "\n", "utf-8")
    header = ("id", "group", "label", "fold", *(text_cell(result.title) for result in results))
    texts = map(text_cell, rows.ids), map(text_cell, rows.groups)
    numbers = (column.tolist() for column in (rows.labels, folds, *(r.scores for r in results)))
    with whole_file(folder / f"{name}.scores.tsv") as draft:
        write_tsv(draft, header, zip(*texts, *numbers, strict=True))
