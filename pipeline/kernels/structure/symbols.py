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

# The marks are for a node that opens a subtree, and for an edge walked along or against its
# direction. They lie above the bits of a string's id.
MARK_BITS = 28
MARKS = ("{}", "({}", "-{}->", "<-{}-")
OPEN, ALONG, AGAINST = (mark << MARK_BITS for mark in (1, 2, 3))
UNMARKED = (1 << MARK_BITS) - 1


def symbol_name(symbol: int, strings: Sequence[str]) -> str:
    """Spell a symbol for people."""
    if symbol < 0:
        return CONSTANTS[-symbol - 1]
    return MARKS[symbol >> MARK_BITS].format(strings[symbol & UNMARKED])


def string_hashes(strings: Sequence[str]) -> Hashes:
    """Hash strings. Each has one hash in all corpora, so those need no common vocabulary."""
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
    """Hash symbols, given the hashes of the corpus's strings. The constant -n has the hash n."""
    values = np.empty(len(symbols), np.uint64)
    for n, symbol in enumerate(symbols):
        if symbol < 0:
            values[n] = -symbol
        else:
            values[n] = hashes[symbol & UNMARKED] + np.uint64(symbol >> MARK_BITS)
    return values


@compiled
def is_candidate(symbol: int) -> bool:
    """Tell whether a symbol is the role FIRST, SECOND or BOTH."""
    return OTHER < symbol < NO_ROLE


@compiled
def joint_role(role: int, added: int) -> int:
    """Return the role of something that has both of these."""
    if added == NO_ROLE or (added == OTHER and role != NO_ROLE):
        return role
    return BOTH if is_candidate(role) and role != added else added


@compiled
def roles_of(c: Columns, pair: int) -> Ints:
    """Return the role of each token in the pair's sentence."""
    sentence = c.pair_sentence[pair]
    roles = np.zeros(c.token_starts[sentence + 1] - c.token_starts[sentence], np.int32)
    for mention in range(c.mention_starts[sentence], c.mention_starts[sentence + 1]):
        role = OTHER
        if mention == c.pair_first[pair]:
            role = FIRST
        elif mention == c.pair_second[pair]:
            role = SECOND
        for token in c.member[c.member_starts[mention] : c.member_starts[mention + 1]]:
            roles[token] = joint_role(roles[token], role)
    return roles


def opens_mention(c: Columns) -> Bools:
    """Tell, for every token of the corpus, whether some mention starts there."""
    opens = np.zeros(len(c.word), np.bool_)
    origins = np.repeat(c.token_starts[:-1], np.diff(c.mention_starts))
    opens[origins + c.member[c.member_starts[:-1]]] = True
    return opens
