"""The columns of a sparse product, indexed by feature.

A few features occur in many columns. They are held dense, in narrow tiles. Each of the others has
a list of the columns that have it. Neighbouring columns come from one sentence and often share a
value, so a list holds streaks: consecutive columns with one value. For that to work the values
must not yet be normalised, and so each column's scale is kept apart.
"""

import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from pipeline.arrays import Floats, Hashes, Ints
from pipeline.kernels.engines.features import FeatureRows, Vectors
from pipeline.kernels.engines.keys import KeyNumbers, number_keys
from pipeline.runtime.jit import compiled

TILE = 64  # columns
CACHE_LINE = 64  # bytes

# The most frequent features are dense if they occur in this share of the columns. Past their
# number, a feature must be so frequent that dense takes little more memory than a list.
DENSE_SHARE, DENSE_FEATURES = 0.03, 256
ALWAYS_DENSE_SHARE = 0.25

# A streak is one number: its first column, and below that its length.
LENGTH_BITS = 4
LENGTH_MASK = 2**LENGTH_BITS - 1
LONGEST = 8  # so that one vector holds a streak's columns


class Sparse(NamedTuple):
    """Row r has the entries from `starts[r]` up to `starts[r + 1]`."""

    starts: Ints
    indices: Ints
    values: Floats


class Streaks(NamedTuple):
    """Some consecutive columns as streaks. Columns and features are numbered within this part."""

    keys: Hashes  # by feature
    scales: Floats  # by column
    features: Ints  # by streak, as are the rest
    codes: Ints
    values: Floats


@compiled
def split_scales(vectors: Vectors, normalize: bool, values: Floats) -> Floats:
    """Write the rows' values, and return the factors by which they remain to be multiplied.

    The factor's power of two goes into the values, which keeps those within float32's range.
    """
    scales = np.ones(len(vectors.starts) - 1)
    for row in range(len(scales)):
        entries = slice(vectors.starts[row], vectors.starts[row + 1])
        given, written = vectors.values[entries], values[entries]
        squared_length = 0.0
        for n in range(len(given) if normalize else 0):
            squared_length += given[n] * given[n]
        power = 1.0
        if squared_length > 0:
            scales[row], exponent = math.frexp(1 / math.sqrt(squared_length))
            power = math.ldexp(1.0, exponent)
        for n in range(len(given)):
            written[n] = given[n] * power
    return scales


@compiled
def find_streaks(columns: Sparse, feature_count: int) -> tuple[Ints, Ints, Floats]:
    """Return the feature, the code and the value of each streak."""
    size = len(columns.values)
    features = np.empty(size, np.uint32)
    codes = np.empty(size, np.uint32)
    values = np.empty_like(columns.values)
    latest = np.zeros(feature_count, np.uint32)  # each feature's last streak
    ends = np.full(feature_count, -1, np.int32)  # and the column after it
    count = 0
    for column in range(len(columns.starts) - 1):
        for n in range(np.uint64(columns.starts[column]), np.uint64(columns.starts[column + 1])):
            feature = np.uint32(columns.indices[n])
            streak = latest[feature]
            goes_on = ends[feature] == column and values[streak] == columns.values[n]
            ends[feature] = column + 1
            if goes_on and codes[streak] & LENGTH_MASK < LONGEST:
                codes[streak] += 1
            else:
                latest[feature] = count
                features[count] = feature
                codes[count] = (column << LENGTH_BITS) + 1
                values[count] = columns.values[n]
                count += 1
    return features[:count], codes[:count], values[:count]


def streaks_of(vectors: Vectors, normalize: bool, dtype: DTypeLike) -> Streaks:
    """Turn some columns into streaks."""
    features, keys = number_keys(vectors.keys)
    values = np.empty(len(features), dtype)
    scales = split_scales(vectors, normalize, values)
    return Streaks(keys, scales, *find_streaks(Sparse(vectors.starts, features, values), len(keys)))


