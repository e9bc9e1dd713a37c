"""Other ways to do the same work."""

import os
from pathlib import Path

import numpy as np
from sklearn.svm import SVC

from pipeline.arrays import Floats, Ints
from pipeline.learn.svm.smo import TOLERANCE, Svm
from pipeline.runtime.jit import compiled

FLOOR = """
import sys, numba, numpy
@numba.njit(cache=True)
def ones(n):
    return numpy.ones((n, n), numpy.float32)
numpy.save(sys.argv[1], ones(int(sys.argv[2])))
"""


def write_ones(path: Path, n: int) -> None:
    """A file the size of a matrix, on disk when this returns, as a cache entry is."""
    band = np.ones((32, n), np.float32)
    with path.open("wb") as file:
        for start in range(0, n, len(band)):
            file.write(band[: n - start].data)
        file.flush()
        os.fsync(file.fileno())


@compiled
def add_largest_scores(starts: Ints, walks: Ints, out: Floats) -> None:
    """kbsps:combine=max for one length of walk, over one triangle. Roles are 0 to 3."""
    for x in range(len(out)):
        for y in range(x + 1):
            best = 0
            for a in range(starts[x], starts[x + 1]):
                for b in range(starts[y], starts[y + 1]):
                    score = 0
                    for place in range(walks.shape[1]):
                        if walks[a, place] == walks[b, place]:
                            score += 3 if place % 2 else 6 if walks[a, place] < 4 else 1
                    best = max(best, score)
            out[x, y] = out[y, x] = out[x, y] + best


class LibSvm(Svm):
    """`Svm` with scikit-learn's SVC inside, so that the protocol around it is the very same."""

    def __init__(self, stack: Floats, labels: Floats, j: float, max_steps: int) -> None:
        super().__init__(stack, labels, j, max_steps)
        self.j, self.rows = j, np.flatnonzero(labels)
        self.blocks = np.array([matrix[self.rows][:, self.rows] for matrix in stack])

    def solve(self, weights: Floats, C: float, tolerance: float = TOLERANCE) -> None:
        if not np.array_equal(weights, self.weights):
            self.kernel = np.tensordot(weights.astype(np.float32), self.blocks, 1).astype(float)
        svc = SVC(C=C, kernel="precomputed", class_weight={1: self.j}, tol=tolerance)
        svc.fit(self.kernel, self.labels[self.rows].astype(int))
        self.weights, self.C, beta = weights, C, np.zeros(len(self.labels))
        beta[self.rows[svc.support_]] = svc.dual_coef_[0]
        self.move_to(beta)
