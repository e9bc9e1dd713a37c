"""Kernels that are the dot product of sparse features. A subclass only extracts the features."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from pipeline.arrays import Floats, Hashes, Ints
from pipeline.errors import InputError
from pipeline.kernels.blocks import Fill, batches
from pipeline.kernels.engines.features import FeatureRows, Vectors, join_keys, project, scale_rows
from pipeline.kernels.engines.keys import KeyNumbers
from pipeline.kernels.kernel import Kernel
from pipeline.kernels.structure.symbols import string_hashes
from pipeline.parsing.parses import EMPTY, Parses
from pipeline.runtime.executor import on_threads
from pipeline.specs import Value

Result = TypeVar("Result")

BATCH_TOKENS = 10_000


class Run(NamedTuple):
    """The features of some pairs."""

    vectors: Vectors
    names: Callable[[Ints], list[str]]  # gives the readable names of entries of `vectors`


# Given the numbers of some pairs, it extracts their features.
Vectorizer: TypeAlias = Callable[[Ints], Run]


def with_types(run: Run, parses: Parses, pairs: Ints) -> Run:
    """Join each feature with the types of its pair's two mentions."""
    columns = parses.columns
    first = [parses.strings[s] for s in columns.mention_type[columns.pair_first[pairs]].tolist()]
    second = [parses.strings[s] for s in columns.mention_type[columns.pair_second[pairs]].tolist()]
    join_keys(run.vectors, string_hashes(first))
    join_keys(run.vectors, string_hashes(second))

    def names(entries: Ints) -> list[str]:
        rows = np.searchsorted(run.vectors.starts, entries, "right") - 1
        named = zip(rows.tolist(), run.names(entries), strict=True)
        return [f"[{first[row]}, {second[row]}] {name}" for row, name in named]

    return Run(run.vectors, names)


class OnDemand:
    """`FeatureRows` that are extracted each time that they are read. They are not normalised."""

    def __init__(self, kernel: "ExplicitKernel", parses: Parses) -> None:
        self.rows = len(parses)
        self.vectorize = kernel.finished_vectorizer(parses, normalize=False)
        self.runs = kernel.runs(parses)
        self.run_of_row = np.repeat(np.arange(len(self.runs)), [len(run) for run in self.runs])
        self.map_runs = kernel.map_runs

    def part(self, first: int, stop: int) -> Vectors:
        run_starts = np.flatnonzero(np.diff(self.run_of_row[first:stop])) + 1
        runs = np.split(np.arange(first, stop), run_starts)
        return Vectors.join(self.vectorize(pairs).vectors for pairs in runs)

    def map_parts(self, use: Callable[[Vectors], Result]) -> Iterator[Result]:
        return self.map_runs(lambda pairs: use(self.vectorize(pairs).vectors), self.runs)


@dataclass(frozen=True, kw_only=True)
class ExplicitKernel(Kernel[Parses, FeatureRows]):
    """The dot product of the vectors that a subclass's `vectorizer` extracts."""

    normalize: bool = True
    typed: bool = False

    @property
    def psd(self) -> bool:
        return True

    @property
    def explicit(self) -> bool:
        return True

    @property
    def key_parameters(self) -> dict[str, Value]:
        parameters = self.parameters
        if not self.typed:
            del parameters["typed"]
        return parameters

    def vectorizer(self, parses: Parses) -> Vectorizer:
        """Return the function that extracts the features, before `normalize` and `typed` apply."""
        raise NotImplementedError

    def runs(self, parses: Parses) -> list[Ints]:
        """Split the pairs into runs whose features take a few megabytes."""
        return batches(parses.lengths, BATCH_TOKENS)

    def check_mentions(self, parses: Parses) -> None:
        """Refuse parses from cache format 1, in which all mentions would look alike."""
        if len(parses) and (parses.columns.mention_name == EMPTY).all():
            raise InputError(
                f"The kernel {self} reads the mentions' types and names, which an earlier release "
                "did not keep. Run `parse` on the corpus again."
            )

    def finished_vectorizer(self, parses: Parses, normalize: bool) -> Vectorizer:
        """Return the function that extracts the features and applies `typed`."""
        if not self.explicit:
            raise self.not_explicit()
        if self.typed:
            self.check_mentions(parses)
        vectorize = self.vectorizer(parses)

        def finished(pairs: Ints) -> Run:
            run = vectorize(pairs)
            if normalize:
                scale_rows(run.vectors)
            return with_types(run, parses, pairs) if self.typed else run

        return finished

    def by_run(self, parses: Parses, use: Callable[[Run], Result]) -> Iterator[Result]:
        """Apply `use` to each run's features in order, so that only a few runs exist at a time."""
        vectorize = self.finished_vectorizer(parses, self.normalize)
        return self.map_runs(lambda pairs: use(vectorize(pairs)), self.runs(parses))

    def map_runs(self, work: Callable[[Ints], Result], runs: list[Ints]) -> Iterator[Result]:
        """Work on all cores, unless starting the threads would take longer than the work."""
        return on_threads(work, runs) if len(runs) > 1 else map(work, runs)

    def feature_runs(self, inputs: Parses) -> Iterator[Vectors]:
        return self.by_run(inputs, lambda run: run.vectors)

    def projector(self, keys: Hashes, weights: Floats) -> Callable[[Parses], Floats]:
        # Numba would compile again for an array that is read-only or has another layout.
        weights = np.require(np.asarray(weights), requirements=["C", "W"])
        numbering = KeyNumbers(keys)

        def project_run(run: Run) -> Floats:
            return project(run.vectors, numbering.find(run.vectors.keys), weights)

        return lambda parses: np.concatenate(list(self.by_run(parses, project_run)))

    def named_features(self, inputs: Parses) -> tuple[Vectors, dict[int, str]]:
        parts = []
        names: dict[int, str] = {}
        for run in self.by_run(inputs, lambda run: run):
            keys, entries = np.unique(run.vectors.keys, return_index=True)
            is_new = np.array([key not in names for key in keys.tolist()], bool)
            names.update(zip(keys[is_new].tolist(), run.names(entries[is_new]), strict=True))
            parts.append(run.vectors)
        return Vectors.join(parts), names

    def prepare(self, inputs: Parses) -> FeatureRows:
        """Extract the features. They are not normalised, as the product does that itself."""
        return Vectors.join(OnDemand(self, inputs).map_parts(lambda vectors: vectors))

    def against(self, columns: FeatureRows, dtype: DTypeLike) -> Callable[[FeatureRows], Fill]:
        from pipeline.kernels.engines.product import Product  # which imports Numba

        return Product(columns, dtype, self.normalize)

    def explain(self, inputs: Parses, row: int) -> dict[str, float]:
        vectors, names = self.finished_vectorizer(inputs, self.normalize)(np.array([row]))
        entries = np.arange(len(vectors.keys))
        return dict(zip(names(entries), vectors.values.tolist(), strict=True))
