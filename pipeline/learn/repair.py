"""Find indefinite Gram matrices, and clip their negative eigenvalues."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import xxhash

from pipeline.arrays import Floats, Ints
from pipeline.errors import warn
from pipeline.learn.matrices import BAND

NEGATIVITY = 1e-5  # of the largest eigenvalue; a matrix with one below this is indefinite
FEW = 0.02  # of the rows; with fewer negative eigenvalues, iterating beats a whole decomposition


class NegativePart(NamedTuple):
    """A matrix's negative eigenvalues. No block of it has more of them, or a lower one."""

    number: int
    least: float
    largest: float  # of all its eigenvalues


def without_repeats(matrix: Floats, rows: Ints) -> tuple[Floats, Ints, Floats]:
    """Shrink the block of these rows to its distinct ones, keeping its nonzero eigenvalues.

    Returns the smaller matrix, each row's index in it, and the root of each one's count. Path
    kernels repeat about half of their rows, and a decomposition takes cubic time.
    """
    square = matrix[:, : len(matrix)]
    hashes = [xxhash.xxh3_64_intdigest(np.ascontiguousarray(square[row]).data) for row in rows]
    _, firsts, index, counts = np.unique(np.array(hashes, np.uint64), True, True, True)
    roots = np.sqrt(counts).astype(matrix.dtype)
    kept = rows[firsts]
    distinct = np.empty((len(kept), len(kept)), matrix.dtype)
    for row, root, out in zip(kept, roots, distinct, strict=True):
        np.multiply(square[row].take(kept), root * roots, out=out)
    return distinct, index, roots


def negative_part(matrix: Floats) -> NegativePart | None:
    """Describe the negative eigenvalues, or give None if the matrix is not indefinite."""
    from scipy import linalg
    from scipy.sparse.linalg import eigsh

    distinct, _, _ = without_repeats(matrix, np.arange(len(matrix)))
    if len(distinct) > BAND:
        # A Cholesky factorisation clears most matrices in a fraction of the time.
        start = np.random.default_rng(0).random(len(distinct))
        largest = eigsh(distinct, 1, which="LA", v0=start, tol=1e-4, return_eigenvectors=False)[0]
        shifted = distinct.astype(float)
        shifted[np.diag_indices_from(shifted)] += NEGATIVITY * largest
        _, failed_at = linalg.lapack.dpotrf(shifted.T, overwrite_a=True, clean=False)
        if not failed_at:
            return None
    spectrum = linalg.eigvalsh(distinct.T, overwrite_a=True, check_finite=False)
    if spectrum[0] >= -NEGATIVITY * spectrum[-1]:
        return None
    return NegativePart(int(np.sum(spectrum < 0)), float(spectrum[0]), float(spectrum[-1]))


def to_repair(
    stack: Floats, names: Sequence[str], psd: Sequence[bool], repair: bool
) -> dict[int, NegativePart]:
    """Warn of each indefinite kernel among those not known to be sound, and give those to clip."""
    action = "its negative eigenvalues are clipped" if repair else "it is used as it is"
    indefinite = {}
    for m, matrix in enumerate(stack):
        part = None if psd[m] else negative_part(matrix)
        if part is not None:
            indefinite[m] = part
            warn(
                f"{names[m]} is not positive semi-definite: its eigenvalues run from "
                f"{part.least:.3g} to {part.largest:.3g}; {action}."
            )
    return indefinite if repair else {}


def lowest_eigenpairs(matrix: Floats, part: NegativePart) -> tuple[Floats, Floats]:
    """Find as many of the lowest eigenvalues as may be negative, by shifted inverse iteration."""
    from scipy import linalg
    from scipy.sparse.linalg import LinearOperator, eigsh

    shift = 1.2 * part.least
    matrix[np.diag_indices_from(matrix)] -= shift
    upper = linalg.cholesky(matrix.T, overwrite_a=True, check_finite=False)
    solve = linalg.get_blas_funcs("trsv", [upper])
    inverse = LinearOperator(
        upper.shape, lambda vector: solve(upper, solve(upper, vector, trans=1)), dtype=upper.dtype
    )
    start = np.random.default_rng(0).random(len(upper)).astype(upper.dtype)
    inverted, vectors = eigsh(inverse, part.number, which="LA", v0=start)
    return 1 / inverted + shift, vectors


def negative_directions(
    matrix: Floats, training: Ints | None = None, part: NegativePart | None = None
) -> Floats:
    """Find the eigenvectors of the training block that clipping removes, as columns.

    They have an entry for each row of `matrix`, which is 0 outside the training rows. `part`, if
    it is known, describes the whole matrix.
    """
    rows = np.arange(len(matrix)) if training is None else training
    distinct, index, roots = without_repeats(matrix, rows)
    if part is not None and part.number < FEW * len(distinct):
        values, vectors = lowest_eigenpairs(distinct, part)
    else:
        values, vectors = np.linalg.eigh(distinct)
    directions = np.zeros((len(matrix), int(np.sum(values < 0))), matrix.dtype)
    directions[rows] = (vectors[:, values < 0] / roots[:, None])[index]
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
