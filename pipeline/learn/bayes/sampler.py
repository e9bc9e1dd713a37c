"""Markov chains for the model

    y ~ p(y | z),  z ~ N(Aβ, σ²I),  β ~ N(0, σ²D⁻¹),  σ² ~ IG(γ₁, γ₂),  λ ~ Gamma(m, c),

where D = diag(λ₀, λ₁ … λ_n), and A depends on a kernel parameter θ that is uniform on a grid.

The paper's Gibbs sweep crawls, because z and β hold each other in place. So z is integrated out
(likelihood.py), and β follows Hamiltonian paths (hamiltonian.py). Between paths, the cheap moves
here change λ and σ, and those of kernel_moves.py change θ. Each leaves the posterior as it is.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.learn.bayes.design import Design
from pipeline.learn.bayes.hamiltonian import Tuning, follow_path
from pipeline.learn.bayes.kernel_moves import refit_kernel, swap_kernel
from pipeline.learn.bayes.likelihood import curve_at, likelihood_table, log_likelihoods
from pipeline.learn.bayes.state import (
    Prior,
    Problem,
    State,
    accepts,
    latent_means,
    scaled,
    state_of,
)
from pipeline.runtime.executor import check_cancelled
from pipeline.runtime.jit import compiled

WARMUP_SWEEPS = 5  # at one rate of adaptation
FIRST_RATE = 0.25
ROUNDS = 3  # of the cheap moves, in one sweep
SIGNAL_STEP = 3.0  # of the log of the stretch, times the root of the number of rows
# The variances of the probits that are most like the two likelihoods.
LOGISTIC_VARIANCE = 2.9
SVM_VARIANCE = 1.0
FIRST_CURVATURE = 0.05  # of a row's log likelihood, until the warm-up has measured it


class Chains(NamedTuple):
    """The current values of all chains, one chain to a row."""

    theta: Ints
    variance: Floats
    shrinkage: Floats
    beta: Floats
    fits: Floats  # each row's log likelihood
    tuning: Floats  # the fields of `Tuning`


@compiled
def draw_shrinkage(problem: Problem, state: State, rng: np.random.Generator) -> State:
    """Draw λ from its conditional distribution."""
    shrinkage = np.empty(len(state.shrinkage))
    each = (len(state.beta) - 1) // len(shrinkage)  # coefficients to one λ
    for index in range(len(shrinkage)):
        squares = 0.0
        for j in range(1 + index * each, 1 + (index + 1) * each):
            squares += state.beta[j] ** 2 / state.variance
        gamma = rng.standard_gamma(problem.prior.shrinkage_shape + each / 2)
        shrinkage[index] = gamma / (problem.prior.shrinkage_rate + squares / 2)
    return State(state.theta, state.variance, shrinkage, *state[3:])


@compiled
def rescale(
    problem: Problem,
    state: State,
    labels: Floats,
    variance: float,
    stretch: float,
    rng: np.random.Generator,
) -> State:
    """Propose a σ² from its prior, or the same one, and a stretch of β that λ makes up for."""
    factor = variance / state.variance / stretch**2
    curve = state.curve if variance == state.variance else curve_at(problem.table, variance)
    proposed = state_of(
        state.theta,
        variance,
        scaled(state.shrinkage, factor),
        scaled(state.beta, stretch),
        scaled(state.f, stretch),
        curve,
        labels,
    )
    # Only the intercept, whose precision is fixed, moves against its prior.
    square = problem.prior.intercept_precision * state.beta[0] ** 2 / state.variance
    log_ratio = -(math.log(factor) + square * (1 / factor - 1)) / 2
    log_ratio += problem.prior.shrinkage_shape * len(state.shrinkage) * math.log(factor)
    log_ratio -= problem.prior.shrinkage_rate * (factor - 1) * state.shrinkage.sum()
    return proposed if accepts(log_ratio + proposed.fit - state.fit, rng) else state


@compiled
def scale_noise(problem: Problem, state: State, labels: Floats, rng: np.random.Generator) -> State:
    """Change σ. A single λ can follow so that p(y | β, σ) hardly changes; many λ cannot."""
    variance = problem.prior.noise_scale / rng.standard_gamma(problem.prior.noise_shape)
    link = 0.0
    if len(state.shrinkage) == 1:
        link = SVM_VARIANCE if problem.is_svm else LOGISTIC_VARIANCE
    stretch = math.sqrt((variance + link) / (state.variance + link))
    return rescale(problem, state, labels, variance, stretch, rng)


@compiled
def scale_signal(problem: Problem, state: State, labels: Floats, rng: np.random.Generator) -> State:
    """Stretch β. Where the classes can be separated, the labels hardly limit its length."""
    stretch = math.exp(SIGNAL_STEP / math.sqrt(len(labels)) * rng.standard_normal())
    return rescale(problem, state, labels, state.variance, stretch, rng)


@compiled
def advance(
    problem: Problem,
    chains: Chains,
    labels: Floats,
    sweeps: int,
    rate: float,
    rng: np.random.Generator,
) -> None:
    """Run each chain on for some sweeps. `labels` has a row for each chain."""
    for chain in range(len(labels)):
        y = labels[chain]
        theta = chains.theta[chain]
        variance = chains.variance[chain]
        beta = chains.beta[chain]
        f = latent_means(problem.matrices[theta], beta)
        curve = curve_at(problem.table, variance)
        state = state_of(theta, variance, chains.shrinkage[chain], beta, f, curve, y)
        stored = chains.tuning[chain]
        tuning = Tuning(stored[0], stored[1])
        for _ in range(sweeps):
            state, tuning = follow_path(problem, state, y, tuning, rate, rng)
            for _ in range(ROUNDS):
                state = draw_shrinkage(problem, state, rng)
                state = scale_noise(problem, state, y, rng)
                state = scale_signal(problem, state, y, rng)
                if len(problem.matrices) > 1:
                    state = swap_kernel(problem, state, y, rng)
            if len(problem.matrices) > 1:
                state = refit_kernel(problem, state, y, rng)
        chains.theta[chain] = state.theta
        chains.variance[chain] = state.variance
        copy_into(chains.shrinkage[chain], state.shrinkage)
        copy_into(chains.beta[chain], state.beta)
        copy_into(chains.fits[chain], log_likelihoods(state.curve, y, state.f))
        for field, value in enumerate(tuning):
            stored[field] = value


@compiled
def copy_into(target: Floats, source: Floats) -> None:
    """Copy an array. Numba takes seconds to compile an assignment to a slice."""
    for index in range(len(source)):
        target[index] = source[index]


def problem_of(designs: Sequence[Design], likelihood: str, prior: Prior) -> Problem:
    """Gather the designs into the arrays that compiled code reads."""
    matrices = (
        designs[0].matrix[None] if len(designs) == 1 else np.array([d.matrix for d in designs])
    )
    squares = np.einsum("tij,tij->tj", matrices, matrices, dtype=float)
    signs = np.ones(squares.shape)
    grams = np.empty((0, 0, 0))
    if designs[0].basis is None:
        grams = np.array([matrix.T.astype(float) @ matrix for matrix in matrices])
    else:
        products = np.einsum("tij,tij->tj", matrices[:-1], matrices[1:])
        signs[1:] = np.cumprod(np.where(products < 0, -1, 1), axis=0)
    information = FIRST_CURVATURE * squares
    table = likelihood_table(likelihood)
    return Problem(matrices, information, squares, grams, signs, table, likelihood == "svm", prior)


class Sampler:
    """Runs several chains. Each starts from its own draw of the prior."""

    def __init__(
        self,
        problem: Problem,
        labels: Ints,
        shrinkage: str,
        chains: int,
        rng: np.random.Generator,
    ) -> None:
        self.problem = problem
        self.rng = rng
        designs, rows, size = problem.matrices.shape
        self.labels = np.full((chains, rows), labels, float)
        prior = problem.prior
        variance = prior.noise_scale / rng.gamma(prior.noise_shape, size=chains)
        count = 1 if shrinkage == "single" else size - 1
        lambdas = rng.gamma(prior.shrinkage_shape, 1 / prior.shrinkage_rate, (chains, count))
        precisions = np.full((chains, size), prior.intercept_precision)
        precisions[:, 1:] = lambdas
        beta = np.sqrt(variance[:, None] / precisions) * rng.standard_normal((chains, size))
        tuning = Tuning(step=0.2, shrinkage_mass=1 + size / count / 10)
        self.chains = Chains(
            theta=rng.integers(designs, size=chains),
            variance=variance,
            shrinkage=lambdas,
            beta=beta,
            fits=np.zeros((chains, rows)),
            tuning=np.tile(tuning, (chains, 1)),
        )

    def run(self, sweeps: int, adaptation: float = 0.0) -> None:
        """Run every chain on. `adaptation`, from 0 to 1, is how fast the tuning learns."""
        check_cancelled()
        advance(self.problem, self.chains, self.labels, sweeps, adaptation, self.rng)

    def curvatures(self) -> Floats:
        """Estimate the curvature of each row's log likelihood in f, as the mean over the chains."""
        link = SVM_VARIANCE if self.problem.is_svm else LOGISTIC_VARIANCE
        steepness = LOGISTIC_VARIANCE / (self.chains.variance[:, None] + link)
        chances = np.exp(self.chains.fits).clip(max=1)
        return (steepness * chances * (1 - chances)).mean(axis=0)

    def learn_information(self, curvatures: Floats) -> None:
        """Set the coefficients' units to their widths under Laplace's approximation."""
        precision = self.chains.shrinkage.mean() / self.chains.variance.mean()
        roots = np.sqrt(curvatures, dtype=np.float32)[:, None]
        for matrix, information in zip(
            self.problem.matrices, self.problem.information, strict=True
        ):
            weighted = roots * matrix
            hessian = (weighted.T @ weighted) + precision * np.eye(len(information))
            information[:] = (1 / np.linalg.inv(hessian).diagonal() - precision).clip(0)

    def warm_up(self, sweeps: int) -> None:
        """Reach the posterior, and meanwhile learn the tuning at a falling rate."""
        starts = range(0, sweeps, WARMUP_SWEEPS)
        curvatures = []
        for number, done in enumerate(starts, 1):
            self.run(min(WARMUP_SWEEPS, sweeps - done), FIRST_RATE * (1 - done / sweeps))
            curvatures.append(self.curvatures())
            if number == len(starts) // 2:  # the second half fits the step to the new units
                self.learn_information(np.mean(curvatures[number // 3 :], axis=0))
