"""Strings as 64-bit hashes, and a table of them that needs no building when it is loaded."""

from typing import Any, NamedTuple

import numpy as np

from pipeline.arrays import Array, Hashes, Ints
from pipeline.runtime.jit import compiled

MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # odd, and it stirs every bit into the top ones
BUCKET_BITS = 17
BUCKET_SHIFT = np.uint64(64 - BUCKET_BITS)
SLOT_SHIFT = np.uint64(64 - BUCKET_BITS - 5)  # a bucket has 32 slots


class HashIndex(NamedTuple):
    """Sorted hashes, in buckets by their top bits."""

    keys: Hashes
    bucket_starts: Ints
    # A bit for each slot that holds a key. This small array turns most absent keys away.
    filled_slots: Array


def index_of(sorted_keys: Hashes) -> HashIndex:
    sizes = np.bincount((sorted_keys >> BUCKET_SHIFT).astype(np.int64), minlength=2**BUCKET_BITS)
    filled = np.zeros(32 * 2**BUCKET_BITS, bool)
    filled[sorted_keys >> SLOT_SHIFT] = True
    bucket_starts = np.append(0, np.cumsum(sizes)).astype(np.int32)
    return HashIndex(sorted_keys, bucket_starts, np.packbits(filled, bitorder="little"))


def bytes_of(ascii_text: str) -> Array:
    return np.frombuffer(ascii_text.encode("ascii"), np.uint8)


@compiled
def mix(state: Any, value: Any) -> Any:
    return (np.uint64(state) ^ np.uint64(value)) * MULTIPLIER


@compiled
def extend(state: Any, characters: Array, start: int, end: int) -> Any:
    """Continue a hash over some characters. A state of 0 starts one."""
    hashed = np.uint64(state)
    for position in range(start, end):
        hashed = mix(hashed, characters[position])
    return hashed


@compiled
def find_all(index: HashIndex, wanted: Hashes) -> Ints:
    """Return the row that holds each key, or -1."""
    keys, bucket_starts, filled_slots = index
    # Without a branch in the first loop, the processor fetches for many keys at once.
    likely = np.empty(len(wanted) + 1, np.int64)
    count = 0
    for number in range(len(wanted)):
        slot = np.int64(wanted[number] >> SLOT_SHIFT)
        likely[count] = number
        count += (filled_slots[slot >> 3] >> (slot & 7)) & 1
    rows = np.full(len(wanted), -1)
    for number in likely[:count]:
        rows[number] = bucket_starts[np.int64(wanted[number] >> BUCKET_SHIFT)]
    for number in likely[:count]:
        row = rows[number]
        while row + 1 < len(keys) and keys[row] < wanted[number]:
            row += 1
        rows[number] = row if keys[row] == wanted[number] else -1
    return rows


@compiled
def hash_lines(characters: Array) -> Hashes:
    """Hash each line of a text that ends with a line break."""
    ends = np.flatnonzero(characters == ord("\n"))
    hashes = np.empty(len(ends), np.uint64)
    for line in range(len(ends)):
        hashes[line] = extend(0, characters, ends[line - 1] + 1 if line else 0, ends[line])
    return hashes


def as_lines(strings: list[str]) -> Array:
    return bytes_of("\n".join([*strings, ""]))


@compiled
def find_lines(index: HashIndex, row_starts: Ints, characters: Array) -> Ints:
    """Look up each line in a table with several rows a key. Return its first row and its end."""
    keys = find_all(index, hash_lines(characters))
    bounds = np.zeros((len(keys), 2), np.int64)
    for line in range(len(keys)):
        if keys[line] >= 0:
            bounds[line, 0] = row_starts[keys[line]]
            bounds[line, 1] = row_starts[keys[line] + 1]
    return bounds
