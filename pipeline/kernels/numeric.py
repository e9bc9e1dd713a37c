"""Kernels on the rows of a numeric table."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pipeline.arrays import Floats
from pipeline.errors import InputError
from pipeline.kernels.engines.features import reciprocal
from pipeline.kernels.kernel import Fill, Kernel
from pipeline.specs import bounded
from pipeline.tables.table import Table


def squared_lengths(values: Floats) -> Floats:
    return np.einsum("ij,ij->i", values, values)


@dataclass(frozen=True, kw_only=True)
class Numeric(Kernel):
    block_rows = 256
    normalize: bool = True

    @property
    def needs(self) -> tuple[str, ...]:
        return ("numeric columns",)

    def formula(self, products: Floats, left: Floats, right: Floats) -> Floats:
        """k, from x·y, x·x and y·y."""
        raise NotImplementedError

    def between(self, rows: Floats, columns: Floats) -> Floats:
        left, right = squared_lengths(rows), squared_lengths(columns)
        with np.errstate(over="ignore", invalid="ignore"):
            values = self.formula(rows @ columns.T, left[:, None], right)
            if self.normalize:
                scales = (reciprocal(np.sqrt(self.formula(x, x, x))) for x in (left, right))
                values *= np.outer(*scales)
        if not np.abs(values).max() < np.finfo(np.float32).max:
            raise InputError(f"The kernel {self} overflows. Scale the columns down.")
        return values

    def prepare(self, inputs: Table) -> Table:
        return inputs

    def compare(self, rows: Table, columns: Table, dtype: Any) -> Fill:
        left = rows.with_columns(columns.names).values

        def fill(first: int, out: Floats) -> None:
            out[:] = self.between(left[first : first + len(out)], columns.values)

        return fill


@dataclass(frozen=True, kw_only=True)
class Linear(Numeric):
    name = "linear"

    def formula(self, products: Floats, left: Floats, right: Floats) -> Floats:
        return products


@dataclass(frozen=True, kw_only=True)
class Gaussian(Numeric):
    """exp(−‖x − y‖² / theta)."""

    name = "gaussian"
    theta: float | None = bounded(None, 1e-300, 1e300)

    def __post_init__(self) -> None:
        if self.theta is None:
            raise InputError("Give theta, as in gaussian:theta=50. Try a typical squared distance.")

    def between(self, rows: Floats, columns: Floats) -> Floats:
        return super().between(rows - columns[0], columns - columns[0])  # keeps the digits

    def formula(self, products: Floats, left: Floats, right: Floats) -> Floats:
        return np.exp(np.minimum(2 * products - left - right, 0) / self.theta)


@dataclass(frozen=True, kw_only=True)
class Polynomial(Numeric):
    """(x·y + 1)^degree."""

    name = "polynomial"
    degree: int = bounded(2, 1, 100)

    def formula(self, products: Floats, left: Floats, right: Floats) -> Floats:
        return (products + 1) ** self.degree
