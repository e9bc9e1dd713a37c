"""The all-paths graph kernel (Airola et al. 2008), with the maximum of its erratum."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.kernels.blocks import PairError, batches
from pipeline.kernels.engines.feature_map import Extractor, FeatureMap
from pipeline.kernels.engines.features import Features
from pipeline.kernels.structure.graphs import (
    Graph,
    graph_of,
    sentence_graph,
    shortest_paths,
    token_labels,
)
from pipeline.kernels.structure.symbols import NO_ROLE, OTHER
from pipeline.limits import APG_TOKENS
from pipeline.parsing.parses import Columns, Parses
from pipeline.runtime.jit import compiled

STRONG, WEAK = 0.9, 0.3
ZONES = ("", "path:", "before:", "between:", "after:")
OFF_PATH, ON_PATH, BEFORE, BETWEEN, AFTER = range(5)


class Part(NamedTuple):
    """One of the graph's two parts. Its first nodes are the tokens."""

    labels: Ints  # two a node; a dependency's are the same
    zones: Ints
    weights: Floats  # W = (I − A)⁻¹ − I


@compiled
def dependency_part(c: Columns, graphs: Graph, pair: int) -> Part:
    """A new node changes (I − A)⁻¹ by the outer product of what reaches it and what it reaches."""
    sentence, words = c.pair_sentence[pair], token_labels(c, pair, c.word)
    ahead, off_path = shortest_paths(c, sentence_graph(c, graphs, pair), pair)
    first, tokens = c.edge_starts[sentence], len(words)
    n = tokens + c.edge_starts[sentence + 1] - first
    labels, zones, reach = np.zeros((n, 2), np.int64), np.zeros(n, np.int32), np.zeros((n, n))
    for t in range(tokens):
        labels[t, 0], labels[t, 1] = words[t], c.tag[c.token_starts[sentence] + t]
        zones[t], reach[t, t] = off_path[t] == 0, 1
    for node in range(tokens, n):
        edge = first + node - tokens
        g, d = c.governor[edge], c.dependent[edge]
        if reach[d, g]:  # it would close a cycle
            continue
        labels[node, 0] = labels[node, 1] = c.edge_label[edge]
        zones[node] = off_path[g] + off_path[d] == 0 and abs(ahead[g] - ahead[d]) == 1
        weight = STRONG if zones[node] == ON_PATH else WEAK
        for target in range(node):
            reach[node, target] = weight * reach[d, target]
        reach[node, node] = 1
        for source in range(node):
            into = reach[source, g] * weight
            if into:
                for target in range(node + 1):
                    reach[source, target] += into * reach[node, target]
    for node in range(n):
        reach[node, node] = 0
    return Part(labels, zones, reach)


@compiled
def linear_part(labels: Ints) -> Part:
    n = len(labels)
    zones, weights = np.full(n, BETWEEN, np.int32), np.zeros((n, n))
    for zone, t, step in ((BEFORE, 0, 1), (AFTER, n - 1, -1)):
        while not OTHER < labels[t, 0] < NO_ROLE:  # until a candidate
            zones[t], t = zone, t + step
    for i in range(n):
        weight = 1.0
        for j in range(i + 1, n):
            weights[i, j] = weight = weight * STRONG
    return Part(labels, zones, weights)


@compiled
def label_pairs(part: Part, symbols: Ints, tuples: Ints, values: Floats, count: int) -> int:
    """Write the part's features from place `count` on, and return the new count."""
    labels, zones, weights = part
    for a in range(len(zones)):
        for b in range(len(zones)):
            if weights[a, b]:
                for i in range(1 + (labels[a, 0] != labels[a, 1])):
                    for j in range(1 + (labels[b, 0] != labels[b, 1])):
                        symbols[2 * count], symbols[2 * count + 1] = labels[a, i], labels[b, j]
                        tuples[count, 0], tuples[count, 1] = zones[a], zones[b]
                        tuples[count, 2], tuples[count, 3] = 2 * count, 2 * count + 2
                        values[count] = weights[a, b]
                        count += 1
    return count


@compiled
def extract(c: Columns, graphs: Graph, pairs: Ints) -> Features:
    """A pair has thousands of features, so they go straight into arrays of a known size."""
    parts, room = [], 0
    for pair in pairs:
        sentence, part = c.pair_sentence[pair], dependency_part(c, graphs, pair)
        tokens = c.token_starts[sentence + 1] - c.token_starts[sentence]
        parts.append(part)
        parts.append(linear_part(part.labels[:tokens]))
        room += 2 * tokens**2
        for weight in part.weights.ravel():
            room += 4 * (weight != 0)
    symbols, tuples, values = (
        np.empty(2 * room, np.int64),
        np.empty((room, 4), np.int32),
        np.empty(room),
    )
    starts, count = np.zeros(len(pairs) + 1, np.int64), 0
    for number, part in enumerate(parts):
        starts[number // 2 + 1] = count = label_pairs(part, symbols, tuples, values, count)
    return Features(starts, symbols[: 2 * count], tuples[:count], values[:count])


@dataclass(frozen=True, kw_only=True)
class AllPaths(FeatureMap):
    """A feature is two labels, and its value the largest total weight of the paths between them."""

    name = "apg"

    @property
    def needs(self) -> tuple[str, ...]:
        return ("dependencies",)

    @property
    def takes_largest(self) -> bool:
        return True

    def runs(self, parses: Parses) -> list[Ints]:
        return batches(parses.lengths**2, 50_000)

    def extractor(self, parses: Parses) -> Extractor:
        c = parses.columns
        sizes = np.maximum(parses.lengths, np.diff(c.edge_starts)[c.pair_sentence] // 3)
        for pair in np.flatnonzero(sizes > APG_TOKENS)[:1]:
            fault = f"is past this kernel's limit of {APG_TOKENS:,} tokens. Split its sentence."
            raise PairError(int(pair), fault)
        graphs = graph_of(c)
        return lambda pairs: extract(c, graphs, pairs)

    def feature_name(self, group: int, detail: int, symbols: list[str]) -> str:
        return f"{ZONES[group]}{symbols[0]} … {ZONES[detail]}{symbols[1]}"
