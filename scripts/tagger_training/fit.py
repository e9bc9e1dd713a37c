"""Train the tagger's network by stochastic gradient descent, one abstract a step.

The corpora disagree on what a gene's name is, so each has its own correction to the output layer.
The packaged network keeps BioRED's.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Floats, Hashes, Ints
from pipeline.runtime.jit import compiled
from pipeline.tagging.chain import CLOSED, FIRST, INNER, LAST, OPEN, forward_backward
from pipeline.tagging.encoding import Encoded
from pipeline.tagging.features import (
    AS_NAME,
    IDENTITY_FEATURES,
    IN_NAME,
    TOKEN_FEATURE_SIZES,
    feature_rows,
)
from pipeline.tagging.hashing import index_of
from pipeline.tagging.network import (
    FIRST_WINDOW,
    SECOND_WINDOW,
    TOKEN_FEATURE_STARTS,
    Layers,
    Network,
    group_means,
    other_forms,
    windows,
)


class Example(NamedTuple):
    text: Encoded
    labels: Ints
    corpus: int  # 0 is the one whose conventions the network is to follow


@dataclass(frozen=True)
class Settings:
    width: int = 48  # of a token's vector
    hidden: int = 64
    epochs: int = 16
    rate: float = 0.002
    word_rate: float = 0.05
    dropout: float = 0.25
    word_dropout: float = 0.3  # the share of rare words that a step takes for unknown
    name_dropout: float = 0.1  # the share of words that a step does not find among the names
    least_texts: int = 5  # that must have a feature, for it to get a vector
    seed: int = 0


@compiled
def score_gradient(scores: Floats, labels: Ints) -> Floats:
    """Differentiate the loss: each label's probability, less 1 if it is the right one."""
    weights, before, after = forward_backward(scores)
    gradient = np.empty_like(scores)
    for token in range(len(scores)):
        for label in range(scores.shape[1]):
            source = OPEN if label in (INNER, LAST) else CLOSED
            target = OPEN if label in (FIRST, INNER) else CLOSED
            probability = before[token, source] * weights[token, label] * after[token + 1, target]
            # Tiny numbers would end as denormal ones, which are very slow to multiply.
            gradient[token, label] = probability if probability > 1e-8 else 0
        gradient[token, labels[token]] -= 1
    return gradient


@compiled
def spread_rows(gradient: Floats, rows: Ints, count: int) -> Floats:
    """Transpose `sum_rows`, for a table of `count` rows."""
    table = np.zeros((count, gradient.shape[1]), np.float32)
    for line in range(len(rows)):
        for item in range(rows.shape[1]):
            row = rows[line, item]
            if row >= 0:
                for column in range(gradient.shape[1]):
                    table[row, column] += gradient[line, column]
    return table


@compiled
def add_to_members(total: Floats, gradient: Floats, groups: Ints) -> None:
    """Add the transpose of `group_means` to `total`."""
    sizes = np.bincount(groups + 1)
    for token in range(len(groups)):
        group = groups[token]
        if group >= 0:
            share = np.float32(1 / sizes[group + 1])
            for column in range(total.shape[1]):
                total[token, column] += share * gradient[group, column]


@compiled
def fold_windows(gradient: Floats, offsets: Ints) -> Floats:
    """Transpose `windows`."""
    count = len(gradient)
    slots = gradient.reshape(count, len(offsets), -1)
    total = np.zeros((count, slots.shape[2]), np.float32)
    for token in range(count):
        for slot in range(len(offsets)):
            neighbour = token + offsets[slot]
            if 0 <= neighbour < count:
                for column in range(total.shape[1]):
                    total[neighbour, column] += slots[token, slot, column]
    return total


