"""Other ways to do the same work."""

from pathlib import Path

import numpy as np
from sklearn.svm import SVC

from pipeline.arrays import Floats
from pipeline.learn.svm.smo import TOLERANCE, Svm

FLOOR = """
import sys, numba, numpy
@numba.njit(cache=True)
def ones(n):
    return numpy.ones((n, n), numpy.float32)
numpy.save(sys.argv[1], ones(int(sys.argv[2])))
"""


def write_ones(path: Path, n: int) -> None:
    """Write a file the size of a matrix."""
    band = np.ones((32, n), np.float32)
    with path.open("wb") as file:
        for start in range(0, n, len(band)):
            file.write(band[: n - start].data)


class LibSvm(Svm):
    """`Svm` with scikit-learn's SVC inside, so that the protocol around it is the very same."""

    def __init__(self, stack: Floats, signs: Floats, costs: Floats, max_steps: int) -> None:
        super().__init__(stack, signs, costs, max_steps)
        self.rows = np.flatnonzero(costs)
        self.blocks = np.array([matrix[self.rows][:, self.rows] for matrix in stack])

    def solve(self, weights: Floats, C: float, tolerance: float = TOLERANCE) -> None:
        if not np.array_equal(weights, self.weights):
            self.kernel = np.tensordot(weights.astype(np.float32), self.blocks, 1).astype(float)
        svc = SVC(C=C, kernel="precomputed", tol=tolerance)
        svc.fit(self.kernel, self.signs[self.rows], self.costs[self.rows])
        self.weights, self.C = weights, C
        beta = np.zeros(len(self.signs))
        beta[self.rows[svc.support_]] = svc.dual_coef_[0]
        self.move_to(beta)
