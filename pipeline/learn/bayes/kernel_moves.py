"""Moves that change the kernel's parameter θ, which picks the design."""

import math

import numpy as np

from pipeline.arrays import Floats
from pipeline.learn.bayes.state import (
    Problem,
    State,
    accepts,
    add_projection,
    latent_means,
    prior_precisions,
    scaled,
    state_of,
)
from pipeline.runtime.jit import compiled


@compiled
def nearby_theta(problem: Problem, theta: int, rng: np.random.Generator) -> int:
    """Propose another design. The grid is taken as a ring, which keeps the proposal symmetric."""
    count = len(problem.matrices)
    distance = 1 + int(rng.random() * max(1, count // 3))
    return (theta + distance if rng.random() < 0.5 else theta - distance) % count


@compiled
def swap_kernel(problem: Problem, state: State, labels: Floats, rng: np.random.Generator) -> State:
    """Change θ under the same β. That suits few rows, whose likelihood is wide."""
    theta = nearby_theta(problem, state.theta, rng)
    beta = np.empty(len(state.beta))
    for j in range(len(beta)):
        beta[j] = state.beta[j] * problem.signs[state.theta, j] * problem.signs[theta, j]
    f = latent_means(problem.matrices[theta], beta)
    proposed = state_of(theta, state.variance, state.shrinkage, beta, f, state.curve, labels)
    return proposed if accepts(proposed.fit - state.fit, rng) else state


@compiled
def draw_latent(margin: float, variance: float, is_svm: bool, rng: np.random.Generator) -> float:
    """Draw y·z given y·f, by rejection.

    A row far on the wrong side would be refused for ever. But p(y | z) ≤ e^(yz) under both
    likelihoods, and that factor only shifts the Gaussian, so such a row is drawn from there.
    """
    shifted = margin < -variance / 2
    mean = margin + variance if shifted else margin
    while True:
        z = mean + math.sqrt(variance) * rng.standard_normal()
        logit = z + min(max(z, -1.0), 1.0) if is_svm else z
        log_chance = min(logit, 0.0) - math.log1p(math.exp(-abs(logit)))
        if accepts(log_chance - z if shifted else log_chance, rng):
            return z


@compiled
def dense_conditional(
    gram: Floats, precisions: Floats, projected: Floats, noise: Floats, beta: Floats
) -> float:
    """Do the work of `given_latents` by the Cholesky factorisation AᵀA + D = LLᵀ."""
    matrix = gram.copy()
    for j in range(len(beta)):
        matrix[j, j] += precisions[j]
    lower = np.linalg.cholesky(matrix)
    evidence = 0.0
    for i in range(len(beta)):  # solve with L
        rest = projected[i]
        for j in range(i):
            rest -= lower[i, j] * beta[j]
        beta[i] = rest / lower[i, i]
        evidence += beta[i] ** 2 / 2 - math.log(lower[i, i])
    for i in range(len(beta) - 1, -1, -1):  # add the noise, and solve with Lᵀ
        beta[i] = (beta[i] + noise[i]) / lower[i, i]
        for j in range(i):
            beta[j] -= lower[i, j] * beta[i]
    return evidence


@compiled
def given_latents(
    problem: Problem, state: State, theta: int, z: Floats, noise: Floats
) -> tuple[float, Floats]:
    """Return log p(z | θ, σ, λ) up to a constant, and the draw of β given z that `noise` makes.

    In units of σ, that draw is Gaussian with the variance V = (AᵀA + D)⁻¹ and the mean V Aᵀz.
    """
    sigma = math.sqrt(state.variance)
    projected = np.zeros(len(noise), np.float32)
    add_projection(problem.matrices[theta], scaled(z, 1 / sigma), projected)
    precisions = np.empty(len(noise))
    prior_precisions(problem.prior, state.shrinkage, 1.0, precisions)
    beta = np.empty(len(noise))
    if len(problem.grams):
        evidence = dense_conditional(problem.grams[theta], precisions, projected, noise, beta)
    else:
        evidence = 0.0
        for j in range(len(beta)):
            root = math.sqrt(problem.squares[theta, j] + precisions[j])
            whitened = projected[j] / root
            evidence += whitened**2 / 2 - math.log(root)
            beta[j] = (whitened + noise[j]) / root
    return evidence, scaled(beta, sigma)


@compiled
def refit_kernel(problem: Problem, state: State, labels: Floats, rng: np.random.Generator) -> State:
    """Draw z, change θ with β integrated out, and draw β anew. That goes further on many rows."""
    z = np.empty(len(labels))
    for row in range(len(z)):
        margin = labels[row] * state.f[row]
        z[row] = labels[row] * draw_latent(margin, state.variance, problem.is_svm, rng)
    noise = np.empty(len(state.beta))
    for j in range(len(noise)):
        noise[j] = rng.standard_normal()
    theta = state.theta
    evidence, beta = given_latents(problem, state, theta, z, noise)
    other = nearby_theta(problem, theta, rng)
    other_evidence, other_beta = given_latents(problem, state, other, z, noise)
    if accepts(other_evidence - evidence, rng):
        theta, beta = other, other_beta
    f = latent_means(problem.matrices[theta], beta)
    return state_of(theta, state.variance, state.shrinkage, beta, f, state.curve, labels)
