"""Chosen rows of some data sets, as the columns that new rows are compared with."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.data.datasets import Dataset
from pipeline.data.grams import prepared
from pipeline.kernels.kernel import Inputs, Kernel


@dataclass(frozen=True)
class Support:
    """Support vectors or landmarks. `rows` rises, and counts through the data sets in turn."""

    datasets: Sequence[Dataset]
    rows: Ints

    def by_dataset(self) -> list[tuple[Dataset, Ints]]:
        parts = []
        start = 0
        for dataset in self.datasets:
            rows = self.rows[(start <= self.rows) & (self.rows < start + len(dataset))]
            if len(rows):
                parts.append((dataset, rows - start))
            start += len(dataset)
        return parts

    @cached_property
    def inputs(self) -> Inputs:
        parts = [dataset.inputs.select(rows) for dataset, rows in self.by_dataset()]
        return type(parts[0]).join(parts)  # type: ignore[arg-type]

    def vectors(self, kernel: Kernel) -> Floats:
        """Gather the cached vectors of a kernel that keeps them."""
        return np.concatenate([prepared(kernel, d)[rows] for d, rows in self.by_dataset()])

    def prepared(self, kernel: Kernel) -> object:
        return self.vectors(kernel) if kernel.keeps_vectors else kernel.prepare(self.inputs)

    def matrix(self, kernel: Kernel) -> Floats:
        """Compute the kernel among these rows."""
        rows = self.prepared(kernel)
        fill = kernel.against(rows, np.float32)(rows)
        blocks = kernel.blocks(fill, (len(self.rows), len(self.rows)), np.float32)
        return np.concatenate(list(blocks), dtype=float)
