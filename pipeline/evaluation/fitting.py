"""Load what a variant learns from, repair it for each training part, and train on it.

Cross-validation, a test on another corpus and `train` all go through here.
"""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.evaluation.items import Calls
from pipeline.evaluation.problems import FeatureSet, Problem
from pipeline.evaluation.runs import Run, Variant
from pipeline.evaluation.training import System, Trainer
from pipeline.learn.folds import check_classes
from pipeline.learn.stack import Stack
from pipeline.learn.svm.linear import Features
from pipeline.runtime.executor import on_threads, one_blas_thread
from pipeline.runtime.progress import track

Kept = TypeVar("Kept")
WHOLE = -1  # a fold that holds no row, so that all rows are trained on


class Job(NamedTuple):
    run: Run
    variant: Variant
    starts: Mapping[int, Floats | None]  # by machine, as in `Trainer`


class Trained(NamedTuple):
    """A variant, trained without one fold."""

    job: Job
    fold: int
    source: Stack | FeatureSet
    directions: Mapping[int, Floats]  # that repair took out of the stack's matrices
    system: System
    calls: Calls  # on the fold's rows

    @property
    def variant(self) -> Variant:
        return self.job.variant

    @property
    def kernel_weights(self) -> Floats | None:
        """Average the kernels' weights over the machines. A product has none."""
        fits = self.system.fits
        if isinstance(self.source, FeatureSet):
            return fits[0].kernel_weights
        weights = [self.source.kernel_weights(fit) for fit in fits]
        return None if weights[0] is None else np.mean(np.array(weights), axis=0)

    @property
    def settings(self) -> dict[str, object]:
        """Describe the choices that were made, and the figures of the fit."""
        cost, decision, inner_f1, _ = self.system.choice
        fits = self.system.fits
        grid = self.variant.tuning.costs
        settings: dict[str, object] = {"C": cost} if grid else {}
        for name in fits[0].figures:  # the machines' objectives add up; otherwise the worst counts
            combine = sum if name == "objective" else max
            settings[name] = combine(fit.figures[name] for fit in fits)
        if inner_f1 is not None:
            settings |= {"threshold": decision.threshold, "inner_f1": inner_f1, "grid": list(grid)}
        return settings | {
            "method": self.variant.method_at(cost),
            "kernels": list(map(str, self.variant.kernels)),
        }


def source_key(variant: Variant) -> tuple[object, ...]:
    """Tell which variants can share what they learn from."""
    method = variant.method
    mix = tuple(method.mix(len(variant.kernels)))
    return variant.kernels, method.form, method.scale, mix, method.landmark_count


def load_source(problem: Problem, variant: Variant, repair: bool) -> Stack | FeatureSet:
    method = variant.method
    if method.form == "features":
        return problem.features(variant.kernels, method)
    return problem.stack(variant.kernels, method, repair)


def data_of(source: Stack | FeatureSet, directions: Mapping[int, Floats]) -> Floats | Features:
    return source.features if isinstance(source, FeatureSet) else source.repaired(directions)


class Fitter:
    """Trains runs on a problem's folds."""

    def __init__(self, problem: Problem, folds: Sequence[int], seed: int, repair: bool) -> None:
        self.problem = problem
        self.seed = seed
        self.repair = repair
        self.masks = {fold: problem.training_mask(fold) for fold in folds}
        for fold, training in self.masks.items():
            signs = np.where(problem.task.positive[training], 1, -1)
            check_classes(
                signs, problem.name if fold == WHOLE else f"Without fold {fold}, {problem.name}"
            )

    def trainer(self, job: Job, data: Floats | Features, fold: int) -> Trainer[Floats | Features]:
        method, tuning, _ = job.variant
        task = self.problem.task
        return Trainer(method, tuning, data, task, self.masks[fold], self.seed, job.starts)

    def train(
        self, job: Job, source: Stack | FeatureSet, fold: int, directions: Mapping[int, Floats]
    ) -> Trained:
        trainer = self.trainer(job, data_of(source, directions), fold)
        needs_calibration = fold == WHOLE and job.variant.method.link is None
        choice = trainer.choose(needs_f1=len(job.run.variants) > 1 or needs_calibration)
        scored: Ints = np.flatnonzero(self.problem.folds == fold)
        system = trainer.train(choice, scored)
        return Trained(job, fold, source, directions, system, trainer.calls(system, scored))

    def train_on_source(self, jobs: Sequence[Job]) -> Iterator[Trained]:
        """Train variants that learn from the same source, on every fold."""
        source = load_source(self.problem, jobs[0].variant, self.repair)
        folds = list(self.masks)
        if isinstance(source, Stack) and source.indefinite:
            # One fold at a time, with the threads inside it, so that there is one repaired copy.
            found = on_threads(source.directions, map(np.flatnonzero, self.masks.values()))
            for fold, directions in zip(folds, found, strict=True):
                yield from (self.train(job, source, fold, directions) for job in jobs)
            return
        data = data_of(source, {})
        jobs = [j._replace(starts=self.trainer(j, data, folds[0]).helpers_alone()) for j in jobs]
        # With one fold, the threads go to its inner folds and classes.
        mapper = map if len(folds) == 1 else on_threads
        tasks = itertools.product(jobs, folds)
        yield from mapper(lambda task: self.train(task[0], source, task[1], {}), tasks)

    def best_by_fold(
        self, runs: Sequence[Run], keep: Callable[[Trained], Kept]
    ) -> list[dict[int, Kept]]:
        """For each run and fold, give what `keep` takes from the variant with the best inner F1."""
        by_source: dict[tuple[object, ...], list[Job]] = {}
        for run in runs:
            for variant in run.variants:
                by_source.setdefault(source_key(variant), []).append(Job(run, variant, {}))
        best: dict[tuple[int, int], tuple[float, Kept]] = {}
        with one_blas_thread():
            for jobs in by_source.values():
                total = len(jobs) * len(self.masks)
                for trained in track(self.train_on_source(jobs), self.problem.name, total):
                    inner_f1 = trained.system.choice.inner_f1 or 0
                    key = runs.index(trained.job.run), trained.fold
                    if key not in best or inner_f1 > best[key][0]:
                        best[key] = inner_f1, keep(trained)
                    del trained  # or its matrices would stay while the next are loaded
        return [{fold: best[n, fold][1] for fold in self.masks} for n in range(len(runs))]
