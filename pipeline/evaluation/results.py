"""What an evaluation reports."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypedDict

import numpy as np

from pipeline.arrays import Bools, Floats, Ints
from pipeline.evaluation.items import Calls
from pipeline.evaluation.metrics import Interval, Outcomes, Resampled

NONE = "none"  # the class of a pair without a relation


class Gain(TypedDict):
    over: str
    difference: float
    interval: Interval | None


class TypeFigures(TypedDict):
    precision: float
    recall: float
    f1: float
    gold: int
    called: int


class Tested(NamedTuple):
    """The items that were tested, which all results on one data set share."""

    ids: list[str]
    groups: list[str]
    folds: Ints  # 0 for an item whose document has no pair
    gold: Bools  # (item, class)
    classes: list[str]


@dataclass(frozen=True)
class Result:
    """How one method did on one data set. Figures are fractions.

    Attributes
    ----------
    name, method, kernels
        What was run.
    f1, precision, recall : float
        Over the held-out scores of all folds together, and micro-averaged over the types.
    auc : float
        The area under the ROC curve, as the mean over the folds that hold both classes.
    f1_interval, auc_interval : (float, float)
        95% bootstrap intervals over documents.
    folds : list of dict
        Each fold's F1, kernel weights and chosen settings.
    by_type : dict
        Each type's precision, recall and F1, under typed labels.
    scores : ndarray
        The held-out score of each tested row. A score above 0 is a yes.

    The manual's page on learning lists every field.

    Examples
    --------
    >>> [result] = pipeline.evaluate("sample", "sl", "svm")
    >>> print(f"F1 {result.f1:.1%}, between {result.f1_interval}")
    """

    name: str
    method: str
    kernels: list[str]
    f1: float
    auc: float
    precision: float
    recall: float
    weights: list[float] | None  # the mean over folds
    f1_interval: Interval | None
    auc_interval: Interval | None
    f1_mean: float
    auc_pooled: float
    baseline_f1: float  # of calling every pair by the commonest class
    calibration_error: float | None
    converged: bool
    repaired: list[str]
    folds: list[dict[str, object]]
    scores: Floats = field(repr=False)
    probabilities: Floats | None = field(repr=False)
    trace: Floats | None = field(repr=False)  # of the first fold
    resampled: Resampled = field(repr=False)
    tested: Tested = field(repr=False)
    calls: Calls = field(repr=False)  # on the tested items
    gain: dict[str, Gain] | None = None  # over the best single kernel, by measure
    trained_on: list[str] | None = None  # in a test on another data set
    left_out_sentences: int | None = None
    labels: str = "binary"
    unit: str = "mentions"
    parser: str | None = None
    positive: str | None = None  # a table's positive class
    helpers: list[str] = field(default_factory=list)
    searched: bool = False  # whether the folds chose among several kernels or methods
    missed: int = 0  # gold relations without a candidate
    f1_macro: float | None = None
    by_type: dict[str, TypeFigures] | None = None
    confusion: dict[str, dict[str, int]] | None = None  # by gold class, then by called class

    @property
    def title(self) -> str:
        """Name the result among those on its data set."""
        return f"{self.method} {self.kernels[0]}" if len(self.kernels) == 1 else self.method

    @property
    def outcomes(self) -> Outcomes:
        return Outcomes.of(self.calls, self.tested.gold)


def figures_by_type(tested: Tested, calls: Calls) -> dict[str, TypeFigures]:
    """Measure each class that the gold standard has or the system called."""
    figures = {}
    for index, name in enumerate(tested.classes):
        said = (calls.scores > 0) & (calls.classes == index)
        gold, called = int(tested.gold[:, index].sum()), int(said.sum())
        hits = int((said & tested.gold[:, index]).sum())
        if gold or called:
            figures[name] = TypeFigures(
                precision=hits / max(called, 1),
                recall=hits / max(gold, 1),
                f1=2 * hits / (gold + called),
                gold=gold,
                called=called,
            )
    return figures


def confusion_of(tested: Tested, calls: Calls) -> dict[str, dict[str, int]]:
    """Count what each gold class was called. An item with two gold classes counts in both rows."""
    names = [*tested.classes, NONE]
    gold = np.column_stack((tested.gold, ~tested.gold.any(axis=1)))
    called = np.where(calls.scores > 0, calls.classes, len(tested.classes))
    counts = np.array([np.bincount(called[has], minlength=len(names)) for has in gold.T])
    used = np.flatnonzero(counts.any(axis=0) | counts.any(axis=1))
    return {names[g]: {names[c]: int(counts[g, c]) for c in used} for g in used}
