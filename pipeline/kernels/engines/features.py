"""Features as extractors emit them, and as the hashed sparse vectors that the product reads."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Floats, Hashes, Ints
from pipeline.kernels.structure.symbols import mix, symbol_hashes
from pipeline.runtime.jit import compiled

# A feature is the tuple (group, detail, *symbols[start:stop]), with a weight.
Emitted = tuple[int, int, int, int, float]


class Features(NamedTuple):
    """Of some pairs, the n-th of which has the features from `starts[n]` up to `starts[n + 1]`."""

    starts: Ints
    symbols: Ints
    tuples: Ints  # rows of (group, detail, start, stop)
    weights: Floats


class Vectors(NamedTuple):
    """Sparse rows whose columns are 64-bit hashes. No key repeats in a row."""

    starts: Ints
    keys: Hashes
    values: Floats

    @property
    def rows(self) -> int:
        return len(self.starts) - 1

    @classmethod
    def join(cls, parts: Iterable["Vectors"]) -> "Vectors":
        starts, keys, values = zip(*parts, strict=True)
        lengths = np.concatenate([[0], *map(np.diff, starts)])
        return cls(lengths.cumsum(), np.concatenate(keys), np.concatenate(values))


@compiled
def new_lists() -> tuple[list[int], list[int], list[Emitted]]:
    """The starts, symbols and features that an extractor appends to. Numba needs their types."""
    return [0], [0][:0], [(0, 0, 0, 0, 0.0)][:0]


@compiled
def packed(starts: list[int], symbols: list[int], emitted: list[Emitted]) -> Features:
    tuples, weights = np.empty((len(emitted), 4), np.int32), np.empty(len(emitted))
    for n, (group, detail, start, stop, weight) in enumerate(emitted):
        tuples[n, 0], tuples[n, 1], tuples[n, 2], tuples[n, 3] = group, detail, start, stop
        weights[n] = weight
    return Features(np.array(starts), np.array(symbols), tuples, weights)


@compiled
def feature_keys(features: Features, hashes: Hashes) -> Hashes:
    values, tuples = symbol_hashes(features.symbols, hashes), features.tuples
    keys = np.empty(len(tuples), np.uint64)
    for n in range(len(tuples)):
        key = mix(np.uint64(tuples[n, 0]), np.uint64(tuples[n, 1]))
        for place in range(tuples[n, 2], tuples[n, 3]):
            key = mix(key, values[place])
        keys[n] = key
    return keys


@compiled
def table_size(keys: int) -> int:
    size = 2
    while size < 2 * keys:
        size *= 2
    return size


@compiled
def slot_of(key: np.uint64, table: Ints, keys: Hashes) -> int:
    """Linear probing. The table holds places in `keys`, or -1, and is at most half full."""
    mask = len(table) - 1
    slot = np.int64(key & np.uint64(mask))
    while table[slot] >= 0 and keys[table[slot]] != key:
        slot = (slot + 1) & mask
    return int(slot)


@compiled
def merge_repeats(features: Features, keys: Hashes, largest: bool) -> tuple[Ints, Ints, Floats]:
    """Add up the weights of a pair's equal features, or take the largest.

    Returns the new starts, the place where each feature first stood, and its value.
    """
    old, weights = features.starts, features.weights
    starts, firsts = np.zeros(len(old), np.int64), np.empty(len(keys), np.int64)
    distinct, values = np.empty(len(keys), np.uint64), np.empty(len(keys))
    count = 0
    for row in range(len(old) - 1):
        table = np.full(table_size(old[row + 1] - old[row]), -1, np.int32)
        for n in range(old[row], old[row + 1]):
            slot = slot_of(keys[n], table, distinct)
            seen = table[slot]
            if seen >= 0:
                values[seen] = (
                    max(values[seen], weights[n]) if largest else values[seen] + weights[n]
                )
            else:
                table[slot], distinct[count], firsts[count], values[count] = (
                    count,
                    keys[n],
                    n,
                    weights[n],
                )
                count += 1
        starts[row + 1] = count
    return starts, firsts[:count], values[:count]


def to_unit_length(values: Floats, owners: Ints) -> Floats:
    """Scale the values of each owner to length 1. All zeros stay zeros."""
    lengths = np.sqrt(np.bincount(owners, values * values))
    return values * reciprocal(lengths)[owners]


def reciprocal(values: Floats) -> Floats:
    """A pair without features scores 0 against everything, never NaN."""
    return np.divide(1, values, out=np.zeros(len(values)), where=values > 0)


@compiled
def number_keys(keys: Hashes) -> tuple[Ints, Hashes]:
    """Number the distinct keys as they appear. Returns each key's number, and each number's key."""
    numbers, distinct = np.empty(len(keys), np.int32), np.empty(len(keys), np.uint64)
    table = np.full(1024, -1, np.int32)
    count = 0
    for n in range(len(keys)):
        slot = slot_of(keys[n], table, distinct)
        if table[slot] < 0:
            table[slot], distinct[count] = count, keys[n]
            count += 1
        numbers[n] = table[slot]
        if 2 * count > len(table):
            table = key_table(distinct[:count], 4 * len(table))
    return numbers, distinct[:count].copy()


@compiled
def key_table(distinct: Hashes, size: int) -> Ints:
    table = np.full(size, -1, np.int32)
    for number in range(len(distinct)):
        table[slot_of(distinct[number], table, distinct)] = number
    return table


@compiled
def find_all(keys: Hashes, table: Ints, distinct: Hashes) -> Ints:
    numbers = np.empty(len(keys), np.int32)
    for n in range(len(keys)):
        numbers[n] = table[slot_of(keys[n], table, distinct)]
    return numbers


def finder(distinct: Hashes) -> Callable[[Hashes], Ints]:
    """A function from keys to their places in `distinct`, or -1."""
    table = key_table(distinct, table_size(len(distinct)))
    return lambda keys: find_all(keys, table, distinct)


def look_up(keys: Hashes, distinct: Hashes) -> Ints:
    return finder(distinct)(keys)
