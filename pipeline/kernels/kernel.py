"""What a kernel provides, and the blocks in which every Gram matrix is computed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.errors import InputError
from pipeline.runtime.executor import on_threads
from pipeline.specs import Spec

# Given the number of a row, fills an array with the matrix from that row on.
Fill = Callable[[int, Floats], None]

BLOCK_VALUES = 2**19
LANES = 64  # a block's height is a multiple of this


class PairError(InputError):
    """Something is wrong with one pair. The caller knows its id."""

    def __init__(self, pair: int, message: str) -> None:
        super().__init__(pair, message)
        self.pair, self.message = pair, message


@dataclass(frozen=True, kw_only=True)
class Kernel(Spec):
    """The fields of a subclass are its parameters."""

    revision: ClassVar[int] = 1  # raise it when any value changes: it is part of the cache key
    block_rows: ClassVar[int] = LANES  # the fewest rows that it fills efficiently

    @property
    def psd(self) -> bool:
        """Whether every Gram matrix is positive semi-definite."""
        return True

    @property
    def needs(self) -> tuple[str, ...]:
        """What the inputs must have, such as "trees"."""
        return ("sentences",)

    @property
    def identity(self) -> dict[str, Any]:
        """What the values depend on, besides the parameters and the inputs."""
        return {"name": self.name, "revision": self.revision, "psd": self.psd}

    def prepare(self, inputs: Any) -> Any:
        """Do all that depends on one data set alone."""
        raise NotImplementedError

    def compare(self, rows: Any, columns: Any, dtype: Any) -> Fill:
        """Takes two results of `prepare`."""
        raise NotImplementedError

    def explain(self, inputs: Any, row: int) -> dict[str, float]:
        """What the kernel sees of one row, by readable name."""
        raise NotImplementedError

    def matrix(self, rows: Any, columns: Any = None, dtype: Any = np.float32) -> Floats:
        """A whole Gram matrix in memory."""
        left = self.prepare(rows)
        right = left if columns is None else self.prepare(columns)
        shape = len(rows), len(rows if columns is None else columns)
        return np.concatenate(list(self.blocks(self.compare(left, right, dtype), shape, dtype)))

    def block_starts(self, shape: tuple[int, int], first: int = 0) -> range:
        return range(
            first, shape[0], max(self.block_rows, BLOCK_VALUES // shape[1] // LANES * LANES)
        )

    def blocks(
        self, fill: Fill, shape: tuple[int, int], dtype: Any, starts: range | None = None
    ) -> Iterator[Floats]:
        """Whole rows, in order, on all cores. No value depends on the number of threads."""
        from threadpoolctl import threadpool_limits

        starts = self.block_starts(shape) if starts is None else starts

        def block(first: int) -> Floats:
            out = np.empty((min(starts.step, shape[0] - first), shape[1]), dtype)
            fill(first, out)
            return out

        with threadpool_limits(1, "blas"):
            yield from on_threads(block, starts)


def batches(costs: Ints, budget: int) -> list[Ints]:
    """The numbers of the items, in runs that each cost about `budget`."""
    runs = costs.cumsum() // budget
    return np.split(np.arange(len(costs)), np.flatnonzero(np.diff(runs)) + 1)
