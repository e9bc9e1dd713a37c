"""Gram matrices that users bring themselves."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np

from pipeline.arrays import Array
from pipeline.cache.rows import Rows
from pipeline.data.grams import rows_of_cached_matrix
from pipeline.errors import InputError
from pipeline.learn.matrices import check_gram
from pipeline.runtime.arguments import listed

MatrixLike: TypeAlias = str | Path | Array
Matrices: TypeAlias = MatrixLike | Sequence[MatrixLike] | Mapping[str, MatrixLike] | None


@dataclass(frozen=True, eq=False)
class GivenMatrix:
    name: str
    values: Array

    def __str__(self) -> str:
        return self.name


def matrix_files(matrices: Matrices) -> list[Path]:
    given = matrices.values() if isinstance(matrices, Mapping) else listed(matrices)
    return [Path(matrix) for matrix in given if isinstance(matrix, str | Path)]


def open_matrix(path: Path, rows: Rows) -> tuple[Array, str]:
    """Map a .npy file, and name it: by its kernel if it lies in a cache, or else by its stem."""
    try:
        values = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, EOFError) as error:
        raise InputError(
            f"{path} is not a .npy matrix ({error}). Save it with numpy.save."
        ) from None
    cached = rows_of_cached_matrix(path)
    if cached is None:
        return values, path.stem
    if cached.ids != rows.ids:
        raise InputError(f"The rows of {path} differ from those evaluated. Use one corpus's.")
    return values, cached.kernel


def read_matrices(matrices: Matrices, rows: Rows, taken: Sequence[str]) -> list[GivenMatrix]:
    """Open and check a user's matrices, and give each a name that no other kernel has."""
    if isinstance(matrices, Mapping):
        given: list[tuple[str | None, MatrixLike]] = list(matrices.items())
    else:
        given = [(None, matrix) for matrix in listed(matrices)]
    found: list[GivenMatrix] = []
    uses = Counter(taken)
    for name, matrix in given:
        if isinstance(matrix, str | Path):
            values, default_name = open_matrix(Path(matrix).expanduser(), rows)
            check_gram(values, str(matrix), len(rows.ids))
        else:
            values, default_name = np.asarray(matrix), "matrix"
            check_gram(values, f"Matrix {name or len(found) + 1}", len(rows.ids))
        name = name or default_name
        uses[name] += 1
        found.append(GivenMatrix(name if uses[name] == 1 else f"{name} {uses[name]}", values))
    return found
