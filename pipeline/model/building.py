"""Keep, of a trained system and its data, only what scoring needs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Floats
from pipeline.data.support import Support
from pipeline.evaluation.fitting import WHOLE, Fitter, Trained
from pipeline.evaluation.given import GivenMatrix
from pipeline.evaluation.problems import FeatureSet, Problem
from pipeline.evaluation.runs import Run
from pipeline.evaluation.training import by_class
from pipeline.kernels.engines.keys import KeyNumbers
from pipeline.kernels.kernel import Kernel
from pipeline.learn.method import warn_unconverged
from pipeline.learn.stack import Stack
from pipeline.model.predictor import Description, Predictor
from pipeline.model.scorers import KernelScorer, SupportScorer, WeightScorer


def support_scorer(kernel: Kernel, support: Support, coefficients: Floats) -> SupportScorer:
    columns = support.vectors(kernel) if kernel.keeps_vectors else support.inputs
    return SupportScorer(kernel, columns, coefficients)


def weight_scorer(kernel: Kernel, support: Support, coefficients: Floats) -> WeightScorer:
    """Add up the support vectors' features, each times its coefficients."""
    numbers = KeyNumbers()
    weights = np.zeros((0, coefficients.shape[1]))
    start = 0
    for run in kernel.feature_runs(support.inputs):
        columns = numbers.add(run.keys)
        if len(numbers.keys) > len(weights):
            weights = np.pad(weights, ((0, len(numbers.keys)), (0, 0)))
        by_entry = np.repeat(coefficients[start : start + run.rows], np.diff(run.starts), axis=0)
        for output in range(weights.shape[1]):
            np.add.at(weights[:, output], columns, by_entry[:, output] * run.values)
        start += run.rows
    return WeightScorer(kernel, numbers.keys, weights[: len(numbers.keys)].astype(np.float32))


def dense_scorers(
    problem: Problem, kernels: Sequence[Kernel], stack: Stack, trained: Trained
) -> tuple[list[KernelScorer], Floats, int]:
    """Give the scorers, the bias and the number of support vectors of a fit on matrices."""
    expansions = [stack.expansion(fit, trained.directions) for fit in trained.system.fits]
    classes = len(trained.system.classes)
    by_kernel = [
        by_class(np.hstack(parts), classes)
        for parts in zip(*(e.coefficients for e in expansions), strict=True)
    ]
    rows = np.flatnonzero(np.any([coefficients.any(axis=1) for coefficients in by_kernel], axis=0))
    support = Support(problem.training_sets, rows)
    if stack.form == "product":
        by_kernel *= len(kernels)
    # A Bayesian model has a thousand outputs, which would be as many weights for each feature.
    allows_weights = stack.form != "product" and trained.variant.method.link is None
    scorers: list[KernelScorer] = []
    for kernel, coefficients in zip(kernels, by_kernel, strict=True):
        if coefficients.any():
            make = weight_scorer if allows_weights and kernel.explicit else support_scorer
            scorers.append(make(kernel, support, coefficients[rows]))
    return scorers, by_class(np.concatenate([e.bias for e in expansions]), classes), len(rows)


def linear_scorers(
    kernels: Sequence[Kernel], source: FeatureSet, trained: Trained
) -> tuple[list[KernelScorer], Floats, int]:
    """Give the scorers, the bias and the number of support vectors of a fit on features."""
    fits = trained.system.fits
    classes = len(trained.system.classes)
    scorers: list[KernelScorer] = []
    for kernel, found, block in zip(kernels, source.by_kernel, source.features.blocks, strict=True):
        columns = slice(block.offset, block.offset + found.width)
        weights = by_class(np.column_stack([fit.coefficients[columns] for fit in fits]), classes)
        if found.keys is not None:
            used = weights.any(axis=1)
            scorers.append(WeightScorer(kernel, found.keys[used], weights[used]))
        elif found.whitening is not None:
            coefficients = found.whitening @ weights.astype(float)
            scorers.append(support_scorer(kernel, source.landmarks, coefficients))
    support_vectors = int(max(fit.figures["support_vectors"] for fit in fits))
    return scorers, by_class(np.concatenate([fit.bias for fit in fits]), classes), support_vectors


def build_predictor(problem: Problem, trained: Trained) -> Predictor:
    method, system = trained.variant.method, trained.system
    kernels = [problem.bound(k) for k in trained.variant.kernels if not isinstance(k, GivenMatrix)]
    if isinstance(trained.source, Stack):
        scorers, bias, support_vectors = dense_scorers(problem, kernels, trained.source, trained)
    else:
        scorers, bias, support_vectors = linear_scorers(kernels, trained.source, trained)
    description = Description(
        trained_on=[dataset.name for dataset in problem.main],
        helpers=[dataset.name for dataset in problem.helpers],
        method=trained.variant.method_at(system.choice.cost),
        settings=trained.settings,
        multiplies=method.form == "product",
        likelihood=method.link,
        support_vectors=support_vectors,
        origin=problem.main[0].origin,
        labels=problem.task.labels,
        classes=[problem.task.classes[index] for index in system.classes],
        decision=system.choice.decision,
    )
    return Predictor(description, scorers, bias, system.fits[0].noise)


class Built(NamedTuple):
    predictor: Predictor
    kernel_weights: list[float] | None
    converged: bool


def train_predictor(problem: Problem, run: Run, seed: int, repair: bool) -> Built:
    """Train on all of a problem's rows, with the choices that `evaluate` would make."""

    def build(trained: Trained) -> Built:
        weights = trained.kernel_weights
        listed = None if weights is None else weights.tolist()
        return Built(build_predictor(problem, trained), listed, trained.system.converged)

    [by_fold] = Fitter(problem, [WHOLE], seed, repair).best_by_fold([run], build)
    if not by_fold[WHOLE].converged:
        warn_unconverged(f"{run.method} did not converge", run.variants[0].method.advice)
    return by_fold[WHOLE]
