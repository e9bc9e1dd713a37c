"""What the protocol asks of a learner, and what a learner gives back."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Generic, Literal, NamedTuple, TypeVar

import numpy as np

from pipeline.arrays import Bools, Floats, Ints
from pipeline.specs import Spec

# What a method learns from: a stack of Gram matrices, their mean or product, or sparse features.
Form = Literal["stack", "mean", "product", "features"]
Data = TypeVar("Data")


class Targets(NamedTuple):
    """One problem with two classes. A row of weight 0 is held out, and its class is not read."""

    positive: Bools
    weights: Floats  # of each row's errors
    start: Floats | None = None  # the `dual` of a fit on some of these rows, to go on from

    @property
    def training_rows(self) -> Ints:
        return np.flatnonzero(self.weights)

    @property
    def signs(self) -> Floats:
        """Give y = ±1 for a training row, and 0 for any other, which takes it out of a sum."""
        return np.where(self.positive, 1.0, -1.0) * (self.weights > 0)


@dataclass(frozen=True)
class Fit:
    """A fitted machine. Its score is coefficients · inputs + bias, and positive means yes."""

    kernel_weights: Floats
    coefficients: Floats  # by training row, or by feature; a sampler has a column for each draw
    bias: Floats  # one, or one for each draw
    scores: Floats  # of the rows that were asked for
    converged: bool
    figures: dict[str, float] = field(default_factory=dict)  # such as the objective
    dual: Floats | None = None  # a margin method's α, by row
    noise: Floats | None = None  # a sampler's σ, for each draw
    trace: Floats | None = None  # a sampler's log likelihood, by chain and draw


class Tuning(NamedTuple):
    """What the protocol is to choose for a method, from the inner folds."""

    costs: tuple[float, ...] = ()  # the values of C to try; none if the method has no C
    threshold: bool = False
    context: bool = False  # whether a second stage rescores each pair from its neighbours
    balance: bool = False  # whether several corpora are balanced, and held out whole


@dataclass(frozen=True, kw_only=True)
class Method(Spec, Generic[Data]):
    """A way to learn. The fields of a subclass are its parameters."""

    each_kernel: ClassVar[bool] = False  # whether it takes the kernels one at a time
    takes_classes: ClassVar[bool] = True  # whether it learns types, one against the rest
    advice: ClassVar[str] = "Lower C, or raise max_steps."  # if it does not converge

    scale: bool = True  # whether each kernel is first brought to a common scale

    @property
    def form(self) -> Form:
        return "mean"

    @property
    def landmark_count(self) -> int:
        """Give the number of Nyström landmarks, if it learns from features."""
        return 0

    @property
    def link(self) -> str | None:
        """Name the likelihood whose log odds the scores are, if they are log odds."""
        return None

    @property
    def tuning(self) -> Tuning:
        return Tuning()

    def mix(self, kernels: int) -> Floats:
        """Give each kernel's share of their mean."""
        return np.full(kernels, 1 / kernels)

    def path(
        self, data: Data, targets: Targets, costs: Sequence[float], scored: Ints, seed: int
    ) -> Iterator[Fit]:
        """Fit for each value of C in rising order, and score the rows `scored` each time."""
        raise NotImplementedError

    def fit(self, data: Data, targets: Targets, cost: float, scored: Ints, seed: int) -> Fit:
        """Make the one fit that is kept."""
        return next(self.path(data, targets, [cost], scored, seed))


def warn_unconverged(subject: str, advice: str) -> None:
    """Give scikit-learn's warning, which its users already know how to filter."""
    from sklearn.exceptions import ConvergenceWarning

    warnings.warn(f"{subject}. {advice}", ConvergenceWarning, stacklevel=3)
