"""Check Gram matrices that come from elsewhere, and repair indefinite ones."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import eigsh

from pipeline.arrays import Floats, Ints
from pipeline.errors import InputError, warn

ASYMMETRY = 1e-5  # of the largest entry
NEGATIVITY = 1e-5  # of the largest eigenvalue
BAND = 512  # rows checked at a time


def check_gram(matrix: Floats, name: str, rows: int) -> None:
    if matrix.dtype.kind not in "fiub":
        raise InputError(f"{name} holds {matrix.dtype} values. Give a matrix of real numbers.")
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"{name} has the shape {matrix.shape}. A Gram matrix must be square.")
    if len(matrix) != rows:
        raise InputError(
            f"{name} has {len(matrix):,} rows, not {rows:,}. Use the same rows for all."
        )
    starts, largest = range(0, rows, BAND), 0.0
    for start in starts:
        band = np.abs(matrix[start : start + BAND], dtype=float)
        for i, j in np.argwhere(~np.isfinite(band))[:1] + np.array([start, 0]):
            raise InputError(
                f"{name} is not finite: [{i}, {j}] is {matrix[i, j]}. Compute it again."
            )
        largest = max(largest, band.max())
    for start in starts:
        own = slice(start, start + BAND)
        error = np.abs(np.subtract(matrix[own, start:], matrix[start:, own].T, dtype=float))
        for i, j in np.argwhere(error > ASYMMETRY * largest)[:1] + start:
            raise InputError(
                f"{name} is not symmetric: [{i}, {j}] is {matrix[i, j]:g}, and [{j}, {i}] is "
                f"{matrix[j, i]:g}. Fill both triangles."
            )


def is_indefinite(matrix: Floats) -> bool:
    """Whether an eigenvalue is below −1e-5 times the largest: then a shifted Cholesky fails."""
    shifted = np.array(matrix, float)
    if len(matrix) <= BAND or not shifted.any():
        spectrum = linalg.eigvalsh(shifted)
        return bool(spectrum[0] < -NEGATIVITY * spectrum[-1])
    start = np.random.default_rng(0).random(len(matrix))
    largest = eigsh(shifted, 1, which="LA", v0=start, tol=1e-4, return_eigenvectors=False)[0]
    shifted[np.diag_indices_from(shifted)] += NEGATIVITY * largest
    try:
        linalg.cholesky(shifted.T, overwrite_a=True, check_finite=False)
    except linalg.LinAlgError:
        return True
    return False


def to_repair(stack: Floats, names: Sequence[str], psd: Sequence[bool], repair: bool) -> list[int]:
    """Warn of each indefinite kernel among those not known to be PSD, and say which to clip."""
    rows = stack.shape[1]
    found = [m for m, sure in enumerate(psd) if not sure and is_indefinite(stack[m, :, :rows])]
    done = "its negative eigenvalues are clipped" if repair else "it is used as it is"
    for m in found:
        warn(f"{names[m]} is not positive semi-definite; {done}.")
    return found if repair else []


def negative_directions(training_block: Floats) -> Floats:
    """The eigenvectors, as columns, that clipping removes."""
    values, vectors = np.linalg.eigh(training_block)
    return vectors[:, values < 0]


def clipped(values: Floats, directions: Floats) -> Floats:
    """Project rows of kernel values against the training rows, be they training or test rows."""
    return values - (values @ directions) @ directions.T


def repair(
    stack: Floats, training: Ints, indefinite: list[int]
) -> tuple[Floats, dict[int, Floats]]:
    """A copy of the stack that is PSD on the training rows, and the directions taken out."""
    repaired, removed = stack.copy() if indefinite else stack, {}
    for m in indefinite:
        removed[m] = negative_directions(stack[m][np.ix_(training, training)])
        # Apart, so that the test rows cannot change even a rounding in the training block.
        for columns in (training, np.delete(np.arange(stack.shape[2]), training)):
            block = np.ix_(training, columns)
            repaired[m][block] = clipped(stack[m][block].T, removed[m]).T
    return repaired, removed
