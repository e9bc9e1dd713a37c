"""The package's SVM solver: SMO with second-order working sets (Fan, Chen and Lin 2005).

With β = yα it maximises yᵀβ − ½ βᵀKβ, subject to Σβ = 0 and 0 ≤ y_i β_i ≤ C_i, where K is a
weighted sum of a stack of matrices.

A stack has the shape (kernels, rows, columns), and its first columns are its rows. A label of 0
holds a column out. So a fold needs no copy of a matrix, and held-out scores come for free.
"""

import numpy as np

from pipeline.arrays import Floats
from pipeline.jit import compiled

TOLERANCE = 1e-3  # on the largest violation of optimality, as in LIBSVM
MIN_CURVATURE = 1e-12
PLACE = (1 << 24) - 1
MAGNITUDE = (1 << 63) - 1


@compiled
def ranked(value: float, place: int) -> int:
    """An integer that sorts as `value` does and ends in `place`. A maximum of these vectorises."""
    bits = np.float64(value).view(np.int64)
    return (bits ^ (bits >> 63 & MAGNITUDE)) & ~PLACE | place  # type: ignore[return-value]


@compiled
def mixed_row(stack: Floats, weights: Floats, row: int, out: Floats) -> None:
    out[:] = 0
    for m in range(len(stack)):
        weight, values = weights[m], stack[m, row]
        if weight:
            for k in range(len(out)):
                out[k] += weight * values[k]


@compiled
def optimize(
    stack: Floats,
    weights: Floats,
    diagonal: Floats,
    low: Floats,
    high: Floats,
    beta: Floats,
    gradient: Floats,
    tolerance: float,
    steps: int,
) -> bool:
    """Improve `beta`, keeping `gradient` = y − Kβ. Returns whether it converged in `steps`."""
    n = len(beta)
    cannot_rise, cannot_fall = np.empty(n), np.empty(n)  # 0 or infinity
    for k in range(n):
        cannot_rise[k] = 0 if beta[k] < high[k] else np.inf
        cannot_fall[k] = 0 if beta[k] > low[k] else np.inf
    row_i, row_j, step = np.zeros(n), np.zeros(n), 0.0
    for _ in range(steps):
        best = -MAGNITUDE
        for k in range(n):
            gradient[k] -= step * (row_i[k] - row_j[k])
            best = max(best, ranked(gradient[k] - cannot_rise[k], k))
        i = best & PLACE
        mixed_row(stack, weights, i, row_i)
        top, own, best, violations = gradient[i], diagonal[i], 0, 0
        for k in range(n):
            gap = max(top - gradient[k] - cannot_fall[k], 0.0)
            curvature = max(own + diagonal[k] - 2 * row_i[k], MIN_CURVATURE)
            best = max(best, ranked(gap * gap / curvature, k))
            violations += gap >= tolerance
        if violations == 0:
            return True
        j = best & PLACE
        mixed_row(stack, weights, j, row_j)
        rise, fall = high[i] - beta[i], beta[j] - low[j]
        curvature = max(own + diagonal[j] - 2 * row_i[j], MIN_CURVATURE)
        step = min((top - gradient[j]) / curvature, rise, fall)
        beta[i] = high[i] if step == rise else beta[i] + step
        beta[j] = low[j] if step == fall else beta[j] - step
        for k in (i, j):
            cannot_rise[k] = 0 if beta[k] < high[k] else np.inf
            cannot_fall[k] = 0 if beta[k] > low[k] else np.inf
    for k in range(n):
        gradient[k] -= step * (row_i[k] - row_j[k])
    return False


@compiled
def outputs_of(stack: Floats, beta: Floats) -> Floats:
    """K_m β for each kernel m, summed in double precision."""
    outputs = np.zeros((len(stack), stack.shape[2]))
    for m in range(len(stack)):
        for row in range(stack.shape[1]):
            coefficient, values = beta[row], stack[m, row]
            if coefficient:
                for k in range(len(values)):
                    outputs[m, k] += coefficient * values[k]
    return outputs


class Svm:
    """One training set. Each `solve` starts from the last solution."""

    def __init__(self, stack: Floats, labels: Floats, j: float, max_steps: int) -> None:
        self.stack, self.labels = stack, labels.astype(float)
        self.costs = np.where(labels > 0, float(j), labels < 0)  # C_i / C
        self.max_steps = max_steps
        self.diagonals = np.zeros((len(stack), len(labels)))
        self.diagonals[:, : stack.shape[1]] = stack.diagonal(axis1=1, axis2=2)
        self.beta, self.gradient = np.zeros(len(labels)), self.labels.copy()
        self.weights, self.C, self.converged = np.zeros(len(stack)), 0.0, True
        self.known_outputs: Floats | None = np.zeros_like(self.diagonals)

    @property
    def outputs(self) -> Floats:
        if self.known_outputs is None:
            self.known_outputs = outputs_of(self.stack, self.beta)
        return self.known_outputs

    def solve(self, weights: Floats, C: float, tolerance: float = TOLERANCE) -> None:
        if not np.array_equal(weights, self.weights):
            self.gradient = self.labels - weights @ self.outputs
        if C != self.C and self.beta.any():
            self.rescale(C / self.C)
        self.weights, self.C, self.known_outputs = weights, C, None
        bound = C * self.costs * self.labels
        low, high = np.minimum(bound, 0), np.maximum(bound, 0)
        self.beta = self.beta.clip(low, high)
        problem = self.stack, weights, weights @ self.diagonals, low, high
        self.converged = optimize(*problem, self.beta, self.gradient, tolerance, self.max_steps)

    def rescale(self, ratio: float) -> None:
        """Start from the best multiple of the last solution that the new C allows."""
        output = self.labels - self.gradient
        linear, quadratic = self.labels @ self.beta, self.beta @ output
        scale = ratio if linear >= ratio * quadratic else linear / quadratic
        self.beta, self.gradient = scale * self.beta, self.labels - scale * output

    @property
    def bias(self) -> float:
        bound = self.C * self.costs * self.labels
        rises, falls = self.beta < np.maximum(bound, 0), self.beta > np.minimum(bound, 0)
        if (rises & falls).any():
            return float(self.gradient[rises & falls].mean())
        return float(self.gradient[rises].max() + self.gradient[falls].min()) / 2

    @property
    def scores(self) -> Floats:
        """The decision value of every column."""
        return self.labels - self.gradient + self.bias

    @property
    def loss(self) -> float:
        """Σ C_i ξ_i."""
        return float(self.C * self.costs @ np.maximum(0, 1 - self.labels * self.scores))

    @property
    def objective(self) -> float:
        """The dual objective."""
        return float(self.beta @ (self.labels + self.gradient)) / 2
