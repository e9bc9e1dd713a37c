"""Recognise the rows that hold one sentence or one sample, within a data set and across several."""

from collections.abc import Sequence

import numpy as np
import xxhash

from pipeline.arrays import Bools, Floats, Hashes
from pipeline.data.dataset_kinds import Dataset, TableDataset, sample_fingerprints
from pipeline.tables.table import Table

COINCIDENCE = 0.1  # equal samples are one sample if chance would give fewer such twins than this


def row_fingerprints(datasets: Sequence[Dataset]) -> list[Hashes]:
    """Hash each data set's rows, so that copies get one value wherever they are.

    Tables are judged together and on the columns of the first, which is the one trained on.
    """
    tables = [dataset.inputs for dataset in datasets if isinstance(dataset, TableDataset)]
    if len(tables) < len(datasets):
        return [dataset.fingerprints for dataset in datasets]
    joined = Table.join(tables)
    by_value = sample_fingerprints(joined)
    ids = [name.strip() for dataset in datasets for name in dataset.rows.ids]
    by_id = np.array([xxhash.xxh3_64_intdigest(name.encode()) for name in ids], np.uint64)
    fingerprints = np.where(could_coincide(joined.values, by_value), by_value ^ by_id, by_value)
    return np.split(fingerprints, np.cumsum([len(table) for table in tables[:-1]], dtype=int))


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
