"""The linear SVM's solver: dual coordinate descent with shrinking (Hsieh et al. 2008).

It minimises ½ ‖w‖² + Σ C_i loss(1 − y_i w · x_i), which is LIBLINEAR's objective, for the hinge
loss or its square. The bias is the weight of a constant feature.

Each step improves one row's α_i and keeps w = Σ α_i y_i x_i up to date, so an epoch reads each
feature value once, from the file in which it lies.
"""

from typing import NamedTuple

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.lanes import prefetch
from pipeline.runtime.jit import allocates_nothing, compiled, compiled_sums

LINE = 16  # the entries in one cache line


class Block(NamedTuple):
    """One kernel's features, by row. Row i has the entries from `starts[i]` to `starts[i + 1]`."""

    starts: Ints
    columns: Ints  # empty if the rows are dense
    values: Floats
    offset: int  # where its columns start in w
    weight: float  # the kernel is this times the dot product of the rows


class Parts(NamedTuple):
    """The parts of the model. Part 0 is shared; a row of domain d also uses part d + 1, if any."""

    vectors: Floats  # (part, column), with the blocks' weights and the part's share folded in
    biases: Floats
    shares: Floats  # of the kernel, by part
    bias_shares: Floats


class Dual(NamedTuple):
    """The dual problem, with one entry a row, and its variables."""

    signs: Floats
    bounds: Floats  # on α
    ridges: Floats  # what the squared loss adds to the diagonal
    diagonal: Floats
    alpha: Floats


@allocates_nothing
@compiled_sums
def dot(block: Block, row: int, next_row: int, vector: Floats) -> float:
    """Multiply a row by the vector. The next may lie anywhere, so fetch it in the meantime."""
    values = block.values[block.starts[row] : block.starts[row + 1]]
    weights = vector[block.offset :]
    total = np.float32(0)
    if len(block.columns):
        columns = block.columns[block.starts[row] : block.starts[row + 1]]
        whole = len(values) - len(values) % LINE
        for line in range(0, whole, LINE):
            prefetch(block.values, block.starts[next_row] + line)
            prefetch(block.columns, block.starts[next_row] + line)
            for offset in range(LINE):
                entry = np.uint64(line + offset)
                total += values[entry] * weights[columns[entry]]
        for n in range(whole, len(values)):
            total += values[n] * weights[columns[n]]
    else:
        for n in range(len(values)):
            total += values[n] * weights[n]
    return float(total)


@allocates_nothing
@compiled
def add(block: Block, row: int, amount: float, vector: Floats) -> None:
    values = block.values[block.starts[row] : block.starts[row + 1]]
    weights = vector[block.offset :]
    factor = np.float32(amount * block.weight)
    if len(block.columns):
        columns = block.columns[block.starts[row] : block.starts[row + 1]]
        for n in range(len(values)):
            weights[columns[n]] += factor * values[n]
    else:
        for n in range(len(values)):
            weights[n] += factor * values[n]


@allocates_nothing
@compiled
def score_row(
    blocks: tuple[Block, ...], parts: Parts, row: int, next_row: int, domain: int
) -> float:
    score = 0.0
    for part in (0, np.int64(domain + 1)):
        if part < len(parts.biases):
            score += parts.biases[part]
            for block in blocks:
                score += dot(block, row, next_row, parts.vectors[part])
    return score


@allocates_nothing
@compiled
def add_row(blocks: tuple[Block, ...], parts: Parts, row: int, domain: int, amount: float) -> None:
    for part in (0, np.int64(domain + 1)):
        if part < len(parts.biases):
            parts.biases[part] += amount * parts.bias_shares[part]
            for block in blocks:
                add(block, row, amount * parts.shares[part], parts.vectors[part])


@allocates_nothing
@compiled
def add_rows(blocks: tuple[Block, ...], parts: Parts, domains: Ints, amounts: Floats) -> None:
    for row in range(len(amounts)):
        if amounts[row]:
            add_row(blocks, parts, row, domains[row], amounts[row])


@compiled
def score_rows(blocks: tuple[Block, ...], parts: Parts, domains: Ints, rows: Ints) -> Floats:
    scores = np.empty(len(rows))
    for n, row in enumerate(rows):
        scores[n] = score_row(blocks, parts, row, rows[(n + 1) % len(rows)], domains[row])
    return scores


@allocates_nothing
@compiled
def run_epoch(
    blocks: tuple[Block, ...],
    parts: Parts,
    domains: Ints,
    dual: Dual,
    active: Ints,
    slack: float,
    precision: float,
) -> tuple[int, float]:
    """Visit the active rows once. Return how many stay active, and the worst violation met.

    A row whose α is at a bound, with a gradient that holds it there by more than `slack`, leaves
    the active set. Those that stay are moved to the front of `active`. A row that violates
    optimality by less than `precision` is not worth the cost of an update.
    """
    kept = 0
    worst = 0.0
    for n, row in enumerate(active):
        next_row = active[(n + 1) % len(active)]
        alpha = dual.alpha[row]
        margin = dual.signs[row] * score_row(blocks, parts, row, next_row, domains[row])
        gradient = margin - 1 + dual.ridges[row] * alpha
        held_at_bound = (alpha == 0 and gradient > 0) or (
            alpha == dual.bounds[row] and gradient < 0
        )
        if held_at_bound and abs(gradient) > slack:
            continue
        active[kept] = row
        kept += 1
        if held_at_bound:
            continue
        worst = max(worst, abs(gradient))
        if abs(gradient) > precision:
            step = gradient / (dual.diagonal[row] + dual.ridges[row])
            dual.alpha[row] = min(max(alpha - step, 0.0), dual.bounds[row])
            change = (dual.alpha[row] - alpha) * dual.signs[row]
            add_row(blocks, parts, row, domains[row], change)
    return kept, worst
