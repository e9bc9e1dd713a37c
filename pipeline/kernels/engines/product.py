"""The product of two sets of sparse vectors, a block of rows at a time.

The columns' frequent features are dense, in tiles so narrow that a row's sums stay in registers.
The others have lists of columns: `index.py` builds both, and `listed.py` walks the lists.

Either part adds its terms in the order of the features' numbers. That is the same for (x, y) and
(y, x), so a square matrix is symmetric to the last bit.
"""

import functools

import numpy as np
from numpy.typing import DTypeLike

from pipeline.arrays import Floats, Ints
from pipeline.kernels.blocks import LANES, Fill
from pipeline.kernels.engines.features import FeatureRows
from pipeline.kernels.engines.index import (
    CACHE_LINE,
    TILE,
    Sparse,
    aligned_zeros,
    index_of,
    split_scales,
)
from pipeline.kernels.engines.listed import GROUP, Entries, add_listed, padded
from pipeline.lanes import (
    load,
    multiply_add,
    prefetch,
    store,
    zeros,
)
from pipeline.runtime.jit import compiled

# A block's entries are sorted as numbers that hold the group, the feature and the entry's index.
FEATURE_BITS, ENTRY_BITS = 31, 29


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
    tile_size = tiles.shape[1] * TILE
    line = CACHE_LINE // out.itemsize
    share = (tile_size // line // len(out) + 1) * line  # of the next tile, for each row to fetch
    for tile in range(len(tiles)):
        origin = tile * tile_size
        column = tile * TILE
        for row in range(len(out)):
            for offset in range(0, share, line):
                prefetch(tiles, origin + tile_size + row * share + offset)
            for offset in range(0, TILE, line):
                prefetch(out, row * width + column + TILE + offset)
            sums = zeros(tiles, TILE)
            for n in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                sums = multiply_add(sums, values[n], load(tiles, origin + features[n] * TILE, TILE))
            if column + TILE <= width:
                store(out, row * width + column, sums)
            else:
                store(last_tile, 0, sums)
                for j in range(width - column):
                    out[row, column + j] = last_tile[j]


class Product:
    """Indexes some columns, and then multiplies any rows by them: as cosines, under `normalize`."""

    def __init__(self, columns: FeatureRows, dtype: DTypeLike, normalize: bool = False) -> None:
        self.normalize = normalize
        self.index = index_of(columns, normalize, dtype)
        self.column_scales = padded(self.index.scales)

    def fill(self, rows: FeatureRows, first: int, out: Floats) -> None:
        """Fill an array with the product's rows from `first` on."""
        numbering, tiles, lists, _ = self.index
        sums = aligned_zeros((len(self.column_scales), GROUP), np.float64)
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
            add_listed(listed, lists, padded(row_scales), self.column_scales, sums, target)

    def __call__(self, rows: FeatureRows) -> Fill:
        return functools.partial(self.fill, rows)
