"""The Thinc layers that the parser needs beyond the stock ones.

Sequences are arrays of shape (tokens, sentences, width). As everywhere in Thinc, a forward pass
returns its output and the function that propagates that output's gradient back.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from thinc.api import Model

from pipeline.arrays import Floats, Ints
from pipeline.runtime.jit import compiled

Layer: TypeAlias = Model
Pass = tuple[Floats, Callable[[Floats], Any]]

MAX_DISTANCE = 20
HALF, ONE, TANH_LIMIT = np.float32(0.5), np.float32(1), np.float32(4.97)


def noise(scale: float, *shape: int) -> Floats:
    return np.random.normal(0, scale, shape).astype(np.float32)


def embedding_sum(rows: int, width: int) -> Layer:
    """Add up the vectors of each token's features."""

    def forward(model: Layer, features: Ints, is_train: bool) -> Pass:
        table: Any = model.get_param("E")

        def backward(d_vectors: Floats) -> None:
            d_table = np.zeros_like(table)
            for column in features.reshape(-1, features.shape[-1]).T:
                model.ops.scatter_add(d_table, column.copy(), d_vectors.reshape(-1, width))
            model.inc_grad("E", d_table)

        return table.take(features.transpose(2, 0, 1), axis=0).sum(axis=0), backward

    return Model("embedding_sum", forward, params={"E": noise(0.1, rows, width)})


def sequence_dropout(rate: float) -> Layer:
    """Dropout with one mask for all tokens of a sentence (Gal and Ghahramani 2016)."""

    def forward(model: Layer, inputs: Floats, is_train: bool) -> Pass:
        if not is_train:
            return inputs, lambda gradient: gradient
        mask = (np.random.random(inputs.shape[1:]) >= rate) / np.float32(1 - rate)
        return inputs * mask, lambda gradient: gradient * mask

    return Model("sequence_dropout", forward)


@compiled
def tanh(x: Any) -> Any:
    """A Padé approximant, good to 1e-4. Unlike the C library's tanh, it vectorises."""
    x = min(max(x, -TANH_LIMIT), TANH_LIMIT)
    s = x * x
    above = ((s + np.float32(378)) * s + np.float32(17325)) * s + np.float32(135135)
    below = ((np.float32(28) * s + np.float32(3150)) * s + np.float32(62370)) * s
    return x * above / (below + np.float32(135135))


@compiled
def lstm_step(
    gates: Floats, recurrent: Floats, bias: Floats, old_cell: Floats, cell: Floats, hidden: Floats
) -> None:
    """Advance one token. `gates` (input, forget, output, update) ends up activated."""
    width = cell.shape[1]
    for b in range(len(cell)):
        row, past = gates[b], recurrent[b]
        for k in range(4 * width):
            row[k] = tanh(row[k] + past[k] + bias[k])
        for k in range(3 * width):
            row[k] = HALF + HALF * row[k]
        enter, keep, emit, update = row, row[width:], row[2 * width :], row[3 * width :]
        for k in range(width):
            cell[b, k] = keep[k] * old_cell[b, k] + enter[k] * update[k]
        for k in range(width):
            hidden[b, k] = emit[k] * tanh(cell[b, k])


@compiled
def lstm_step_back(
    gates: Floats, old_cell: Floats, cell: Floats, d_hidden: Floats, d_cell: Floats
) -> None:
    """Overwrite `gates` with their gradient, and move `d_cell` one token back."""
    width = cell.shape[1]
    for b in range(len(cell)):
        row, d_row = gates[b], d_cell[b]
        enter, keep, emit, update = row, row[width:], row[2 * width :], row[3 * width :]
        for k in range(width):
            squashed, o = tanh(cell[b, k]), emit[k]
            d_row[k] += d_hidden[b, k] * o * (ONE - squashed * squashed)
            emit[k] = d_hidden[b, k] * squashed * 2 * o * (ONE - o)
        for k in range(width):
            i, u = enter[k], update[k]
            enter[k] = d_row[k] * u * (i + i) * (ONE - i)
            update[k] = d_row[k] * i * (ONE - u * u)
        for k in range(width):
            f = keep[k]
            keep[k] = d_row[k] * old_cell[b, k] * (f + f) * (ONE - f)
            d_row[k] *= f


