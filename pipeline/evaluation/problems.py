"""Gather matrices and rows into the problem that learners take."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pipeline.arrays import Bools, Floats, Ints
from pipeline.cache.entry import MANIFEST
from pipeline.cache.rows import ROWS, Rows, read_rows
from pipeline.data.datasets import Dataset
from pipeline.data.grams import gram_of
from pipeline.errors import InputError, warn
from pipeline.evaluation.experiment import Problem
from pipeline.kernels.kernel import Kernel
from pipeline.learn.folds import check_classes
from pipeline.learn.matrices import check_gram, to_repair


def numbered(groups: Sequence[str]) -> Ints:
    return np.unique(groups, return_inverse=True)[1]


def cached_stack(
    training: Sequence[Dataset], tested: Sequence[Dataset], kernels: Sequence[Kernel]
) -> Floats:
    """The training sets' rows against their own columns, then against the tested sets'."""
    sets = [*training, *tested]
    for dataset in training[1:] if training[0].is_table else ():
        training[0].inputs.with_columns(dataset.inputs.names)  # refuses other columns
    places = [slice(*ends) for ends in itertools.pairwise(np.cumsum([0, *map(len, sets)]))]
    stack = np.empty((len(kernels), places[len(training) - 1].stop, places[-1].stop), np.float32)
    for matrix, kernel in zip(stack, kernels, strict=True):
        for a, b in itertools.combinations_with_replacement(range(len(sets)), 2):
            if a < len(training):
                block = gram_of(sets[b], kernel, sets[a]).load()
                matrix[places[a], places[b]] = block if a == b else block.T
                if a < b < len(training):
                    matrix[places[b], places[a]] = block
    return stack


def cached_problem(
    training: Sequence[Dataset],
    test: Dataset | None,
    kernels: Sequence[Kernel],
    folds: Ints,
    repair: bool,
) -> Problem:
    sets = [*training, test] if test else training
    stack, names = cached_stack(training, sets[len(training) :], kernels), list(map(str, kernels))
    labels = np.concatenate([dataset.rows.labels for dataset in sets])
    # Groups are numbered without the test set, which then cannot move an inner fold.
    groups = [
        numbered([g for dataset in part for g in dataset.rows.groups])
        for part in (training, sets[len(training) :])
        if part
    ]
    repaired = to_repair(
        stack, [f"The kernel {name}" for name in names], [kernel.psd for kernel in kernels], repair
    )
    return Problem(sets[-1].name, names, stack, labels, np.concatenate(groups), folds, repaired)


def shared_rows(training: Sequence[Dataset], test: Dataset) -> tuple[Bools, int]:
    """The training rows whose sentence is also in the test corpus, and how many sentences."""

    def bare(sentence: dict[str, str]) -> str:
        return "".join(filter(str.isalnum, sentence["text"].casefold()))  # HPRD50 drops full stops

    tested, masks, count = set(map(bare, test.sentences)), [], 0
    for dataset in training:
        shared = {sentence["id"] for sentence in dataset.sentences if bare(sentence) in tested}
        masks.append(np.array([sentence in shared for sentence in dataset.rows.sentences]))
        count += len(shared)
    if count:
        warn(f"Left out {count} training sentences that also occur in {test.name}.")
    if all(mask.all() for mask in masks):
        raise InputError(f"Every training sentence is also in {test.name}. Test on another corpus.")
    return np.concatenate(masks), count


def own_rows(path: Path) -> Rows:
    rows = read_rows(path)
    check_classes(rows.labels, str(path))
    return rows


def own_problem(
    paths: Sequence[Path], rows_path: Path, rows: Rows, folds: Ints, repair: bool
) -> Problem:
    """From a user's .npy files."""
    matrices = []
    for path in paths:
        try:
            matrix = np.lib.format.open_memmap(path, mode="r")
        except (ValueError, EOFError) as error:
            raise InputError(
                f"{path} is not a .npy matrix ({error}). Save it with numpy.save."
            ) from None
        check_gram(matrix, str(path), len(rows.ids))
        beside = path.with_name(ROWS)
        if (
            beside.exists()
            and path.with_name(MANIFEST).exists()
            and read_rows(beside).ids != rows.ids
        ):
            raise InputError(
                f"The rows of {path} differ from {rows_path}. Use one corpus's matrices."
            )
        matrices.append(matrix)
    stems = [path.stem for path in paths]
    names = stems if len(set(stems)) == len(stems) else list(map(str, paths))
    stack = np.array(matrices, np.result_type(np.float32, *matrices))
    repaired = to_repair(
        stack, [f"The kernel {name}" for name in names], [False] * len(names), repair
    )
    return Problem(
        rows_path.stem, names, stack, rows.labels, numbered(rows.groups), folds, repaired
    )
