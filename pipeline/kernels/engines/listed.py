"""The part of the sparse product that goes through the features' lists of columns.

Neighbouring rows come from one sentence and share most of their features, so a group of rows walks
each list together. Its sums lie by column, and are transposed into the rows at the end.
"""

from typing import NamedTuple

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.kernels.engines.index import (
    LENGTH_BITS,
    LENGTH_MASK,
    LONGEST,
    Sparse,
)
from pipeline.lanes import (
    add,
    add_transposed,
    load,
    multiply,
    multiply_add,
    store,
    zeros,
)
from pipeline.runtime.jit import compiled

GROUP = 8  # rows, whose float64 sums for one column fill a cache line
SWEEP_RATIO = 3  # a group with fewer hits than one column in this many visits only those
OFFSETS = np.arange(LONGEST, dtype=np.uint32)


class Entries(NamedTuple):
    """A block's entries, sorted by group and then by feature."""

    group_starts: Ints
    features: Ints
    rows: Ints
    values: Floats


@compiled
def unpack(lists: Sparse, feature: int, columns: Ints, values: Floats, start: int) -> int:
    """Write out each column of a feature's streaks, with its value. Return where they end.

    Every streak is written at the full length, and the next overwrites the excess. A loop over its
    real length would end at a point that the processor cannot predict, and take twice as long.
    """
    offsets = load(OFFSETS, 0, LONGEST)
    end = start
    for n in range(np.uint64(lists.starts[feature]), np.uint64(lists.starts[feature + 1])):
        store(columns, end, add(offsets, lists.indices[n] >> LENGTH_BITS))
        store(values, end, add(zeros(values, LONGEST), lists.values[n]))
        end += lists.indices[n] & LENGTH_MASK
    return end


@compiled
def move_sums(sums: Floats, row_scales: Floats, column_scales: Floats, out: Floats) -> None:
    """Scale a group's sums and add them to its rows, a square at a time. Leave zeros behind."""
    height, width = out.shape
    scales = load(row_scales, 0, GROUP)
    square = np.empty((GROUP, GROUP), out.dtype)
    for first in range(0, width, GROUP):
        for offset in range(GROUP):
            line = (first + offset) * GROUP
            factors = multiply(scales, add(zeros(sums, GROUP), column_scales[first + offset]))
            store(square, offset * GROUP, multiply(load(sums, line, GROUP), factors))
            store(sums, line, zeros(sums, GROUP))
        if height == GROUP and first + GROUP <= width:
            add_transposed(out, first, width, square, GROUP)
            continue
        for row in range(height):
            for offset in range(min(GROUP, width - first)):
                out[row, first + offset] += square[offset, row]


@compiled
def move_few_sums(
    sums: Floats, columns: Ints, row_scales: Floats, column_scales: Floats, out: Floats
) -> None:
    """Do as `move_sums` does, for these columns only."""
    scales = load(row_scales, 0, GROUP)
    scaled = np.empty(GROUP, out.dtype)
    for column in columns:
        factors = multiply(scales, add(zeros(sums, GROUP), column_scales[column]))
        store(scaled, 0, multiply(load(sums, column * GROUP, GROUP), factors))
        store(sums, column * GROUP, zeros(sums, GROUP))
        for row in range(GROUP):
            if row < len(out):
                out[row, column] += scaled[row]


@compiled
def add_listed(
    entries: Entries,
    lists: Sparse,
    row_scales: Floats,
    column_scales: Floats,
    sums: Floats,
    out: Floats,
) -> None:
    """Add the product over the other features. `sums` is (column, row in the group), all zeros."""
    few = len(sums) // SWEEP_RATIO
    columns = np.empty(few + len(sums) + LONGEST, np.uint32)
    values = np.empty(len(columns), out.dtype)
    row_values = np.zeros(GROUP)
    for group in range(len(entries.group_starts) - 1):
        stop = entries.group_starts[group + 1]
        hits = 0
        for n in range(entries.group_starts[group], stop):
            feature = entries.features[n]
            row_values[entries.rows[n] % GROUP] = entries.values[n]
            if n + 1 < stop and entries.features[n + 1] == feature:
                continue  # more rows of the group have this feature
            terms = load(row_values, 0, GROUP)
            store(row_values, 0, zeros(row_values, GROUP))
            start = min(hits, few)  # the columns stay in the buffer while they are few
            end = unpack(lists, feature, columns, values, start)
            hits += end - start
            for m in range(np.uint64(start), np.uint64(end)):
                line = columns[m] * GROUP
                store(sums, line, multiply_add(load(sums, line, GROUP), values[m], terms))
        rows = slice(group * GROUP, (group + 1) * GROUP)
        if hits <= few:
            move_few_sums(sums, columns[:hits], row_scales[rows], column_scales, out[rows])
        else:
            move_sums(sums, row_scales[rows], column_scales, out[rows])


def padded(scales: Floats) -> Floats:
    """Add a group of zeros, so that the last group can be read whole."""
    return np.append(scales, np.zeros(GROUP))
