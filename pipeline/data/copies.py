"""Recognise the rows that hold one sentence or one sample, within a data set and across several."""

from collections.abc import Sequence

import numpy as np
import xxhash

from pipeline.arrays import Bools, Floats, Hashes, Ints
from pipeline.data.dataset_kinds import Dataset, TableDataset, sample_fingerprints
from pipeline.tables.table import Table

COINCIDENCE = 0.1  # equal samples are one sample if chance would give fewer such twins than this
ROUNDING = 0.02  # of a column's standard deviation; samples with one id may differ by this much


def row_fingerprints(datasets: Sequence[Dataset]) -> list[Hashes]:
    """Hash each data set's rows, so that copies get one value wherever they are.

    Tables are judged together and on the columns of the first, which is the one trained on.
    """
    tables = [dataset.inputs for dataset in datasets if isinstance(dataset, TableDataset)]
    if len(tables) < len(datasets):
        return [dataset.fingerprints for dataset in datasets]
    joined = Table.join(tables)
    ids = [name.strip() for dataset in datasets for name in dataset.rows.ids]
    by_value = sample_fingerprints(joined)[originals(joined.values, ids)]
    by_id = np.array([xxhash.xxh3_64_intdigest(name.encode()) for name in ids], np.uint64)
    fingerprints = np.where(could_coincide(joined.values, by_value), by_value ^ by_id, by_value)
    return np.split(fingerprints, np.cumsum([len(table) for table in tables[:-1]], dtype=int))


def originals(values: Floats, ids: Sequence[str]) -> Ints:
    """Give each row's index or, if it is a rounded copy under the same id, the original's."""
    tolerances = ROUNDING * values.std(axis=0)
    indices = np.arange(len(ids))
    rows_with_id: dict[str, list[int]] = {}
    for row, name in enumerate(ids):
        earlier_rows = rows_with_id.setdefault(name, [])
        for earlier in earlier_rows:
            if (np.abs(values[row] - values[earlier]) <= tolerances).all():
                indices[row] = indices[earlier]
        earlier_rows.append(row)
    return indices


def could_coincide(values: Floats, fingerprints: Hashes) -> Bools:
    """Find the samples whose values are too coarse to identify them, so that their ids must."""
    _, firsts, index = np.unique(fingerprints, return_index=True, return_inverse=True)
    twins = np.full(len(firsts), float(len(firsts)))  # expected, were the columns independent
    for column in values.T:
        _, value_index, counts = np.unique(column[firsts], return_inverse=True, return_counts=True)
        twins *= counts[value_index] / len(firsts)
        if twins.max() < COINCIDENCE:
            break
    return twins[index] >= COINCIDENCE
