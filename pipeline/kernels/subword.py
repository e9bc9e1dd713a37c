"""Our own kernel on the letters of the words near the path between the two candidates.

A stem tells "inhibits" from "activates", but not that "autophosphorylation" is much like
"phosphorylates". Runs of letters do, and so a rare word borrows from its relatives.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.kernels.engines.feature_map import Extractor, FeatureMap
from pipeline.kernels.engines.features import Features, new_lists, packed
from pipeline.kernels.structure.graphs import (
    Graph,
    breadth_first,
    graph_of,
    sentence_graph,
    shortest_paths,
)
from pipeline.kernels.structure.symbols import is_candidate, roles_of
from pipeline.parsing.parses import Columns, Parses
from pipeline.runtime.jit import compiled
from pipeline.specs import bounded

LONGEST_WORD = 40  # letters; anything longer is a sequence or an address


class Spellings(NamedTuple):
    """String s has the letters from `starts[s]` up to `starts[s + 1]`, numbered in an alphabet."""

    starts: Ints
    letters: Ints


def spell(strings: list[str]) -> tuple[list[str], Spellings]:
    """Spell each string in lower case, with its two ends marked. Return the alphabet too."""
    words = [f"<{word.lower()}>" if len(word) <= LONGEST_WORD else "" for word in strings]
    codes = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), "<u4")
    alphabet, letters = np.unique(codes, return_inverse=True)
    starts = np.cumsum([0, *map(len, words)])
    return list(map(chr, alphabet.tolist())), Spellings(starts, letters)


@compiled
def distances_from_path(c: Columns, graphs: Graph, pair: int, roles: Ints) -> Ints:
    """Count each token's edges to a candidate, or to a shortest path between the two."""
    graph = sentence_graph(c, graphs, pair)
    _, distances = shortest_paths(c, graph, pair)
    for token, role in enumerate(roles):
        if is_candidate(role):
            distances[token] = 0
    return breadth_first(graph, distances)


@compiled
def extract(
    c: Columns, graphs: Graph, spellings: Spellings, pairs: Ints, n: int, weights: Floats
) -> Features:
    """List the n-grams of the words outside mentions. `weights` is by distance from the path."""
    starts, symbols, emitted = new_lists()
    for pair in pairs:
        roles = roles_of(c, pair)
        words = c.word[c.token_starts[c.pair_sentence[pair]] :]
        for token, distance in enumerate(distances_from_path(c, graphs, pair, roles)):
            if roles[token] or distance >= len(weights):
                continue
            first = len(symbols)
            for index in range(spellings.starts[words[token]], spellings.starts[words[token] + 1]):
                symbols.append(spellings.letters[index])
            for start in range(first, len(symbols) - n + 1):
                emitted.append((0, 0, start, start + n, weights[distance]))
        starts.append(len(emitted))
    return packed(starts, symbols, emitted)


@dataclass(frozen=True, kw_only=True)
class Subword(FeatureMap):
    """Runs of letters in the words on and near the shortest paths, so that kindred words match."""

    name = "subword"

    n: int = bounded(5, 1, 10)
    reach: int = bounded(2, 0, 10)
    decay: float = bounded(0.4, 1e-3, 1)

    @property
    def needs(self) -> tuple[str, ...]:
        return ("dependencies",)

    @property
    def takes_largest(self) -> bool:
        return True

    def symbol_strings(self, parses: Parses) -> list[str]:
        return spell(parses.strings)[0]

    def extractor(self, parses: Parses) -> Extractor:
        graphs = graph_of(parses.columns)
        _, spellings = spell(parses.strings)
        weights = float(self.decay) ** np.arange(self.reach + 1)
        return lambda pairs: extract(parses.columns, graphs, spellings, pairs, self.n, weights)

    def feature_name(self, group: int, detail: int, symbols: list[str]) -> str:
        return "".join(symbols)
