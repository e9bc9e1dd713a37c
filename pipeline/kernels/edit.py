"""The edit distance kernel on shortest paths (Erkan, Özgür and Radev 2007)."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from pipeline.arrays import Bools, Floats, Hashes, Ints
from pipeline.kernels.blocks import Fill
from pipeline.kernels.engines.keys import look_up, number_keys
from pipeline.kernels.engines.path_labels import path_extractor
from pipeline.kernels.kernel import Kernel
from pipeline.kernels.structure.symbols import string_hashes, symbol_hashes, symbol_name
from pipeline.parsing.parses import Parses
from pipeline.specs import bounded


class Paths(NamedTuple):
    """Pair p has the labels from `starts[p]` up to `starts[p + 1]`."""

    starts: Ints
    labels: Hashes

    @property
    def found(self) -> Bools:
        """Whether each pair has a path."""
        return np.diff(self.starts) > 0

    def spelled(self, alphabet: Hashes) -> list[str]:
        """Write each label as one character. All that the alphabet lacks are one more character."""
        text = "".join(map(chr, (look_up(self.labels, alphabet) + 1).tolist()))
        return [text[start:end] for start, end in itertools.pairwise(self.starts.tolist())]


@dataclass(frozen=True, kw_only=True)
class PathEdit(Kernel[Parses, Paths]):
    """k = exp(−gamma · edit distance / longer length), between the labels of shortest paths."""

    name = "edit"
    gamma: float = bounded(4.0, 1e-6, 1e3)
    normalize: bool = True  # k(x, x) is 1 either way

    @property
    def needs(self) -> tuple[str, ...]:
        return ("dependencies",)

    def prepare(self, inputs: Parses) -> Paths:
        features = path_extractor(inputs)(np.arange(len(inputs)))
        labels = symbol_hashes(features.symbols, string_hashes(inputs.strings))
        return Paths(features.starts, labels)

    def against(self, columns: Paths, dtype: DTypeLike) -> Callable[[Paths], Fill]:
        from rapidfuzz.distance.Levenshtein import normalized_distance
        from rapidfuzz.process import cdist

        _, alphabet = number_keys(columns.labels)
        column_texts = columns.spelled(alphabet)
        column_has_path = columns.found

        def fill_of(rows: Paths) -> Fill:
            row_texts = rows.spelled(alphabet)
            row_has_path = rows.found

            def fill(first: int, out: Floats) -> None:
                block = slice(first, first + len(out))
                distances = cdist(
                    row_texts[block], column_texts, scorer=normalized_distance, dtype=out.dtype.type
                )
                np.exp(distances * -self.gamma, out=out)
                out *= row_has_path[block, None] & column_has_path

            return fill

        return fill_of

    def explain(self, inputs: Parses, row: int) -> dict[str, float]:
        symbols = path_extractor(inputs)(np.array([row])).symbols.tolist()
        path = " ".join(symbol_name(symbol, inputs.strings) for symbol in symbols)
        return {path: 1.0} if symbols else {}
