"""The compiled inner loops of the network's layers."""

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.runtime.jit import compiled

# Single-precision constants keep the arithmetic in single precision.
HALF = np.float32(0.5)
TANH_LIMIT = np.float32(4.97)


@compiled
def sum_rows(table: Floats, rows: Ints) -> Floats:
    """Add up the rows of the table that each row of `rows` names."""
    sums = np.zeros((len(rows), table.shape[1]), np.float32)
    for token in range(len(rows)):
        total = sums[token]
        for row in rows[token]:
            vector = table[row]
            for k in range(len(total)):
                total[k] += vector[k]
    return sums


@compiled
def tanh(x: np.float32) -> np.float32:
    """Approximate tanh to 1e-4 by a ratio of polynomials, which unlike C's tanh vectorises."""
    x = min(max(x, -TANH_LIMIT), TANH_LIMIT)
    s = x * x
    numerator = ((s + np.float32(378)) * s + np.float32(17325)) * s + np.float32(135135)
    denominator = ((np.float32(28) * s + np.float32(3150)) * s + np.float32(62370)) * s
    return x * numerator / (denominator + np.float32(135135))


@compiled
def lstm_step(
    position: int, gates: Floats, recurrent: Floats, bias: Floats, cells: Floats, hidden: Floats
) -> None:
    """Fill in `cells` and `hidden` at `position + 1`, for all sentences of a batch.

    `gates[position]` comes in as the product of the inputs, and `recurrent` is that of the last
    hidden state. The gates are left activated, in the order input, forget, output, update.
    """
    width = cells.shape[2]
    for sentence in range(cells.shape[1]):
        gate = gates[position, sentence]
        from_past = recurrent[sentence]
        for k in range(4 * width):
            gate[k] = tanh(gate[k] + from_past[k] + bias[k])
        for k in range(3 * width):
            gate[k] = HALF + HALF * gate[k]  # a sigmoid
        forget = gate[width:]
        output = gate[2 * width :]
        update = gate[3 * width :]
        old_cell = cells[position, sentence]
        cell = cells[position + 1, sentence]
        state = hidden[position + 1, sentence]
        for k in range(width):
            cell[k] = forget[k] * old_cell[k] + gate[k] * update[k]
        for k in range(width):
            state[k] = output[k] * tanh(cell[k])
