"""The package's SVM solver: SMO with second-order working sets (Fan, Chen and Lin 2005).

With β = yα it maximises yᵀβ − ½ βᵀKβ, subject to Σβ = 0 and 0 ≤ y_i β_i ≤ C_i, where K is a
weighted sum of a stack of matrices.

A stack has the shape (kernels, rows, columns), and its first columns are its rows. A column whose
cost C_i is 0 is held out. So a fold needs no copy of a matrix, and held-out scores come for free.
"""

from typing import NamedTuple

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.runtime.executor import check_cancelled
from pipeline.runtime.jit import compiled

TOLERANCE = 1e-3  # on the largest violation of optimality, as in LIBSVM
CACHE_VALUES = 2**25
STEPS_AT_ONCE = 20_000  # between looks at whether the user has pressed Ctrl-C
MIN_CURVATURE = 1e-12
INDEX_BITS = (1 << 24) - 1
MAGNITUDE = (1 << 63) - 1


@compiled
def ranked(value: float, index: int) -> int:
    """Make an integer that sorts as `value` does and ends in `index`. Their maximum vectorises."""
    bits = np.float64(value).view(np.int64)
    return (bits ^ (bits >> 63 & MAGNITUDE)) & ~INDEX_BITS | index  # type: ignore[return-value]


class RowCache(NamedTuple):
    """Rows of the weighted sum, cut down to the training set. The oldest gives way."""

    training: Ints
    rows: Floats
    owners: Ints  # of each slot, or -1; the last entry is the slot that was filled last
    slots: Ints  # of each training row; good only while that slot's owner agrees


@compiled
def load_row(stack: Floats, weights: Floats, cache: RowCache, row: int, keep: int) -> None:
    """Put a row into the next slot of the cache, passing over the slot `keep`."""
    training, rows, owners, slots = cache
    slot = (owners[-1] + 1) % len(rows)
    if slot == keep:
        slot = (slot + 1) % len(rows)
    owners[-1] = slot
    owners[slot] = row
    slots[row] = slot
    if len(stack) == 1:
        weight, values = weights[0], stack[0, training[row]]
        for k in range(len(training)):
            rows[slot, k] = weight * values[training[k]]
        return
    mixed = np.zeros(stack.shape[1], stack.dtype)  # whole rows stream fast; picking is slow
    for m in range(len(stack)):
        weight, values = weights[m], stack[m, training[row]]
        if weight:
            for k in range(len(mixed)):
                mixed[k] += weight * values[k]
    for k in range(len(training)):
        rows[slot, k] = mixed[training[k]]


@compiled
def optimize(
    stack: Floats,
    weights: Floats,
    cache: RowCache,
    diagonal: Floats,
    low: Floats,
    high: Floats,
    beta: Floats,
    gradient: Floats,
    tolerance: float,
    steps: int,
) -> bool:
    """Improve `beta`, given `gradient` = y − Kβ, on the training rows. Returns if it converged."""
    n = len(beta)
    _, rows, owners, slots = cache
    cannot_rise, cannot_fall = np.empty(n, np.float32), np.empty(n, np.float32)  # 0 or infinity
    for k in range(n):
        cannot_rise[k] = 0 if beta[k] < high[k] else np.inf
        cannot_fall[k] = 0 if beta[k] > low[k] else np.inf
    a, b, step = 0, 0, 0.0  # the last step, and the slots of its two rows
    for _ in range(steps):
        best = -MAGNITUDE
        for k in range(n):
            gradient[k] -= step * (np.float64(rows[a, k]) - rows[b, k])
            best = max(best, ranked(gradient[k] - cannot_rise[k], k))
        i = best & INDEX_BITS
        if owners[slots[i]] != i:
            load_row(stack, weights, cache, i, -1)
        a = slots[i]
        top, diagonal_i = gradient[i], diagonal[i]
        best = violations = 0
        for k in range(n):
            gap = max(top - gradient[k] - cannot_fall[k], 0.0)
            curvature = max(diagonal_i + diagonal[k] - 2 * rows[a, k], MIN_CURVATURE)
            best = max(best, ranked(gap * gap / curvature, k))
            violations += gap >= tolerance
        if violations == 0:
            return True
        j = best & INDEX_BITS
        if owners[slots[j]] != j:
            load_row(stack, weights, cache, j, a)
        b = slots[j]
        rise, fall = high[i] - beta[i], beta[j] - low[j]
        curvature = max(diagonal_i + diagonal[j] - 2 * rows[a, j], MIN_CURVATURE)
        step = min((top - gradient[j]) / curvature, rise, fall)
        beta[i] = high[i] if step == rise else beta[i] + step
        beta[j] = low[j] if step == fall else beta[j] - step
        for k in (i, j):
            cannot_rise[k] = 0 if beta[k] < high[k] else np.inf
            cannot_fall[k] = 0 if beta[k] > low[k] else np.inf
    return False