def lstm(inputs_width: int, width: int) -> Layer:
    """A left-to-right LSTM. Thinc's own spends most of its time in scalar `exp` calls."""

    def forward(model: Layer, inputs: Floats, is_train: bool) -> Pass:
        weights, recurrent, bias = (np.asarray(model.get_param(name)) for name in "WUb")
        tokens, sentences, _ = inputs.shape
        flat = inputs.reshape(-1, inputs_width)
        gates = (flat @ weights).reshape(tokens, sentences, -1)
        cell, hidden = np.zeros((2, tokens + 1, sentences, width), np.float32)
        for t in range(tokens):
            lstm_step(gates[t], hidden[t] @ recurrent, bias, cell[t], cell[t + 1], hidden[t + 1])

        def backward(d_outputs: Floats) -> Floats:
            d_cell, d_hidden = np.zeros((2, sentences, width), np.float32)
            back = recurrent.T.copy()
            for t in reversed(range(tokens)):
                lstm_step_back(gates[t], cell[t], cell[t + 1], d_hidden + d_outputs[t], d_cell)
                d_hidden = gates[t] @ back
            d_gates = gates.reshape(len(flat), -1)
            model.inc_grad("W", flat.T @ d_gates)
            model.inc_grad("U", hidden[:-1].reshape(-1, width).T @ d_gates)
            model.inc_grad("b", d_gates.sum(axis=0))
            return (d_gates @ weights.T).reshape(inputs.shape)

        return hidden[1:], backward

    params: dict[str, Any] = {
        "W": noise(0.7 * inputs_width**-0.5, inputs_width, 4 * width),
        "U": noise(0.5 * width**-0.5, width, 4 * width),
        "b": np.zeros(4 * width, np.float32),
    }
    return Model("lstm", forward, params=params)


def bidirectional_lstm(inputs_width: int, width: int) -> Layer:
    half = width // 2

    def forward(model: Layer, inputs: Floats, is_train: bool) -> Pass:
        ahead, back_ahead = model.layers[0](inputs, is_train)
        behind, back_behind = model.layers[1](inputs[::-1], is_train)

        def backward(d_outputs: Floats) -> Any:
            return back_ahead(d_outputs[..., :half]) + back_behind(d_outputs[::-1, :, half:])[::-1]

        return np.concatenate((ahead, behind[::-1]), axis=-1), backward

    return Model("bidirectional_lstm", forward, layers=[lstm(inputs_width, half) for _ in "><"])


def pair_scorer(left: Layer, right: Layer) -> Layer:
    """Score all pairs of tokens, as (sentences, i, j): left(i) · right(j) + bias[j - i]."""

    def forward(model: Layer, states: Floats, is_train: bool) -> Pass:
        tokens, sentences, width = states.shape
        lefts, back_left = left(states.reshape(-1, width), is_train)
        rights, back_right = right(states.reshape(-1, width), is_train)
        lefts, rights = (x.reshape(tokens, sentences, -1).swapaxes(0, 1) for x in (lefts, rights))
        places = np.arange(tokens)
        distance = (places - places[:, None]).clip(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE
        bias: Any = model.get_param("b")

        def backward(d_scores: Floats) -> Any:
            d_bias: Any = np.bincount(distance.ravel(), d_scores.sum(axis=0).ravel(), len(bias))
            model.inc_grad("b", d_bias.astype(np.float32))
            d_lefts, d_rights = (
                x.swapaxes(0, 1).reshape(tokens * sentences, -1)
                for x in (d_scores @ rights, d_scores.swapaxes(1, 2) @ lefts)
            )
            return (back_left(d_lefts) + back_right(d_rights)).reshape(states.shape)

        return lefts @ rights.swapaxes(1, 2) + bias[distance], backward

    params: dict[str, Any] = {"b": np.zeros(2 * MAX_DISTANCE + 1, np.float32)}
    return Model("pair_scorer", forward, layers=[left, right], params=params)


def token_tuples() -> Layer:
    """From (states, places), join the states of chosen tokens: a row of `places` is one output.

    A row holds the number of a sentence, then the numbers of tokens in it.
    """

    def forward(model: Layer, inputs: tuple[Floats, Ints], is_train: bool) -> Pass:
        states, places = inputs
        _, sentences, width = states.shape
        rows = (places[:, 1:] * sentences + places[:, :1]).ravel().astype(np.int32)

        def backward(d_joined: Floats) -> Floats:
            d_states = np.zeros_like(states)
            model.ops.scatter_add(d_states.reshape(-1, width), rows, d_joined.reshape(-1, width))
            return d_states

        joined = states.reshape(-1, width).take(rows, axis=0)
        return joined.reshape(len(places), (places.shape[1] - 1) * width), backward

    return Model("token_tuples", forward)


def rectifier() -> Layer:
    def forward(model: Layer, inputs: Floats, is_train: bool) -> Pass:
        return np.maximum(inputs, 0), lambda gradient: gradient * (inputs > 0)

    return Model("rectifier", forward)
