"""Kernel values for estimators that take either raw features or a precomputed matrix."""

import math

import numpy as np
from scipy.spatial.distance import pdist

from pipeline.arrays import Floats
from pipeline.errors import InputError
from pipeline.kernels.numeric import Gaussian, Linear, Numeric, Polynomial
from pipeline.learn.matrices import check_gram
from pipeline.learn.repair import clipped, negative_directions, to_repair

KERNELS = ("precomputed", "linear", "gaussian", "polynomial")
DISTANCE_ROWS = 2000  # evenly spaced ones are enough for a median


def typical_distance(X: Floats) -> float:
    """Return the median squared distance between different rows."""
    distances = pdist(X[:: math.ceil(len(X) / DISTANCE_ROWS)], "sqeuclidean")
    return float(np.median(distances[distances > 0])) if distances.any() else 1.0


class KernelInputs:
    """Remembers the training rows, or how their precomputed matrix was repaired."""

    def __init__(self, kernel: str, X: Floats) -> None:
        if kernel not in KERNELS:
            raise InputError(f"kernel is {kernel!r}. Choose from: {', '.join(KERNELS)}.")
        self.kernel = kernel
        self.directions: Floats = np.empty((len(X), 0))
        self.training = X[:0] if kernel == "precomputed" else X.copy()
        if kernel == "precomputed":
            check_gram(X, "X", len(X))
            if to_repair(X[None], ["X"], [False], repair=True):
                self.directions = negative_directions(X)

    def against(self, X: Floats, parameter: float) -> Floats:
        """Compare X's rows with the training rows. `parameter` is theta or the degree."""
        if self.kernel == "precomputed":
            return clipped(X, self.directions) if self.directions.size else X
        formula: Numeric = Linear(normalize=False)
        if self.kernel == "gaussian":
            formula = Gaussian(theta=parameter, normalize=False)
        elif self.kernel == "polynomial":
            formula = Polynomial(degree=int(parameter), normalize=False)
        return formula.between(X, self.training)
