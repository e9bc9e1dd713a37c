"""Features as extractors emit them, and as the hashed sparse vectors that the product reads."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np

from pipeline.arrays import Floats, Hashes, Ints
from pipeline.kernels.engines.keys import KeyNumbers as KeyNumbers
from pipeline.kernels.engines.keys import number_keys as number_keys
from pipeline.kernels.engines.keys import slot_of, table_size
from pipeline.kernels.structure.symbols import mix, symbol_hashes
from pipeline.runtime.jit import compiled

Result = TypeVar("Result")

# (group, detail, start, stop, weight) stands for the feature (group, detail, *symbols[start:stop]).
Emitted: TypeAlias = tuple[int, int, int, int, float]

PART_ROWS = 1024


class Features(NamedTuple):
    """The features of some pairs. The n-th has those from `starts[n]` up to `starts[n + 1]`."""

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

    def part(self, first: int, stop: int) -> "Vectors":
        """Return the rows from `first` up to `stop`, without copying their entries."""
        starts = self.starts[first : stop + 1]
        entries = slice(starts[0], starts[-1])
        return Vectors(starts - starts[0], self.keys[entries], self.values[entries])

    def map_parts(self, use: Callable[["Vectors"], Result]) -> Iterator[Result]:
        """Apply `use` to consecutive parts that together hold all rows."""
        firsts = range(0, self.rows, PART_ROWS)
        return (use(self.part(first, first + PART_ROWS)) for first in firsts)

    @classmethod
    def join(cls, parts: Iterable["Vectors"]) -> "Vectors":
        """Put the rows of the parts one below another."""
        starts, keys, values = zip(*parts, strict=True)
        lengths = np.concatenate([[0], *map(np.diff, starts)])
        return cls(lengths.cumsum(), np.concatenate(keys), np.concatenate(values))


class FeatureRows(Protocol):
    """Sparse rows that can be read a part at a time. `Vectors` holds them all in memory."""

    @property
    def rows(self) -> int: ...

    def part(self, first: int, stop: int) -> Vectors: ...

    def map_parts(self, use: Callable[[Vectors], Result]) -> Iterator[Result]: ...


@compiled
def new_lists() -> tuple[list[int], list[int], list[Emitted]]:
    """Make the starts, symbols and features that an extractor appends to."""
    # Numba cannot infer the type of `[]`, but can that of an empty slice.
    return [0], [0][:0], [(0, 0, 0, 0, 0.0)][:0]


@compiled
def packed(starts: list[int], symbols: list[int], emitted: list[Emitted]) -> Features:
    """Turn an extractor's lists into arrays."""
    tuples = np.empty((len(emitted), 4), np.int32)
    weights = np.empty(len(emitted))
    for n, (group, detail, start, stop, weight) in enumerate(emitted):
        tuples[n, 0] = group
        tuples[n, 1] = detail
        tuples[n, 2] = start
        tuples[n, 3] = stop
        weights[n] = weight
    return Features(np.array(starts), np.array(symbols), tuples, weights)


@compiled
def feature_keys(features: Features, hashes: Hashes) -> Hashes:
    """Hash each feature. Saved models hold these keys, so they must never change."""
    values = symbol_hashes(features.symbols, hashes)
    tuples = features.tuples
    keys = np.empty(len(tuples), np.uint64)
    for n in range(len(tuples)):
        key = mix(np.uint64(tuples[n, 0]), np.uint64(tuples[n, 1]))
        for index in range(tuples[n, 2], tuples[n, 3]):
            key = mix(key, values[index])
        keys[n] = key
    return keys


@compiled
def merge_repeats(features: Features, keys: Hashes, largest: bool) -> tuple[Ints, Ints, Floats]:
    """Add up the weights of a pair's equal features, or take the largest.

    Returns the new starts, the index at which each feature first stood, and its value.
    """
    old_starts = features.starts
    starts = np.zeros(len(old_starts), np.int64)
    firsts = np.empty(len(keys), np.int64)
    distinct = np.empty(len(keys), np.uint64)
    values = np.empty(len(keys))
    count = 0
    for row in range(len(starts) - 1):
        table = np.full(table_size(old_starts[row + 1] - old_starts[row]), -1, np.int32)
        for n in range(old_starts[row], old_starts[row + 1]):
            slot = slot_of(keys[n], table, distinct)
            earlier = table[slot]
            if earlier < 0:
                table[slot] = count
                distinct[count] = keys[n]
                firsts[count] = n
                values[count] = features.weights[n]
                count += 1
            elif largest:
                values[earlier] = max(values[earlier], features.weights[n])
            else:
                values[earlier] += features.weights[n]
        starts[row + 1] = count
    return starts, firsts[:count], values[:count]


@compiled
def scale_rows(vectors: Vectors) -> None:
    """Scale each row to length 1, in place. A row of zeros stays zeros."""
    for row in range(len(vectors.starts) - 1):
        values = vectors.values[vectors.starts[row] : vectors.starts[row + 1]]
        total = 0.0
        for n in range(len(values)):
            total += values[n] * values[n]
        scale = 1 / np.sqrt(total) if total > 0 else 0.0
        for n in range(len(values)):
            values[n] *= scale


@compiled
def join_keys(vectors: Vectors, row_hashes: Hashes) -> None:
    """Fold each row's hash into the keys of that row, in place."""
    for row in range(len(row_hashes)):
        for n in range(vectors.starts[row], vectors.starts[row + 1]):
            vectors.keys[n] = mix(vectors.keys[n], row_hashes[row])


@compiled
def project(vectors: Vectors, numbers: Ints, weights: Floats) -> Floats:
    """Multiply the rows by `weights[number, output]`. An entry numbered -1 has no weight."""
    out = np.zeros((len(vectors.starts) - 1, weights.shape[1]))
    for row in range(len(out) if len(weights) else 0):
        entries = slice(vectors.starts[row], vectors.starts[row + 1])
        row_numbers, values = numbers[entries], vectors.values[entries]
        for output in range(weights.shape[1]):
            total = 0.0
            for n in range(len(values)):  # without a branch, which would often be mispredicted
                weight = weights[np.uint32(max(row_numbers[n], 0)), output]
                total += (row_numbers[n] >= 0) * values[n] * weight
            out[row, output] = total
    return out


def to_unit_length(values: Floats, owners: Ints) -> Floats:
    """Scale the values of each owner to length 1. All zeros stay zeros."""
    lengths = np.sqrt(np.bincount(owners, values * values))
    return values * reciprocal(lengths)[owners]


def reciprocal(values: Floats) -> Floats:
    """Compute 1 / x, but 0 for 0: a pair without features scores 0 against all, never NaN."""
    return np.divide(1, values, out=np.zeros(len(values)), where=values > 0)
