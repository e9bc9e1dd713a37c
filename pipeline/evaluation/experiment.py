"""Train runs on the same folds, and summarise their held-out scores."""

import dataclasses
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Bools, Floats
from pipeline.data.datasets import TableDataset
from pipeline.errors import InputError
from pipeline.evaluation import metrics
from pipeline.evaluation.fitting import Fitter, Trained
from pipeline.evaluation.items import NO_ROW, Calls
from pipeline.evaluation.metrics import Outcomes
from pipeline.evaluation.problems import NEVER_TESTED, Problem
from pipeline.evaluation.results import Gain, Result, Tested, confusion_of, figures_by_type
from pipeline.evaluation.runs import Run
from pipeline.evaluation.task import unit_of
from pipeline.learn.logistic import sigmoid
from pipeline.learn.method import warn_unconverged
from pipeline.learn.stack import Stack
from pipeline.runtime.executor import on_threads, one_blas_thread


class FoldResult(NamedTuple):
    """What is kept of a system once its fold is scored."""

    calls: Calls
    weights: list[float] | None
    converged: bool
    settings: dict[str, object]
    repaired: list[str]
    trace: Floats | None

    @classmethod
    def of(cls, trained: Trained) -> "FoldResult":
        weights = trained.kernel_weights
        return cls(
            calls=trained.calls,
            weights=None if weights is None else weights.tolist(),
            converged=trained.system.converged,
            settings=trained.settings,
            repaired=trained.source.repaired_names if isinstance(trained.source, Stack) else [],
            trace=trained.system.fits[0].trace,
        )


def tested_items(problem: Problem) -> tuple[Tested, Bools]:
    """Describe the tested data set's items, and select them among the task's."""
    items = problem.task.items
    chosen = items.datasets == problem.task.datasets[problem.folds != NEVER_TESTED][0]
    numbers = np.flatnonzero(chosen).tolist()
    folds = np.where(items.anchors == NO_ROW, NEVER_TESTED, problem.folds[items.anchors])
    ids, groups = [items.ids[n] for n in numbers], [items.groups[n] for n in numbers]
    return Tested(ids, groups, folds[chosen], items.gold[chosen], problem.task.classes), chosen


def run_experiment(problem: Problem, runs: Sequence[Run], seed: int, repair: bool) -> list[Result]:
    folds = np.unique(problem.folds[problem.folds != NEVER_TESTED]).tolist()
    positive = problem.task.positive
    if not any(len(np.unique(positive[problem.folds == fold])) == 2 for fold in folds):
        raise InputError(f"No fold of {problem.name} holds both classes. Use fewer folds.")
    fitter = Fitter(problem, folds, seed, repair)
    left_out = problem.count_left_out()
    by_run = zip(runs, fitter.best_by_fold(runs, FoldResult.of), strict=True)
    with one_blas_thread():
        results = list(on_threads(lambda job: summarise(problem, *job, left_out, seed), by_run))
    singles = []
    for run, result in zip(runs, results, strict=True):
        method = run.variants[0].method
        if method.each_kernel:
            singles.append(result)
        if not result.converged:
            failed = ", ".join(str(fold["fold"]) for fold in result.folds if not fold["converged"])
            warn_unconverged(f"{result.title} did not converge in fold {failed}", method.advice)
    return [with_gain(r, singles) if singles and len(r.kernels) > 1 else r for r in results]


