"""A row's log likelihood with its latent z integrated out, as a table to interpolate.

    ℓ(m, σ) = log ∫ p(y | z) N(z; f, σ²) dz,  where m = y·f is the row's margin

It has no closed form, but it is smooth, even under the SVM's likelihood with its corners. Cubic
interpolation gives it to about 1e-4 with a few multiplications, and gives its slope too.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Floats
from pipeline.learn.bayes.links import chance_of_positive
from pipeline.runtime.jit import allocates_nothing, compiled

# Margins are tabulated in units of √(σ² + 1). Beyond the table, ℓ is a straight line.
REACH = 16
NODES_A_UNIT = 8
# σ is tabulated from 0.25 to 46, which is far beyond what its prior allows.
LOG_LEAST_SIGMA = -1.5
LOG_SIGMA_STEP = 0.125
SIGMAS = 45
# The quadrature's panels end at the SVM's corners, and are narrow where p(y | z) bends.
BENDS = np.array([0, 1, 2, 4, 6, 9, 13, 18])
PANEL_NODES = 6


class Curve(NamedTuple):
    """ℓ at one σ."""

    values: Floats  # at evenly spaced margins, with 0 in the middle
    density: float  # of those nodes, in one unit of margin


@functools.cache
def likelihood_table(likelihood: str) -> Floats:
    """Compute ℓ by Gauss-Legendre quadrature, as (σ, margin)."""
    nodes, weights = np.polynomial.legendre.leggauss(PANEL_NODES)
    units = np.arange(-REACH * NODES_A_UNIT, REACH * NODES_A_UNIT + 1) / NODES_A_UNIT
    table = np.empty((SIGMAS, len(units)))
    for index in range(SIGMAS):
        sigma = math.exp(LOG_LEAST_SIGMA + index * LOG_SIGMA_STEP)
        margins = units * math.hypot(sigma, 1)
        end = margins[-1] + 7 * sigma
        edges = np.unique([*np.arange(-end, end + 2 * sigma, 2 * sigma), *BENDS, *-BENDS])
        halves = np.diff(edges)[:, None] / 2
        z = (edges[:-1, None] + halves * (nodes + 1)).ravel()
        masses = (halves * weights).ravel() * chance_of_positive(z, likelihood)
        densities = np.exp(-(((z - margins[:, None]) / sigma) ** 2) / 2)
        table[index] = np.log((densities * masses).sum(axis=1) / (sigma * math.sqrt(2 * math.pi)))
    return table


@compiled
def cubic(a: float, b: float, c: float, d: float, t: float) -> tuple[float, float]:
    """Return the value and slope of Catmull and Rom's spline at t, where b is at 0 and c at 1."""
    linear = (c - a) / 2
    square = a - 2.5 * b + 2 * c - d / 2
    cube = 1.5 * (b - c) + (d - a) / 2
    return b + t * (linear + t * (square + t * cube)), linear + t * (2 * square + 3 * t * cube)


@compiled
def curve_at(table: Floats, variance: float) -> Curve:
    """Interpolate the table at one σ²."""
    position = (math.log(variance) / 2 - LOG_LEAST_SIGMA) / LOG_SIGMA_STEP
    position = min(max(position, 1.0), SIGMAS - 2.0)
    row = min(int(position), SIGMAS - 3)
    a, b, c, d = table[row - 1], table[row], table[row + 1], table[row + 2]
    values = np.empty(table.shape[1])
    for node in range(len(values)):
        values[node] = cubic(a[node], b[node], c[node], d[node], position - row)[0]
    return Curve(values, NODES_A_UNIT / math.sqrt(variance + 1))


@allocates_nothing
@compiled
def evaluate(curve: Curve, labels: Floats, f: Floats, fits: Floats, slopes: Floats) -> None:
    """Write each row's ℓ into `fits`, and dℓ/df into `slopes`."""
    values = curve.values
    last = len(values) - 2
    for row in range(len(f)):
        position = labels[row] * f[row] * curve.density + len(values) // 2
        inside = min(position, last) if position > 1 else 1.0  # which also takes in a NaN
        node = min(int(inside), last - 1)
        value, slope = cubic(
            values[node - 1], values[node], values[node + 1], values[node + 2], inside - node
        )
        if position > last:  # there ℓ is 0, and must not rise above it
            slope = 0.0
        fits[row] = value + slope * (position - inside)
        slopes[row] = slope * curve.density * labels[row]


@compiled
def log_likelihoods(curve: Curve, labels: Floats, f: Floats) -> Floats:
    """Return each row's ℓ."""
    fits = np.empty(len(f))
    evaluate(curve, labels, f, fits, np.empty(len(f)))
    return fits
