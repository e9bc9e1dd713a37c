"""Numeric features with named columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.errors import InputError


@dataclass(frozen=True, eq=False)
class Table:
    """The features of a table's samples.

    Attributes
    ----------
    names : list of str
        The columns' names.
    values : ndarray of shape (samples, columns)

    Examples
    --------
    >>> pipeline.load("golub_train").inputs.values.shape
    (38, 7129)
    """

    names: list[str]
    values: Floats

    def __len__(self) -> int:
        return len(self.values)

    def with_columns(self, names: list[str]) -> "Table":
        """Return the columns with these names, in this order."""
        if names == self.names:
            return self
        indices = {name: index for index, name in enumerate(self.names)}
        if lacking := [name for name in names if name not in indices]:
            raise InputError(
                f"A table lacks {len(lacking):,} of the training columns, such as {lacking[:5]}. "
                "Add them, under the same names."
            )
        return Table(names, self.values[:, [indices[name] for name in names]])

    @classmethod
    def join(cls, parts: Sequence["Table"]) -> "Table":
        """Stack several tables, with the columns of the first."""
        names = parts[0].names
        return cls(names, np.vstack([part.with_columns(names).values for part in parts]))

    def select(self, rows: Ints) -> "Table":
        """Return these samples."""
        return Table(self.names, self.values[rows])

    def save(self, file: Path | IO[bytes]) -> None:
        """Write the table as a NumPy archive."""
        np.savez(file, names=np.array(self.names), values=self.values)

    @classmethod
    def load(cls, file: Path | IO[bytes]) -> "Table":
        """Read what `save` wrote."""
        with np.load(file) as arrays:
            return cls(arrays["names"].tolist(), arrays["values"])