def summarise(
    problem: Problem, run: Run, by_fold: dict[int, FoldResult], left_out: int, seed: int
) -> Result:
    by_row = Calls(np.full(len(problem.folds), -np.inf), np.zeros(len(problem.folds), np.int64))
    for fold, found in by_fold.items():
        by_row.scores[problem.folds == fold] = found.calls.scores
        by_row.classes[problem.folds == fold] = found.calls.classes
    tested, chosen = tested_items(problem)
    by_item = problem.task.items.calls(by_row)
    calls = Calls(by_item.scores[chosen], by_item.classes[chosen])
    outcomes = Outcomes.of(calls, tested.gold)
    precision, recall, f1 = metrics.precision_recall_f1(outcomes, outcomes.once())
    fold_f1 = {fold: metrics.f1(outcomes.select(tested.folds == fold)).item() for fold in by_fold}
    resampled = metrics.bootstrap(outcomes, tested.folds, np.array(tested.groups), seed)

    has_candidate = np.isfinite(calls.scores)
    commonest = np.full(len(has_candidate), tested.gold.sum(axis=0).argmax())
    baseline = Outcomes.of(Calls(has_candidate.astype(float), commonest), tested.gold)
    tested_rows = problem.folds != NEVER_TESTED
    scores = by_row.scores[tested_rows]
    probabilities = calibration_error = None
    if run.variants[0].method.link:
        probabilities = sigmoid(scores)
        positive = problem.task.positive[tested_rows]
        calibration_error = metrics.calibration_error(positive, probabilities)
    weights = [found.weights for found in by_fold.values() if found.weights]
    first = problem.main[0] if problem.main else None
    result = Result(
        name=problem.name,
        method=run.method,
        kernels=run.kernels,
        f1=f1.item(),
        auc=float(np.nan_to_num(metrics.mean_auc(outcomes, tested.folds).item(), nan=0.5)),
        precision=precision.item(),
        recall=recall.item(),
        weights=np.mean(weights, axis=0).tolist() if weights else None,
        f1_interval=metrics.interval(resampled.f1),
        auc_interval=metrics.interval(resampled.auc),
        f1_mean=float(np.mean(list(fold_f1.values()))),
        auc_pooled=float(
            np.nan_to_num(metrics.mean_auc(outcomes, 0 * tested.folds).item(), nan=0.5)
        ),
        baseline_f1=metrics.f1(baseline).item(),
        calibration_error=calibration_error,
        converged=all(found.converged for found in by_fold.values()),
        repaired=list(dict.fromkeys(name for found in by_fold.values() for name in found.repaired)),
        folds=[
            {"fold": fold, "f1": fold_f1[fold], "weights": found.weights}
            | {"converged": found.converged, **found.settings}
            for fold, found in by_fold.items()
        ],
        scores=scores,
        probabilities=probabilities,
        trace=next(iter(by_fold.values())).trace,
        resampled=resampled,
        tested=tested,
        calls=calls,
        trained_on=None if problem.test is None else [dataset.name for dataset in problem.main],
        left_out_sentences=left_out,
        labels=problem.task.labels,
        unit=unit_of(problem.tested.documents),
        parser=None if first is None else first.origin.label,
        positive=positive_class(first) if isinstance(first, TableDataset) else None,
        helpers=[dataset.name for dataset in problem.helpers],
        searched=len(run.variants) > 1,
        missed=int(outcomes.gold[~has_candidate].sum()),
    )
    return result if result.labels == "binary" else with_types(result)


def positive_class(table: TableDataset) -> str:
    return ", ".join(label for label, sign in table.origin.classes.items() if sign > 0)


def with_types(result: Result) -> Result:
    by_type = figures_by_type(result.tested, result.calls)
    f1_macro = float(np.mean([figures["f1"] for figures in by_type.values() if figures["gold"]]))
    confusion = confusion_of(result.tested, result.calls)
    return dataclasses.replace(result, f1_macro=f1_macro, by_type=by_type, confusion=confusion)


def with_gain(result: Result, singles: Sequence[Result]) -> Result:
    """Add the differences from the best single kernel, with their paired intervals."""
    gains = {}
    for measure in ("f1", "auc"):
        best = max(singles, key=attrgetter(measure))
        paired = getattr(result.resampled, measure) - getattr(best.resampled, measure)
        gains[measure] = Gain(
            over=best.kernels[0],
            difference=getattr(result, measure) - getattr(best, measure),
            interval=metrics.interval(paired),
        )
    return dataclasses.replace(result, gain=gains)
