"""The losses and the training loop."""

import random
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby

import numpy as np
from scipy.special import expit, softmax
from thinc.api import Adam

from pipeline.arrays import Floats, Ints
from pipeline.parsing.builtin.layers import Layer
from pipeline.parsing.builtin.network import (
    CHAIN,
    PADDING,
    UNKNOWN,
    Inventory,
    Network,
    batches,
    places,
    word_features,
)
from pipeline.parsing.syntax import Syntax

BATCH_TOKENS = 1200
LEARNING_RATE, WARM_UP = 0.004, 0.02
WORD_DROPOUT, FEATURE_DROPOUT = 0.15, 0.1
WEIGHT_DECAY = 0.03


def chains_of(sentence: Syntax) -> dict[tuple[int, int], str]:
    """The label chain of each span, by the places of its first and last words."""
    spans = groupby(sentence.phrases, lambda phrase: (phrase.start + 1, phrase.end))
    return {span: CHAIN.join(phrase.label for phrase in chain) for span, chain in spans}


def frequent_features(sentences: list[Syntax]) -> list[str]:
    counts: Counter[str] = Counter()
    for word, count in Counter(word for sentence in sentences for word in sentence.words).items():
        for feature in word_features(word):
            counts[feature] += count
    needed = {True: 2, False: 4}
    return sorted(f for f, count in counts.items() if count >= needed[f.startswith("word")])


def inventory_of(sentences: list[Syntax], features: list[str]) -> Inventory:
    chains = Counter(chain for sentence in sentences for chain in chains_of(sentence).values())
    return Inventory(
        features,
        sorted({tag for sentence in sentences for tag in sentence.tags}),
        sorted({relation for sentence in sentences for relation in sentence.relations}),
        sorted(chain for chain, count in chains.items() if count >= 5),
    )


def cross_entropy_gradient(scores: Floats, truth: Ints) -> Floats:
    """Rows whose truth is negative teach nothing."""
    gradient = softmax(scores, axis=-1)
    gradient[np.arange(len(truth)), truth] -= 1
    gradient[truth < 0] = 0
    return gradient


def learn_labels(
    layer: Layer, states: Floats, chosen: Ints, truth: list[str], labels: list[str]
) -> Floats:
    numbers = {label: number for number, label in enumerate(labels)}
    scores, backward = layer.begin_update((states, chosen))
    return backward(cross_entropy_gradient(scores, np.array([numbers.get(t, -1) for t in truth])))


def learn_arcs(layer: Layer, states: Floats, arcs: Ints) -> Floats:
    scores, backward = layer.begin_update(states)
    gradient = np.zeros_like(scores)
    sentence, word, head = arcs.T
    gradient[sentence, word] = cross_entropy_gradient(scores[sentence, word], head)
    return backward(gradient)


def learn_spans(layer: Layer, states: Floats, spans: Ints, lengths: Ints) -> Floats:
    """Each span is a phrase or not: a logistic loss."""
    scores, backward = layer.begin_update(states)
    gradient = expit(scores)
    gradient[tuple(spans.T)] -= 1
    first, last = np.indices(scores.shape[1:])
    return backward(gradient * ((first >= 1) & (first <= last) & (last <= lengths[:, None, None])))


def accumulate_gradients(network: Network, batch: list[Syntax]) -> None:
    features = network.features([sentence.words for sentence in batch])
    rates = [WORD_DROPOUT] + [FEATURE_DROPOUT] * (features.shape[-1] - 1)
    features[(np.random.random(features.shape) < rates) & (features > PADDING)] = UNKNOWN
    states, backward = network.encoder.begin_update(features)
    chains = [chains_of(sentence) for sentence in batch]
    arcs, spans = places([np.add(s.heads, 1) for s in batch], [np.array(list(c)) for c in chains])
    tags = [tag for sentence in batch for tag in sentence.tags]
    relations = [relation for sentence in batch for relation in sentence.relations]
    labels = [label for own in chains for label in own.values()]
    known = network.inventory
    gradient = (
        learn_arcs(network.arcs, states, arcs)
        + learn_spans(network.spans, states, spans, np.array([len(s.words) for s in batch]))
        + learn_labels(network.tagger, states, arcs[:, :2], tags, known.tags)
        + learn_labels(network.relations, states, arcs, relations, known.relations)
        + learn_labels(network.chains, states, spans, labels, known.chains)
    )
    backward(gradient)


def fit(
    network: Network, draw: Callable[[], list[Syntax]], epochs: int, rng: random.Random
) -> Iterator[int]:
    """Train on a fresh `draw()` of sentences each epoch, and yield the epoch's number after it."""
    optimizer = Adam(beta2=0.98, L2=WEIGHT_DECAY, grad_clip=0, use_averages=False)
    for epoch in range(epochs):
        sentences = draw()
        rng.shuffle(sentences)
        groups = list(batches([len(sentence.words) for sentence in sentences], BATCH_TOKENS))
        rng.shuffle(groups)
        for step, group in enumerate(groups, 1):
            done = (epoch + step / len(groups)) / epochs
            optimizer.learn_rate = LEARNING_RATE * min(done / WARM_UP, 1.02 - done)
            accumulate_gradients(network, [sentences[number] for number in group])
            network.model.finish_update(optimizer)
        yield epoch + 1
