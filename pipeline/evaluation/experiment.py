"""Run methods on the same folds, and summarise their held-out scores."""

import dataclasses
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from pipeline.arrays import Floats, Ints
from pipeline.errors import InputError
from pipeline.learn import metrics
from pipeline.learn.folds import check_classes
from pipeline.learn.matrices import repair
from pipeline.learn.method import Fit, Method
from pipeline.learn.metrics import Interval, Resampled
from pipeline.runtime.executor import on_threads
from pipeline.runtime.progress import track


@dataclass(frozen=True)
class Problem:
    """The stack is as in `smo`. A column in fold 0 is never tested; one labelled 0 never used."""

    name: str
    kernels: list[str]
    stack: Floats
    labels: Ints
    groups: Ints
    folds: Ints
    repaired: list[int] = field(default_factory=list)  # the kernels to clip in each fold


class Run(NamedTuple):
    """A method, on all kernels or on one."""

    method: Method
    kernels: slice


@dataclass(frozen=True)
class Result:
    """Figures are fractions, and intervals are 95% bootstrap intervals over groups."""

    name: str
    method: str
    kernels: list[str]
    f1: float  # pooled
    auc: float  # the mean over the folds that hold both classes
    precision: float
    recall: float
    weights: list[float] | None  # the mean over folds
    f1_interval: Interval | None
    auc_interval: Interval | None
    f1_mean: float
    auc_pooled: float
    baseline_f1: float  # of calling every row positive
    calibration_error: float | None
    converged: bool
    repaired: list[str]
    folds: list[dict[str, Any]]
    scores: Floats = field(repr=False)  # of the tested rows
    probabilities: Floats | None = field(repr=False)
    trace: Floats | None = field(repr=False)  # of the first fold
    resampled: Resampled = field(repr=False)
    gain: dict[str, dict[str, Any]] | None = None  # over the best single kernel, by measure
    trained_on: list[str] | None = None  # in a cross-corpus run
    left_out_sentences: int | None = None

    @property
    def title(self) -> str:
        return f"{self.method} {self.kernels[0]}" if len(self.kernels) == 1 else self.method


def runs_of(methods: Sequence[Method], kernels: int) -> Iterator[Run]:
    for method in methods:
        own = [slice(m, m + 1) for m in range(kernels)] if method.each_kernel else [slice(None)]
        yield from (Run(method, part) for part in own)


def train_fold(problem: Problem, runs: Sequence[Run], fold: int, seed: int) -> list[Fit]:
    """The methods never see the labels of the fold."""
    labels = np.where(problem.folds == fold, 0, problem.labels)
    check_classes(labels[labels != 0], f"Without fold {fold}, {problem.name}")
    stack, _ = repair(problem.stack, np.flatnonzero(labels), problem.repaired)
    return [
        method.train(method.inputs(stack[kernels]), labels, problem.groups, seed, final=False)
        for method, kernels in runs
    ]


def run_experiment(problem: Problem, methods: Sequence[Method], seed: int) -> list[Result]:
    runs = list(runs_of(methods, len(problem.kernels)))
    folds = np.unique(problem.folds[problem.folds > 0]).tolist()
    if not any(np.ptp(problem.labels[problem.folds == fold]) for fold in folds):
        raise InputError(f"No fold of {problem.name} holds both classes. Use fewer folds.")
    # A repair is costly, so all methods share it. Otherwise small tasks keep every core busy.
    batches = [runs] if problem.repaired else [[run] for run in runs]
    tasks = [(batch, fold) for batch in batches for fold in folds]
    fits: dict[int, list[Fit]] = {fold: [] for fold in folds}
    # Libraries that silence warnings on several threads at once can leave them silenced.
    with threadpool_limits(1), warnings.catch_warnings():
        trained = on_threads(lambda task: train_fold(problem, *task, seed), tasks)
        for (_, fold), own in zip(tasks, track(trained, problem.name, len(tasks)), strict=True):
            fits[fold] += own
        by_run = [(run, {f: fits[f][n] for f in folds}) for n, run in enumerate(runs)]
        results = list(on_threads(lambda task: summarise(problem, *task, seed), by_run))
    for run, result in zip(runs, results, strict=True):
        if not result.converged:
            failed = ", ".join(str(own["fold"]) for own in result.folds if not own["converged"])
            message = f"{result.title} did not converge in fold {failed}. {run.method.advice}"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
    singles = [result for run, result in zip(runs, results, strict=True) if run.method.each_kernel]
    return [with_gain(r, singles) if singles and len(r.kernels) > 1 else r for r in results]


def summarise(problem: Problem, run: Run, fits: dict[int, Fit], seed: int) -> Result:
    tested = problem.folds > 0
    labels, folds = problem.labels[tested], problem.folds[tested]
    scores, once = np.empty(len(labels)), np.ones((1, len(labels)))
    details = []
    for fold, fit in fits.items():
        own = folds == fold
        scores[own] = fit.scores[problem.folds == fold]
        f1 = metrics.precision_recall_f1(labels[own], scores[own], once[:, own])[2].item()
        weights = None if fit.weights is None else fit.weights.tolist()
        details.append(
            {"fold": fold, "f1": f1, "weights": weights, "converged": fit.converged, **fit.settings}
        )
    precision, recall, f1 = (x.item() for x in metrics.precision_recall_f1(labels, scores, once))
    resampled = metrics.bootstrap(labels, scores, folds, problem.groups[tested], seed)
    probabilities = expit(scores) if run.method.gives_log_odds else None
    kernels = problem.kernels[run.kernels]
    return Result(
        name=problem.name,
        method=str(run.method),
        kernels=kernels,
        f1=f1,
        auc=metrics.mean_auc(labels, scores, folds, once).item(),
        precision=precision,
        recall=recall,
        weights=None
        if run.method.multiplies
        else np.mean([d["weights"] for d in details], axis=0).tolist(),
        f1_interval=metrics.interval(resampled.f1),
        auc_interval=metrics.interval(resampled.auc),
        f1_mean=float(np.mean([own["f1"] for own in details])),
        auc_pooled=metrics.auc(labels, scores, once).item(),
        baseline_f1=metrics.precision_recall_f1(labels, once[0], once)[2].item(),
        calibration_error=None
        if probabilities is None
        else metrics.calibration_error(labels, probabilities),
        converged=all(fit.converged for fit in fits.values()),
        repaired=[problem.kernels[m] for m in problem.repaired if problem.kernels[m] in kernels],
        folds=details,
        scores=scores,
        probabilities=probabilities,
        trace=next(iter(fits.values())).trace,
        resampled=resampled,
    )


def with_gain(result: Result, singles: Sequence[Result]) -> Result:
    def gain(measure: str) -> dict[str, Any]:
        best = max(singles, key=lambda single: getattr(single, measure))
        paired = getattr(result.resampled, measure) - getattr(best.resampled, measure)
        difference = getattr(result, measure) - getattr(best, measure)
        return {
            "over": best.kernels[0],
            "difference": difference,
            "interval": metrics.interval(paired),
        }

    return dataclasses.replace(result, gain={measure: gain(measure) for measure in ("f1", "auc")})
