"""Explicit kernels whose features come from Python, as a name and a value each."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np

from pipeline.arrays import Ints
from pipeline.kernels.engines.explicit import Run
from pipeline.kernels.engines.features import Vectors
from pipeline.kernels.structure.symbols import string_hashes


def run_of(rows: Sequence[Mapping[str, float]]) -> Run:
    """Pack the features of some pairs. A feature's key is the hash of its name."""
    names = [name for features in rows for name in features]
    values = np.array([value for features in rows for value in features.values()], np.float64)
    starts = np.array(list(itertools.accumulate(map(len, rows), initial=0)), np.int64)

    def names_of(entries: Ints) -> list[str]:
        return [names[entry] for entry in entries.tolist()]

    return Run(Vectors(starts, string_hashes(names), values), names_of)
