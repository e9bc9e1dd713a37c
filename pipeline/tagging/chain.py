"""From label scores to the probabilities of spans: a conditional random field (CRF).

A token is outside any gene's name, or is a name's first, inner, last or only token. A sequence of
labels is as probable as the product of its tokens' exponentiated scores, if it spells whole names.
Between two tokens the chain is thus in one of two states: inside a name (open) or not (closed).
"""

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.runtime.jit import compiled

# Any further labels are outside too. They stand for diseases, chemicals and so on.
FIRST, INNER, LAST, ONLY, OUTSIDE = range(5)
CLOSED, OPEN = range(2)
LEAST_PROBABILITY = 0.02  # of a span that is reported


@compiled
def forward_backward(scores: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the labels' weights, and the states' weights from the left and from the right.

    They are scaled so that `before[t, a] * weights[t, label] * after[t + 1, b]` is the probability
    that token t has a label that leads from state a to state b.
    """
    count, labels = scores.shape
    weights = np.empty((count, labels))
    stays_closed = np.zeros(count)
    before = np.zeros((count + 1, 2))
    before[0, CLOSED] = 1
    for token in range(count):
        best = scores[token, 0]
        for label in range(labels):
            best = max(best, scores[token, label])
        for label in range(labels):
            weights[token, label] = np.exp(max(scores[token, label] - best, np.float32(-50)))
            if label >= ONLY:
                stays_closed[token] += weights[token, label]
        was_closed, was_open = before[token, CLOSED], before[token, OPEN]
        closed = was_closed * stays_closed[token] + was_open * weights[token, LAST]
        opened = was_closed * weights[token, FIRST] + was_open * weights[token, INNER]
        scale = 1 / (closed + opened)
        before[token + 1, CLOSED] = closed * scale
        before[token + 1, OPEN] = opened * scale
        stays_closed[token] *= scale
        for label in range(labels):
            weights[token, label] *= scale
    after = np.zeros((count + 1, 2))
    after[count, CLOSED] = 1 / before[count, CLOSED]
    for token in range(count - 1, -1, -1):
        closed, opened = after[token + 1, CLOSED], after[token + 1, OPEN]
        after[token, CLOSED] = stays_closed[token] * closed + weights[token, FIRST] * opened
        after[token, OPEN] = weights[token, LAST] * closed + weights[token, INNER] * opened
    return weights, before, after


@compiled
def likely_spans(scores: Floats, starts: Ints, ends: Ints) -> list[tuple[int, int, float]]:
    """List the start, end and probability of each span that may be exactly a gene's name."""
    weights, before, after = forward_backward(scores)
    spans = []
    for first in range(len(scores)):
        probability = before[first, CLOSED] * weights[first, ONLY] * after[first + 1, CLOSED]
        if probability >= LEAST_PROBABILITY:
            spans.append((starts[first], ends[first], probability))
        so_far = before[first, CLOSED] * weights[first, FIRST]
        for last in range(first + 1, len(scores)):
            if so_far * after[last, OPEN] < LEAST_PROBABILITY:
                break
            probability = so_far * weights[last, LAST] * after[last + 1, CLOSED]
            if probability >= LEAST_PROBABILITY:
                spans.append((starts[first], ends[last], probability))
            so_far *= weights[last, INNER]
    return spans
