"""The losses and the training loop."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import expit, softmax
from thinc.api import Adam

from parser_training.gradients import (
    Tape,
    encoder_backward,
    labeller_backward,
    pair_scorer_backward,
)
from parser_training.untrained import chains_of
from pipeline.arrays import Floats, Ints
from pipeline.parsing.builtin.annotator import Annotator
from pipeline.parsing.builtin.features import FEATURES_PER_WORD, PADDING, UNKNOWN, batches
from pipeline.parsing.builtin.network import Network, arc_items, span_items
from pipeline.parsing.syntax import Syntax

BATCH_TOKENS = 1200
LEARNING_RATE = 0.004
WARM_UP = 0.02  # the share of training over which the learning rate rises
WEIGHT_DECAY = 0.03
STATE_DROPOUT = 0.3
FEATURE_DROPOUT = [0.15] + [0.1] * (FEATURES_PER_WORD - 1)  # the first feature is the word itself
UNLISTED = -1  # the number of a label that is too rare for the inventory


def cross_entropy_gradient(scores: Floats, truth: Ints) -> Floats:
    """Return the gradient of the softmax loss. Rows with an unlisted truth teach nothing."""
    gradient = softmax(scores, axis=-1)
    gradient[np.arange(len(truth)), truth] -= 1
    gradient[truth == UNLISTED] = 0
    return gradient


def arc_gradient(scores: Floats, arcs: Ints) -> Floats:
    """Return the gradient of the loss of choosing each word's head."""
    sentence, word, head = arcs.T
    gradient = np.zeros_like(scores)
    gradient[sentence, word] = cross_entropy_gradient(scores[sentence, word], head)
    return gradient


def span_gradient(scores: Floats, spans: Ints, lengths: Ints) -> Floats:
    """Return the gradient of the logistic loss of telling which spans are phrases."""
    gradient = expit(scores)
    gradient[tuple(spans.T)] -= 1
    first, last = np.indices(scores.shape[1:])
    return gradient * ((first >= 1) & (first <= last) & (last <= lengths[:, None, None]))


def label_numbers(labels: list[str], choices: list[str]) -> Ints:
    numbers = {label: number for number, label in enumerate(choices)}
    return np.array([numbers.get(label, UNLISTED) for label in labels])


def gradient_of(annotator: Annotator, batch: list[Syntax], rows: Ints, tape: Tape) -> Network:
    """Return the gradient of the summed losses on a batch, which has these embedding rows."""
    network, inventory = annotator.network, annotator.inventory
    d_network = Network({name: np.zeros_like(array) for name, array in network.weights.items()})
    states = tape.dropout(network.encode(rows, tape.run))

    chains = [chains_of(sentence) for sentence in batch]
    arcs = arc_items([np.add(sentence.heads, 1) for sentence in batch])
    spans = span_items([np.array(list(by_span)) for by_span in chains])
    lengths = np.array([len(sentence.words) for sentence in batch])

    run = network.arcs.run(states)
    d_scores = arc_gradient(run.scores, arcs)
    d_states = pair_scorer_backward(network.arcs, d_network.arcs, states, run, d_scores)
    run = network.spans.run(states)
    d_scores = span_gradient(run.scores, spans, lengths)
    d_states += pair_scorer_backward(network.spans, d_network.spans, states, run, d_scores)

    tags = [tag for sentence in batch for tag in sentence.tags]
    relations = [relation for sentence in batch for relation in sentence.relations]
    span_labels = [chain for by_span in chains for chain in by_span.values()]
    for labeller, d_labeller, items, truth, choices in (
        (network.tags, d_network.tags, arcs[:, :2], tags, inventory.tags),
        (network.relations, d_network.relations, arcs, relations, inventory.relations),
        (network.chains, d_network.chains, spans, span_labels, inventory.chains),
    ):
        labelled = labeller.run(states, items)
        d_scores = cross_entropy_gradient(labelled.scores, label_numbers(truth, choices))
        d_states += labeller_backward(labeller, d_labeller, states, items, labelled, d_scores)

    encoder_backward(network, d_network, rows, tape, d_states)
    return d_network


def fit(
    annotator: Annotator, draw: Callable[[], list[Syntax]], epochs: int, rng: np.random.Generator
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
            batch = [sentences[number] for number in group]
            rows = annotator.vocabulary.batch_rows([sentence.words for sentence in batch])
            rows[(rng.random(rows.shape) < FEATURE_DROPOUT) & (rows > PADDING)] = UNKNOWN
            gradient = gradient_of(annotator, batch, rows, Tape(STATE_DROPOUT, rng))
            for name, weights in annotator.network.weights.items():
                weights[:], _ = optimizer((0, name), weights, gradient.weights[name])
        yield epoch + 1
