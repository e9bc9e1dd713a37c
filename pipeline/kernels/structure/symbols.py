"""The symbols that features are made of, and the roles of tokens.

A symbol is the id of one of a corpus's strings, or a negative constant, so no word can collide
with a role. Adding a mark to a symbol makes a variant of it, such as an edge walked backwards.
"""

from collections.abc import Sequence

import numpy as np
import xxhash

from pipeline.arrays import Bools, Hashes, Ints
from pipeline.parsing.parses import Columns
from pipeline.runtime.jit import compiled

NO_ROLE = 0
CONSTANTS = (
    *("FIRST", "SECOND", "BOTH", "OTHER", "CANDIDATE", ")"),
    *("upper", "lower", "capitalised", "punctuation", "number"),
)
FIRST, SECOND, BOTH, OTHER, CANDIDATE, CLOSE, FIRST_SHAPE = range(-1, -8, -1)

MARK_BITS = 28
MARKS = ("{}", "({}", "-{}->", "<-{}-")
OPEN, ALONG, AGAINST = (mark << MARK_BITS for mark in (1, 2, 3))
UNMARKED = (1 << MARK_BITS) - 1


def symbol_name(symbol: int, strings: Sequence[str]) -> str:
    if symbol < 0:
        return CONSTANTS[-symbol - 1]
    return MARKS[symbol >> MARK_BITS].format(strings[symbol & UNMARKED])


def string_hashes(strings: Sequence[str]) -> Hashes:
    """A string has the same hash in every corpus, so corpora need no common vocabulary."""
    encoded = (string.encode(errors="surrogatepass") for string in strings)
    return np.fromiter(map(xxhash.xxh3_64_intdigest, encoded), np.uint64, len(strings))


@compiled
def mix(state: np.uint64, value: np.uint64) -> np.uint64:
    """Fold a value into a hash, with SplitMix64's finaliser."""
    x = state * np.uint64(0x9E3779B97F4A7C15) + value + np.uint64(1)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


@compiled
def symbol_hashes(symbols: Ints, hashes: Hashes) -> Hashes:
    """The same for a symbol in every corpus. A constant's is its own small size."""
    values = np.empty(len(symbols), np.uint64)
    for place, symbol in enumerate(symbols):
        if symbol < 0:
            values[place] = -symbol
        else:
            values[place] = hashes[symbol & UNMARKED] + np.uint64(symbol >> MARK_BITS)
    return values


@compiled
def joint_role(a: int, b: int) -> int:
    """The role of something that has both of these."""
    if b == NO_ROLE or (b == OTHER and a != NO_ROLE):
        return a
    return BOTH if OTHER < a < NO_ROLE and a != b else b


@compiled
def roles_of(c: Columns, pair: int) -> Ints:
    """The role of each token in the pair's sentence."""
    sentence = c.pair_sentence[pair]
    roles = np.zeros(c.token_starts[sentence + 1] - c.token_starts[sentence], np.int32)
    for mention in range(c.mention_starts[sentence], c.mention_starts[sentence + 1]):
        role = OTHER
        if mention == c.pair_first[pair]:
            role = FIRST
        elif mention == c.pair_second[pair]:
            role = SECOND
        for place in range(c.member_starts[mention], c.member_starts[mention + 1]):
            roles[c.member[place]] = joint_role(roles[c.member[place]], role)
    return roles


def opens_mention(c: Columns) -> Bools:
    """For every token of the corpus, whether some mention starts there."""
    opens = np.zeros(len(c.word), np.bool_)
    origins = np.repeat(c.token_starts[:-1], np.diff(c.mention_starts))
    opens[origins + c.member[c.member_starts[:-1]]] = True
    return opens
