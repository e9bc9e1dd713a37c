"""Check Gram matrices, bring them to one scale, and repair indefinite ones."""

from collections.abc import Sequence

import numpy as np
import xxhash

from pipeline.arrays import Floats, Ints
from pipeline.errors import InputError, warn

ASYMMETRY = 1e-5  # of the largest entry
NEGATIVITY = 1e-5  # of the largest eigenvalue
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


def without_repeats(matrix: Floats, rows: Ints) -> tuple[Floats, Ints, Floats]:
    """Shrink the block of these rows to its distinct ones, keeping its nonzero eigenvalues.

    Returns the smaller matrix, each row's index in it, and the root of each one's count. Path
    kernels repeat about half of their rows, and a decomposition takes cubic time.
    """
    hashes = [xxhash.xxh3_64_intdigest(matrix[row].take(rows).tobytes()) for row in rows]
    _, firsts, index, counts = np.unique(np.array(hashes, np.uint64), True, True, True)
    roots = np.sqrt(counts)
    distinct = matrix[rows[firsts]].take(rows[firsts], axis=1).astype(float)
    distinct *= roots
    distinct *= roots[:, None]
    return distinct, index, roots


def negative_eigenvalue(matrix: Floats) -> float | None:
    """Give the least eigenvalue as a share of the largest, if it is below −1e-5."""
    from scipy import linalg
    from scipy.sparse.linalg import eigsh

    distinct, _, _ = without_repeats(matrix, np.arange(len(matrix)))
    if len(distinct) > BAND:
        # A Cholesky factorisation clears most matrices in a fraction of the time.
        start = np.random.default_rng(0).random(len(distinct))
        largest = eigsh(distinct, 1, which="LA", v0=start, tol=1e-4, return_eigenvectors=False)[0]
        shifted = distinct.copy()
        shifted[np.diag_indices_from(shifted)] += NEGATIVITY * largest
        _, failed_at = linalg.lapack.dpotrf(shifted.T, overwrite_a=True, clean=False)
        if not failed_at:
            return None
    spectrum = linalg.eigvalsh(distinct.T, overwrite_a=True, check_finite=False)
    if spectrum[0] >= -NEGATIVITY * spectrum[-1]:
        return None
    return float(spectrum[0] / (abs(spectrum[-1]) or 1))


def to_repair(stack: Floats, names: Sequence[str], psd: Sequence[bool], repair: bool) -> list[int]:
    """Warn of each indefinite kernel among those not known to be sound, and list those to clip."""
    action = "its negative eigenvalues are clipped" if repair else "it is used as it is"
    indefinite = []
    for m, matrix in enumerate(stack):
        least = None if psd[m] else negative_eigenvalue(matrix[:, : len(matrix)])
        if least is not None:
            indefinite.append(m)
            warn(
                f"{names[m]} is not positive semi-definite: its least eigenvalue is "
                f"{least:.2g} times its largest; {action}."
            )
    return indefinite if repair else []


def negative_directions(matrix: Floats, training: Ints | None = None) -> Floats:
    """Find the eigenvectors of the training block that clipping removes, as columns.

    They have an entry for each row of `matrix`, which is 0 outside the training rows.
    """
    from scipy import linalg

    rows = np.arange(len(matrix)) if training is None else training
    distinct, index, roots = without_repeats(matrix, rows)
    _, vectors = linalg.eigh(
        distinct.T, subset_by_value=(-np.inf, 0), overwrite_a=True, check_finite=False
    )
    directions = np.zeros((len(matrix), vectors.shape[1]), matrix.dtype)
    directions[rows] = (vectors / roots[:, None])[index]
    return directions


def clipped(values: Floats, directions: Floats) -> Floats:
    """Project the directions out of rows of kernel values, be they training or test rows."""
    return values - (values @ directions) @ directions.T


def clip_into(out: Floats, matrix: Floats, directions: Floats) -> None:
    """Write `clipped` of every column of `matrix`, without a temporary matrix of that size."""
    # Apart, so that a test set's columns cannot change even a rounding in the others.
    for columns in (slice(len(matrix)), slice(len(matrix), None)):
        amounts = directions.T @ matrix[:, columns]
        for start in range(0, len(matrix), BAND):
            band = slice(start, start + BAND)
            np.subtract(matrix[band, columns], directions[band] @ amounts, out=out[band, columns])
