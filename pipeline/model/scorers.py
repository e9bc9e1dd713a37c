"""The three ways in which a model turns kernel inputs into sums, with one column an output."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from pipeline.arrays import Array, Floats, Hashes
from pipeline.kernels.kernel import Fill, Inputs, Kernel


@dataclass(frozen=True, eq=False)
class WeightScorer:
    """A weight for each explicit feature, so that no training row is needed."""

    kernel: Kernel
    keys: Hashes
    weights: Floats  # (key, output)

    @cached_property
    def project(self) -> Callable[[Inputs], Floats]:
        return self.kernel.projector(self.keys, self.weights)

    def sums(self, inputs: Inputs) -> Floats:
        return self.project(inputs)

    def arrays(self) -> dict[str, Array]:
        return {"keys": self.keys, "weights": self.weights}


@dataclass(frozen=True, eq=False)
class SupportScorer:
    """A coefficient for each support vector, with which new rows are compared."""

    kernel: Kernel
    support: Inputs | Floats  # their vectors if the kernel keeps those, and else their inputs
    coefficients: Floats  # (support vector, output)

    @cached_property
    def compare(self) -> Callable[[object], Fill]:
        support = self.support
        columns = support if isinstance(support, np.ndarray) else self.kernel.prepare(support)
        return self.kernel.against(columns, np.float32)

    def shape(self, inputs: Inputs) -> tuple[int, int]:
        return len(inputs), len(self.coefficients)

    def blocks(self, inputs: Inputs, starts: range | None = None) -> Iterator[Floats]:
        """Compute the kernel of the inputs against the support vectors, some rows at a time."""
        fill = self.compare(self.kernel.prepare(inputs))
        return self.kernel.blocks(fill, self.shape(inputs), np.float32, starts)

    def sums(self, inputs: Inputs) -> Floats:
        return np.concatenate([block @ self.coefficients for block in self.blocks(inputs)])

    def arrays(self) -> dict[str, Array]:
        vectors = {"vectors": self.support} if isinstance(self.support, np.ndarray) else {}
        return {"coefficients": self.coefficients, **vectors}


KernelScorer: TypeAlias = WeightScorer | SupportScorer


def product_sums(factors: Sequence[SupportScorer], inputs: Inputs) -> Floats:
    """Score by the product of several kernels, which share their coefficients."""
    every_start = [factor.kernel.block_starts(factor.shape(inputs)) for factor in factors]
    starts = max(every_start, key=lambda rows: rows.step)
    streams = [factor.blocks(inputs, starts) for factor in factors]
    products = (np.prod(blocks, axis=0, dtype=float) for blocks in zip(*streams, strict=True))
    return np.concatenate([product @ factors[0].coefficients for product in products])
