"""`--method linear`: an SVM on explicit features, in time and memory linear in the data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.learn.method import Fit, Form, Targets
from pipeline.learn.sharing import PRIVATE, PRIVATE_BIAS, SHARED
from pipeline.learn.svm.coordinate_descent import (
    Block,
    Dual,
    Parts,
    add_rows,
    run_epoch,
    score_rows,
)
from pipeline.learn.svm.margin import PATH_SLACK, MarginMethod, read_weights
from pipeline.runtime.executor import check_cancelled
from pipeline.specs import bounded

# The bias is the weight of a constant feature, whose square this is. A large one slows the solver.
BIAS_SHARE = 0.1
RUN_ROWS = 8
SHRINKING = 0.25  # a row leaves the active set at this share of the last epoch's worst violation


class Features(NamedTuple):
    """The features of all rows, with one block for each kernel."""

    blocks: tuple[Block, ...]
    width: int  # of all blocks together
    squares: Floats  # the combined kernel of each row with itself
    domains: Ints  # as in `sharing`
    mix: Floats  # each kernel's share, which its block's weight includes


class LinearSvm:
    """A linear SVM on one training set. Each `solve` starts from the last solution."""

    def __init__(
        self, features: Features, signs: Floats, costs: Floats, squared: bool, seed: int
    ) -> None:
        self.features = features
        self.signs = signs
        self.costs = costs  # C_i / C
        self.squared = squared
        self.rng = np.random.default_rng(seed)
        self.alpha = np.zeros(len(signs))
        self.objective = 0.0  # the dual one
        domains = int(features.domains.max()) + 1
        shares = np.array([1.0] if domains == 1 else [SHARED] + [PRIVATE] * domains)
        bias_shares = np.array([BIAS_SHARE] + [PRIVATE_BIAS] * (len(shares) - 1))
        vectors = np.zeros((len(shares), features.width), np.float32)
        self.parts = Parts(vectors, np.zeros(len(shares)), shares, bias_shares)

    def dual_for(self, C: float) -> Dual:
        diagonal = self.features.squares + self.parts.bias_shares[:2].sum()
        if not self.squared:
            return Dual(self.signs, C * self.costs, np.zeros(len(diagonal)), diagonal, self.alpha)
        ridges = np.divide(0.5 / C, self.costs, out=np.zeros(len(diagonal)), where=self.costs > 0)
        return Dual(self.signs, np.full(len(diagonal), np.inf), ridges, diagonal, self.alpha)

    def solve(self, C: float, tolerance: float, max_epochs: int) -> bool:
        """Run until no row violates optimality by more than `tolerance`. Return if that came."""
        dual = self.dual_for(C)
        training = np.flatnonzero(self.costs)
        problem = self.features.blocks, self.parts, self.features.domains, dual
        active: Ints = training
        worst = 1.0
        for _ in range(max_epochs):
            check_cancelled()
            saw_all = len(active) == len(training)
            active = self.shuffled(active)
            kept, worst = run_epoch(*problem, active, SHRINKING * worst, tolerance / 4)
            if worst > tolerance:
                active = active[:kept]
            elif saw_all:
                break
            else:
                active = training  # the rows that were set aside may have become violators
        self.objective = self.dual_objective(dual)
        return worst <= tolerance and saw_all

    def shuffled(self, rows: Ints) -> Ints:
        """Shuffle short runs of rows. Neighbours share a sentence, so their weights stay cached."""
        runs = (rows + self.rng.integers(RUN_ROWS)) // RUN_ROWS
        run_ranks = self.rng.permutation(runs.max(initial=0) + 1)
        return rows[np.argsort(run_ranks[runs] + self.rng.random(len(rows)))]

    def dual_objective(self, dual: Dual) -> float:
        ends = [block.offset for block in self.features.blocks[1:]] + [self.features.width]
        squared_norm = float(self.parts.biases**2 @ (1 / self.parts.bias_shares))
        for vector, share in zip(self.parts.vectors, self.parts.shares, strict=True):
            for block, end in zip(self.features.blocks, ends, strict=True):
                weights = vector[block.offset : end]
                squared_norm += float(weights @ weights) / (share * block.weight)
        return float(self.alpha.sum() - (squared_norm + dual.ridges @ self.alpha**2) / 2)

    def scores(self, rows: Ints) -> Floats:
        return score_rows(self.features.blocks, self.parts, self.features.domains, rows)


@dataclass(frozen=True, kw_only=True)
class Linear(MarginMethod[Features]):
    """An SVM on the mean of the kernels that needs no Gram matrix, for large data."""

    name = "linear"
    grid = (0.1, 0.3, 1.0, 3.0, 10.0)
    advice = "Lower C, or raise max_epochs."
    loss: Literal["squared", "hinge"] = "squared"
    weights: str = ""  # of the kernels in their mean
    landmarks: int = bounded(2000, 1, 20_000)
    tolerance: float = bounded(0.2, 1e-5, 0.45)
    max_epochs: int = bounded(1000, 1, 1e9)

    @property
    def form(self) -> Form:
        return "features"

    @property
    def landmark_count(self) -> int:
        return self.landmarks

    def mix(self, kernels: int) -> Floats:
        return read_weights(self.weights, kernels)

    def new_svm(self, features: Features, targets: Targets, seed: int) -> LinearSvm:
        is_squared = self.loss == "squared"
        svm = LinearSvm(features, targets.signs, self.row_costs(targets), is_squared, seed)
        if targets.start is not None:
            svm.alpha[:] = targets.start
            add_rows(features.blocks, svm.parts, features.domains, svm.alpha * svm.signs)
        return svm

    def path(
        self, data: Features, targets: Targets, costs: Sequence[float], scored: Ints, seed: int
    ) -> Iterator[Fit]:
        svm = self.new_svm(data, targets, seed)
        for cost in costs:
            yield fit_of(svm, scored, svm.solve(cost, PATH_SLACK * self.tolerance, self.max_epochs))

    def fit(self, data: Features, targets: Targets, cost: float, scored: Ints, seed: int) -> Fit:
        svm = self.new_svm(data, targets, seed)
        return fit_of(svm, scored, svm.solve(cost, self.tolerance, self.max_epochs))


def fit_of(svm: LinearSvm, scored: Ints, converged: bool) -> Fit:
    # New rows are of domain 0, which uses the first two parts.
    return Fit(
        kernel_weights=svm.features.mix,
        coefficients=svm.parts.vectors[:2].sum(axis=0),
        bias=svm.parts.biases[:2].sum(keepdims=True),
        scores=svm.scores(scored),
        converged=converged,
        dual=svm.alpha.copy(),
        figures={"objective": svm.objective, "support_vectors": int(np.count_nonzero(svm.alpha))},
    )
