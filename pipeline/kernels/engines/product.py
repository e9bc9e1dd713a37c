"""The product of two sets of sparse vectors, a block of rows at a time.

The columns' frequent features are dense, in tiles so narrow that a row's sums stay in registers.
The others have lists of columns (see `index.py`). Neighbouring rows come from one sentence and
share most of those features, so a group of rows walks each list together.

Either part adds its terms in the order of the features' numbers. That is the same for (x, y) and
(y, x), so a square matrix is symmetric to the last bit.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from pipeline.arrays import Floats, Ints
from pipeline.kernels.blocks import LANES, Fill
from pipeline.kernels.engines.features import FeatureRows
from pipeline.kernels.engines.index import (
    LENGTH_BITS,
    LENGTH_MASK,
    LONGEST,
    TILE,
    Sparse,
    aligned_zeros,
    index_of,
    split_scales,
)
from pipeline.kernels.engines.lanes import add, load, multiply_add, store, zeros
from pipeline.runtime.jit import compiled

GROUP = 8  # rows, whose float64 sums for one column fill a cache line
OFFSETS = np.arange(LONGEST, dtype=np.uint32)

# A block's entries are sorted as numbers that hold the group, the feature and the entry's index.
FEATURE_BITS, ENTRY_BITS = 31, 29


class Entries(NamedTuple):
    """A block's entries, sorted by group and then by feature."""

    group_starts: Ints
    features: Ints
    rows: Ints
    values: Floats


