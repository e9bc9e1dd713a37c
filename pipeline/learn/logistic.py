"""Logistic regression on a few columns, for probabilities and for the second stage."""

import numpy as np

from pipeline.arrays import Bools, Floats

MAX_STEPS = 100


def sigmoid(logits: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -logits))


def fit_logistic(columns: Floats, targets: Floats, weights: Floats, penalties: Floats) -> Floats:
    """Fit by Newton's method, and return a slope for each column and then the intercept.

    Each column's penalty multiplies half its squared slope, with the column standardised.
    """
    means = columns.mean(axis=0)
    deviations = columns.std(axis=0)
    deviations[deviations < 1e-9] = np.inf  # a constant column gets no slope
    design = np.column_stack(((columns - means) / deviations, np.ones(len(columns))))
    ridge = np.append(penalties, 0) + 1e-9

    def loss(line: Floats) -> float:
        logits = design @ line
        return float(weights @ (np.logaddexp(0, logits) - targets * logits) + ridge @ line**2 / 2)

    line = np.zeros(design.shape[1])
    for _ in range(MAX_STEPS):
        fitted = sigmoid(design @ line)
        gradient = (weights * (fitted - targets)) @ design + ridge * line
        hessian = (design.T * (weights * fitted * (1 - fitted))) @ design + np.diag(ridge)
        step = np.linalg.solve(hessian, gradient)
        current = loss(line)
        while loss(line - step) > current and np.abs(step).max() > 1e-9:
            step /= 2
        line -= step
        if np.abs(step).max() < 1e-7:
            break
    slopes = line[:-1] / deviations
    return np.append(slopes, line[-1] - slopes @ means)


def softened(positive: Bools) -> Floats:
    """Give Platt's (1999) targets, which keep a fit finite when the classes are separable."""
    positives = np.count_nonzero(positive)
    negatives = len(positive) - positives
    return np.where(positive, (positives + 1) / (positives + 2), 1 / (negatives + 2))


def platt(positive: Bools, scores: Floats) -> tuple[float, float]:
    """Fit Platt's sigmoid from scores to probabilities, and return its slope and intercept."""
    slope, intercept = fit_logistic(
        scores[:, None], softened(positive), np.ones(len(scores)), np.zeros(1)
    )
    return float(slope), float(intercept)
