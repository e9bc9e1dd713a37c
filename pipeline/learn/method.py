"""What `evaluate` and `train` ask of a learner."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

from pipeline.arrays import Floats, Ints
from pipeline.specs import Spec


@dataclass(frozen=True)
class Fit:
    """A score is coefficients · (the combined kernel's row) + bias, and positive means yes."""

    weights: Floats | None  # of the kernels; none if they are multiplied
    coefficients: Floats
    bias: Any  # a sampler has one for each draw, and a column of coefficients
    scores: Floats  # by column; at least of those held out
    converged: bool
    settings: dict[str, Any] = field(default_factory=dict)  # choices made, and figures of merit
    calibration: tuple[float, float] = (1, 0)  # a probability is expit(slope · score + intercept)
    noise: Floats | None = None  # a sampler's σ, for each draw
    trace: Floats | None = None  # a sampler's log likelihood, by chain and draw


@dataclass(frozen=True, kw_only=True)
class Method(Spec):
    """The fields of a subclass are its parameters."""

    each_kernel: ClassVar[bool] = False  # whether it takes the kernels one at a time
    gives_log_odds: ClassVar[bool] = False  # whether a score is the logit of a probability
    advice: ClassVar[str] = "Normalise the kernels or lower C."  # if it does not converge

    @property
    def multiplies(self) -> bool:
        """Whether it takes the product of the kernels, and not a weighted sum."""
        return False

    def inputs(self, stack: Floats) -> Floats:
        """The stack that `train` wants."""
        return stack.prod(axis=0, keepdims=True) if self.multiplies else stack

    def train(self, stack: Floats, labels: Ints, groups: Ints, seed: int, final: bool) -> Fit:
        """Stacks and labels are as in `smo`. Every choice is made on the labelled rows alone.

        A `final` fit is one to keep: it needs its coefficients and its calibration.
        """
        raise NotImplementedError
