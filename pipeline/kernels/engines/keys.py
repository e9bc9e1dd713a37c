"""Hash tables that number 64-bit keys.

A table holds numbers, which index an array of the distinct keys, or -1. It is at most half full,
and a key that finds its slot taken tries the next. Keys are hashes already, so their low bits
choose the slot.
"""

import numpy as np

from pipeline.arrays import Hashes, Ints
from pipeline.runtime.jit import compiled

PIECE = 2**16  # keys that are added between two checks that the table is large enough
BATCH = 256  # keys whose first slots are read together


@compiled
def table_size(keys: int) -> int:
    """Return the size of a table for this many keys."""
    size = 2
    while size < 2 * keys:
        size *= 2
    return size


@compiled
def slot_of(key: np.uint64, table: Ints, distinct: Hashes) -> np.uint64:
    """Find the slot that holds the key's number, or the free one where that belongs."""
    mask = np.uint64(len(table) - 1)
    slot = key & mask
    while table[slot] >= 0 and distinct[np.uint32(table[slot])] != key:
        slot = (slot + np.uint64(1)) & mask
    return slot


@compiled
def key_table(distinct: Hashes, size: int) -> Ints:
    """Make the table of some distinct keys."""
    table = np.full(size, -1, np.int32)
    mask = np.uint64(size - 1)
    for number in range(len(distinct)):
        slot = distinct[number] & mask
        while table[slot] >= 0:
            slot = (slot + np.uint64(1)) & mask
        table[slot] = number
    return table


@compiled
def try_first_slots(keys: Hashes, table: Ints, distinct: Hashes, numbers: Ints) -> None:
    """Number the keys that lie in their first slot. Others get -1 if it is free, and else -2.

    A large table is not in the processor's cache. These loops have no branch that waits for a
    read, so many reads are under way at once.
    """
    mask = np.uint64(len(table) - 1)
    for n in range(len(keys)):
        numbers[n] = table[keys[n] & mask]
    for n in range(len(keys)):
        taken_by_another = (numbers[n] >= 0) & (distinct[np.uint32(max(numbers[n], 0))] != keys[n])
        numbers[n] -= taken_by_another * (numbers[n] + 2)


@compiled
def find_keys(keys: Hashes, table: Ints, distinct: Hashes) -> Ints:
    """Return each key's number, or -1."""
    numbers = np.empty(len(keys), np.int32)
    for start in range(0, len(keys), BATCH):
        batch, found = keys[start : start + BATCH], numbers[start : start + BATCH]
        try_first_slots(batch, table, distinct, found)
        for n in range(len(batch)):
            if found[n] < -1:
                found[n] = table[slot_of(batch[n], table, distinct)]
    return numbers


@compiled
def add_keys(keys: Hashes, table: Ints, distinct: Hashes, count: int, numbers: Ints) -> int:
    """Write each key's number, giving new keys the numbers from `count` on. Return the count."""
    for start in range(0, len(keys), BATCH):
        batch, found = keys[start : start + BATCH], numbers[start : start + BATCH]
        try_first_slots(batch, table, distinct, found)
        for n in range(len(batch)):
            if found[n] < 0:
                slot = slot_of(batch[n], table, distinct)
                if table[slot] < 0:
                    table[slot] = count
                    distinct[count] = batch[n]
                    count += 1
                found[n] = table[slot]
    return count


def as_keys(keys: Hashes) -> Hashes:
    """Copy keys that are read-only or have another layout, for which Numba would compile anew."""
    return np.require(np.asarray(keys), np.uint64, ["C", "W"])


class KeyNumbers:
    """Numbers keys in the order in which they first appear, after some `distinct` ones if given."""

    def __init__(self, distinct: Hashes | None = None) -> None:
        self.count = 0 if distinct is None else len(distinct)
        self.distinct = np.zeros(1, np.uint64)  # has room past `count`, and is never empty
        if distinct is not None and self.count:
            self.distinct = as_keys(distinct)
        self.table = key_table(self.keys, table_size(self.count))

    @property
    def keys(self) -> Hashes:
        """The distinct keys so far, by number."""
        return self.distinct[: self.count]

    def add(self, keys: Hashes) -> Ints:
        """Return each key's number, numbering those that are new."""
        keys = as_keys(keys)
        numbers = np.empty(len(keys), np.int32)
        for start in range(0, len(keys), PIECE):
            piece = slice(start, start + PIECE)
            self.make_room(self.count + len(keys[piece]))
            self.count = add_keys(
                keys[piece], self.table, self.distinct, self.count, numbers[piece]
            )
        return numbers

    def find(self, keys: Hashes) -> Ints:
        """Return each key's number, or -1. Several threads may call this at once."""
        return find_keys(as_keys(keys), self.table, self.distinct)

    def make_room(self, count: int) -> None:
        if count <= len(self.distinct):
            return
        size = table_size(count)
        self.table = self.table[:0].copy()  # frees its memory first
        larger = np.empty(size // 2, np.uint64)
        larger[: self.count] = self.keys
        self.distinct = larger
        self.table = key_table(self.keys, size)


def number_keys(keys: Hashes) -> tuple[Ints, Hashes]:
    """Number the distinct keys as they appear. Return each key's number, and each number's key."""
    numbering = KeyNumbers()
    return numbering.add(keys), numbering.keys


def look_up(keys: Hashes, distinct: Hashes) -> Ints:
    """Return the index of each key in `distinct`, or -1."""
    return KeyNumbers(distinct).find(keys)
