"""Check Gram matrices, and bring them to one scale."""

import numpy as np

from pipeline.arrays import Floats
from pipeline.errors import InputError

ASYMMETRY = 1e-5  # of the largest entry
FLATNESS = 1e-6  # of the diagonal; differences below this are lost in float32's rounding
BAND = 512  # rows handled at a time


def check_gram(matrix: Floats, name: str, rows: int) -> None:
    """Refuse a matrix that is not a finite, symmetric one with this many rows."""
    if matrix.dtype.kind not in "fiub":
        raise InputError(f"{name} holds {matrix.dtype} values. Give a matrix of real numbers.")
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(
            f"{name} has the shape {matrix.shape}. A Gram matrix must be square: entry [i, j] is "
            "the kernel of training rows i and j. From features X, the linear one is X @ X.T."
        )
    if len(matrix) != rows:
        raise InputError(
            f"{name} has {len(matrix):,} rows, not {rows:,}. Use the same rows for all."
        )
    largest = 0.0
    for start in range(0, rows, BAND):
        band = np.abs(matrix[start : start + BAND], dtype=float)
        if not np.isfinite(band).all():
            i, j = np.argwhere(~np.isfinite(band))[0] + (start, 0)
            raise InputError(
                f"{name} is not finite: [{i}, {j}] is {matrix[i, j]}. Compute it again."
            )
        largest = max(largest, band.max())
    for start in range(0, rows, BAND):
        upper = matrix[start : start + BAND, start:]
        lower = matrix[start:, start : start + BAND]
        differs = np.abs(np.subtract(upper, lower.T, dtype=float)) > ASYMMETRY * largest
        if differs.any():
            i, j = np.argwhere(differs)[0] + start
            raise InputError(
                f"{name} is not symmetric: [{i}, {j}] is {matrix[i, j]:g}, and [{j}, {i}] is "
                f"{matrix[j, i]:g}. Fill both triangles."
            )


def check_informative(matrix: Floats, name: str) -> None:
    """Refuse a matrix in which all rows are alike, or no two are: nothing can be learned."""
    diagonal = np.abs(matrix.diagonal(), dtype=float)
    step = -(-len(matrix) // BAND)
    sample = np.array(matrix[::step], float)
    flat = FLATNESS * diagonal.max()
    if np.ptp(sample) <= flat and np.ptp(diagonal) <= flat:
        raise InputError(
            f"{name} is {sample[0, 0]:.6g} for any two rows, so it cannot tell them apart. "
            "On a table, the usual causes are a large constant column (add center=true), one "
            "column under normalize=true, or a theta that is far too large."
        )
    sampled_rows = np.arange(0, len(matrix), step)
    sample[np.arange(len(sample)), sampled_rows] = 0
    nearest = np.abs(sample).max(axis=1)
    has_features = diagonal[sampled_rows] > 0
    has_neighbour = nearest > FLATNESS * diagonal[sampled_rows]
    if len(matrix) > 2 and has_neighbour.sum() < 0.1 * has_features.sum():
        raise InputError(
            f"{name} is about 0 between different rows, so no row says anything of another. "
            "For a Gaussian kernel, raise theta to a typical squared distance between rows."
        )


def scale_of(matrix: Floats) -> float:
    """Measure a kernel's size, so that dividing by it makes any multiple of the kernel the same.

    A kernel with a constant diagonal, such as a normalised one, has that as its size. Any other
    has the variance of its rows in feature space, which a constant feature does not change.
    """
    diagonal = matrix.diagonal().astype(float)
    nonzero = diagonal[diagonal != 0]
    if len(nonzero) and np.ptp(nonzero) <= 1e-4 * nonzero.min():
        return float(f"{np.median(nonzero):.5g}")
    return float(abs(diagonal.mean() - matrix.mean(dtype=float))) or 1.0