@compiled
def outputs_of(stack: Floats, beta: Floats, start: int, stop: int) -> Floats:
    """Compute K_m β over some columns, in double precision. Four rows at once stream faster."""
    outputs = np.zeros((len(stack), stop - start))
    rows = np.flatnonzero(beta)
    for m in range(len(stack)):
        total = outputs[m]
        for n in range(0, len(rows) - 3, 4):
            u, v, w, x = beta[rows[n]], beta[rows[n + 1]], beta[rows[n + 2]], beta[rows[n + 3]]
            a, b = stack[m, rows[n], start:], stack[m, rows[n + 1], start:]
            c, d = stack[m, rows[n + 2], start:], stack[m, rows[n + 3], start:]
            for k in range(len(total)):
                total[k] += u * a[k] + v * b[k] + w * c[k] + x * d[k]
        for row in rows[len(rows) // 4 * 4 :]:
            a = stack[m, row, start:]
            for k in range(len(total)):
                total[k] += beta[row] * a[k]
    return outputs


class Svm:
    """An SVM on one training set. Each `solve` starts from the last solution.

    `signs` holds each row's y, and `costs` its C_i / C. Any further columns of the stack are only
    scored, so a test set cannot change even a rounding in the fit.
    """

    def __init__(self, stack: Floats, signs: Floats, costs: Floats, max_steps: int) -> None:
        signs, costs = signs[: stack.shape[1]], costs[: stack.shape[1]]
        self.stack = stack
        self.signs = signs
        self.costs = costs
        self.max_steps = max_steps
        self.weights: Floats = np.zeros(len(stack))
        self.C = 0.0
        self.converged = True
        self.beta: Floats = np.zeros(len(signs))
        self.outputs: Floats = np.zeros((len(stack), len(signs)))  # K_m β for each kernel m
        training = np.flatnonzero(costs).astype(np.uint32)
        n = len(training)
        rows = np.zeros((max(2, min(n, CACHE_VALUES // n)), n), stack.dtype)
        self.cache = RowCache(training, rows, np.full(len(rows) + 1, -1), np.zeros(n, np.int64))

    @property
    def gradient(self) -> Floats:
        return self.signs - self.weights @ self.outputs

    def move_to(self, beta: Floats) -> None:
        """Set β, and update `outputs` from only the rows that changed."""
        self.outputs += outputs_of(self.stack, beta - self.beta, 0, len(beta))
        self.beta = beta

    def solve(self, weights: Floats, C: float, tolerance: float = TOLERANCE) -> None:
        """Solve for these kernel weights and this C."""
        if not np.array_equal(weights, self.weights):
            self.weights = weights
            self.cache.owners[:] = -1
        if self.C not in (0, C) and self.beta.any():
            self.rescale(C / self.C)
        self.C = C
        training = self.cache.training
        bound = (C * self.costs * self.signs)[training]
        low, high = np.minimum(bound, 0), np.maximum(bound, 0)
        diagonal = weights @ self.stack[:, training, training]
        problem = self.stack, weights, self.cache, diagonal, low, high
        for done in range(0, self.max_steps, STEPS_AT_ONCE):
            check_cancelled()
            steps = min(STEPS_AT_ONCE, self.max_steps - done)
            improved = self.beta[training].clip(low, high)
            self.converged = optimize(*problem, improved, self.gradient[training], tolerance, steps)
            beta = np.zeros(len(self.beta))
            beta[training] = improved
            self.move_to(beta)
            if self.converged:
                break

    def rescale(self, ratio: float) -> None:
        """Start from the best multiple of the last solution that the new C allows."""
        linear = self.signs @ self.beta
        quadratic = self.weights @ self.outputs @ self.beta
        scale = ratio if linear >= ratio * quadratic else linear / quadratic
        self.beta = scale * self.beta
        self.outputs = scale * self.outputs

    @property
    def bias(self) -> float:
        bound = self.C * self.costs * self.signs
        can_rise = self.beta < np.maximum(bound, 0)
        can_fall = self.beta > np.minimum(bound, 0)
        if (can_rise & can_fall).any():
            return float(self.gradient[can_rise & can_fall].mean())
        return float(self.gradient[can_rise].max() + self.gradient[can_fall].min()) / 2

    @property
    def scores(self) -> Floats:
        """Give the decision value of every row."""
        return self.weights @ self.outputs + self.bias

    def scores_of(self, columns: Ints) -> Floats:
        rows, width = self.stack.shape[1:]
        if (columns < rows).all():
            return self.scores[columns]
        beyond = self.weights @ outputs_of(self.stack, self.beta, rows, width) + self.bias
        return np.concatenate((self.scores, beyond))[columns]

    @property
    def loss(self) -> float:
        """Give the total cost of the errors, Σ C_i ξ_i."""
        return float(self.C * self.costs @ np.maximum(0, 1 - self.signs * self.scores))

    @property
    def objective(self) -> float:
        """Give the dual objective."""
        return float(self.beta @ (self.signs + self.gradient)) / 2
