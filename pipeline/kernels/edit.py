"""The edit distance kernel on shortest paths (Erkan, Özgür and Radev 2007)."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np

from pipeline.arrays import Floats, Hashes, Ints
from pipeline.kernels.engines.features import look_up, number_keys
from pipeline.kernels.engines.path_labels import path_extractor
from pipeline.kernels.kernel import Fill, Kernel
from pipeline.kernels.structure.symbols import string_hashes, symbol_hashes, symbol_name
from pipeline.parsing.parses import Parses
from pipeline.specs import bounded

Paths = tuple[Ints, Hashes]  # where each pair's labels start, and all labels


def spelled(paths: Paths, alphabet: Hashes) -> list[str]:
    """One character a label. All labels that the alphabet lacks are one more character."""
    starts, labels = paths
    text = "".join(map(chr, (look_up(labels, alphabet) + 1).tolist()))
    return [text[start:end] for start, end in itertools.pairwise(starts.tolist())]


@dataclass(frozen=True, kw_only=True)
class PathEdit(Kernel):
    """k = exp(−gamma · edit distance / longer length). k(x, x) is 1, so it is always normalised."""

    name = "edit"
    gamma: float = bounded(4.0, 1e-6, 1e3)
    normalize: bool = True

    @property
    def psd(self) -> bool:
        return False

    @property
    def needs(self) -> tuple[str, ...]:
        return ("dependencies",)

    def prepare(self, inputs: Parses) -> Paths:
        features = path_extractor(inputs)(np.arange(len(inputs)))
        return features.starts, symbol_hashes(features.symbols, string_hashes(inputs.strings))

    def compare(self, rows: Paths, columns: Paths, dtype: Any) -> Fill:
        from rapidfuzz.distance.Levenshtein import normalized_distance
        from rapidfuzz.process import cdist

        _, alphabet = number_keys(columns[1])
        left, right = spelled(rows, alphabet), spelled(columns, alphabet)
        row_has_path, column_has_path = np.diff(rows[0]) > 0, np.diff(columns[0]) > 0

        def fill(first: int, out: Floats) -> None:
            own = slice(first, first + len(out))
            distances = cdist(left[own], right, scorer=normalized_distance, dtype=dtype)
            np.exp(distances * -self.gamma, out=out)
            out *= row_has_path[own, None] & column_has_path

        return fill

    def explain(self, inputs: Parses, row: int) -> dict[str, float]:
        symbols = path_extractor(inputs)(np.array([row])).symbols.tolist()
        return {" ".join(symbol_name(s, inputs.strings) for s in symbols): 1.0} if symbols else {}
