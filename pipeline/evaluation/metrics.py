"""F1 and the area under the ROC curve (AUC), each also under a bootstrap over groups.

A measure takes `counts` of shape (resamples, items): how often each item was drawn.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Array, Bools, Floats, Ints
from pipeline.evaluation.items import Calls
from pipeline.runtime.jit import compiled

RESAMPLES, BATCH = 1000, 100
Interval = tuple[float, float]


class Outcomes(NamedTuple):
    """How a system did on each item."""

    scores: Floats  # above 0 is a yes; minus infinity if the item had no candidate
    right: Bools  # whether a yes would name one of its gold classes
    gold: Ints  # how many gold classes it has

    @classmethod
    def of(cls, calls: Calls, gold: Bools) -> "Outcomes":
        return cls(calls.scores, gold[np.arange(len(gold)), calls.classes], gold.sum(axis=1))

    def select(self, items: Bools | Ints) -> "Outcomes":
        return Outcomes(self.scores[items], self.right[items], self.gold[items])

    def followed_by(self, other: "Outcomes") -> "Outcomes":
        scores = np.concatenate((self.scores, other.scores))
        right = np.concatenate((self.right, other.right))
        return Outcomes(scores, right, np.concatenate((self.gold, other.gold)))

    def once(self) -> Floats:
        """Give the counts that draw each item once."""
        return np.ones((1, len(self.scores)))


def ratio(above: Array, below: Array, undefined: float = 0) -> Floats:
    return np.divide(above, below, out=np.full(np.shape(above), undefined, float), where=below > 0)


def precision_recall_f1(outcomes: Outcomes, counts: Floats) -> tuple[Floats, Floats, Floats]:
    """Micro-average over the classes. A yes of the wrong class is both false and a miss."""
    said_yes = outcomes.scores > 0
    hits = counts @ (said_yes & outcomes.right)
    called = counts @ said_yes
    actual = counts @ outcomes.gold
    return ratio(hits, called), ratio(hits, actual), ratio(2 * hits, called + actual)


def f1(outcomes: Outcomes, counts: Floats | None = None) -> Floats:
    return precision_recall_f1(outcomes, outcomes.once() if counts is None else counts)[2]


@compiled
def ranked_auc(order: Ints, scores: Floats, positive: Bools, counts: Floats) -> Floats:
    """Compute the AUC of the items in `order`, which rises by score. NaN if a class is missing."""
    areas = np.empty(len(counts))
    for resample, count in enumerate(counts):
        wins = positives = negatives = tied_positives = tied_negatives = 0.0
        for n, item in enumerate(order):
            tied_positives += count[item] * positive[item]
            tied_negatives += count[item] * (1 - positive[item])
            if n + 1 == len(order) or scores[order[n + 1]] != scores[item]:
                wins += tied_positives * (negatives + tied_negatives / 2)
                positives += tied_positives
                negatives += tied_negatives
                tied_positives = tied_negatives = 0.0
        areas[resample] = wins / (positives * negatives)
    return areas


def mean_auc(outcomes: Outcomes, folds: Ints, counts: Floats | None = None) -> Floats:
    """Average the AUC of any relation against none, over the folds that hold both.

    Ties count half. Items without a candidate have no rank, and are left out.
    """
    counts = outcomes.once() if counts is None else counts
    order = np.argsort(outcomes.scores)
    order = order[np.isfinite(outcomes.scores[order])]
    areas = np.array(
        [
            ranked_auc(order[folds[order] == fold], outcomes.scores, outcomes.gold > 0, counts)
            for fold in np.unique(folds)
        ]
    )
    return ratio(np.nansum(areas, axis=0), np.isfinite(areas).sum(axis=0), np.nan)


def mean_f1(outcomes: Outcomes, corpora: Ints, threshold: float) -> float:
    """Average the corpora's F1 at a threshold."""
    shifted = outcomes._replace(scores=outcomes.scores - threshold)
    return float(np.mean([f1(shifted.select(corpora == corpus)) for corpus in np.unique(corpora)]))


def best_threshold(outcomes: Outcomes, corpora: Ints) -> float:
    """Find the threshold with the best `mean_f1`, midway between two scores."""
    order = np.argsort(-outcomes.scores)
    order = order[np.isfinite(outcomes.scores[order])]
    if not len(order):
        return 0.0
    total = np.zeros(len(order))
    for corpus in np.unique(corpora):
        in_corpus = corpora[order] == corpus
        hits = np.cumsum(outcomes.right[order] & in_corpus)
        total += ratio(2 * hits, in_corpus.cumsum() + outcomes.gold[corpora == corpus].sum())
    scores = outcomes.scores[order]
    next_scores = np.append(scores[1:], scores[-1] - 1)
    best = np.argmax(total * (scores > next_scores))
    return float(scores[best] + next_scores[best]) / 2


def calibrated_threshold(best_f1: float) -> float:
    """Give the log odds above which a yes raises F1, which are those of half the best F1.

    See Lipton et al. (2014). This varies less from sample to sample than `best_threshold`.
    """
    probability = max(best_f1, 0.02) / 2
    return float(np.log(probability / (1 - probability)))


class CalibrationBins(NamedTuple):
    """Ten equally wide bins of probability, less the empty ones."""

    shares: Floats  # of the rows
    predicted: Floats  # the mean probability
    observed: Floats  # the share of positives


def calibration_bins(positive: Bools, probabilities: Floats) -> CalibrationBins:
    bins = np.minimum(probabilities * 10, 9).astype(int)
    sizes = np.bincount(bins)
    filled = sizes > 0
    predicted = np.bincount(bins, probabilities)[filled] / sizes[filled]
    observed = np.bincount(bins, positive)[filled] / sizes[filled]
    return CalibrationBins(sizes[filled] / len(bins), predicted, observed)


def calibration_error(positive: Bools, probabilities: Floats) -> float:
    shares, predicted, observed = calibration_bins(positive, probabilities)
    return float(shares @ np.abs(predicted - observed))


class Resampled(NamedTuple):
    f1: Floats
    auc: Floats


def resampled_counts(groups: Array, seed: int) -> Iterator[Floats]:
    """Draw whole groups with replacement, a batch of resamples at a time."""
    names, group_of_item = np.unique(groups, return_inverse=True)
    rng = np.random.default_rng(seed)
    for _ in range(RESAMPLES // BATCH):
        drawn = rng.multinomial(len(names), np.full(len(names), 1 / len(names)), BATCH)
        yield drawn.astype(float).take(group_of_item, axis=1)


def bootstrap(outcomes: Outcomes, folds: Ints, groups: Array, seed: int) -> Resampled:
    """Resample both measures. A seed fixes the groups drawn, so differences are paired."""
    batches = [
        (f1(outcomes, counts), mean_auc(outcomes, folds, counts))
        for counts in resampled_counts(groups, seed)
    ]
    return Resampled(*np.concatenate(batches, axis=1))


def interval(values: Floats) -> Interval | None:
    """Give the central 95% of the values."""
    if np.isnan(values).all():
        return None
    low, high = np.nanpercentile(values, [2.5, 97.5])
    return float(low), float(high)
