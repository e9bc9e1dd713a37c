"""Hamiltonian Monte Carlo (Neal 2011) on β and λ together.

Some coefficients are fixed by the labels and others only by the prior, and a smaller λ widens only
the latter. So a path runs in units in which each has about the width 1, whatever λ is:

    x_j = β_j √M_j,  with  M_j = λ_j / σ² + s_j

where s_j is the precision that the labels add to β_j, as the warm-up estimates it. A position
holds x, and then log λ.
"""

import math
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Floats
from pipeline.learn.bayes.likelihood import evaluate
from pipeline.learn.bayes.state import (
    Problem,
    State,
    accepts,
    add_projection,
    multiply,
    prior_precisions,
)
from pipeline.runtime.jit import allocates_nothing, compiled, compiled_sums

TARGET_ACCEPTANCE = 0.8
DURATION = 4.0  # of an average path; a coordinate of width 1 swings to and fro in 2π
MOST_STEPS = 200
BLOCK_VALUES = 2**13  # of A: a block is still in the processor's cache for its second product


class Tuning(NamedTuple):
    """How a chain's paths are made, which the warm-up learns."""

    step: float
    shrinkage_mass: float  # the inertia of each log λ; that of each x is 1


class Point(NamedTuple):
    """A position on a path, and what follows from it."""

    position: Floats
    gradient: Floats  # of the log density
    shrinkage: Floats
    shares: Floats  # the prior's share of each M_j
    widths: Floats  # 1 / √M_j
    beta: Floats  # in float32, as is the next
    pull: Floats  # the gradient of the log likelihood in β
    f: Floats
    fits: Floats
    slopes: Floats


@allocates_nothing
@compiled_sums
def visit(problem: Problem, state: State, labels: Floats, point: Point) -> None:
    """Fill in the rest of a point from its position."""
    position, gradient, shrinkage, shares, widths, beta, pull, f, fits, slopes = point
    prior = problem.prior
    information = problem.information[state.theta]
    size = len(beta)
    for k in range(len(shrinkage)):
        shrinkage[k] = math.exp(position[size + k])
    prior_precisions(prior, shrinkage, state.variance, shares)
    for j in range(size):
        widths[j] = 1 / math.sqrt(shares[j] + information[j])
    for j in range(size):
        shares[j] *= widths[j] * widths[j]
        beta[j] = position[j] * widths[j]
        pull[j] = 0

    matrix = problem.matrices[state.theta]
    rows = 4 * max(1, BLOCK_VALUES // (4 * size))
    for start in range(0, len(matrix), rows):
        end = start + rows
        multiply(matrix[start:end], beta, f[start:end])
        evaluate(state.curve, labels[start:end], f[start:end], fits[start:end], slopes[start:end])
        add_projection(matrix[start:end], slopes[start:end], pull)

    for j in range(size):
        gradient[j] = pull[j] * widths[j] - shares[j] * position[j]
    for k in range(len(shrinkage)):
        gradient[size + k] = prior.shrinkage_shape - prior.shrinkage_rate * shrinkage[k]
    for j in range(1, size):
        term = 1 - shares[j] * (1 + position[j] * (position[j] + gradient[j]))
        gradient[size + min(j, len(shrinkage)) - 1] += term / 2


@compiled
def energy(problem: Problem, point: Point, momentum: Floats, inverse_mass: Floats) -> float:
    """Return the kinetic energy less the log density, in which the change of units is counted."""
    size = len(point.beta)
    total = -point.fits.sum()
    for j in range(size):
        total += (point.shares[j] * point.position[j] ** 2 - math.log(point.shares[j])) / 2
    for k in range(len(point.shrinkage)):
        total += problem.prior.shrinkage_rate * point.shrinkage[k]
        total -= problem.prior.shrinkage_shape * point.position[size + k]
    for j in range(len(momentum)):
        total += inverse_mass[j] * momentum[j] ** 2 / 2
    return total


@compiled
def starting_point(problem: Problem, state: State, labels: Floats) -> Point:
    """Express a state as a point."""
    rows = len(labels)
    size = len(state.beta)
    count = len(state.shrinkage)
    point = Point(
        position=np.empty(size + count),
        gradient=np.empty(size + count),
        shrinkage=np.empty(count),
        shares=np.empty(size),
        widths=np.empty(size),
        beta=np.empty(size, np.float32),
        pull=np.empty(size, np.float32),
        f=np.empty(rows),
        fits=np.empty(rows),
        slopes=np.empty(rows),
    )
    precisions = np.empty(size)
    prior_precisions(problem.prior, state.shrinkage, state.variance, precisions)
    for j in range(size):
        information = problem.information[state.theta, j]
        point.position[j] = state.beta[j] * math.sqrt(precisions[j] + information)
    for k in range(count):
        point.position[size + k] = math.log(state.shrinkage[k])
    return point


@compiled
def adapted_mass(mass: float, point: Point, rate: float) -> float:
    """Move log λ's mass towards its gradient's mean square, which is its mean curvature."""
    square = 0.0
    for j in range(len(point.beta), len(point.gradient)):
        square += point.gradient[j] ** 2 / len(point.shrinkage)
    square = min(square, 9 * mass)  # far from the mode, it says nothing
    return mass + rate * (square - mass) / 2


@compiled
def follow_path(
    problem: Problem,
    state: State,
    labels: Floats,
    tuning: Tuning,
    rate: float,
    rng: np.random.Generator,
) -> tuple[State, Tuning]:
    """Make one move by leapfrog steps. `rate` is that of adaptation, and 0 after the warm-up."""
    point = starting_point(problem, state, labels)
    position, gradient = point.position, point.gradient
    size = len(state.beta)
    inverse_mass = np.empty(len(position))
    momentum = np.empty(len(position))
    for j in range(len(position)):
        inverse_mass[j] = 1.0 if j < size else 1 / tuning.shrinkage_mass
        momentum[j] = rng.standard_normal() / math.sqrt(inverse_mass[j])

    # Random lengths avoid paths that close, and a short step gets a chain out of a narrow spot.
    step = tuning.step * (0.5 + rng.random())
    steps = min(MOST_STEPS, 1 + int(DURATION * (0.5 + rng.random()) / tuning.step))
    mass = tuning.shrinkage_mass
    start_energy = 0.0
    for number in range(steps + 1):
        visit(problem, state, labels, point)
        if number == 0:
            start_energy = energy(problem, point, momentum, inverse_mass)
            mass = adapted_mass(mass, point, rate)
        kick = step if 0 < number < steps else step / 2
        drift = step if number < steps else 0.0
        for j in range(len(position)):
            momentum[j] += kick * gradient[j]
            position[j] += drift * inverse_mass[j] * momentum[j]

    log_ratio = start_energy - energy(problem, point, momentum, inverse_mass)
    if not math.isfinite(log_ratio):
        log_ratio = -math.inf
    surplus = math.exp(min(log_ratio, 0.0)) - TARGET_ACCEPTANCE
    learned = Tuning(tuning.step * math.exp(2 * rate * surplus), mass)
    if not accepts(log_ratio, rng):
        return state, learned
    beta = np.empty(size)
    for j in range(size):
        beta[j] = position[j] * point.widths[j]
    fit = point.fits.sum()
    moved = State(state.theta, state.variance, point.shrinkage, beta, point.f, state.curve, fit)
    return moved, learned
