"""The spectrum tree kernel (Kuboyama et al. 2007)."""

from dataclasses import dataclass

import numpy as np

from pipeline.arrays import Hashes, Ints
from pipeline.kernels.engines.feature_map import Extractor, FeatureMap
from pipeline.kernels.engines.features import Features, new_lists, packed
from pipeline.kernels.structure.graphs import Graph
from pipeline.kernels.structure.paths import emit_paths, within_limit
from pipeline.kernels.structure.symbols import string_hashes, symbol_hashes
from pipeline.kernels.structure.trees import tree_of
from pipeline.parsing.parses import Columns, Parses
from pipeline.runtime.jit import compiled
from pipeline.specs import bounded


@compiled
def as_graph(sizes: Ints) -> Graph:
    """Turn a tree into a graph, in which a node's steps go to its parent and its children."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    target = np.empty(2 * len(sizes), np.int32)
    parents = np.full(len(sizes), -1, np.int32)
    count = 0
    for node in range(len(sizes)):
        if parents[node] >= 0:
            target[count] = parents[node]
            count += 1
        child = node + 1
        while child < node + sizes[node]:
            parents[child] = node
            target[count] = child
            count += 1
            child += sizes[child]
        starts[node + 1] = count
    return Graph(starts, target, target[:0])


@compiled
def extract(c: Columns, pairs: Ints, q: int) -> Features:
    """Emit each path once. Stop before a pair that has too many."""
    starts, symbols, emitted = new_lists()
    for pair in pairs:
        labels, sizes = tree_of(c, pair)
        everywhere = np.ones(len(labels), np.bool_)
        order = np.arange(len(labels))
        if not emit_paths(as_graph(sizes), labels, everywhere, order, q, q, symbols, emitted):
            break
        starts.append(len(emitted))
    return packed(starts, symbols, emitted)


@compiled
def orient(features: Features, hashes: Hashes) -> None:
    """Write each path in the direction whose hashes sort first, which no corpus can change."""
    symbols = features.symbols
    values = symbol_hashes(symbols, hashes)
    for n in range(len(features.tuples)):
        i, j = features.tuples[n, 2], features.tuples[n, 3] - 1
        while i < j and values[i] == values[j]:
            i, j = i + 1, j - 1
        if i < j and values[i] > values[j]:
            while i < j:
                symbols[i], symbols[j] = symbols[j], symbols[i]
                i, j = i + 1, j - 1


@dataclass(frozen=True, kw_only=True)
class SpectrumTree(FeatureMap):
    """The counts of label sequences along paths of q nodes, read in either direction."""

    name = "spt"
    q: int = bounded(3, 1, 12)

    @property
    def needs(self) -> tuple[str, ...]:
        return ("trees",)

    def extractor(self, parses: Parses) -> Extractor:
        hashes = string_hashes(parses.strings)

        def oriented(pairs: Ints) -> Features:
            features = within_limit(extract(parses.columns, pairs, self.q), pairs, "Lower q.")
            orient(features, hashes)
            return features

        return oriented
