"""Two ways to learn the weights of kernels. Stacks are as in `smo`."""

from typing import NamedTuple

import numpy as np

from pipeline.arrays import Floats
from pipeline.learn.svm.smo import Svm
from pipeline.runtime.jit import compiled_sums

LEAST_WEIGHT = 1e-9  # from which a weight can still grow back
FIRST_TOLERANCE, LEAST_TOLERANCE = 0.03, 1e-9  # of the SVM, tightened as the gap closes
MAX_STEP = 200.0
IDLE_WEIGHT = 0.01


class Optimum(NamedTuple):
    objective: float  # the primal one
    gap: float  # the duality gap, as a share of the objective


class Round(NamedTuple):
    """What one round of `learn_weights` leaves for the next."""

    log_weights: Floats
    pull: Floats  # the direction in which the log weights should move
    objective: float


@compiled_sums
def residual_products(stack: Floats, signs: Floats) -> Floats:
    """Compute the Frobenius products of the matrices K_m − yyᵀ, over the training rows."""
    kernels, rows, _ = stack.shape
    products = np.zeros((kernels, kernels))
    residuals = np.empty((kernels, rows))
    for row in range(rows):
        sign = signs[row]
        if not sign:
            continue
        for m in range(kernels):
            for k in range(rows):
                residuals[m, k] = (stack[m, row, k] - sign * signs[k]) * abs(signs[k])
            for other in range(m + 1):
                total = 0.0
                for k in range(rows):
                    total += residuals[m, k] * residuals[other, k]
                products[m, other] += total
                products[other, m] = products[m, other]
    return products


def aligned_weights(stack: Floats, signs: Floats) -> Floats:
    """Find the w on the simplex that minimises ‖Σ w_m K_m − yyᵀ‖² (He, Chang and Xie 2008).

    As Σw = 1, that is the point of a convex hull nearest the origin, which non-negative least
    squares finds exactly.
    """
    from scipy.optimize import nnls

    products = residual_products(stack, signs)
    values, vectors = np.linalg.eigh(products / (products.diagonal().min() or 1))
    root = (vectors * np.sqrt(values.clip(0))).T
    scaled, _ = nnls(np.vstack((root, np.ones(len(stack)))), np.append(np.zeros(len(stack)), 1))
    return scaled / scaled.sum()


def norm(values: Floats, order: float) -> float:
    """Compute a norm of non-negative values, without overflow at a high order."""
    largest = values.max()
    return float(largest * np.linalg.norm(values / largest, order)) if largest > 0 else 0.0


def optimum_of(svm: Svm, squares: Floats, p: float) -> Optimum:
    """Measure a solution of Lp-norm MKL, given βᵀK_mβ for each kernel."""
    primal = norm(svm.weights * np.sqrt(squares), 2 * p / (p + 1)) ** 2 / 2 + svm.loss
    dual = svm.signs @ svm.beta - norm(squares, p / (p - 1) if p > 1 else np.inf) / 2
    return Optimum(primal, float((primal - dual) / primal))


def long_step(now: Round, last: Round, mass: Floats, safe_step: float) -> float:
    """Give the Barzilai-Borwein step, from how the pull changed over the last move."""
    moved = now.log_weights - last.log_weights
    moved -= np.average(moved, weights=mass)
    curvature = mass @ (moved * (last.pull - now.pull))
    if curvature <= 0:
        return 4 * safe_step
    return float(np.clip(mass @ moved**2 / curvature, safe_step, MAX_STEP))


def learn_weights(svm: Svm, C: float, p: float, goal: float, rounds: int) -> Optimum:
    """Minimise ½ (Σ ‖w_m‖^q)^(2/q) + Σ C_i ξ_i, with q = 2p / (p + 1). `svm` keeps the solution.

    p = 1 is Bach, Lanckriet and Jordan (2004). The update is that of Kloft et al. (2011), taken
    further in log space whenever the last step helped. A weight that starts at 0 stays there.
    """
    weights = svm.weights if svm.weights.any() else np.ones(len(svm.stack))
    in_use = weights > 0
    safe_step = 1 / (p + 1)
    tolerance = FIRST_TOLERANCE
    last: Round | None = None
    for _ in range(rounds):
        weights = np.maximum(weights / norm(weights, p), LEAST_WEIGHT)
        svm.solve(weights * in_use, C, tolerance)
        squares = (svm.outputs @ svm.beta).clip(0)
        optimum = optimum_of(svm, squares, p)
        if optimum.gap <= goal or not svm.converged:
            break
        svm_gap = svm.weights @ squares / 2 + svm.loss - svm.objective
        if svm_gap > max(goal, optimum.gap / 2) * optimum.objective / 2:
            tolerance = max(tolerance / 4, LEAST_TOLERANCE)
        log_weights = np.log(weights)
        mass = weights**p
        pull = np.log(np.maximum(squares / (squares.max() or 1), 1e-30)) - (p - 1) * log_weights
        now = Round(log_weights, pull - np.average(pull, weights=mass), svm.objective)
        step = safe_step
        if last is not None and now.objective <= last.objective + goal * optimum.objective / 4:
            step = long_step(now, last, mass, safe_step)
        last = now
        weights = weights * in_use * np.exp((step * now.pull).clip(-3, 3))
    return optimum


def drop_idle_kernels(svm: Svm, optimum: Optimum, goal: float, rounds: int) -> Optimum:
    """Set to exactly 0 the weights that sparse MKL is driving there, so that a model omits them.

    The gap is still measured against all kernels, so the result is as near the optimum as before.
    """
    weights = svm.weights
    squares = svm.outputs @ svm.beta
    idle = (weights < IDLE_WEIGHT) & (squares < (1 - IDLE_WEIGHT) * squares.max())
    if not idle.any():
        return optimum
    svm.solve(weights * ~idle, svm.C)
    pruned = learn_weights(svm, svm.C, 1, goal, min(rounds, 20))
    if pruned.gap <= goal:
        return pruned
    svm.solve(weights, svm.C)
    return learn_weights(svm, svm.C, 1, goal, rounds)
