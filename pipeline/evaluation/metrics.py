"""F1 and AUC, each also under a bootstrap over groups.

A measure takes `counts` of shape (resamples, rows): how often each row was drawn.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Floats, Ints

RESAMPLES, BATCH = 1000, 100
Interval = tuple[float, float]


def ratio(above: Floats, below: Floats, undefined: float = 0) -> Floats:
    return np.divide(above, below, out=np.full(np.shape(above), undefined, float), where=below > 0)


def precision_recall_f1(labels: Ints, scores: Floats, counts: Floats) -> tuple[Floats, ...]:
    hits = counts @ ((labels > 0) & (scores > 0))
    called, actual = counts @ (scores > 0), counts @ (labels > 0)
    return ratio(hits, called), ratio(hits, actual), ratio(2 * hits, called + actual)


def auc(labels: Ints, scores: Floats, counts: Floats) -> Floats:
    """Ties count half. NaN if a class is missing."""
    order = np.argsort(scores)
    levels = np.flatnonzero(np.diff(scores[order], prepend=-np.inf))
    positive, negative = (
        np.add.reduceat(counts[:, order] * (labels[order] == label), levels, axis=1)
        for label in (1, -1)
    )
    beaten = (positive * (negative.cumsum(axis=1) - negative / 2)).sum(axis=1)
    return ratio(beaten, positive.sum(axis=1) * negative.sum(axis=1), np.nan)


def mean_auc(labels: Ints, scores: Floats, folds: Ints, counts: Floats) -> Floats:
    """Over the folds that hold both classes."""
    own = (folds == fold for fold in np.unique(folds))
    values = np.array([auc(labels[rows], scores[rows], counts[:, rows]) for rows in own])
    return ratio(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0), np.nan)


def best_threshold(labels: Ints, scores: Floats) -> tuple[float, float]:
    """The threshold with the best F1, midway between two scores, and that F1."""
    order = np.argsort(-scores)
    ordered, hits = scores[order], np.cumsum(labels[order] > 0)
    below = np.append(ordered[1:], ordered[-1] - 1)
    f1 = 2 * hits / (np.arange(1, len(hits) + 1) + hits[-1]) * (ordered > below)
    best = f1.argmax()
    return float(ordered[best] + below[best]) / 2, float(f1[best])


def calibration_bins(labels: Ints, probabilities: Floats) -> tuple[Floats, Floats, Floats]:
    """Ten equally wide bins, the empty left out: share of rows, mean probability, positive rate."""
    bins = np.minimum(probabilities * 10, 9).astype(int)
    sizes = np.bincount(bins)
    means = (ratio(np.bincount(bins, values), sizes) for values in (probabilities, labels > 0))
    shares, predicted, observed = (values[sizes > 0] for values in (sizes / len(bins), *means))
    return shares, predicted, observed


def calibration_error(labels: Ints, probabilities: Floats) -> float:
    shares, predicted, observed = calibration_bins(labels, probabilities)
    return float(shares @ np.abs(predicted - observed))


class Resampled(NamedTuple):
    f1: Floats
    auc: Floats


def resampled_counts(groups: Ints, seed: int) -> Iterator[Floats]:
    _, owners = np.unique(groups, return_inverse=True)
    rng, size = np.random.default_rng(seed), owners.max() + 1
    for _ in range(RESAMPLES // BATCH):
        yield rng.multinomial(size, np.full(size, 1 / size), BATCH).astype(float)[:, owners]


def bootstrap(labels: Ints, scores: Floats, folds: Ints, groups: Ints, seed: int) -> Resampled:
    """One seed draws the same groups for every method, so differences are paired."""
    values = [
        (precision_recall_f1(labels, scores, counts)[2], mean_auc(labels, scores, folds, counts))
        for counts in resampled_counts(groups, seed)
    ]
    return Resampled(*np.concatenate(values, axis=1))


def interval(values: Floats) -> Interval | None:
    """The central 95%."""
    if np.isnan(values).all():
        return None
    low, high = np.nanpercentile(values, [2.5, 97.5])
    return float(low), float(high)
