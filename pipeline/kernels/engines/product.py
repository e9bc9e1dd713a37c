"""The product of two sets of sparse vectors, a block of rows at a time.

A few features occur in many columns. They are held dense, so that adding one to a row is a
vector operation. All others go through an inverted index. Either part adds its terms in an order
that is the same for (x, y) and (y, x), so a square matrix is symmetric to the last bit.
"""

from typing import Any, NamedTuple

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.kernels.engines.features import Vectors
from pipeline.kernels.engines.keys import look_up, number_keys
from pipeline.runtime.jit import compiled

DENSE_SHARE = 0.04  # a scattered update costs as much as about 25 in a vector
SWEEP_RATIO = 8  # a row with fewer hits than one column in this many visits only those
MAX_DENSE = 256  # bounds the rounding error of the float32 sums
TILE = 512  # columns whose dense features stay in the processor's cache together


class Sparse(NamedTuple):
    starts: Ints
    places: Ints
    values: Floats


@compiled
def transposed(starts: Ints, places: Ints, values: Floats, width: int) -> Sparse:
    """Rows become columns, sorted. Negative places are left out."""
    new_starts = np.zeros(width + 2, np.int64)
    for place in places:
        if place >= 0:
            new_starts[place + 2] += 1
    for place in range(width):
        new_starts[place + 2] += new_starts[place + 1]
    new_places = np.empty(new_starts[-1], np.int32)
    new_values = np.empty(new_starts[-1], values.dtype)
    for row in range(len(starts) - 1):
        for n in range(starts[row], starts[row + 1]):
            if places[n] >= 0:
                at = new_starts[places[n] + 1]
                new_places[at], new_values[at] = row, values[n]
                new_starts[places[n] + 1] = at + 1
    return Sparse(new_starts[:-1], new_places, new_values)


@compiled
def dense_tiles(index: Sparse, count: int, columns: int) -> Floats:
    """The first `count` features, as (tile, feature, column in the tile)."""
    tiles = np.zeros((-(-columns // TILE), count, TILE), index.values.dtype)
    for feature in range(count):
        for n in range(index.starts[feature], index.starts[feature + 1]):
            tiles[index.places[n] // TILE, feature, index.places[n] % TILE] = index.values[n]
    return tiles


@compiled
def fill_dense(rows: Sparse, first: int, tiles: Floats, out: Floats) -> None:
    starts, features, values = rows
    sums = np.empty(TILE, tiles.dtype)
    for tile in range(len(tiles)):
        dense = tiles[tile]
        for row in range(len(out)):
            n, end = starts[first + row], starts[first + row + 1]
            for j in range(TILE):
                sums[j] = 0
            while n + 3 < end and features[n + 3] < len(dense):
                a, b, c, d = features[n], features[n + 1], features[n + 2], features[n + 3]
                u, v, w, x = values[n], values[n + 1], values[n + 2], values[n + 3]
                for j in range(TILE):
                    sums[j] = (
                        sums[j]
                        + u * dense[a, j]
                        + v * dense[b, j]
                        + w * dense[c, j]
                        + x * dense[d, j]
                    )
                n += 4
            while n < end and features[n] < len(dense):
                a, u = features[n], values[n]
                for j in range(TILE):
                    sums[j] += u * dense[a, j]
                n += 1
            target = out[row, tile * TILE : (tile + 1) * TILE]
            for j in range(len(target)):
                target[j] = sums[j]


@compiled
def add_sparse(rows: Sparse, first: int, index: Sparse, dense_count: int, out: Floats) -> None:
    sums = np.zeros(out.shape[1])
    starts, columns, values = index
    for row in range(len(out)):
        begin, end, hits = rows.starts[first + row], rows.starts[first + row + 1], 0
        while begin < end and rows.places[begin] < dense_count:
            begin += 1
        for n in range(begin, end):
            feature, value = rows.places[n], np.float64(rows.values[n])
            hits += starts[feature + 1] - starts[feature]
            for m in range(np.uint64(starts[feature]), np.uint64(starts[feature + 1])):
                sums[np.uint32(columns[m])] += value * values[m]
        if hits * SWEEP_RATIO > len(sums):
            for j in range(len(sums)):
                out[row, j] += sums[j]
                sums[j] = 0
            continue
        for feature in rows.places[begin:end]:
            for m in range(np.uint64(starts[feature]), np.uint64(starts[feature + 1])):
                column = np.uint32(columns[m])
                out[row, column] += sums[column]
                sums[column] = 0


class Product:
    """Call it with the number of a row and an array, to fill the array from that row on."""

    def __init__(self, rows: Vectors, columns: Vectors, dtype: Any) -> None:
        numbers, keys = number_keys(columns.keys)
        counts = np.bincount(numbers, minlength=len(keys))
        frequent = np.flatnonzero(counts >= max(2, DENSE_SHARE * columns.rows))
        dense = frequent[np.argsort(-counts[frequent], kind="stable")[:MAX_DENSE]]
        order = np.concatenate((dense, np.delete(np.arange(len(keys)), dense)))
        rank = np.empty(len(keys), np.int32)
        rank[order] = np.arange(len(keys))
        self.index = transposed(
            columns.starts, rank[numbers], columns.values.astype(dtype), len(keys)
        )
        self.tiles = dense_tiles(self.index, len(dense), columns.rows)
        by_feature = self.index
        if rows is not columns:
            known = look_up(rows.keys, keys[order])
            by_feature = transposed(rows.starts, known, rows.values.astype(dtype), len(keys))
        self.rows = transposed(*by_feature, rows.rows)  # which sorts each row's features

    def __call__(self, first: int, out: Floats) -> None:
        fill_dense(self.rows, first, self.tiles, out)
        add_sparse(self.rows, first, self.index, self.tiles.shape[1], out)
