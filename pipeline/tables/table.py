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
    names: list[str]
    values: Floats  # one row a sample

    def __len__(self) -> int:
        return len(self.values)

    def with_columns(self, names: list[str]) -> "Table":
        """Columns are matched by name, and those that are not asked for are left out."""
        if names == self.names:
            return self
        places = {name: place for place, name in enumerate(self.names)}
        if lacking := [name for name in names if name not in places]:
            raise InputError(
                f"A table lacks {len(lacking):,} of the training columns, such as {lacking[:5]}. "
                "Add them, under the same names."
            )
        return Table(names, self.values[:, [places[name] for name in names]])

    @classmethod
    def join(cls, parts: Sequence["Table"]) -> "Table":
        names = parts[0].names
        return cls(names, np.vstack([part.with_columns(names).values for part in parts]))

    def select(self, rows: Ints) -> "Table":
        return Table(self.names, self.values[rows])

    def save(self, file: Path | IO[bytes]) -> None:
        np.savez(file, names=np.array(self.names), values=self.values)

    @classmethod
    def load(cls, file: Path | IO[bytes]) -> "Table":
        with np.load(file) as arrays:
            return cls(arrays["names"].tolist(), arrays["values"])
