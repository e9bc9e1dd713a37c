"""Train one system on some rows, making every choice from inner folds of those rows alone."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Generic, NamedTuple

import msgspec
import numpy as np

from pipeline.arrays import Bools, Floats, Ints
from pipeline.errors import InputError
from pipeline.evaluation.context import Neighbours, context_columns
from pipeline.evaluation.decision import Decision
from pipeline.evaluation.items import Calls
from pipeline.evaluation.metrics import Outcomes, best_threshold, calibrated_threshold, mean_f1
from pipeline.evaluation.task import Task
from pipeline.learn.folds import random_folds
from pipeline.learn.logistic import fit_logistic, platt, softened
from pipeline.learn.method import Data, Fit, Method, Targets, Tuning
from pipeline.runtime.executor import on_threads

INNER_FOLDS = 3
ANY_CLASS = -1  # stands for the machine that learns all classes together against none
ANY_SHARE = 0.4  # of that machine's score in each class's margin
CONTEXT_PENALTY = 30.0  # on the second stage's slopes, but for that of the pair's own score


class Choice(NamedTuple):
    """A value of C with the decision that suits it, and their F1 on the inner folds."""

    cost: float
    decision: Decision
    inner_f1: float | None = None
    converged: bool = True


def by_class(by_machine: Floats, classes: int) -> Floats:
    """Turn scores or coefficients, with a last axis over the machines, into those of the classes.

    Several classes share one more machine, because what makes any relation is much the same.
    """
    if classes == 1:
        return by_machine
    return (1 - ANY_SHARE) * by_machine[..., :-1] + ANY_SHARE * by_machine[..., -1:]


class System(NamedTuple):
    """A trained system: its machines, and the classes that its training rows have."""

    classes: Ints
    fits: list[Fit]
    choice: Choice

    @property
    def converged(self) -> bool:
        return self.choice.converged and all(fit.converged for fit in self.fits)


@dataclass(frozen=True)
class Trainer(Generic[Data]):
    """Trains on the rows in the mask `training`, and reads no other row's label."""

    method: Method[Data]
    tuning: Tuning
    data: Data
    task: Task
    training: Bools
    seed: int
    starts: Mapping[int, Floats | None] = field(default_factory=dict)  # from `helpers_alone`

    @property
    def classes(self) -> Ints:
        return np.flatnonzero(self.task.targets[self.training].any(axis=0))

    @property
    def machines(self) -> list[int]:
        """List the class that each machine learns against the rest."""
        classes = self.classes.tolist()
        return classes if len(classes) == 1 else [*classes, ANY_CLASS]

    def positives_of(self, machine: int) -> Bools:
        return self.task.positive if machine == ANY_CLASS else self.task.targets[:, machine]

    @property
    def validated(self) -> Bools:
        """Select the rows that the inner folds hold out in turn. Helpers are never held out."""
        return self.training & (self.task.domains == 0)

    @property
    def balances(self) -> bool:
        return self.tuning.balance and len(np.unique(self.task.datasets[self.validated])) > 1

    def neighbours(self, rows: Ints) -> Neighbours | None:
        return None if self.task.neighbours is None else self.task.neighbours.select(rows)

    def row_weights(self, rows: Bools) -> Floats:
        """Weigh the errors on these rows, and give every other row a weight of 0."""
        task = self.task
        # A pair of concepts that many sentences repeat is still one item to get right.
        weights = rows / task.items.rows_per_item(len(rows))
        if not self.balances:
            return weights
        positive = task.positive
        total = weights.sum()
        for dataset in np.unique(task.datasets[rows]):
            in_corpus = rows & (task.datasets == dataset)
            share = np.sqrt(weights[in_corpus].sum())
            for in_class in (in_corpus & positive, in_corpus & ~positive):
                if in_class.any():
                    weights[in_class] *= share / weights[in_class].sum()
        return weights * (total / weights.sum())

    def helpers_alone(self) -> dict[int, Floats | None]:
        """Fit each machine on the helpers alone. All folds share them, and can start there."""
        helpers = self.training & (self.task.domains > 0)
        if self.balances or not self.tuning.costs:  # balancing weighs them anew in each fold
            return {}
        weights = self.row_weights(helpers)

        def dual_of(machine: int) -> Floats | None:
            targets = Targets(self.positives_of(machine), weights)
            fit = self.method.fit(self.data, targets, self.costs[0], np.arange(0), self.seed)
            return fit.dual

        machines = [m for m in self.machines if len(set(self.positives_of(m)[helpers])) == 2]
        return dict(zip(machines, on_threads(dual_of, machines), strict=True))

    def inner_folds(self) -> list[Bools]:
        """Split the validated rows by group or, to learn for an unseen corpus, by corpus."""
        validated = self.validated
        folds = np.zeros(len(validated), np.int64)
        if self.balances:
            folds[validated] = self.task.datasets[validated] + 1
        elif len(np.unique(self.task.groups[validated])) >= INNER_FOLDS:
            folds[validated] = random_folds(self.task.groups[validated], INNER_FOLDS, self.seed)
        else:
            raise InputError(
                f"Choosing settings and fitting probabilities take {INNER_FOLDS} training "
                "documents or more, to hold some out. Add data."
            )
        return [folds == fold for fold in np.unique(folds[validated])]

    def inner_path(self, held_out: Bools, machine: int) -> tuple[Floats, bool]:
        """Give one machine's (C, held-out row) scores, and whether every fit converged."""
        training = self.task.apart_from(self.training, held_out)
        positive = self.positives_of(machine)
        rows = np.flatnonzero(held_out)
        if positive[training].all() or not positive[training].any():
            only_class = 1.0 if positive[training].any() else -1.0
            return np.full((len(self.costs), len(rows)), only_class), True
        targets = Targets(positive, self.row_weights(training), self.starts.get(machine))
        margins = []
        converged = True
        for fit in self.method.path(self.data, targets, self.costs, rows, self.seed):
            margins.append(fit.scores)
            converged &= fit.converged
        return np.array(margins), converged

    @property
    def costs(self) -> tuple[float, ...]:
        return self.tuning.costs or (1.0,)

    def choices(self) -> Iterator[Choice]:
        """Judge each value of C by the margins that the inner folds give their held-out rows."""
        machines = self.machines
        scores = np.zeros((len(self.costs), len(self.training), len(machines)))
        jobs = list(itertools.product(self.inner_folds(), range(len(machines))))
        paths = on_threads(lambda job: self.inner_path(job[0], machines[job[1]]), jobs)
        converged = True
        for (held_out, column), (path, path_converged) in zip(jobs, paths, strict=True):
            scores[:, held_out, column] = path
            converged &= path_converged
        margins = by_class(scores, len(self.classes))
        for cost, inner_margins in zip(self.costs, margins, strict=True):
            yield Choice(cost, *self.decide(inner_margins[self.validated]), converged)

    def decide(self, margins: Floats) -> tuple[Decision, float]:
        """Fit the second stage, threshold and calibration to the validated rows' margins."""
        task, validated = self.task, self.validated
        rows = np.flatnonzero(validated)
        neighbours = self.neighbours(rows)
        classes = self.classes[margins.argmax(axis=1)]
        is_right = task.targets[rows, classes]
        decision = Decision()
        if self.tuning.context and neighbours is not None:
            columns = context_columns(margins.max(axis=1), neighbours)
            penalties = np.full(columns.shape[1], CONTEXT_PENALTY)
            penalties[0] = 0
            weights = self.row_weights(validated)[rows]
            decision = Decision(
                fit_logistic(columns, softened(is_right), weights, penalties).tolist()
            )
        scores = decision.calls(margins, neighbours).scores

        by_row = Calls(np.full(len(validated), -np.inf), np.zeros(len(validated), np.int64))
        by_row.scores[rows] = scores
        by_row.classes[rows] = classes
        counted = task.items.within(validated)
        outcomes = Outcomes.of(task.items.calls(by_row), task.items.gold).select(counted)
        corpora = task.items.datasets[counted] * self.balances
        threshold = best_threshold(outcomes, corpora) if self.tuning.threshold else 0.0
        rows_are_items = np.isfinite(outcomes.scores).sum() == len(rows)
        if self.tuning.threshold and decision.second_stage and rows_are_items and not self.balances:
            threshold = calibrated_threshold(mean_f1(outcomes, corpora, threshold))
        decision = msgspec.structs.replace(decision, threshold=threshold)
        if self.method.link is None:
            calibration = platt(is_right, scores - threshold)
            decision = msgspec.structs.replace(decision, calibration=calibration)
        return decision, mean_f1(outcomes, corpora, threshold)

    def choose(self, needs_f1: bool) -> Choice:
        """Make the inner choices. With none to make, and no F1 needed, no inner fold is run."""
        tuning = self.tuning
        if not (needs_f1 or len(self.costs) > 1 or tuning.threshold or tuning.context):
            return Choice(self.costs[0], Decision())
        return max(self.choices(), key=lambda choice: choice.inner_f1 or 0)  # a tie: the smaller C

    def train(self, choice: Choice, scored: Ints) -> System:
        """Fit each machine on all training rows, and score the rows `scored`."""
        weights = self.row_weights(self.training)

        def fit_machine(machine: int) -> Fit:
            targets = Targets(self.positives_of(machine), weights, self.starts.get(machine))
            return self.method.fit(self.data, targets, choice.cost, scored, self.seed)

        return System(self.classes, list(on_threads(fit_machine, self.machines)), choice)

    def calls(self, system: System, scored: Ints) -> Calls:
        """Judge the rows that `train` scored."""
        margins = by_class(
            np.column_stack([fit.scores for fit in system.fits]), len(system.classes)
        )
        scores, columns = system.choice.decision.calls(margins, self.neighbours(scored))
        return Calls(scores, system.classes[columns])
