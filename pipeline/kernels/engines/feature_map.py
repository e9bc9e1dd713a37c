"""Kernels that are a dot product of sparse features. A subclass only says what to extract."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pipeline.arrays import Floats, Hashes, Ints
from pipeline.kernels.engines.features import (
    Features,
    Vectors,
    feature_keys,
    finder,
    merge_repeats,
    to_unit_length,
)
from pipeline.kernels.engines.product import Product
from pipeline.kernels.kernel import Fill, Kernel, batches
from pipeline.kernels.structure.symbols import string_hashes, symbol_name
from pipeline.parsing.parses import Parses
from pipeline.runtime.executor import on_threads

Extractor = Callable[[Ints], Features]

BATCH_TOKENS = 10_000


@dataclass(frozen=True, kw_only=True)
class FeatureMap(Kernel):
    normalize: bool = True

    @property
    def explicit(self) -> bool:
        """Whether, with these parameters, the kernel is just the dot product of its vectors."""
        return True

    @property
    def takes_largest(self) -> bool:
        """Whether a repeated feature has its largest weight, and not their sum."""
        return False

    @property
    def unit_groups(self) -> int:
        """The number of groups of features, if each is scaled to length 1 by itself."""
        return 0

    def extractor(self, parses: Parses) -> Extractor:
        """A function from the numbers of some pairs to their features."""
        raise NotImplementedError

    def costs(self, parses: Parses) -> Ints:
        """Of each pair's features, in tokens' worth."""
        return parses.lengths

    def runs(self, parses: Parses) -> list[Ints]:
        return batches(self.costs(parses), BATCH_TOKENS)

    def feature_name(self, group: int, detail: int, symbols: list[str]) -> str:
        return " ".join(symbols)

    def vectorize(self, features: Features, hashes: Hashes) -> tuple[Vectors, Ints]:
        """Also returns the place in `features` of each entry."""
        keys = feature_keys(features, hashes)
        starts, firsts, values = merge_repeats(features, keys, self.takes_largest)
        rows = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        if self.unit_groups:
            values = to_unit_length(values, rows * self.unit_groups + features.tuples[firsts, 0])
        if self.normalize:
            values = to_unit_length(values, rows)
        return Vectors(starts, keys[firsts], values), firsts

    def by_run(self, parses: Parses, use: Callable[[Vectors], Any]) -> Iterator[Any]:
        extract, hashes = self.extractor(parses), string_hashes(parses.strings)
        return on_threads(
            lambda run: use(self.vectorize(extract(run), hashes)[0]), self.runs(parses)
        )

    def vectors(self, parses: Parses) -> Vectors:
        return Vectors.join(self.by_run(parses, lambda vectors: vectors))

    def projector(self, keys: Hashes, weights: Floats) -> Callable[[Parses], Floats]:
        """Each pair's dot product with one weight vector. Only a run's features exist at a time."""
        find, padded = finder(keys), np.append(weights, 0)

        def project(own: Vectors) -> Floats:
            rows = np.repeat(np.arange(own.rows), np.diff(own.starts))
            return np.bincount(rows, own.values * padded[find(own.keys)], own.rows)

        return lambda parses: np.concatenate(list(self.by_run(parses, project)))

    def prepare(self, inputs: Parses) -> Any:
        return self.vectors(inputs)

    def compare(self, rows: Any, columns: Any, dtype: Any) -> Fill:
        return Product(rows, columns, dtype)

    def names(self, features: Features, places: Ints, strings: Sequence[str]) -> list[str]:
        symbols = features.symbols.tolist()
        return [
            self.feature_name(group, detail, [symbol_name(s, strings) for s in symbols[start:stop]])
            for group, detail, start, stop in features.tuples[places].tolist()
        ]

    def vocabulary(self, parses: Parses) -> dict[int, str]:
        """The readable name of every key in the corpus's vectors."""
        extract, hashes = self.extractor(parses), string_hashes(parses.strings)
        names: dict[int, str] = {}
        for features in map(extract, self.runs(parses)):
            keys, places = np.unique(feature_keys(features, hashes), return_index=True)
            new = np.array([key not in names for key in keys.tolist()], bool)
            found = self.names(features, places[new], parses.strings)
            names.update(zip(keys[new].tolist(), found, strict=True))
        return names

    def explain(self, inputs: Parses, row: int) -> dict[str, float]:
        features = self.extractor(inputs)(np.array([row]))
        vectors, places = self.vectorize(features, string_hashes(inputs.strings))
        names = self.names(features, places, inputs.strings)
        return dict(zip(names, vectors.values.tolist(), strict=True))