@compiled
def sort_codes(block: Sparse) -> Ints:
    """Code the entries for sorting. Those whose feature no column has are left out."""
    codes = np.empty(len(block.indices), np.int64)
    count = 0
    for row in range(len(block.starts) - 1):
        group = (row // GROUP) << FEATURE_BITS
        for n in range(block.starts[row], block.starts[row + 1]):
            codes[count] = ((group + block.indices[n]) << ENTRY_BITS) | n
            count += block.indices[n] >= 0
    return codes[:count]


@compiled
def sorted_entries(
    block: Sparse, codes: Ints, scales: Floats, dense_count: int
) -> tuple[Sparse, Entries]:
    """Part the entries, by their sorted codes, into the dense ones, scaled, and the rest."""
    height = len(block.starts) - 1
    row_of = np.empty(len(block.indices), np.int32)
    starts = np.zeros(height + 2, np.int64)
    for row in range(height):
        starts[row + 2] = starts[row + 1]
        for n in range(block.starts[row], block.starts[row + 1]):
            row_of[n] = row
            starts[row + 2] += (block.indices[n] >= 0) & (block.indices[n] < dense_count)
    dense = Sparse(
        starts[:-1], np.empty(starts[-1], np.int32), np.empty_like(block.values[: starts[-1]])
    )
    size = len(codes) - starts[-1]
    group_starts = np.zeros((height + GROUP - 1) // GROUP + 1, np.int64)
    rest = Entries(group_starts, np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size))
    count = 0
    for code in codes:
        n = code & ((1 << ENTRY_BITS) - 1)
        row, feature = row_of[n], block.indices[n]
        if feature < dense_count:
            dense.indices[starts[row + 1]] = feature
            dense.values[starts[row + 1]] = block.values[n] * scales[row]
            starts[row + 1] += 1
        else:
            rest.features[count] = feature
            rest.rows[count] = row
            rest.values[count] = block.values[n]
            count += 1
            group_starts[row // GROUP + 1] = count
    for group in range(1, len(group_starts)):  # an empty group ends where the one before does
        group_starts[group] = max(group_starts[group], group_starts[group - 1])
    return dense, rest


@compiled
def fill_dense(rows: Sparse, tiles: Floats, out: Floats) -> None:
    """Write the product over the dense features. `tiles` is (tile, feature, column in the tile)."""
    starts, features, values = rows
    width = out.shape[1]
    last_tile = np.empty(TILE, out.dtype)
    for tile in range(len(tiles)):
        origin = tile * tiles.shape[1] * TILE
        column = tile * TILE
        for row in range(len(out)):
            sums = zeros(tiles, TILE)
            for n in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                sums = multiply_add(sums, values[n], load(tiles, origin + features[n] * TILE, TILE))
            if column + TILE <= width:
                store(out, row * width + column, sums)
            else:
                store(last_tile, 0, sums)
                for j in range(width - column):
                    out[row, column + j] = last_tile[j]


@compiled
def unpack(lists: Sparse, feature: int, columns: Ints, values: Floats) -> int:
    """Write out each column of a feature's streaks, with its value. Return their number.

    Every streak is written at the full length, and the next overwrites the excess. A loop over its
    real length would end at a point that the processor cannot predict, and take twice as long.
    """
    offsets = load(OFFSETS, 0, LONGEST)
    count = 0
    for n in range(np.uint64(lists.starts[feature]), np.uint64(lists.starts[feature + 1])):
        store(columns, count, add(offsets, lists.indices[n] >> LENGTH_BITS))
        store(values, count, add(zeros(values, LONGEST), lists.values[n]))
        count += lists.indices[n] & LENGTH_MASK
    return count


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
    columns = np.empty(len(sums) + LONGEST, np.uint32)
    values = np.empty(len(columns), out.dtype)
    row_values = np.zeros(GROUP)
    touched = np.zeros(len(sums), np.bool_)
    touched_columns = np.empty(len(sums), np.uint32)
    for group in range(len(entries.group_starts) - 1):
        stop = entries.group_starts[group + 1]
        for n in range(entries.group_starts[group], stop):
            feature = entries.features[n]
            row_values[entries.rows[n] % GROUP] = entries.values[n]
            if n + 1 < stop and entries.features[n + 1] == feature:
                continue  # more rows of the group have this feature
            terms = load(row_values, 0, GROUP)
            store(row_values, 0, zeros(row_values, GROUP))
            for m in range(unpack(lists, feature, columns, values)):
                column = columns[m]
                touched[column] = True
                before = load(sums, column * GROUP, GROUP)
                store(sums, column * GROUP, multiply_add(before, values[m], terms))
        count = 0
        for column in range(len(sums)):  # lists the touched columns, without a branch
            touched_columns[count] = column
            count += touched[column]
            touched[column] = False
        target = out[group * GROUP : (group + 1) * GROUP]
        scales = row_scales[group * GROUP :]
        for column in touched_columns[:count]:
            for row in range(len(target)):
                target[row, column] += sums[column, row] * (scales[row] * column_scales[column])
            store(sums, column * GROUP, zeros(sums, GROUP))


class Product:
    """Indexes some columns, and then multiplies any rows by them: as cosines, under `normalize`."""

    def __init__(self, columns: FeatureRows, dtype: DTypeLike, normalize: bool = False) -> None:
        self.normalize = normalize
        self.index = index_of(columns, normalize, dtype)

    def fill(self, rows: FeatureRows, first: int, out: Floats) -> None:
        """Fill an array with the product's rows from `first` on."""
        numbering, tiles, lists, column_scales = self.index
        sums = aligned_zeros((out.shape[1], GROUP), np.float64)
        for start in range(0, len(out), LANES):
            target = out[start : start + LANES]
            vectors = rows.part(first + start, first + start + len(target))
            values = np.empty(len(vectors.values), tiles.dtype)
            row_scales = split_scales(vectors, self.normalize, values)
            block = Sparse(vectors.starts, numbering.find(vectors.keys), values)
            codes = sort_codes(block)
            codes.sort()  # NumPy's sort is several times faster than Numba's
            dense, listed = sorted_entries(block, codes, row_scales, tiles.shape[1])
            fill_dense(dense, tiles, target)
            add_listed(listed, lists, row_scales, column_scales, sums, target)

    def __call__(self, rows: FeatureRows) -> Fill:
        return functools.partial(self.fill, rows)
