"""What the compiled moves of the sampler work on."""

from typing import NamedTuple

import numpy as np

from pipeline.arrays import Floats
from pipeline.learn.bayes.likelihood import Curve, log_likelihoods
from pipeline.runtime.jit import allocates_nothing, compiled, compiled_sums


class Prior(NamedTuple):
    noise_shape: float = 10.0  # γ₁
    noise_scale: float = 20.0  # γ₂
    shrinkage_shape: float = 1.0  # m
    shrinkage_rate: float = 20.0  # c
    intercept_precision: float = 0.1  # λ₀


class Problem(NamedTuple):
    """All that the chains share. The first axis of each array but `table` runs over θ's grid."""

    matrices: Floats  # A, in float32
    information: Floats  # what the labels add to each coefficient's precision, about
    squares: Floats  # the diagonal of AᵀA
    grams: Floats  # all of AᵀA, or empty where it is diagonal
    signs: Floats  # by column: ±1, which makes the columns of neighbouring designs point alike
    table: Floats  # the likelihood
    is_svm: bool
    prior: Prior


class State(NamedTuple):
    """One chain's parameters, with what follows from them."""

    theta: int  # the index of the design
    variance: float  # σ²
    shrinkage: Floats  # λ: one in all, or one for each coefficient but the intercept
    beta: Floats
    f: Floats  # Aβ
    curve: Curve  # the likelihood at σ
    fit: float  # the log likelihood of all rows


@compiled
def state_of(
    theta: int,
    variance: float,
    shrinkage: Floats,
    beta: Floats,
    f: Floats,
    curve: Curve,
    labels: Floats,
) -> State:
    """Complete a state with its log likelihood."""
    return State(
        theta, variance, shrinkage, beta, f, curve, log_likelihoods(curve, labels, f).sum()
    )


@allocates_nothing
@compiled
def prior_precisions(prior: Prior, shrinkage: Floats, variance: float, out: Floats) -> None:
    """Write the diagonal of D / σ², which is β's precision before any label is seen."""
    out[0] = prior.intercept_precision / variance
    for j in range(1, len(out)):
        out[j] = shrinkage[min(j, len(shrinkage)) - 1] * (1 / variance)


@compiled
def scaled(values: Floats, factor: float) -> Floats:
    """Return a multiple of an array. Numba compiles loops much faster than array expressions."""
    result = np.empty(len(values))
    for index in range(len(values)):
        result[index] = factor * values[index]
    return result


@compiled
def accepts(log_ratio: float, rng: np.random.Generator) -> bool:
    """Apply Metropolis's rule. A NaN is refused."""
    return -rng.standard_exponential() < log_ratio


@allocates_nothing
@compiled_sums
def multiply(matrix: Floats, beta: Floats, f: Floats) -> None:
    """Write Aβ into `f`."""
    whole = len(matrix) - len(matrix) % 4
    for row in range(0, whole, 4):  # four rows at once save most of the loads of `beta`
        a = b = c = d = np.float32(0)
        for j in range(matrix.shape[1]):
            a += matrix[row, j] * beta[j]
            b += matrix[row + 1, j] * beta[j]
            c += matrix[row + 2, j] * beta[j]
            d += matrix[row + 3, j] * beta[j]
        f[row], f[row + 1], f[row + 2], f[row + 3] = a, b, c, d
    for row in range(whole, len(matrix)):
        f[row] = 0
        for j in range(matrix.shape[1]):
            f[row] += matrix[row, j] * beta[j]


@compiled
def latent_means(matrix: Floats, beta: Floats) -> Floats:
    """Return Aβ."""
    f = np.empty(len(matrix))
    single = np.empty(len(beta), np.float32)
    for j in range(len(beta)):
        single[j] = beta[j]
    multiply(matrix, single, f)
    return f


@allocates_nothing
@compiled_sums
def add_projection(matrix: Floats, values: Floats, total: Floats) -> None:
    """Add Aᵀ · values to `total`."""
    whole = len(matrix) - len(matrix) % 4
    for row in range(0, whole, 4):  # four rows at once save most of the loads and stores of `total`
        a, b = np.float32(values[row]), np.float32(values[row + 1])
        c, d = np.float32(values[row + 2]), np.float32(values[row + 3])
        for j in range(matrix.shape[1]):
            pair = a * matrix[row, j] + b * matrix[row + 1, j]
            total[j] += pair + c * matrix[row + 2, j] + d * matrix[row + 3, j]
    for row in range(whole, len(matrix)):
        for j in range(matrix.shape[1]):
            total[j] += np.float32(values[row]) * matrix[row, j]
