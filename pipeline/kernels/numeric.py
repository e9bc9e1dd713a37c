"""Kernels on the rows of a numeric table."""

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import xxhash
from numpy.typing import DTypeLike

from pipeline.arrays import Array, Floats, Json
from pipeline.errors import InputError
from pipeline.kernels.blocks import Fill
from pipeline.kernels.engines.features import reciprocal
from pipeline.kernels.kernel import Kernel
from pipeline.kernels.storing import ArrayStore, KernelRecord
from pipeline.specs import Value, bounded
from pipeline.tables.table import Table


def squared_lengths(values: Floats) -> Floats:
    return np.einsum("ij,ij->i", values, values)


@dataclass(frozen=True, kw_only=True)
class Numeric(Kernel[Table, Table]):
    """A kernel that is a formula in x·y, x·x and y·y."""

    block_rows = 256
    normalize: bool = True

    @property
    def psd(self) -> bool:
        return True

    @property
    def needs(self) -> tuple[str, ...]:
        return ("numeric columns",)

    def formula(self, products: Floats, row_squares: Floats, column_squares: Floats) -> Floats:
        """Compute k from x·y, x·x and y·y."""
        raise NotImplementedError

    def between(self, rows: Floats, columns: Floats) -> Floats:  # type: ignore[override]
        """Compare the rows of two plain arrays."""
        row_squares = squared_lengths(rows)
        column_squares = squared_lengths(columns)
        with np.errstate(over="ignore", invalid="ignore"):
            values = self.formula(rows @ columns.T, row_squares[:, None], column_squares)
            if self.normalize:
                values *= np.outer(self.scales(row_squares), self.scales(column_squares))
        if not np.abs(values).max(initial=0) < np.finfo(np.float32).max:
            raise InputError(f"The kernel {self} overflows. Scale the columns down.")
        return values

    def scales(self, squares: Floats) -> Floats:
        """Compute 1 / √k(x, x) from x·x."""
        return reciprocal(np.sqrt(self.formula(squares, squares, squares)))

    def prepare(self, inputs: Table) -> Table:
        return inputs

    def against(self, columns: Table, dtype: DTypeLike) -> Callable[[Table], Fill]:
        def fill_of(rows: Table) -> Fill:
            values = rows.with_columns(columns.names).values

            def fill(first: int, out: Floats) -> None:
                out[:] = self.between(values[first : first + len(out)], columns.values)

            return fill

        return fill_of


@dataclass(frozen=True, kw_only=True)
class DotProduct(Numeric):
    """A formula in x·y. It depends on the origin, which `center` moves to the training mean."""

    center: bool = False
    means: Table | None = field(default=None, repr=False, compare=False)  # one row, once bound

    @property
    def needs_reference(self) -> bool:
        return self.center and self.means is None

    @property
    def key_parameters(self) -> dict[str, Value]:
        parameters = self.parameters
        if not self.center:
            del parameters["center"]
        return parameters

    @property
    def identity(self) -> dict[str, Json]:
        if self.means is None:
            return super().identity
        means = ascii(self.means.names).encode() + self.means.values.tobytes()
        return {**super().identity, "means": xxhash.xxh3_64_hexdigest(means)}

    def bound(self, store: ArrayStore, reference: Table | None) -> Self:
        if not self.needs_reference:
            return self
        if reference is None:
            raise InputError(f"The kernel {self} needs a training table to take the means from.")
        # Counting from the first row makes the mean of a constant column exact.
        origin = reference.values[:1].astype(np.float64)
        means = origin + (reference.values - origin).mean(axis=0)
        return dataclasses.replace(self, means=Table(reference.names, means))

    def state(self) -> dict[str, Array]:
        if self.means is None:
            return {}
        return {"means": self.means.values, "mean_names": np.array(self.means.names)}

    def restored(self, record: KernelRecord, state: Mapping[str, Array]) -> Self:
        if not self.center:
            return self
        return dataclasses.replace(self, means=Table(state["mean_names"].tolist(), state["means"]))

    def prepare(self, inputs: Table) -> Table:
        if not self.center:
            return inputs
        if self.means is None:
            raise RuntimeError(f"The kernel {self} must be bound before it is used.")
        names = self.means.names
        return Table(names, inputs.with_columns(names).values - self.means.values)


@dataclass(frozen=True, kw_only=True)
class Linear(DotProduct):
    """k = x·y, between the rows of a table."""

    name = "linear"

    def formula(self, products: Floats, row_squares: Floats, column_squares: Floats) -> Floats:
        return products


@dataclass(frozen=True, kw_only=True)
class Polynomial(DotProduct):
    """k = (x·y + 1)^degree, between the rows of a table."""

    name = "polynomial"
    degree: int = bounded(2, 1, 100)

    def formula(self, products: Floats, row_squares: Floats, column_squares: Floats) -> Floats:
        return (products + 1) ** self.degree


@dataclass(frozen=True, kw_only=True)
class Gaussian(Numeric):
    """k = exp(−‖x − y‖² / theta), between the rows of a table."""

    name = "gaussian"
    theta: float | None = bounded(None, 1e-300, 1e300)

    def __post_init__(self) -> None:
        if self.theta is None:
            raise InputError("Give theta, as in gaussian:theta=50. Try a typical squared distance.")

    def between(self, rows: Floats, columns: Floats) -> Floats:  # type: ignore[override]
        # Distances do not depend on the origin, and one among the data loses fewer digits.
        return super().between(rows - columns[0], columns - columns[0])

    def formula(self, products: Floats, row_squares: Floats, column_squares: Floats) -> Floats:
        return np.exp(np.minimum(2 * products - row_squares - column_squares, 0) / self.theta)
