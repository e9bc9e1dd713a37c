"""Turn sentences into the batches of embedding rows that the network reads.

In a batch, position 0 holds the root symbol, the words have positions 1 to n, and padding follows.
"""

import functools
import itertools
import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from pipeline.arrays import Ints
from pipeline.parsing.syntax import CACHED_WORDS

UNKNOWN, ROOT, PADDING, FIRST_FEATURE = range(4)  # rows of the embedding table
FEATURES_PER_WORD = 10

DIGIT = re.compile(r"\d")
JOINER = re.compile("[-/]")
LONG_RUN = re.compile(r"(.)\1{4,}", re.DOTALL)


def character_class(character: str) -> str:
    if character.isalpha():
        return "X" if character.isupper() else "x"
    return "d" if character.isdigit() else character


def word_shape(word: str) -> str:
    """Write a word's shape as spaCy does, with runs cut to four: "Smad-2b" has "Xxxx-dx"."""
    if len(word) >= 100:
        return "LONG"
    return LONG_RUN.sub(lambda run: run[0][:4], "".join(map(character_class, word)))


def word_features(word: str) -> list[str]:
    """Name a word's features: itself, its last part, its shape, its suffixes and its prefixes."""
    lower = DIGIT.sub("0", word.lower())
    parts = JOINER.split(lower)
    return [
        f"word {lower}",
        f"word {parts[-1]}" if len(parts) > 1 else "whole",
        f"shape {word_shape(word)}",
        *[f"suffix{length} {lower[-length:]}" for length in (1, 2, 3, 4)],
        *[f"prefix{length} {lower[:length]}" for length in (2, 4, 6)],
    ]


def padded_length(words: int) -> int:
    """Make room for the root and an end mark, and round up so that sentences can share a batch.

    The network reads the padding. Its length depends on the sentence alone, so that neighbours
    cannot change a parse.
    """
    return (words + 5) // 4 * 4


def batches(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Yield the numbers of sentences of one padded length, about `tokens` tokens at a time."""
    sizes = [padded_length(length) for length in lengths]
    by_size = sorted(range(len(sizes)), key=sizes.__getitem__)
    for size, group in itertools.groupby(by_size, sizes.__getitem__):
        numbers = list(group)
        count = math.ceil(len(numbers) / max(1, tokens // size))
        for batch in range(count):
            yield numbers[batch::count]


class Vocabulary:
    """Finds the embedding rows of words, given the features that the network knows."""

    def __init__(self, features: list[str]) -> None:
        self.rows = dict(zip(features, itertools.count(FIRST_FEATURE)))
        self.packed_rows = functools.lru_cache(CACHED_WORDS)(self.look_up)

    def look_up(self, word: str) -> bytes:
        """Return a word's rows as bytes, which join much faster than small arrays."""
        rows = [self.rows.get(feature, UNKNOWN) for feature in word_features(word)]
        return np.array(rows, np.int32).tobytes()

    def batch_rows(self, sentences: Sequence[Sequence[str]]) -> Ints:
        """Return the rows of one batch, in the shape (positions, sentences, features)."""
        shape = (padded_length(len(sentences[0])), len(sentences), FEATURES_PER_WORD)
        rows = np.full(shape, PADDING, np.int32)
        rows[0] = ROOT
        for number, words in enumerate(sentences):
            word_rows = np.frombuffer(b"".join(map(self.packed_rows, words)), np.int32)
            rows[1 : len(words) + 1, number] = word_rows.reshape(-1, FEATURES_PER_WORD)
        return rows
