"""The design matrix A = [1 K], and the Gaussian algebra of z ~ N(Aβ, σ²I), β ~ N(0, σ²D⁻¹).

K's columns are centred, which only moves the intercept, and scaled to a mean squared row length
of 1, so that one prior suits every kernel. Arrays have one row a chain.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import dtrsv
from sklearn.utils.extmath import randomized_svd

from pipeline.arrays import Floats


class Factor(NamedTuple):
    """V⁻¹ = AᵀA + D = LLᵀ, and what follows from it for given z."""

    lower: Floats  # L, or its diagonal if that is all there is
    whitened: Floats  # L⁻¹Aᵀz
    rest: Floats  # S + 2γ₂, where S = zᵀz − μᵀV⁻¹μ

    @property
    def log_determinant(self) -> Floats:
        """log |V|^−½."""
        diagonal = self.lower if self.lower.ndim == 2 else self.lower.diagonal(axis1=1, axis2=2)
        return np.log(diagonal).sum(axis=1)

    def noise_of(self, beta: Floats) -> Floats:
        """The inverse of `draw`."""
        turned = beta * self.lower if self.lower.ndim == 2 else np.vecmat(beta, self.lower)
        return turned - self.whitened

    def draw(self, noise: Floats) -> Floats:
        """μ + L⁻ᵀ · noise."""
        right = self.whitened + noise
        if self.lower.ndim == 2:
            return right / self.lower
        return np.array([dtrsv(L.T, b) for L, b in zip(self.lower, right, strict=True)])


def factorise(grams: Floats, precisions: Floats, projected: Floats, squares: Floats) -> Factor:
    """From AᵀA or its diagonal, D's diagonal, Aᵀz, and zᵀz + 2γ₂."""
    if grams.ndim == 2:
        lower = np.sqrt(grams + precisions)
        whitened = projected / lower
        return Factor(lower, whitened, squares - (whitened**2).sum(axis=1))
    # Bordered by Aᵀz, one Cholesky factorisation gives all three.
    size = precisions.shape[1]
    bordered = np.zeros((len(precisions), size + 1, size + 1))
    bordered[:, :size, :size], bordered[:, size, :size], bordered[:, size, size] = (
        grams,
        projected,
        squares,
    )
    bordered[:, range(size), range(size)] += precisions
    lower = np.linalg.cholesky(bordered)
    return Factor(lower[:, :size, :size], lower[:, size, :size], lower[:, size, size] ** 2)


class Design:
    """With `rank`, β is confined to that many leading singular vectors, and AᵀA is diagonal."""

    def __init__(self, kernel: Floats, rank: int | None = None) -> None:
        exact = rank is None or rank >= len(kernel)
        self.centre = kernel.mean(axis=0, dtype=float)
        features = np.subtract(kernel, self.centre, dtype=float if exact else np.float32)
        self.scale = (
            np.sqrt(np.einsum("ij,ij->", features, features, dtype=float) / len(kernel)) or 1.0
        )
        features /= self.scale
        self.basis: Floats | None = None
        if rank is not None:
            if exact:
                self.basis = np.linalg.svd(features)[2].T
            else:
                rough = randomized_svd(features, rank, n_iter=1, random_state=0)[2].T
                projected = (features @ rough).astype(float)
                self.basis = rough @ np.linalg.eigh(projected.T @ projected)[1][:, ::-1].astype(
                    np.float32
                )
            features = features @ self.basis
        self.matrix = np.hstack((np.ones((len(kernel), 1), features.dtype), features))
        self.gram = (
            self.matrix.T @ self.matrix
            if rank is None
            else (self.matrix**2).sum(axis=0, dtype=float)
        )

    def times(self, beta: Floats) -> Floats:
        return beta.astype(self.matrix.dtype) @ self.matrix.T

    def project(self, z: Floats) -> Floats:
        return z.astype(self.matrix.dtype) @ self.matrix

    def on_kernel(self, beta: Floats) -> tuple[Floats, Floats]:
        """Coefficients (training row, draw) and biases that apply to plain kernel values."""
        coefficients = (
            beta[:, 1:].T if self.basis is None else self.basis @ beta[:, 1:].T
        ) / self.scale
        return coefficients, beta[:, 0] - self.centre @ coefficients