@compiled
def add_counts(part: Streaks, numbers: Ints, counts: Ints) -> None:
    """Count each feature's columns and its streaks. `numbers` renumbers the part's features."""
    for n in range(len(part.codes)):
        feature = numbers[part.features[n]]
        counts[feature, 0] += part.codes[n] & LENGTH_MASK
        counts[feature, 1] += 1


@compiled
def add_columns(part: Streaks, numbers: Ints, first: int, tiles: Floats, lists: Sparse) -> None:
    """Enter the columns from `first` on.

    `lists.starts[f + 1]` is where feature f's next streak goes. So it begins as that feature's
    start, and ends as the next one's.
    """
    for n in range(len(part.codes)):
        feature = numbers[part.features[n]]
        if feature < tiles.shape[1]:
            start = part.codes[n] >> LENGTH_BITS
            for offset in range(start, start + (part.codes[n] & LENGTH_MASK)):
                tile, lane = divmod(first + offset, TILE)
                tiles[tile, feature, lane] = part.values[n] * part.scales[offset]
        else:
            end = lists.starts[feature + 1]
            lists.indices[end] = part.codes[n] + (first << LENGTH_BITS)
            lists.values[end] = part.values[n]
            lists.starts[feature + 1] = end + 1


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> Floats:
    """Make an array that starts on a cache line, so that no vector of it straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


def count_features(parts: Iterator[Streaks]) -> tuple[Hashes, Ints]:
    """Return the features' keys, and for each its numbers of columns and of streaks."""
    numbering = KeyNumbers()
    counts = np.zeros((0, 2), np.int32)
    for part in parts:
        numbers = numbering.add(part.keys)
        if len(counts) < numbering.count:
            counts = np.concatenate((counts, np.zeros((numbering.count, 2), np.int32)))
        add_counts(part, numbers, counts)
    return numbering.keys, counts[: numbering.count]


def dense_features(column_counts: Ints, columns: int) -> Ints:
    """Choose the features to hold dense, the most frequent first."""
    frequent = np.flatnonzero(column_counts >= max(2, DENSE_SHARE * columns))
    frequent = frequent[np.argsort(-column_counts[frequent], kind="stable")]
    always = int(np.count_nonzero(column_counts[frequent] >= ALWAYS_DENSE_SHARE * columns))
    return frequent[: max(DENSE_FEATURES, always)]


class Index(NamedTuple):
    numbering: KeyNumbers  # of the features, the dense ones first
    tiles: Floats  # (tile, dense feature, column in the tile), with the scales applied
    lists: Sparse  # a row for each feature, whose `indices` are the codes of streaks
    scales: Floats  # by column


def index_of(columns: FeatureRows, normalize: bool, dtype: DTypeLike) -> Index:
    """Index the columns. They are read twice, so that they need never all be in memory."""
    as_streaks = functools.partial(streaks_of, normalize=normalize, dtype=dtype)
    keys, counts = count_features(columns.map_parts(as_streaks))
    dense = dense_features(counts[:, 0], columns.rows)
    numbering = KeyNumbers(np.concatenate((keys[dense], np.delete(keys, dense))))
    starts = np.zeros(len(keys) + 2, np.int64)
    np.cumsum(np.delete(counts[:, 1], dense), out=starts[len(dense) + 2 :])
    del keys, counts  # before the lists take their memory

    tiles = aligned_zeros((math.ceil(columns.rows / TILE), len(dense), TILE), dtype)
    lists = Sparse(starts[:-1], np.empty(starts[-1], np.uint32), np.empty(starts[-1], dtype))
    scales = np.empty(columns.rows)
    first = 0
    for part in columns.map_parts(as_streaks):
        add_columns(part, numbering.find(part.keys), first, tiles, lists)
        scales[first : first + len(part.scales)] = part.scales
        first += len(part.scales)
    return Index(numbering, tiles, lists, scales)
