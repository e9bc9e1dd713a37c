"""Explicit kernels whose features are tuples of symbols, which compiled code extracts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from pipeline.arrays import Ints
from pipeline.kernels.engines.explicit import ExplicitKernel, Run, Vectorizer
from pipeline.kernels.engines.features import (
    Features,
    Vectors,
    feature_keys,
    merge_repeats,
    to_unit_length,
)
from pipeline.kernels.structure.symbols import string_hashes, symbol_name
from pipeline.parsing.parses import Parses

# Given the numbers of some pairs, it lists their features, which may repeat.
Extractor: TypeAlias = Callable[[Ints], Features]


@dataclass(frozen=True, kw_only=True)
class FeatureMap(ExplicitKernel):
    """An explicit kernel whose subclass gives an `extractor`. This hashes and counts the tuples."""

    @property
    def takes_largest(self) -> bool:
        """Whether a repeated feature has its largest weight, and not their sum."""
        return False

    @property
    def unit_groups(self) -> int:
        """The number of groups of features, if each is scaled to length 1 by itself."""
        return 0

    def extractor(self, parses: Parses) -> Extractor:
        """Return a function from the numbers of some pairs to their features."""
        raise NotImplementedError

    def symbol_strings(self, parses: Parses) -> list[str]:
        """Return the strings that the extractor's symbols number."""
        return parses.strings

    def feature_name(self, group: int, detail: int, symbols: list[str]) -> str:
        """Spell a feature for people."""
        return " ".join(symbols)

    def vectorizer(self, parses: Parses) -> Vectorizer:
        extract = self.extractor(parses)
        strings = self.symbol_strings(parses)
        hashes = string_hashes(strings)

        def vectorize(pairs: Ints) -> Run:
            features = extract(pairs)
            keys = feature_keys(features, hashes)
            starts, firsts, values = merge_repeats(features, keys, self.takes_largest)
            if self.unit_groups:
                rows = np.repeat(np.arange(len(pairs)), np.diff(starts))
                values = to_unit_length(
                    values, rows * self.unit_groups + features.tuples[firsts, 0]
                )

            def names(entries: Ints) -> list[str]:
                symbols = [symbol_name(s, strings) for s in features.symbols.tolist()]
                return [
                    self.feature_name(group, detail, symbols[start:stop])
                    for group, detail, start, stop in features.tuples[firsts[entries]].tolist()
                ]

            return Run(Vectors(starts, keys[firsts], values), names)

        return vectorize
