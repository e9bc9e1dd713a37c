"""The outer folds of a cross-validation: random ones, or a user's."""

from pathlib import Path

import numpy as np

from pipeline.arrays import Ints
from pipeline.cache.rows import Rows
from pipeline.data.fold_files import read_folds
from pipeline.learn.folds import random_folds


def folds_for(rows: Rows, path: str | Path | None, splits: int, seed: int) -> Ints:
    """Give each row its fold, from 1: as the file at `path` says, or else at random by group."""
    if path is None:
        return random_folds(np.array(rows.groups), splits, seed)
    return read_folds(Path(path), rows)
