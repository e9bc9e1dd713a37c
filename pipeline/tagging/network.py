"""The small neural network that scores each label for each token.

1. A token's vector is the sum of its features' vectors.
2. The first layer reads five tokens in a row.
3. The second layer reads the first layer's output at the token and near it, its mean over all uses
   of the same word, and its mean over the other form of an abbreviation. So one telling use of a
   name, or its definition, decides the others.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Array, Floats, Hashes, Ints
from pipeline.runtime.jit import compiled
from pipeline.tagging.encoding import Encoded
from pipeline.tagging.features import TOKEN_FEATURE_SIZES, feature_rows
from pipeline.tagging.hashing import index_of

FIRST_WINDOW = np.array([-2, -1, 0, 1, 2])
SECOND_WINDOW = np.array([-2, 0, 2])
TOKEN_FEATURE_STARTS = np.cumsum([0, *TOKEN_FEATURE_SIZES[:-1]])


@compiled
def sum_rows(table: Array, rows: Ints) -> Floats:
    """Add up the table's rows that each line of `rows` names. A row of -1 is none."""
    sums = np.zeros((len(rows), table.shape[1]), np.float32)
    for line in range(len(rows)):
        for item in range(rows.shape[1]):
            row = rows[line, item]
            if row >= 0:
                for column in range(table.shape[1]):
                    sums[line, column] += np.float32(table[row, column])
    return sums


@compiled
def group_means(vectors: Floats, groups: Ints, count: int) -> Floats:
    """Average the vectors of each group. A group of -1 is none."""
    means = np.zeros((count, vectors.shape[1]), np.float32)
    sizes = np.zeros(count, np.float32)
    for group in groups:
        if group >= 0:
            sizes[group] += 1
    for token in range(len(groups)):
        group = groups[token]
        if group >= 0:
            share = np.float32(1) / sizes[group]
            for column in range(vectors.shape[1]):
                means[group, column] += share * vectors[token, column]
    return means


@compiled
def windows(vectors: Floats, offsets: Ints) -> Floats:
    """Put side by side the vectors at these offsets from each token, with zeros past the ends."""
    count, width = vectors.shape
    joined = np.zeros((count, len(offsets), width), np.float32)
    for token in range(count):
        for slot in range(len(offsets)):
            neighbour = token + offsets[slot]
            if 0 <= neighbour < count:
                for column in range(width):
                    joined[token, slot, column] = vectors[neighbour, column]
    return joined.reshape(count, len(offsets) * width)


def other_forms(forms: Ints) -> Ints:
    """Swap each long form's group with its short form's. Other tokens stay negative."""
    return (forms ^ 1)[:, None]


class Layers(NamedTuple):
    """The weights. Each matrix is [input, output]."""

    word_vectors: Array  # a row for each feature in the vocabulary
    token_vectors: Floats
    first: Floats
    first_bias: Floats
    second: Floats
    second_bias: Floats
    same_word: Floats
    other_form: Floats
    output: Floats
    output_bias: Floats

    def embed(self, text: Encoded, word_rows: Ints) -> Floats:
        vectors = sum_rows(self.token_vectors, text.token_features + TOKEN_FEATURE_STARTS)
        vectors += sum_rows(self.word_vectors, word_rows).take(text.words, axis=0)
        return vectors

    def first_layer(self, vectors: Floats) -> Floats:
        hidden = windows(vectors, FIRST_WINDOW) @ self.first
        hidden += self.first_bias
        return np.maximum(hidden, 0, out=hidden)

    def second_layer(self, text: Encoded, first: Floats) -> Floats:
        hidden = windows(first, SECOND_WINDOW) @ self.second
        by_word = group_means(first, text.words, len(text.word_features)) @ self.same_word
        by_word += self.second_bias
        hidden += by_word.take(text.words, axis=0)
        by_form = group_means(first, text.forms, 2 * len(text.definitions)) @ self.other_form
        hidden += sum_rows(by_form, other_forms(text.forms))
        return np.maximum(hidden, 0, out=hidden)


@dataclass
class Network:
    vocabulary: Hashes  # the word features that have a vector, sorted
    layers: Layers

    def __post_init__(self) -> None:
        self.index = index_of(self.vocabulary)

    def scores(self, text: Encoded) -> Floats:
        """Return the score of each label, as [token, label]."""
        layers = self.layers
        first = layers.first_layer(layers.embed(text, feature_rows(self.index, text.word_features)))
        second = layers.second_layer(text, first)
        second += first
        return second @ layers.output + layers.output_bias

    def save(self, path: Path) -> None:
        """Store the word vectors, which are nearly all of the size, in a byte for each number."""
        arrays = self.layers._asdict()
        step = np.abs(self.layers.word_vectors).max() / np.float32(63)
        arrays["word_vectors"] = np.rint(self.layers.word_vectors / step).astype(np.int8)
        np.savez_compressed(path, vocabulary=self.vocabulary, step=step, **arrays)

    @classmethod
    def load(cls, path: Path) -> "Network":
        """Leave the word vectors as bytes, which are faster to fetch, and count in their steps."""
        with np.load(path) as file:
            arrays = {name: file[name] for name in Layers._fields}
            arrays["token_vectors"] /= file["step"]
            arrays["first"] *= file["step"]
            return cls(file["vocabulary"], Layers(**arrays))
