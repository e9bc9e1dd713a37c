"""Choose a new model's features and labels, and draw its first weights."""

from collections import Counter
from itertools import groupby

import numpy as np

from pipeline.arrays import Floats
from pipeline.parsing.builtin.annotator import CHAIN, Annotator, Inventory
from pipeline.parsing.builtin.features import FIRST_FEATURE, word_features
from pipeline.parsing.builtin.layers import MAX_DISTANCE
from pipeline.parsing.builtin.network import (
    ARCS,
    CHAINS,
    EMBEDDINGS,
    LSTMS,
    RELATIONS,
    SPANS,
    TAGS,
    Network,
)
from pipeline.parsing.syntax import Syntax

EMBEDDING_WIDTH = 96
STATE_WIDTH = 224
HIDDEN_WIDTH = 96  # of the scorers and the labellers

# How often the training data must show a word, another feature and a chain of labels.
WORD_COUNT = 2
FEATURE_COUNT = 4
CHAIN_COUNT = 5


def chains_of(sentence: Syntax) -> dict[tuple[int, int], str]:
    """Return the chain of labels of each span, by the positions of its first and last words."""
    spans = groupby(sentence.phrases, lambda phrase: (phrase.start + 1, phrase.end))
    return {span: CHAIN.join(phrase.label for phrase in chain) for span, chain in spans}


def frequent_features(sentences: list[Syntax]) -> list[str]:
    counts: Counter[str] = Counter()
    for word, count in Counter(word for sentence in sentences for word in sentence.words).items():
        for feature in word_features(word):
            counts[feature] += count
    return sorted(
        feature
        for feature, count in counts.items()
        if count >= (WORD_COUNT if feature.startswith("word") else FEATURE_COUNT)
    )


def inventory_of(sentences: list[Syntax], features: list[str]) -> Inventory:
    chains = Counter(chain for sentence in sentences for chain in chains_of(sentence).values())
    return Inventory(
        features=features,
        tags=sorted({tag for sentence in sentences for tag in sentence.tags}),
        relations=sorted({relation for sentence in sentences for relation in sentence.relations}),
        chains=sorted(chain for chain, count in chains.items() if count >= CHAIN_COUNT),
    )


def first_weights(inventory: Inventory, rng: np.random.Generator) -> dict[str, Floats]:
    """Draw hidden layers at random. Output layers and biases start at zero."""
    weights: dict[str, Floats] = {}

    def add_output(name: str, inputs: int, outputs: int) -> None:
        weights[f"{name}.W"] = np.zeros((outputs, inputs))
        weights[f"{name}.b"] = np.zeros(outputs)

    def add_hidden(name: str, inputs: int) -> None:
        limit = (6 / (inputs + HIDDEN_WIDTH)) ** 0.5  # Glorot and Bengio 2010
        weights[f"{name}.W"] = rng.uniform(-limit, limit, (HIDDEN_WIDTH, inputs))
        weights[f"{name}.b"] = np.zeros(HIDDEN_WIDTH)

    rows = FIRST_FEATURE + len(inventory.features)
    weights[EMBEDDINGS] = rng.normal(0, 0.1, (rows, EMBEDDING_WIDTH))
    width = STATE_WIDTH // 2
    for depth, directions in enumerate(LSTMS):
        inputs = STATE_WIDTH if depth > 0 else EMBEDDING_WIDTH
        for name in directions:
            weights[f"{name}.W"] = rng.normal(0, 0.7 * inputs**-0.5, (inputs, 4 * width))
            weights[f"{name}.U"] = rng.normal(0, 0.5 * width**-0.5, (width, 4 * width))
            weights[f"{name}.b"] = np.zeros(4 * width)
    for left_hidden, left, right, distance_bias in (ARCS, SPANS):
        add_hidden(left_hidden, STATE_WIDTH)
        add_output(left, HIDDEN_WIDTH, HIDDEN_WIDTH)
        add_hidden(right, STATE_WIDTH)
        weights[distance_bias] = np.zeros(2 * MAX_DISTANCE + 1)
    for (hidden, output), tokens, labels in (
        (TAGS, 1, inventory.tags),
        (RELATIONS, 2, inventory.relations),
        (CHAINS, 2, inventory.chains),
    ):
        add_hidden(hidden, tokens * STATE_WIDTH)
        add_output(output, HIDDEN_WIDTH, len(labels))
    return {name: array.astype(np.float32) for name, array in weights.items()}


def untrained_annotator(inventory: Inventory, rng: np.random.Generator) -> Annotator:
    return Annotator(Network(first_weights(inventory, rng)), inventory, {})


def copy_encoder(source: Network, target: Network) -> None:
    """Give a network the embeddings and LSTMs of another that has the same features."""
    for name, array in source.weights.items():
        if name == EMBEDDINGS or ".lstm." in name:
            target.weights[name][:] = array
