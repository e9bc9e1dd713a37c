"""The k-band shortest path spectrum kernel (Palaga 2009; Tikk et al. 2010)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from pipeline.arrays import Floats, Hashes, Ints
from pipeline.errors import InputError
from pipeline.kernels.blocks import Fill
from pipeline.kernels.engines.feature_map import Extractor, FeatureMap
from pipeline.kernels.engines.features import (
    Features,
    feature_keys,
    merge_repeats,
    new_lists,
    packed,
)
from pipeline.kernels.engines.walk_scores import Scoring, WalkScorer, WalkSets
from pipeline.kernels.structure.graphs import (
    Graph,
    graph_of,
    sentence_graph,
    shortest_paths,
    spread,
    token_labels,
)
from pipeline.kernels.structure.paths import emit_paths, within_limit
from pipeline.kernels.structure.symbols import string_hashes, symbol_name
from pipeline.parsing.parses import Columns, Parses
from pipeline.runtime.executor import on_threads
from pipeline.runtime.jit import compiled
from pipeline.specs import bounded

KINDS = "led"  # of places: a word, a role, a dependency


@compiled
def extract_walks(
    c: Columns, graphs: Graph, pairs: Ints, q_min: int, q_max: int, k: int
) -> Features:
    starts, symbols, emitted = new_lists()
    for pair in pairs:
        graph, labels = sentence_graph(c, graphs, pair), token_labels(c, pair, c.stem)
        ahead, off_path = shortest_paths(c, graph, pair)
        band = spread(graph, off_path) <= k
        if not emit_paths(graph, labels, band, ahead, q_min, q_max, symbols, emitted):
            break
        starts.append(len(emitted))
    return packed(starts, symbols, emitted)


def place_features(walks: Features, weights: Floats) -> Features:
    """Each label of each walk becomes the feature (q, place, label), weighted by its kind."""
    q, _, begins, ends = walks.tuples.T
    bounds = np.concatenate(([0], (ends - begins).cumsum()))
    owner = np.repeat(np.arange(len(q)), ends - begins)
    place = np.arange(bounds[-1]) - bounds[owner]
    at = begins[owner] + place
    kind = np.where(place % 2, 2, walks.symbols[at] < 0)
    tuples = np.column_stack((q[owner], place, at, at + 1)).astype(np.int32)
    return Features(bounds[walks.starts], walks.symbols, tuples, weights[kind])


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
        graphs = graph_of(parses.columns)

        def distinct_walks(pairs: Ints) -> Features:
            walks = extract_walks(parses.columns, graphs, pairs, self.q_min, self.q_max, self.k)
            within_limit(walks, pairs, "Lower k or q_max.")
            starts, firsts, ones = merge_repeats(walks, feature_keys(walks, hashes), True)
            return Features(starts, walks.symbols, walks.tuples[firsts], ones)

        return distinct_walks

    def extractor(self, parses: Parses) -> Extractor:
        walks = self.walk_extractor(parses, string_hashes(parses.strings))
        weights = np.array([math.sqrt(getattr(self, kind)) for kind in KINDS])
        return lambda pairs: place_features(walks(pairs), weights)

    def prepare(self, inputs: Parses) -> Any:
        if self.explicit:
            return super().prepare(inputs)
        hashes = string_hashes(inputs.strings)
        runs = self.runs(inputs)
        walks = list(on_threads(self.walk_extractor(inputs, hashes), runs))
        return WalkSets.by_length(walks, hashes, range(self.q_min, self.q_max + 1))

    def against(self, columns: Any, dtype: Any) -> Callable[[Any], Fill]:
        if self.explicit:
            return super().against(columns, dtype)
        weights = np.array([getattr(self, kind) for kind in KINDS], np.float64)
        mismatches = np.array([-math.inf if kind in self.strict else 0 for kind in KINDS])
        scoring = Scoring(weights.astype(dtype), mismatches.astype(dtype), self.combine == "max")
        return lambda rows: WalkScorer(rows, columns, scoring, self.normalize)

    def feature_name(self, group: int, detail: int, symbols: list[str]) -> str:
        return f"q={group} place {detail}: {symbols[0]}"

    def explain(self, inputs: Parses, row: int) -> dict[str, float]:
        walks = self.walk_extractor(inputs, string_hashes(inputs.strings))(np.array([row]))
        labels = [symbol_name(symbol, inputs.strings) for symbol in walks.symbols.tolist()]
        return {
            " ".join(labels[start:stop]): 1.0 for *_, start, stop in sorted(walks.tuples.tolist())
        }
