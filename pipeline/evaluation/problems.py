"""Gather data sets into the problem that systems are trained on, with its matrices or features."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from pipeline.arrays import Bools, Floats, Ints
from pipeline.cache.rows import Rows
from pipeline.data.copies import row_fingerprints
from pipeline.data.datasets import Dataset, TableDataset, check_fit
from pipeline.data.features import KernelFeatures, features_of
from pipeline.data.grams import bind, verified_matrix
from pipeline.data.support import Support
from pipeline.errors import InputError, warn
from pipeline.evaluation.given import GivenMatrix
from pipeline.evaluation.memory import check_memory
from pipeline.evaluation.task import Part, Task, unit_of
from pipeline.kernels.kernel import Kernel
from pipeline.learn.folds import check_classes
from pipeline.learn.matrices import BAND, check_informative
from pipeline.learn.methods import AnyMethod
from pipeline.learn.stack import GramSource, Stack, build_stack, stored_form
from pipeline.learn.svm.coordinate_descent import Block
from pipeline.learn.svm.linear import Features

AnyKernel: TypeAlias = Kernel | GivenMatrix
NEVER_TESTED = 0  # the fold of a row that is only trained on


class FeatureSet(NamedTuple):
    """The features that the linear method reads, and where they came from."""

    features: Features
    by_kernel: list[KernelFeatures]
    landmarks: Support


def check_same_columns(training_sets: Sequence[Dataset]) -> None:
    """Refuse training tables whose matrices would be computed from different columns."""
    tables = [dataset for dataset in training_sets if isinstance(dataset, TableDataset)]
    for table in tables[1:]:
        if differing := set(tables[0].inputs.names) ^ set(table.inputs.names):
            raise InputError(
                f"Only one of {tables[0].name} and {table.name} has the column {min(differing)!r}. "
                "Train on tables with the same columns: `table --ignore` leaves one out."
            )


@dataclass(frozen=True)
class Problem:
    """The rows of the main data sets, then of the helpers, then of any test set."""

    name: str
    task: Task
    tested: Part  # the data set that is tested, or for a model the first
    folds: Ints
    main: Sequence[Dataset] = ()  # none if the user gives only matrices
    helpers: Sequence[Dataset] = ()
    test: Dataset | None = None

    @classmethod
    def of_datasets(
        cls,
        main: Sequence[Dataset],
        helpers: Sequence[Dataset],
        labels: str,
        *,
        folds: Ints | None = None,
        test: Dataset | None = None,
    ) -> "Problem":
        """Set up cross-validation on one main data set by its `folds`, a `test`, or a training."""
        tests = [] if test is None else [test]
        datasets = [*main, *helpers, *tests]
        names = [dataset.full_name for dataset in datasets]
        for dataset in (*helpers, *tests):
            if names.count(dataset.full_name) > 1:
                role = "the test set" if dataset in tests else "a helper"
                raise InputError(f"{dataset.name} is {role}. Name other data sets to train on.")
        for group in (main, *([dataset] for dataset in (*helpers, *tests))):
            signs = np.concatenate([dataset.rows.labels for dataset in group])
            check_classes(signs, ", ".join(dataset.name for dataset in group))
        check_fit(datasets, [])
        check_same_columns([*main, *helpers])
        parts = [
            Part.of_dataset(dataset, labels, fingerprints)
            for dataset, fingerprints in zip(datasets, row_fingerprints(datasets), strict=True)
        ]
        domains = [0] * len(main) + list(range(1, len(helpers) + 1)) + [0] * len(tests)
        task = Task.of(parts, domains, labels)
        all_folds = np.full(len(task.groups), NEVER_TESTED)
        if test is not None:
            all_folds[-len(test) :] = 1
        elif folds is not None:
            all_folds[: len(folds)] = folds
        tested = 0 if test is None else -1
        return cls(datasets[tested].name, task, parts[tested], all_folds, main, helpers, test)

    @classmethod
    def of_rows(cls, name: str, rows: Rows, folds: Ints) -> "Problem":
        part = Part.of_rows(rows)
        return cls(name, Task.of([part], [0], "binary"), part, folds)

    @property
    def training_sets(self) -> list[Dataset]:
        return [*self.main, *self.helpers]

    @property
    def datasets(self) -> list[Dataset]:
        return self.training_sets + ([] if self.test is None else [self.test])

    @property
    def learns_concepts(self) -> bool:
        """Tell whether the main data sets label pairs of concepts. The test set has no say."""
        return bool(self.main) and all(unit_of(d.documents) == "concepts" for d in self.main)

    @property
    def training_rows(self) -> int:
        """Count the rows that some fold may train on. They come first."""
        return len(self.folds) - (0 if self.test is None else len(self.test))

    def training_mask(self, fold: int) -> Bools:
        """Select what a fold trains on: no copy of its sentences, nor a helper's copy of any."""
        task = self.task
        trainable = np.arange(len(self.folds)) < self.training_rows
        main = task.apart_from(trainable & (task.domains == 0), self.folds == fold)
        helpers = task.apart_from(task.domains > 0, task.domains == 0)
        if not main.any():
            raise InputError(
                f"Every training sentence or sample is also in the tested part of {self.name}. "
                "Test on other data."
            )
        return main | helpers

    def count_left_out(self) -> int:
        """Count, and warn of, the sentences or samples that are kept out of some training part."""
        trainable = np.arange(len(self.folds)) < self.training_rows
        left_out = np.zeros(len(self.folds), bool)
        for fold in np.unique(self.folds[self.folds != NEVER_TESTED]).tolist():
            left_out |= trainable & (self.folds != fold) & ~self.training_mask(fold)
        neighbours = self.task.neighbours
        count = (
            int(left_out.sum()) if neighbours is None else len(set(neighbours.sentence[left_out]))
        )
        if count:
            noun = "samples" if neighbours is None else "sentences"
            warn(f"Left out {count} training {noun} that are tested in {self.name}.")
        return count

    def bound(self, kernel: Kernel) -> Kernel:
        return bind(kernel, self.main[0])

    def fill_from_cache(self, kernel: Kernel, out: Floats) -> None:
        """Write the training sets' rows against the columns of all data sets."""
        kernel = self.bound(kernel)
        datasets = self.datasets
        edges = np.cumsum([0, *map(len, datasets)]).tolist()
        sides = [
            (d, slice(*ends)) for d, ends in zip(datasets, itertools.pairwise(edges), strict=True)
        ]
        for (a, rows), (b, columns) in itertools.combinations_with_replacement(sides, 2):
            if a is b and a is not self.test:
                out[rows, rows] = verified_matrix(a, kernel)
            elif a is not b:
                block = verified_matrix(b, kernel, a)
                out[rows, columns] = block.T
                if b is not self.test:
                    out[columns, rows] = block

    def gram_source(self, kernel: AnyKernel) -> GramSource:
        if isinstance(kernel, GivenMatrix):
            return GramSource(kernel.name, False, functools.partial(np.copyto, src=kernel.values))
        fill = functools.partial(self.fill_from_cache, kernel)
        return GramSource(str(kernel), kernel.psd, fill, kernel.explicit)

    def stack(self, kernels: Sequence[AnyKernel], method: AnyMethod, repair: bool) -> Stack:
        """Load the kernels' matrices into memory, if they fit."""
        sources = list(map(self.gram_source, kernels))
        given = [kernel.values for kernel in kernels if isinstance(kernel, GivenMatrix)]
        dtype = np.result_type(np.float32, *given)
        # A mean or a product needs one term beside its total, and repair needs a copy.
        copies = (
            len(sources) if stored_form(method.form, sources) == "stack" else min(len(sources), 2)
        )
        copies *= 1 if all(source.psd for source in sources) else 2
        rows = self.training_rows
        needed = copies * rows * len(self.folds) * dtype.itemsize
        check_memory(needed, f"Learning from {rows:,} rows")
        domains = self.task.domains
        return build_stack(sources, rows, domains, method, repair=repair, dtype=dtype)

    def landmarks(self, count: int) -> Support:
        """Draw Nyström landmarks from the training sets, without a look at any label.

        The main data sets and the helpers weigh the same, however their sizes differ.
        """
        is_main = self.task.domains[: self.training_rows] == 0
        weights = np.where(is_main, 1 / is_main.sum(), 1 / max(1, (~is_main).sum()))
        rng = np.random.default_rng(0)
        rows = rng.choice(len(weights), min(count, len(weights)), False, weights / weights.sum())
        return Support(self.training_sets, np.sort(rows))

    def sample_matrix(self, kernel: AnyKernel, count: int) -> Floats:
        """Compute a kernel's matrix on at most `count` training rows, drawn at random."""
        sample = self.landmarks(count)
        if isinstance(kernel, GivenMatrix):
            return kernel.values[np.ix_(sample.rows, sample.rows)].astype(float)
        return sample.matrix(self.bound(kernel))

    def features(self, kernels: Sequence[AnyKernel], method: AnyMethod) -> FeatureSet:
        """Map the kernels' features, side by side, so that their product is the mean kernel."""
        support = self.landmarks(method.landmark_count)
        mix = method.mix(len(kernels))
        by_kernel, blocks = [], []
        squares = np.zeros(len(self.folds))
        offset = 0
        for kernel, share in zip(kernels, mix.tolist(), strict=True):
            if isinstance(kernel, GivenMatrix):
                raise InputError(f"linear needs features, and {kernel} is a matrix. Use rbmkl.")
            if not kernel.explicit:
                check_informative(self.sample_matrix(kernel, BAND), f"The kernel {kernel}")
            found = features_of(self.datasets, self.bound(kernel), support)
            lengths = found.squares[: self.training_rows]
            size = float(lengths[lengths > 0].mean()) if method.scale and lengths.any() else 1
            weight = share / size
            by_kernel.append(found)
            blocks.append(Block(found.starts, found.columns, found.values, offset, weight))
            squares += weight * found.squares
            offset += found.width
        if not squares[: self.training_rows].any():
            names = ", ".join(map(str, kernels))
            raise InputError(f"No row has a feature under {names}. Choose another kernel.")
        features = Features(tuple(blocks), offset, squares, self.task.domains, mix)
        return FeatureSet(features, by_kernel, support)