def gradients(
    layers: Layers, example: Example, word_rows: Ints, mask: Callable[[Floats], Floats]
) -> Layers:
    """Differentiate one text's loss. `word_vectors` has a row for each word of the text."""
    text = example.text
    word_count = len(word_rows)
    form_count = 2 * len(text.definitions)
    vectors = layers.embed(text, word_rows)
    vector_mask = mask(vectors)
    vectors *= vector_mask
    first = layers.first_layer(vectors)
    first_mask = mask(first)
    first *= first_mask
    second = layers.second_layer(text, first)
    second_mask = mask(second)
    second *= second_mask
    top = first + second
    d_scores = score_gradient(top @ layers.output + layers.output_bias, example.labels)

    d_top = d_scores @ layers.output.T
    d_second = d_top * second_mask * (second > 0)
    d_by_word = spread_rows(d_second, text.words[:, None], word_count)
    d_by_form = spread_rows(d_second, other_forms(text.forms), form_count)
    d_first = d_top + fold_windows(d_second @ layers.second.T, SECOND_WINDOW)
    add_to_members(d_first, d_by_word @ layers.same_word.T, text.words)
    add_to_members(d_first, d_by_form @ layers.other_form.T, text.forms)
    d_first *= first_mask * (first > 0)
    d_vectors = fold_windows(d_first @ layers.first.T, FIRST_WINDOW) * vector_mask
    token_rows = text.token_features + TOKEN_FEATURE_STARTS
    return Layers(
        word_vectors=spread_rows(d_vectors, text.words[:, None], word_count),
        token_vectors=spread_rows(d_vectors, token_rows, len(layers.token_vectors)),
        first=windows(vectors, FIRST_WINDOW).T @ d_first,
        first_bias=d_first.sum(axis=0),
        second=windows(first, SECOND_WINDOW).T @ d_second,
        second_bias=d_by_word.sum(axis=0),
        same_word=group_means(first, text.words, word_count).T @ d_by_word,
        other_form=group_means(first, text.forms, form_count).T @ d_by_form,
        output=top.T @ d_scores,
        output_bias=d_scores.sum(axis=0),
    )


@compiled
def adam_step(weights: Floats, gradient: Floats, mean: Floats, square: Floats, rate: float) -> None:
    step = np.float32(rate)
    for index in range(len(weights)):
        value = gradient[index] + np.float32(0.02) * weights[index] + np.float32(1e-12)
        mean[index] += np.float32(0.1) * (value - mean[index])
        square[index] += np.float32(0.002) * (value * value - square[index])
        weights[index] -= step * mean[index] / (np.sqrt(square[index]) + np.float32(1e-6))


class Adam:
    """Adam's running moments for one array of weights."""

    def __init__(self, weights: Floats) -> None:
        self.weights = weights.reshape(-1)
        self.mean = np.zeros_like(self.weights)
        self.square = np.ones_like(self.weights)

    def step(self, gradient: Floats, rate: float) -> None:
        adam_step(self.weights, gradient.reshape(-1), self.mean, self.square, rate)


@compiled
def adagrad_step(table: Floats, squares: Floats, rows: Ints, gradient: Floats, rate: float) -> None:
    """Update the vectors of each word's features, with one AdaGrad step size for each vector."""
    for word in range(len(rows)):
        square = np.float32(0)
        for value in gradient[word]:
            square += value * value
        square /= gradient.shape[1]
        if square < 1e-9:
            continue
        for row in rows[word]:
            if row >= 0:
                squares[row] += square
                step = np.float32(rate / np.sqrt(squares[row]))
                for column in range(table.shape[1]):
                    table[row, column] -= step * gradient[word, column]


def vocabulary_of(examples: list[Example], least_texts: int) -> tuple[Hashes, Ints]:
    """Return the features that enough texts have, and how many texts have each."""
    by_text = [np.unique(example.text.word_features, sorted=True) for example in examples]
    features, counts = np.unique(np.concatenate(by_text), return_counts=True)
    kept = (counts >= least_texts) & (features != 0)
    return features[kept], counts[kept]


def initial_layers(
    features: int, labels: int, settings: Settings, generator: np.random.Generator
) -> Layers:
    def matrix(rows: int, columns: int, spread: float | None = None) -> Floats:
        return generator.normal(0, spread or rows**-0.5, (rows, columns)).astype(np.float32)

    width, hidden = settings.width, settings.hidden
    return Layers(
        word_vectors=np.zeros((features, width), np.float32),
        token_vectors=matrix(sum(TOKEN_FEATURE_SIZES), width, 0.1),
        first=matrix(len(FIRST_WINDOW) * width, hidden),
        first_bias=np.zeros(hidden, np.float32),
        second=matrix(len(SECOND_WINDOW) * hidden, hidden),
        second_bias=np.zeros(hidden, np.float32),
        same_word=matrix(hidden, hidden, 0.05),
        other_form=matrix(hidden, hidden, 0.05),
        output=matrix(hidden, labels),
        output_bias=np.zeros(labels, np.float32),
    )


