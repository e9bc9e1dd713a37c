"""The SVM and the three kinds of MKL, with the inner search for C."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from pipeline.arrays import Floats, Ints
from pipeline.errors import InputError
from pipeline.learn.folds import random_folds
from pipeline.learn.method import Fit, Method
from pipeline.learn.metrics import best_threshold, precision_recall_f1
from pipeline.learn.svm.mkl import aligned_weights, learn_weights
from pipeline.learn.svm.smo import Svm
from pipeline.specs import bounded

GRID = (0.01, 0.1, 1.0, 10.0, 100.0)
INNER_FOLDS = 3


@dataclass(frozen=True, kw_only=True)
class MarginMethod(Method):
    C: float | Literal["search"] = bounded("search", 1e-9, 1e9)
    j: float = bounded(2.0, 1e-6)  # errors on positives cost this many times more
    threshold: Literal["zero", "search"] = "zero"
    max_steps: int = bounded(10_000_000, 1, 1e12)  # of SMO

    def weights(self, stack: Floats, labels: Ints) -> Floats:
        return np.full(len(stack), 1 / len(stack))

    def path(self, stack: Floats, labels: Ints, costs: Sequence[float]) -> Iterator[Fit]:
        """A fit for each value of C, each starting from the last."""
        svm, weights = Svm(stack, labels, self.j, self.max_steps), self.weights(stack, labels)
        for C in costs:
            svm.solve(weights, C)
            yield self.fit_of(svm, svm.converged, objective=svm.objective)

    def fit_of(self, svm: Svm, converged: bool, **merits: float) -> Fit:
        weights, settings = None if self.multiplies else svm.weights, {"C": svm.C, **merits}
        return Fit(weights, svm.beta.copy(), svm.bias, svm.scores, converged, settings)

    def inner_scores(
        self, stack: Floats, labels: Ints, groups: Ints, seed: int, costs: Sequence[float]
    ) -> tuple[Floats, bool]:
        """For each C, each training row's score from the inner fold that held it out."""
        training = np.flatnonzero(labels)
        if len(np.unique(groups[training])) < INNER_FOLDS:
            raise InputError(
                f"Choosing C takes {INNER_FOLDS} training documents or more. Add data, or fix C "
                f"as in --method {self.name}:C=1."
            )
        folds = random_folds(groups[training], INNER_FOLDS, seed)
        scores, converged = np.empty((len(costs), len(training))), True
        for own in (folds == fold for fold in np.unique(folds)):
            inner = labels.copy()
            inner[training[own]] = 0
            if inner.min() * inner.max() == 0:  # one class left, which is then the prediction
                scores[:, own] = inner.min() + inner.max()
                continue
            for row, fit in zip(scores, self.path(stack, inner, costs), strict=True):
                row[own] = fit.scores[training[own]]
                converged &= fit.converged
        return scores, converged

    def train(self, stack: Floats, labels: Ints, groups: Ints, seed: int, final: bool) -> Fit:
        costs = GRID if self.C == "search" else (float(self.C),)
        if len(costs) == 1 and self.threshold == "zero" and not final:
            return next(self.path(stack, labels, costs))
        known = labels[labels != 0]
        inner, converged = self.inner_scores(stack, labels, groups, seed, costs)
        if self.threshold == "search":
            thresholds, merits = zip(*(best_threshold(known, own) for own in inner), strict=True)
        else:
            thresholds, once = (0.0,) * len(costs), np.ones(len(known))
            merits = tuple(float(precision_recall_f1(known, own, once)[2]) for own in inner)
        best = int(np.argmax(merits))  # the first of a tie: the smaller C
        fit, threshold = next(self.path(stack, labels, [costs[best]])), thresholds[best]
        return dataclasses.replace(
            fit,
            bias=fit.bias - threshold,
            scores=fit.scores - threshold,
            converged=fit.converged and converged,
            settings={**fit.settings, "threshold": threshold, "inner_f1": merits[best]},
            calibration=platt(known, inner[best] - threshold) if final else fit.calibration,
        )


def platt(labels: Ints, scores: Floats) -> tuple[float, float]:
    """Platt's (1999) sigmoid, whose softened targets keep it finite on separable scores."""
    positives, negatives = np.sum(labels > 0), np.sum(labels < 0)
    targets = np.where(labels > 0, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    scale = scores.std() or 1
    design = np.column_stack((scores / scale, np.ones(len(scores))))

    def loss(line: Floats) -> tuple[float, Floats]:
        logits = design @ line
        return np.sum(np.logaddexp(0, logits) - targets * logits), (
            expit(logits) - targets
        ) @ design

    slope, intercept = minimize(loss, np.zeros(2), jac=True).x
    return float(slope / scale), float(intercept)


@dataclass(frozen=True, kw_only=True)
class SingleKernel(MarginMethod):
    name = "svm"
    each_kernel = True


@dataclass(frozen=True, kw_only=True)
class RuleBased(MarginMethod):
    name = "rbmkl"
    rule: Literal["mean", "product"] = "mean"

    @property
    def multiplies(self) -> bool:
        return self.rule == "product"


@dataclass(frozen=True, kw_only=True)
class AlignmentBased(MarginMethod):
    name = "abmkl"

    def weights(self, stack: Floats, labels: Ints) -> Floats:
        return aligned_weights(stack, labels)


@dataclass(frozen=True, kw_only=True)
class BlockNorm(MarginMethod):
    name = "bmkl"
    p: float = bounded(1.0, 1, 100)
    gap: float = bounded(1e-3, 1e-8, 1)
    max_rounds: int = bounded(500, 1)

    def path(self, stack: Floats, labels: Ints, costs: Sequence[float]) -> Iterator[Fit]:
        svm = Svm(stack, labels, self.j, self.max_steps)
        for C in costs:
            objective, gap = learn_weights(svm, C, self.p, self.gap, self.max_rounds)
            yield self.fit_of(svm, bool(gap <= self.gap), objective=objective, gap=float(gap))
