"""Estimate and test the variance τ of a random effect, from independent contrasts."""

from typing import NamedTuple

import numpy as np
from scipy import integrate, optimize

from pipeline.arrays import Floats

LOG_RATIOS = np.linspace(-16, 16, 65)  # of τ / σ², in units of the mean eigenvalue


class Contrasts(NamedTuple):
    """Combinations of y that the fixed effects do not reach, with variances σ² + τ · eigenvalue."""

    values: Floats
    eigenvalues: Floats


def reml(contrasts: Contrasts) -> tuple[float, float]:
    """Return τ and σ² by restricted maximum likelihood."""
    squares = contrasts.values**2
    eigenvalues = contrasts.eigenvalues
    unit = eigenvalues.mean() or np.inf

    def deviance(log_ratio: float) -> float:
        variances = 1 + np.exp(log_ratio) * eigenvalues / unit
        return len(squares) * np.log(np.mean(squares / variances)) + np.log(variances).sum()

    start = min(LOG_RATIOS, key=deviance)  # there may be several minima
    best = optimize.minimize_scalar(
        deviance, bounds=(start - 0.5, start + 0.5), options={"xatol": 1e-8}
    )
    beats_no_effect = best.fun < deviance(-np.inf) - 1e-9
    ratio = np.exp(best.x) / unit if beats_no_effect else 0.0
    variance = np.mean(squares / (1 + ratio * eigenvalues))
    return float(ratio * variance), float(variance)


def score_test(contrasts: Contrasts) -> tuple[float, float]:
    """Return the score statistic for τ = 0, and its exact p-value."""
    squares = contrasts.values**2
    eigenvalues = contrasts.eigenvalues
    ratio = eigenvalues @ squares / squares.sum()
    statistic = float(len(squares) * ratio / 2)
    if np.ptp(eigenvalues) <= 1e-9 * eigenvalues.max():  # the effect is just more noise
        return statistic, 1.0
    return statistic, exceeds_zero(eigenvalues - ratio)


def exceeds_zero(weights: Floats) -> float:
    """Return P(Σ weight · χ²₁ > 0), by inverting the moment generating function.

    The path of integration runs through the saddle point. Unlike Imhof's path, that one keeps its
    relative accuracy far into the tail.
    """
    if weights.max() <= 0 or weights.min() >= 0:
        return float(weights.min() >= 0)
    if weights.sum() > 0:
        return 1 - exceeds_zero(-weights)
    weights = weights / weights.max()

    def log_integrand(s: complex) -> complex:
        return -np.log(1 - 2 * s * weights).sum() / 2 - np.log(s)

    saddle = optimize.minimize_scalar(log_integrand, bounds=(0, 0.5), options={"xatol": 1e-9})
    area, _ = integrate.quad(
        lambda t: np.exp(log_integrand(saddle.x * (1 + 1j * t)) - saddle.fun).real,
        0,
        np.inf,
        epsabs=1e-7,
        epsrel=1e-6,
        limit=200,
    )
    return float(np.exp(saddle.fun) * saddle.x * area / np.pi)
