"""The backward pass of the layers in pipeline/parsing/builtin/layers.py.

Each function takes a layer, a second layer of the same shape to which it adds the gradient of the
weights, the values that the forward pass kept, and the gradient of the output. It returns the
gradient of the input. A name that starts with d_ holds a gradient.
"""

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.parsing.builtin.layers import (
    BiLstm,
    BiLstmRun,
    Labeller,
    LabellerRun,
    Linear,
    Lstm,
    LstmRun,
    PairScorer,
    PairScorerRun,
    distance_bins,
)
from pipeline.parsing.builtin.network import Network
from pipeline.parsing.builtin.steps import tanh
from pipeline.runtime.jit import compiled

ONE = np.float32(1)


class Tape:
    """Runs the encoder's layers for training, and keeps what the backward pass needs."""

    def __init__(self, dropout_rate: float, rng: np.random.Generator) -> None:
        self.dropout_rate = dropout_rate
        self.rng = rng
        self.masks: list[Floats] = []
        self.runs: list[BiLstmRun] = []

    def dropout(self, states: Floats) -> Floats:
        """Apply one mask to all tokens of a sentence (Gal and Ghahramani 2016)."""
        kept = self.rng.random(states.shape[1:]) >= self.dropout_rate
        self.masks.append(kept / np.float32(1 - self.dropout_rate))
        return states * self.masks[-1]

    def run(self, layer: BiLstm, inputs: Floats) -> Floats:
        self.runs.append(layer.run(self.dropout(inputs)))
        return self.runs[-1].outputs


@compiled
def add_to_rows(table: Floats, rows: Ints, vectors: Floats) -> None:
    """Add each vector to the rows of the table that its row of `rows` names."""
    for item in range(len(rows)):
        for row in rows[item]:
            for k in range(table.shape[1]):
                table[row, k] += vectors[item, k]


def linear_backward(layer: Linear, d_layer: Linear, inputs: Floats, d_outputs: Floats) -> Floats:
    d_layer.weights[:] += d_outputs.T @ inputs
    d_layer.bias[:] += d_outputs.sum(axis=0)
    return d_outputs @ layer.weights


@compiled
def lstm_step_backward(
    gates: Floats, old_cell: Floats, cell: Floats, d_hidden: Floats, d_cell: Floats
) -> None:
    """Overwrite one position's `gates` with their gradient, and move `d_cell` one position back."""
    width = cell.shape[1]
    for sentence in range(len(cell)):
        gate = gates[sentence]
        d_state = d_cell[sentence]
        forget = gate[width:]
        output = gate[2 * width :]
        update = gate[3 * width :]
        # A gate is g = (1 + tanh x) / 2, whose slope is 2 g (1 - g).
        for k in range(width):
            squashed, o = tanh(cell[sentence, k]), output[k]
            d_state[k] += d_hidden[sentence, k] * o * (ONE - squashed * squashed)
            output[k] = d_hidden[sentence, k] * squashed * (o + o) * (ONE - o)
        for k in range(width):
            i, u = gate[k], update[k]
            gate[k] = d_state[k] * u * (i + i) * (ONE - i)
            update[k] = d_state[k] * i * (ONE - u * u)
        for k in range(width):
            f = forget[k]
            forget[k] = d_state[k] * old_cell[sentence, k] * (f + f) * (ONE - f)
            d_state[k] *= f


def lstm_backward(layer: Lstm, d_layer: Lstm, run: LstmRun, d_outputs: Floats) -> Floats:
    positions, sentences, width = d_outputs.shape
    d_cell = np.zeros((sentences, width), np.float32)
    d_hidden = np.zeros_like(d_cell)
    transposed = layer.recurrent.T.copy()
    for position in reversed(range(positions)):
        d_hidden += d_outputs[position]
        gates = run.gates[position]
        lstm_step_backward(gates, run.cells[position], run.cells[position + 1], d_hidden, d_cell)
        d_hidden = gates @ transposed
    d_gates = run.gates.reshape(positions * sentences, -1)
    d_layer.weights[:] += run.inputs.T @ d_gates
    d_layer.recurrent[:] += run.hidden[:-1].reshape(-1, width).T @ d_gates
    d_layer.bias[:] += d_gates.sum(axis=0)
    return (d_gates @ layer.weights.T).reshape(positions, sentences, -1)


def bilstm_backward(layer: BiLstm, d_layer: BiLstm, run: BiLstmRun, d_outputs: Floats) -> Floats:
    d_rightward, d_leftward = np.split(d_outputs, 2, axis=-1)
    rightward = lstm_backward(layer.rightward, d_layer.rightward, run.rightward, d_rightward)
    leftward = lstm_backward(layer.leftward, d_layer.leftward, run.leftward, d_leftward[::-1])
    return rightward + leftward[::-1]


def pair_scorer_backward(
    layer: PairScorer, d_layer: PairScorer, states: Floats, run: PairScorerRun, d_scores: Floats
) -> Floats:
    positions, sentences, width = states.shape
    rows = states.reshape(-1, width)
    np.add.at(d_layer.distance_bias, distance_bins(positions), d_scores.sum(axis=0))
    d_lefts = d_scores @ run.rights
    d_rights = (d_scores.swapaxes(1, 2) @ run.lefts) * (run.rights > 0)
    d_lefts = d_lefts.swapaxes(0, 1).reshape(positions * sentences, -1)
    d_rights = d_rights.swapaxes(0, 1).reshape(positions * sentences, -1)
    d_hidden = linear_backward(layer.left, d_layer.left, run.left_hidden, d_lefts)
    d_hidden *= run.left_hidden > 0
    d_rows = linear_backward(layer.left_hidden, d_layer.left_hidden, rows, d_hidden)
    d_rows += linear_backward(layer.right, d_layer.right, rows, d_rights)
    return d_rows.reshape(states.shape)


def labeller_backward(
    layer: Labeller,
    d_layer: Labeller,
    states: Floats,
    items: Ints,
    run: LabellerRun,
    d_scores: Floats,
) -> Floats:
    _, sentences, width = states.shape
    d_hidden = linear_backward(layer.output, d_layer.output, run.hidden, d_scores)
    d_hidden *= run.hidden > 0
    d_inputs = linear_backward(layer.hidden, d_layer.hidden, run.inputs, d_hidden)
    rows = items[:, 1:] * sentences + items[:, :1]
    d_states = np.zeros_like(states)
    add_to_rows(d_states.reshape(-1, width), rows.reshape(-1, 1), d_inputs.reshape(-1, width))
    return d_states


def encoder_backward(
    network: Network, d_network: Network, rows: Ints, tape: Tape, d_states: Floats
) -> None:
    """Go back through the dropout that follows `Network.encode`, and down to the embeddings."""
    d_states = d_states * tape.masks[-1]
    for depth in reversed(range(len(network.encoder))):
        d_inputs = bilstm_backward(
            network.encoder[depth], d_network.encoder[depth], tape.runs[depth], d_states
        )
        d_inputs *= tape.masks[depth]
        d_states = d_states + d_inputs if depth > 0 else d_inputs
    token_rows = rows.reshape(-1, rows.shape[-1]).astype(np.int64)
    add_to_rows(d_network.embeddings, token_rows, d_states.reshape(len(token_rows), -1))
