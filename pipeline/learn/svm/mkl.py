"""Two ways to learn the weights of kernels. Stacks and labels are as in `smo`."""

import numpy as np
from scipy.optimize import nnls

from pipeline.arrays import Floats
from pipeline.learn.svm.smo import Svm
from pipeline.runtime.jit import compiled_sums

LEAST_WEIGHT = 1e-9  # from which a weight can still grow back
FIRST_TOLERANCE, LEAST_TOLERANCE = 0.03, 1e-9  # of the SVM, tightened as the gap closes
MAX_STEP = 200.0


@compiled_sums
def residual_products(stack: Floats, labels: Floats) -> Floats:
    """The Frobenius products of the matrices K_m − yyᵀ, over the training rows."""
    kernels, rows, _ = stack.shape
    products, residuals = np.zeros((kernels, kernels)), np.empty((kernels, rows))
    for row in range(rows):
        label = labels[row]
        if label:
            for m in range(kernels):
                for k in range(rows):
                    residuals[m, k] = (stack[m, row, k] - label * labels[k]) * abs(labels[k])
                for other in range(m + 1):
                    total = 0.0
                    for k in range(rows):
                        total += residuals[m, k] * residuals[other, k]
                    products[m, other] += total
                    products[other, m] = products[m, other]
    return products


def aligned_weights(stack: Floats, labels: Floats) -> Floats:
    """The w on the simplex that minimises ‖Σ w_m K_m − yyᵀ‖² (He, Chang and Xie 2008).

    As Σw = 1, that is the point of a convex hull nearest the origin, which NNLS finds exactly.
    """
    products = residual_products(stack, labels.astype(float))
    values, vectors = np.linalg.eigh(products / (products.diagonal().min() or 1))
    root = (vectors * np.sqrt(values.clip(0))).T
    scaled, _ = nnls(np.vstack((root, np.ones(len(stack)))), np.append(np.zeros(len(stack)), 1))
    return scaled / scaled.sum()


def norm(values: Floats, order: float) -> float:
    largest = values.max()
    return float(largest * np.linalg.norm(values / largest, order)) if largest > 0 else 0.0


def objectives(svm: Svm, squares: Floats, p: float) -> tuple[float, float]:
    """The primal and the dual objective of Lp-norm MKL, given βᵀK_mβ for each kernel."""
    primal = norm(svm.weights * np.sqrt(squares), 2 * p / (p + 1)) ** 2 / 2 + svm.loss
    return primal, svm.labels @ svm.beta - norm(squares, p / (p - 1) if p > 1 else np.inf) / 2


def learn_weights(svm: Svm, C: float, p: float, goal: float, rounds: int) -> tuple[float, float]:
    """Minimise ½ (Σ ‖w_m‖^q)^(2/q) + Σ C_i ξ_i, with q = 2p / (p + 1). `svm` keeps the solution.

    p = 1 is Bach, Lanckriet and Jordan (2004). The update is that of Kloft et al. (2011), taken
    further in log space by a Barzilai-Borwein step whenever the last step helped.
    Returns the objective and the relative duality gap.
    """
    weights = svm.weights if svm.weights.any() else np.ones(len(svm.stack))
    safe_step, tolerance = 1 / (p + 1), FIRST_TOLERANCE
    last: tuple[Floats, Floats, float] | None = None
    for _ in range(rounds):
        weights = np.maximum(weights / norm(weights, p), LEAST_WEIGHT)
        svm.solve(weights, C, tolerance)
        squares = (svm.outputs @ svm.beta).clip(0)
        primal, dual = objectives(svm, squares, p)
        gap = (primal - dual) / primal
        if gap <= goal or not svm.converged:
            break
        if weights @ squares / 2 + svm.loss - svm.objective > max(goal, gap / 2) * primal / 2:
            tolerance = max(tolerance / 4, LEAST_TOLERANCE)  # the SVM's own gap is in the way
        logs, mass = np.log(weights), weights**p
        pull = np.log(np.maximum(squares / (squares.max() or 1), 1e-30)) - (p - 1) * logs
        pull -= np.average(pull, weights=mass)
        step = safe_step
        if last is not None and svm.objective <= last[2] + goal * primal / 4:
            moved = logs - last[0] - np.average(logs - last[0], weights=mass)
            bend = mass @ (moved * (last[1] - pull))
            step = np.clip(mass @ moved**2 / bend, safe_step, MAX_STEP) if bend > 0 else 4 * step
        last = logs, pull, svm.objective
        weights = weights * np.exp((step * pull).clip(-3, 3))
    return primal, gap
