"""The pieces in which kernels work: runs of pairs, and blocks of a matrix's rows."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.errors import InputError

# Given the number of a row, it fills an array with the matrix from that row on.
Fill: TypeAlias = Callable[[int, Floats], None]

LANES = 64  # a block's height is a multiple of this


class PairError(InputError):
    """Something is wrong with one pair. The caller knows its id, and puts that before `message`."""

    def __init__(self, pair: int, message: str) -> None:
        super().__init__(pair, message)
        self.pair = pair
        self.message = message

    def __str__(self) -> str:
        return f"The pair in row {self.pair} {self.message}"


def batches(costs: Ints, budget: int) -> list[Ints]:
    """Split the numbers of some items into runs that each cost about `budget`."""
    run_of_item = costs.cumsum() // budget
    return np.split(np.arange(len(costs)), np.flatnonzero(np.diff(run_of_item)) + 1)