class Trainer:
    def __init__(self, examples: list[Example], settings: Settings) -> None:
        self.settings = settings
        self.generator = np.random.default_rng(settings.seed)
        self.vocabulary, self.text_counts = vocabulary_of(examples, settings.least_texts)
        self.index = index_of(self.vocabulary)
        labels = 1 + max(int(example.labels.max()) for example in examples)
        corpora = 1 + max(example.corpus for example in examples)
        self.layers = initial_layers(len(self.vocabulary), labels, settings, self.generator)
        self.corrections = np.zeros((corpora, settings.hidden, labels), np.float32)
        self.bias_corrections = np.zeros((corpora, labels), np.float32)
        self.optimizers = [Adam(weights) for weights in self.layers[1:]]
        self.correction_optimizers = [Adam(weights) for weights in self.corrections]
        self.bias_optimizers = [Adam(weights) for weights in self.bias_corrections]
        self.squares = np.full(len(self.vocabulary), 1e-3, np.float32)
        # Drawing a fresh dropout mask for each step would take longer than the step.
        kept = self.generator.random(2**19) > settings.dropout
        self.masks = (kept / (1 - settings.dropout)).astype(np.float32)

    def mask(self, values: Floats) -> Floats:
        start = self.generator.integers(len(self.masks) - values.size)
        return self.masks[start : start + values.size].reshape(values.shape)

    def layers_for(self, corpus: int) -> Layers:
        return self.layers._replace(
            output=self.layers.output + self.corrections[corpus],
            output_bias=self.layers.output_bias + self.bias_corrections[corpus],
        )

    def with_words_hidden(self, text: Encoded) -> tuple[Encoded, Ints]:
        """Take some words for unknown, so that the network learns to read their context."""
        rows = feature_rows(self.index, text.word_features)
        rarity = 200 / (200 + self.text_counts[rows[:, 1]])
        is_unknown = self.generator.random(len(rows)) < self.settings.word_dropout * rarity
        rows[is_unknown, :IDENTITY_FEATURES] = -1
        rows[self.generator.random(rows.shape) < self.settings.word_dropout / 2] = -1
        is_unlisted = (self.generator.random(len(rows)) < self.settings.name_dropout)[text.words]
        token_features = text.token_features.copy()
        token_features[is_unlisted, AS_NAME] = 0
        if self.generator.random() < self.settings.name_dropout:
            token_features[:, IN_NAME] = 0
        return text._replace(token_features=token_features), rows

    def step(self, example: Example, pace: float) -> None:
        text, rows = self.with_words_hidden(example.text)
        layers = self.layers_for(example.corpus)
        found = gradients(layers, example._replace(text=text), rows, self.mask)
        word_rate = self.settings.word_rate * pace
        adagrad_step(layers.word_vectors, self.squares, rows, found.word_vectors, word_rate)
        rate = self.settings.rate * pace
        for optimizer, gradient in zip(self.optimizers, found[1:], strict=True):
            optimizer.step(gradient, rate)
        self.correction_optimizers[example.corpus].step(found.output, rate)
        self.bias_optimizers[example.corpus].step(found.output_bias, rate)


def fit(examples: list[Example], shares: list[float], settings: Settings) -> Network:
    """Train a network. In each epoch a text of corpus c is seen `shares[c]` times on average."""
    trainer = Trainer(examples, settings)
    times = np.array([shares[example.corpus] for example in examples])
    for epoch in range(settings.epochs):
        repeats = (times + trainer.generator.random(len(times))).astype(int)
        order = trainer.generator.permutation(np.repeat(np.arange(len(times)), repeats))
        for done, index in enumerate(order):
            trainer.step(examples[index], 1 - (epoch + done / len(order)) / settings.epochs)
    return Network(trainer.vocabulary, trainer.layers_for(0))
