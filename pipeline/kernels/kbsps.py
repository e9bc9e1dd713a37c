"""The k-band shortest path spectrum kernel (Palaga 2009; Tikk et al. 2010)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from pipeline.arrays import Floats, Hashes, Ints
from pipeline.errors import InputError
from pipeline.kernels.blocks import Fill
from pipeline.kernels.engines.feature_map import Extractor, FeatureMap
from pipeline.kernels.engines.features import (
    FeatureRows,
    Features,
    feature_keys,
    merge_repeats,
    new_lists,
    packed,
)
from pipeline.kernels.engines.walk_scores import (
    EDGE,
    ROLE,
    WORD,
    HashedWalks,
    Scoring,
    WalkScorer,
    walks_of_length,
)
from pipeline.kernels.structure.graphs import (
    Graph,
    breadth_first,
    graph_of,
    sentence_graph,
    shortest_paths,
    token_labels,
)
from pipeline.kernels.structure.paths import emit_paths, within_limit
from pipeline.kernels.structure.symbols import string_hashes, symbol_name
from pipeline.parsing.parses import Columns, Parses
from pipeline.runtime.jit import compiled
from pipeline.specs import bounded

KINDS = "led"  # the letters for a word, a role and a dependency

# Features where the kernel is a dot product, and otherwise the walks of each length.
Prepared: TypeAlias = FeatureRows | list[HashedWalks]


@compiled
def extract_walks(
    c: Columns, graphs: Graph, pairs: Ints, q_min: int, q_max: int, k: int
) -> Features:
    """Emit the walks in each pair's band. Stop before a pair that has too many."""
    starts, symbols, emitted = new_lists()
    for pair in pairs:
        graph = sentence_graph(c, graphs, pair)
        labels = token_labels(c, pair, c.stem)
        ahead, off_path = shortest_paths(c, graph, pair)
        band = breadth_first(graph, off_path) <= k
        if not emit_paths(graph, labels, band, ahead, q_min, q_max, symbols, emitted):
            break
        starts.append(len(emitted))
    return packed(starts, symbols, emitted)


def position_features(walks: Features, weights: Floats) -> Features:
    """Make each label of each walk the feature (q, position, label), weighted by its kind."""
    q, _, begins, ends = walks.tuples.T
    walk_starts = np.append(0, (ends - begins).cumsum())
    walk = np.repeat(np.arange(len(q)), ends - begins)  # of each label, as are the next three
    position = np.arange(len(walk)) - walk_starts[walk]
    index = begins[walk] + position
    kind = np.select([position % 2 == 1, walks.symbols[index] < 0], [EDGE, ROLE], WORD)
    tuples = np.column_stack((q[walk], position, index, index + 1)).astype(np.int32)
    return Features(walk_starts[walks.starts], walks.symbols, tuples, weights[kind])


@dataclass(frozen=True, kw_only=True)
class BandSpectrum(FeatureMap):
    """The scores of all pairs of walks near the shortest path, summed or maximised by length."""

    name = "kbsps"
    q_min: int = bounded(1, 0, 12)
    q_max: int = bounded(2, 1, 12)
    k: int = bounded(0, 0, 1000)
    l: float = bounded(1.0, 0)  # noqa: E741
    e: float = bounded(6.0, 0)
    d: float = bounded(3.0, 0)
    strict: str = ""
    combine: Literal["sum", "max"] = "sum"

    def __post_init__(self) -> None:
        if self.q_min > self.q_max:
            raise InputError(f"q_min is {self.q_min}. It must be at most q_max, {self.q_max}.")
        if not set(self.strict.lower()) <= set(KINDS):
            raise InputError(f"strict is {self.strict!r}. Use only the letters l, e and d.")
        if self.typed and not self.explicit:
            raise InputError("typed=true needs features, which combine=max and strict do not have.")
        object.__setattr__(self, "q_min", max(self.q_min, 1))  # no walk has no tokens
        object.__setattr__(self, "strict", "".join(c for c in KINDS if c in self.strict.lower()))

    @property
    def needs(self) -> tuple[str, ...]:
        return ("dependencies",)

    @property
    def explicit(self) -> bool:
        return self.combine == "sum" and not self.strict

    @property
    def psd(self) -> bool:
        # With l strict and e not, a role goes with any word while two words do not go together.
        return self.combine == "sum" and ("l" not in self.strict or "e" in self.strict)

    def walk_extractor(self, parses: Parses, hashes: Hashes) -> Extractor:
        """Return the function that extracts some pairs' sets of walks."""
        graphs = graph_of(parses.columns)

        def distinct_walks(pairs: Ints) -> Features:
            walks = extract_walks(parses.columns, graphs, pairs, self.q_min, self.q_max, self.k)
            within_limit(walks, pairs, "Lower k or q_max.")
            starts, firsts, ones = merge_repeats(walks, feature_keys(walks, hashes), True)
            return Features(starts, walks.symbols, walks.tuples[firsts], ones)

        return distinct_walks

    @property
    def weights(self) -> Floats:
        """The score of a match, by kind of label."""
        return np.array([self.l, self.e, self.d], np.float64)

    def extractor(self, parses: Parses) -> Extractor:
        walks = self.walk_extractor(parses, string_hashes(parses.strings))
        return lambda pairs: position_features(walks(pairs), np.sqrt(self.weights))

    def prepare(self, inputs: Parses) -> Prepared:  # type: ignore[override]
        if self.explicit:
            return super().prepare(inputs)
        hashes = string_hashes(inputs.strings)
        runs = list(self.map_runs(self.walk_extractor(inputs, hashes), self.runs(inputs)))
        return [walks_of_length(runs, hashes, q) for q in range(self.q_min, self.q_max + 1)]

    def against(  # type: ignore[override]
        self, columns: Prepared, dtype: DTypeLike
    ) -> Callable[[FeatureRows], Fill] | WalkScorer:
        if not isinstance(columns, list):
            return super().against(columns, dtype)
        mismatches = np.array([-np.inf if kind in self.strict else 0 for kind in KINDS], dtype)
        scoring = Scoring(self.weights.astype(dtype), mismatches, self.combine == "max")
        return WalkScorer(columns, scoring, self.normalize)

    def feature_name(self, group: int, detail: int, symbols: list[str]) -> str:
        return f"q={group} place {detail}: {symbols[0]}"

    def explain(self, inputs: Parses, row: int) -> dict[str, float]:
        walks = self.walk_extractor(inputs, string_hashes(inputs.strings))(np.array([row]))
        labels = [symbol_name(symbol, inputs.strings) for symbol in walks.symbols.tolist()]
        shortest_first = sorted(walks.tuples.tolist())
        return {" ".join(labels[start:stop]): 1.0 for _, _, start, stop in shortest_first}
