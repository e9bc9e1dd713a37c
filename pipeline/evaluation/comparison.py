"""Whether one system beats another on the same items, beyond chance.

The interval comes from a paired bootstrap over documents. The p-value comes from a permutation
test: were the systems alike, swapping their outputs on any document would change nothing.
"""

from dataclasses import dataclass

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.errors import InputError
from pipeline.evaluation import metrics
from pipeline.evaluation.metrics import Interval, Outcomes
from pipeline.evaluation.saved import SavedRun

PERMUTATIONS = 2000


@dataclass(frozen=True)
class Comparison:
    """One measure of two systems on one data set. Figures are fractions.

    Attributes
    ----------
    name : str
        The data set.
    a, b : str
        The two systems.
    measure : {"f1", "auc"}
        What is compared.
    value_a, value_b, difference : float
        The two values, and A's minus B's.
    interval : (float, float)
        The 95% interval of the difference.
    p_value : float
        How often chance gives a difference this large, in either direction.

    Examples
    --------
    >>> f1, auc = pipeline.compare("runs/mine", "runs/baseline")
    >>> f1.difference > 0 and f1.p_value < 0.05
    """

    name: str
    a: str
    b: str
    measure: str
    value_a: float
    value_b: float
    difference: float
    interval: Interval | None
    p_value: float


def aligned(a: SavedRun, b: SavedRun) -> Ints:
    """Find each of A's items in B, and refuse runs whose items or labels differ."""
    index_in_b = {identifier: index for index, identifier in enumerate(b.ids)}
    if sorted(a.ids) != sorted(b.ids):
        example = min(set(a.ids) ^ set(b.ids), default=a.ids[0])
        raise InputError(
            f"The runs on {a.name} and {b.name} have different rows, such as {example!r}. "
            "Evaluate both on the same data set."
        )
    order = range(len(a.ids)) if a.ids == b.ids else [index_in_b[name] for name in a.ids]
    for index, other in enumerate(order):
        if a.gold[index] != b.gold[other]:
            raise InputError(
                f"The runs label the row {a.ids[index]!r} differently. "
                "Evaluate both on the same data set, with the same --labels."
            )
    return np.array(order)


def as_ranks(outcomes: Outcomes, folds: Ints) -> Outcomes:
    """Replace scores by their quantiles within the fold, which two systems can exchange."""
    from scipy.stats import rankdata

    ranks = outcomes.scores.copy()
    for fold in np.unique(folds):
        ranked = (folds == fold) & np.isfinite(ranks)
        ranks[ranked] = (rankdata(outcomes.scores[ranked]) - 0.5) / max(1, ranked.sum())
    return outcomes._replace(scores=ranks)


def p_values(
    a: Outcomes, b: Outcomes, folds_a: Ints, folds_b: Ints, groups: list[str], seed: int
) -> Floats:
    """Test the differences in F1 and in AUC, by swapping whole groups between the systems."""
    both = a.followed_by(b)
    ranked = as_ranks(a, folds_a).followed_by(as_ranks(b, folds_b))
    folds = np.tile(folds_a if np.array_equal(folds_a, folds_b) else 0 * folds_a, 2)

    def differences(swapped: Floats) -> Floats:
        """Give both measures' differences, for each row of choices of the items to swap."""
        first, second = np.hstack((1 - swapped, swapped)), np.hstack((swapped, 1 - swapped))
        in_f1 = metrics.f1(both, first) - metrics.f1(both, second)
        in_auc = metrics.mean_auc(ranked, folds, first) - metrics.mean_auc(ranked, folds, second)
        return np.nan_to_num(np.abs([in_f1, in_auc]))

    observed = differences(np.zeros((1, len(groups))))
    names, group_of_item = np.unique(groups, return_inverse=True)
    rng = np.random.default_rng(seed)
    as_large = np.zeros(2)
    for _ in range(PERMUTATIONS // metrics.BATCH):
        swaps = rng.integers(2, size=(metrics.BATCH, len(names))).astype(float)
        as_large += (differences(swaps.take(group_of_item, axis=1)) >= observed - 1e-12).sum(axis=1)
    return (as_large + 1) / (PERMUTATIONS + 1)


def compare_systems(
    a: SavedRun, title_a: str, b: SavedRun, title_b: str, seed: int
) -> list[Comparison]:
    order = aligned(a, b)
    sides = [(a.systems[title_a], a.folds), (b.systems[title_b].select(order), b.folds[order])]
    values = [
        (metrics.f1(outcomes).item(), metrics.mean_auc(outcomes, folds).item())
        for outcomes, folds in sides
    ]
    resampled = [metrics.bootstrap(*side, np.array(a.groups), seed) for side in sides]
    chances = p_values(sides[0][0], sides[1][0], sides[0][1], sides[1][1], a.groups, seed)
    return [
        Comparison(
            name=a.name,
            a=title_a,
            b=title_b,
            measure=measure,
            value_a=values[0][n],
            value_b=values[1][n],
            difference=values[0][n] - values[1][n],
            interval=metrics.interval(resampled[0][n] - resampled[1][n]),
            p_value=float(chances[n]),
        )
        for n, measure in enumerate(metrics.Resampled._fields)
    ]
