"""How corpora help each other: one part of the model is shared, and each has a part to itself.

This is Daumé's (2007) feature augmentation. As a kernel, it is

    k'(x, y) = SHARED · k(x, y) + [x and y are of one domain] · (PRIVATE · k(x, y) + PRIVATE_BIAS).

Domain 0 holds the data that the model is for, and each helper corpus is a domain of its own.
"""

import itertools

import numpy as np

from pipeline.arrays import Floats, Ints

SHARED = 0.6
PRIVATE = 1 - SHARED
PRIVATE_BIAS = 0.1


def share_between_domains(matrix: Floats, domains: Ints) -> None:
    """Turn k into k', in place. `domains` has one entry a column; the first are the rows' too."""
    edges = [0, *(np.flatnonzero(np.diff(domains)) + 1).tolist(), len(domains)]
    for rows, columns in itertools.product(itertools.pairwise(edges), repeat=2):
        block = matrix[slice(*rows), slice(*columns)]
        if domains[rows[0]] == domains[columns[0]]:
            block += PRIVATE_BIAS
        else:
            block *= SHARED


def coefficients_on_plain_kernel(coefficients: Floats, domains: Ints) -> tuple[Floats, Floats]:
    """Rewrite (row, output) coefficients of k' as ones of k and a bias, for rows of domain 0."""
    in_main = domains[: len(coefficients)] == 0
    plain = coefficients * np.where(in_main, 1, SHARED)[:, None]
    return plain, PRIVATE_BIAS * coefficients[in_main].sum(axis=0)
