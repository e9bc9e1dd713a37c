"""Folds that never split a group."""

import numpy as np
from sklearn.model_selection import GroupKFold

from pipeline.arrays import Ints
from pipeline.errors import InputError


def random_folds(groups: Ints, count: int, seed: int) -> Ints:
    """Each row's fold, from 1. Labels play no part, so none can leak through the split."""
    available = len(np.unique(groups))
    if count < 2:
        raise InputError(f"Cross-validation needs at least 2 folds, not {count}.")
    if not 0 <= seed < 2**32:
        raise InputError(f"The seed is {seed}. Give a whole number from 0 to {2**32 - 1}.")
    if available < count:
        raise InputError(
            f"There are fewer documents or groups ({available}) than folds ({count}). "
            "Ask for fewer folds with --splits, or add data."
        )
    folds = np.zeros(len(groups), np.int64)
    splitter = GroupKFold(count, shuffle=True, random_state=seed)
    for fold, (_, test) in enumerate(splitter.split(folds, groups=groups), 1):
        folds[test] = fold
    return folds


def check_classes(labels: Ints, subject: str) -> None:
    if not labels.any():
        raise InputError(f"{subject} has no labels. Label it, or score it with `predict`.")
    if not labels.all():
        count = np.count_nonzero(labels == 0)
        raise InputError(f"{subject} has {count:,} rows without a label. Label or remove them.")
    if len(np.unique(labels)) < 2:
        kind = "positive" if labels[0] > 0 else "negative"
        raise InputError(f"{subject} has one class: every row is {kind}. Add rows of the other.")
