"""The product of two sets of sparse vectors, a block of rows at a time.

A few features occur in many columns. They are held dense, in tiles so narrow that a row's sums
stay in registers. All others go through an inverted index, which lists each feature's columns.
Neighbouring rows come from one sentence and share most of those features, so a group of rows
walks each list together.

Either part adds its terms in the order of the features' numbers. That is the same for (x, y) and
(y, x), so a square matrix is symmetric to the last bit.
"""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from pipeline.arrays import Floats, Ints
from pipeline.kernels.blocks import LANES, Fill
from pipeline.kernels.engines.features import FeatureRows, Vectors
from pipeline.kernels.engines.keys import KeyNumbers
from pipeline.kernels.engines.lanes import load, multiply_add, store, zeros
from pipeline.runtime.jit import compiled

TILE = 64  # columns
GROUP = 8  # rows, whose float64 sums for one column fill a cache line
CACHE_LINE = 64  # bytes

# The most frequent features are dense if they occur in this share of the columns. Past their
# number, a feature must be so frequent that dense takes little more memory than the index.
DENSE_SHARE, DENSE_FEATURES = 0.03, 256
ALWAYS_DENSE_SHARE = 0.25

# A block's entries are sorted as numbers that hold the group, the feature and the entry's index.
FEATURE_BITS, ENTRY_BITS = 31, 29


class Sparse(NamedTuple):
    """Row r has the entries from `starts[r]` up to `starts[r + 1]`."""

    starts: Ints
    indices: Ints
    values: Floats


class Entries(NamedTuple):
    """A block's entries, sorted by group and then by feature."""

    group_starts: Ints
    features: Ints
    rows: Ints
    values: Floats


@compiled
def add_counts(features: Ints, counts: Ints) -> None:
    for feature in features:
        counts[np.uint32(feature)] += 1


@compiled
def add_columns(part: Sparse, first: int, tiles: Floats, index: Sparse) -> None:
    """Enter the columns from `first` on.

    `index.starts[f + 1]` is where feature f's next entry goes. So it begins as that feature's
    start, and ends as the next one's.
    """
    for row in range(len(part.starts) - 1):
        column = first + row
        for n in range(part.starts[row], part.starts[row + 1]):
            feature = part.indices[n]
            if feature < tiles.shape[1]:
                tiles[column // TILE, feature, column % TILE] = part.values[n]
            else:
                end = index.starts[feature + 1]
                index.indices[end] = column
                index.values[end] = part.values[n]
                index.starts[feature + 1] = end + 1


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
def sorted_entries(block: Sparse, codes: Ints, dense_count: int) -> tuple[Sparse, Entries]:
    """Part the entries, by their sorted codes, into the dense and the indexed ones."""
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
            dense.values[starts[row + 1]] = block.values[n]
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
def add_indexed(entries: Entries, index: Sparse, sums: Floats, out: Floats) -> None:
    """Add the product over the other features. `sums` is (column, row in the group), all zeros."""
    starts, columns, values = index
    row_values = np.zeros(GROUP)
    touched = np.zeros(len(sums), np.bool_)
    listed = np.empty(len(sums), np.uint32)
    for group in range(len(entries.group_starts) - 1):
        stop = entries.group_starts[group + 1]
        for n in range(entries.group_starts[group], stop):
            feature = entries.features[n]
            row_values[entries.rows[n] % GROUP] = entries.values[n]
            if n + 1 < stop and entries.features[n + 1] == feature:
                continue  # more rows of the group have this feature
            terms = load(row_values, 0, GROUP)
            store(row_values, 0, zeros(row_values, GROUP))
            for m in range(np.uint64(starts[feature]), np.uint64(starts[feature + 1])):
                column = columns[m]
                touched[column] = True
                before = load(sums, column * GROUP, GROUP)
                store(sums, column * GROUP, multiply_add(before, values[m], terms))
        count = 0
        for column in range(len(sums)):  # lists the touched columns, without a branch
            listed[count] = column
            count += touched[column]
            touched[column] = False
        target = out[group * GROUP : (group + 1) * GROUP]
        for column in listed[:count]:
            for row in range(len(target)):
                target[row, column] += sums[column, row]
            store(sums, column * GROUP, zeros(sums, GROUP))


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> Floats:
    """Make an array that starts on a cache line, so that no vector of it straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


def feature_order(columns: FeatureRows) -> tuple[KeyNumbers, Ints, int]:
    """Number the features, dense ones first. Also return their counts, and how many are dense."""
    numbering = KeyNumbers()
    counts = np.zeros(0, np.int32)
    for part in columns.map_parts(lambda vectors: vectors):
        features = numbering.add(part.keys)
        if len(counts) < numbering.count:
            counts = np.concatenate((counts, np.zeros(numbering.count, np.int32)))
        add_counts(features, counts)
    counts = counts[: numbering.count]
    frequent = np.flatnonzero(counts >= max(2, DENSE_SHARE * columns.rows))
    frequent = frequent[np.argsort(-counts[frequent], kind="stable")]
    always = np.count_nonzero(counts[frequent] >= ALWAYS_DENSE_SHARE * columns.rows)
    dense = frequent[: max(DENSE_FEATURES, always)]
    keys = np.concatenate((numbering.keys[dense], np.delete(numbering.keys, dense)))
    counts = np.concatenate((counts[dense], np.delete(counts, dense)))
    del numbering  # before the next table is made
    return KeyNumbers(keys), counts, len(dense)


class Product:
    """Indexes some columns, and then multiplies any rows by them."""

    def __init__(self, columns: FeatureRows, dtype: DTypeLike) -> None:
        self.numbering, counts, dense_count = feature_order(columns)
        counts[:dense_count] = 0
        self.tiles = aligned_zeros((math.ceil(columns.rows / TILE), dense_count, TILE), dtype)
        starts = np.zeros(len(counts) + 2, np.int64)
        np.cumsum(counts, out=starts[2:])
        # Short column numbers save a quarter of the index, which is most of the memory.
        column_type = np.uint16 if columns.rows <= 2**16 else np.uint32
        indices = np.empty(starts[-1], column_type)
        self.index = Sparse(starts[:-1], indices, np.empty(starts[-1], dtype))
        first = 0
        for part in columns.map_parts(self.numbered):
            add_columns(part, first, self.tiles, self.index)
            first += len(part.starts) - 1

    def numbered(self, vectors: Vectors) -> Sparse:
        """Replace each key by its feature's number, or by -1 if no column has it."""
        features = self.numbering.find(vectors.keys)
        return Sparse(vectors.starts, features, vectors.values.astype(self.tiles.dtype))

    def fill(self, rows: FeatureRows, first: int, out: Floats) -> None:
        """Fill an array with the product's rows from `first` on."""
        sums = aligned_zeros((out.shape[1], GROUP), np.float64)
        for start in range(0, len(out), LANES):
            target = out[start : start + LANES]
            block = self.numbered(rows.part(first + start, first + start + len(target)))
            codes = sort_codes(block)
            codes.sort()  # NumPy's sort is several times faster than Numba's
            dense, rest = sorted_entries(block, codes, self.tiles.shape[1])
            fill_dense(dense, self.tiles, target)
            add_indexed(rest, self.index, sums, target)

    def __call__(self, rows: FeatureRows) -> Fill:
        return functools.partial(self.fill, rows)
