"""The parameters that every margin method has."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from pipeline.arrays import Floats
from pipeline.errors import InputError
from pipeline.learn.method import Data, Method, Targets, Tuning
from pipeline.specs import bounded

PATH_SLACK = 2  # a fit on an inner fold may stop at this many times the tolerance


@dataclass(frozen=True, kw_only=True)
class MarginMethod(Method[Data]):
    """A method that trades a wide margin against errors, which cost C each."""

    grid: ClassVar[tuple[float, ...]] = (0.01, 0.1, 1.0, 10.0, 100.0)  # what C=search tries

    C: float | Literal["search"] = bounded("search", 1e-9, 1e9)
    j: float = bounded(2.0, 1e-6)  # errors on positives cost this many times more
    threshold: Literal["zero", "search"] = "zero"
    context: bool = False
    balance: bool = False

    @property
    def tuning(self) -> Tuning:
        costs = self.grid if self.C == "search" else (float(self.C),)
        return Tuning(costs, self.threshold == "search", self.context, self.balance)

    def row_costs(self, targets: Targets) -> Floats:
        """Give the cost of an error on each row, in units of C."""
        return targets.weights * np.where(targets.positive, float(self.j), 1.0)


def read_weights(text: str, kernels: int) -> Floats:
    """Read weights such as "1/1/3" as shares that add up to 1. No text means equal shares."""
    try:
        weights = np.array(text.split("/") if text else [1] * kernels, float)
    except ValueError:
        weights = np.empty(0)
    if len(weights) != kernels or not (np.isfinite(weights) & (weights > 0)).all():
        raise InputError(
            f"weights is {text!r}. Give a positive number for each of the {kernels} kernels, "
            f"as in weights={'/'.join('1' * kernels)}."
        )
    return weights / weights.sum()
