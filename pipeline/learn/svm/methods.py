"""The margin methods on Gram matrices: the SVM, and three kinds of multiple kernel learning."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.errors import InputError
from pipeline.learn.method import Fit, Form, Targets
from pipeline.learn.svm.margin import PATH_SLACK, MarginMethod, read_weights
from pipeline.learn.svm.mkl import aligned_weights, drop_idle_kernels, learn_weights
from pipeline.learn.svm.smo import Svm
from pipeline.specs import bounded


@dataclass(frozen=True, kw_only=True)
class MatrixMethod(MarginMethod[Floats]):
    """A method that solves its SVMs by sequential minimal optimisation (SMO)."""

    max_steps: int = bounded(10_000_000, 1, 1e12)

    def new_svm(self, stack: Floats, targets: Targets) -> Svm:
        svm = Svm(stack, targets.signs, self.row_costs(targets), self.max_steps)
        if targets.start is not None:
            svm.move_to(targets.start * svm.signs)
        return svm

    def kernel_weights(self, stack: Floats, targets: Targets) -> Floats:
        return np.ones(1) if len(stack) == 1 else self.mix(len(stack))  # one may be their mean

    def path(
        self, data: Floats, targets: Targets, costs: Sequence[float], scored: Ints, seed: int
    ) -> Iterator[Fit]:
        svm = self.new_svm(data, targets)
        weights = self.kernel_weights(data, targets)
        for cost in costs:
            svm.solve(weights, cost)
            yield fit_of(svm, scored, svm.converged, {"objective": svm.objective})


def fit_of(svm: Svm, scored: Ints, converged: bool, figures: dict[str, float]) -> Fit:
    coefficients = svm.beta.copy()
    bias = np.array([svm.bias])
    return Fit(
        svm.weights, coefficients, bias, svm.scores_of(scored), converged, figures, np.abs(svm.beta)
    )


@dataclass(frozen=True, kw_only=True)
class SingleKernel(MatrixMethod):
    """A support vector machine (SVM) on each kernel by itself."""

    name = "svm"
    each_kernel = True


@dataclass(frozen=True, kw_only=True)
class RuleBased(MatrixMethod):
    """Rule-based multiple kernel learning: an SVM on the mean or the product of the kernels."""

    name = "rbmkl"
    rule: Literal["mean", "product"] = "mean"
    weights: str = ""  # of the kernels in their mean

    def __post_init__(self) -> None:
        if self.weights and self.rule == "product":
            raise InputError("A product has no weights. Leave them out, or use rule=mean.")

    @property
    def form(self) -> Form:
        return self.rule

    def mix(self, kernels: int) -> Floats:
        return read_weights(self.weights, kernels)


@dataclass(frozen=True, kw_only=True)
class AlignmentBased(MatrixMethod):
    """Alignment-based multiple kernel learning: an SVM on the mix that is most like the labels."""

    name = "abmkl"

    @property
    def form(self) -> Form:
        return "stack"

    def kernel_weights(self, stack: Floats, targets: Targets) -> Floats:
        return aligned_weights(stack, targets.signs)


@dataclass(frozen=True, kw_only=True)
class BlockNorm(MatrixMethod):
    """Block-norm multiple kernel learning: the kernels' weights are learned with the SVM."""

    name = "bmkl"
    advice = "Lower C, or raise max_rounds and max_steps."
    p: float = bounded(1.0, 1, 100)
    gap: float = bounded(1e-3, 1e-8, 1)
    max_rounds: int = bounded(500, 1)

    @property
    def form(self) -> Form:
        return "stack"

    def path(
        self, data: Floats, targets: Targets, costs: Sequence[float], scored: Ints, seed: int
    ) -> Iterator[Fit]:
        svm = self.new_svm(data, targets)
        goal = PATH_SLACK * self.gap
        for cost in costs:
            optimum = learn_weights(svm, cost, self.p, goal, self.max_rounds)
            yield fit_of(svm, scored, optimum.gap <= goal, optimum._asdict())

    def fit(self, data: Floats, targets: Targets, cost: float, scored: Ints, seed: int) -> Fit:
        svm = self.new_svm(data, targets)
        optimum = learn_weights(svm, cost, self.p, self.gap, self.max_rounds)
        if self.p == 1 and optimum.gap <= self.gap:
            optimum = drop_idle_kernels(svm, optimum, self.gap, self.max_rounds)
        return fit_of(svm, scored, optimum.gap <= self.gap, optimum._asdict())
