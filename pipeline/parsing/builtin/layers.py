"""The network's layers and their forward pass, which parsing and training share.

Sequences are arrays of shape (positions, sentences, width). A layer's `run` returns its output
together with the values on the way, from which scripts/parser_training computes gradients.
"""

from typing import NamedTuple

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.parsing.builtin.steps import lstm_step

MAX_DISTANCE = 20  # pairs of tokens that are further apart share one bias


class Linear(NamedTuple):
    """An affine map of rows."""

    weights: Floats  # of shape (outputs, inputs)
    bias: Floats

    def apply(self, inputs: Floats) -> Floats:
        outputs = inputs @ self.weights.T
        outputs += self.bias
        return outputs

    def rectified(self, inputs: Floats) -> Floats:
        outputs = self.apply(inputs)
        return np.maximum(outputs, 0, out=outputs)


class LstmRun(NamedTuple):
    inputs: Floats  # with one row a token
    gates: Floats
    cells: Floats  # this and `hidden` begin with the zero state before the first position
    hidden: Floats


class Lstm(NamedTuple):
    """A long short-term memory (LSTM) layer that reads from left to right."""

    weights: Floats  # of shape (inputs, 4 * width)
    recurrent: Floats  # of shape (width, 4 * width)
    bias: Floats

    def run(self, inputs: Floats) -> LstmRun:
        positions, sentences, _ = inputs.shape
        rows = inputs.reshape(positions * sentences, -1)
        gates = (rows @ self.weights).reshape(positions, sentences, -1)
        cells = np.empty((positions + 1, sentences, len(self.recurrent)), np.float32)
        hidden = np.empty_like(cells)
        cells[0] = hidden[0] = 0
        for position in range(positions):
            from_past = np.dot(hidden[position], self.recurrent)
            lstm_step(position, gates, from_past, self.bias, cells, hidden)
        return LstmRun(rows, gates, cells, hidden)


class BiLstmRun(NamedTuple):
    rightward: LstmRun
    leftward: LstmRun
    outputs: Floats


class BiLstm(NamedTuple):
    """Two LSTMs that read in opposite directions, with their states side by side."""

    rightward: Lstm
    leftward: Lstm

    def run(self, inputs: Floats) -> BiLstmRun:
        rightward = self.rightward.run(inputs)
        leftward = self.leftward.run(inputs[::-1])
        outputs = np.concatenate((rightward.hidden[1:], leftward.hidden[1:][::-1]), axis=-1)
        return BiLstmRun(rightward, leftward, outputs)


def distance_bins(positions: int) -> Ints:
    """Return the index of the bias for each pair of positions."""
    position = np.arange(positions)
    return (position - position[:, None]).clip(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE


class PairScorerRun(NamedTuple):
    left_hidden: Floats  # with one row a token
    lefts: Floats  # this and `rights` have the shape (sentences, positions, width)
    rights: Floats
    scores: Floats  # of shape (sentences, i, j)


class PairScorer(NamedTuple):
    """Scores every pair of positions as left(i) · right(j) + bias[j - i]."""

    left_hidden: Linear
    left: Linear
    right: Linear
    distance_bias: Floats

    def run(self, states: Floats) -> PairScorerRun:
        positions, sentences, width = states.shape
        rows = states.reshape(-1, width)
        left_hidden = self.left_hidden.rectified(rows)
        lefts = self.left.apply(left_hidden).reshape(positions, sentences, -1).swapaxes(0, 1)
        rights = self.right.rectified(rows).reshape(positions, sentences, -1).swapaxes(0, 1)
        scores = lefts @ rights.swapaxes(1, 2)
        scores += self.distance_bias[distance_bins(positions)]
        return PairScorerRun(left_hidden, lefts, rights, scores)


class LabellerRun(NamedTuple):
    inputs: Floats
    hidden: Floats
    scores: Floats  # of shape (items, labels)


class Labeller(NamedTuple):
    """Scores the labels of chosen items, such as words or arcs, from their tokens' states."""

    hidden: Linear
    output: Linear

    def run(self, states: Floats, items: Ints) -> LabellerRun:
        """Score items whose rows hold the number of a sentence, and then positions in it."""
        inputs = states[items[:, 1:], items[:, :1]].reshape(len(items), -1)
        hidden = self.hidden.rectified(inputs)
        return LabellerRun(inputs, hidden, self.output.apply(hidden))
