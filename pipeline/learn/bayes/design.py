"""The design matrix A = [1 K] of a kernel, and the way back to plain kernel values.

K's columns are centred, which only moves the intercept, and scaled to a mean squared row length
of 1, so that one prior suits every kernel.
"""

import numpy as np

from pipeline.arrays import Floats


def leading_directions(features: Floats, rank: int) -> Floats:
    """Return up to `rank` right singular vectors as columns, the strongest first."""
    if rank >= len(features):
        return np.linalg.eigh(features.T @ features)[1][:, ::-1]
    from sklearn.utils.extmath import randomized_svd

    # Rotating the rough vectors makes the features' projections exactly orthogonal.
    rough = randomized_svd(features, rank, n_iter=1, random_state=0)[2].T
    projected = (features @ rough).astype(float)
    rotation = np.linalg.eigh(projected.T @ projected)[1][:, ::-1]
    return rough @ rotation.astype(np.float32)


class Design:
    """Holds A. With `rank`, β is confined to that many singular vectors, and AᵀA is diagonal."""

    def __init__(self, kernel: Floats, rank: int | None = None) -> None:
        rows = len(kernel)
        is_exact = rank is None or rank >= rows
        self.centre = kernel.mean(axis=0, dtype=float)
        features = np.subtract(kernel, self.centre, dtype=float if is_exact else np.float32)
        self.scale = np.sqrt(np.einsum("ij,ij->", features, features, dtype=float) / rows) or 1.0
        features /= self.scale
        self.basis = None if rank is None else leading_directions(features, rank)
        if self.basis is not None:
            features = features @ self.basis
        self.matrix = np.ones((rows, features.shape[1] + 1), np.float32)
        self.matrix[:, 1:] = features

    def on_kernel(self, beta: Floats) -> tuple[Floats, Floats]:
        """Turn draws of β into coefficients (training row, draw) and biases for kernel values."""
        weights = beta[:, 1:].T
        if self.basis is not None:
            weights = self.basis @ weights
        coefficients = weights / self.scale
        return coefficients, beta[:, 0] - self.centre @ coefficients
