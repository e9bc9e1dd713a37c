"""Folds that never split a group."""

import numpy as np

from pipeline.arrays import Array, Ints
from pipeline.errors import InputError


def random_folds(groups: Array, count: int, seed: int) -> Ints:
    """Give each row a fold, from 1. Labels play no part, so none can leak through the split.

    These are the folds of scikit-learn's `GroupKFold(count, shuffle=True, random_state=seed)`.
    """
    names, group_of_row = np.unique(groups, return_inverse=True)
    if count < 2:
        raise InputError(f"Cross-validation needs at least 2 folds, not {count}.")
    if not 0 <= seed < 2**32:
        raise InputError(f"The seed is {seed}. Give a whole number from 0 to {2**32 - 1}.")
    if len(names) < count:
        raise InputError(
            f"There are fewer documents or groups ({len(names)}) than folds ({count}). "
            "Ask for fewer folds with --splits, or add data."
        )
    shuffled = np.random.RandomState(seed).permutation(len(names))
    fold_of_group = np.empty(len(names), np.int64)
    for fold, members in enumerate(np.array_split(shuffled, count), 1):
        fold_of_group[members] = fold
    return fold_of_group[group_of_row]


def check_classes(labels: Ints, subject: str) -> None:
    """Refuse labels (1, -1, or 0 for none) from which nothing can be learned or measured."""
    if not labels.any():
        raise InputError(f"{subject} has no labels. Label it, or score it with `predict`.")
    if not labels.all():
        count = np.count_nonzero(labels == 0)
        raise InputError(f"{subject} has {count:,} rows without a label. Label or remove them.")
    if len(np.unique(labels)) < 2:
        kind = "positive" if labels[0] > 0 else "negative"
        raise InputError(f"{subject} has one class: every row is {kind}. Add rows of the other.")
