"""The all-paths graph kernel (Airola et al. 2008), with the maximum of its erratum."""

from dataclasses import dataclass

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.jit import compiled
from pipeline.kernels.feature_map import Extractor, FeatureMap
from pipeline.kernels.features import Emitted, Features, new_lists, packed
from pipeline.kernels.graphs import Graph, graph_of, sentence_graph, shortest_paths, token_labels
from pipeline.kernels.kernel import PairError
from pipeline.kernels.symbols import NO_ROLE, OTHER
from pipeline.limits import APG_TOKENS
from pipeline.parsing.parses import Columns, Parses

STRONG, WEAK = 0.9, 0.3
ZONES = ("", "path:", "before:", "between:", "after:")
OFF_PATH, ON_PATH, BEFORE, BETWEEN, AFTER = range(5)

# A node: its two labels, its zone, the tokens that paths reach it through and leave it through,
# and the weight of those two steps. A dependency's two labels are the same.
Node = tuple[int, int, int, int, int, float]


@compiled
def emit_label_pairs(
    a: Node, b: Node, weight: float, symbols: list[int], emitted: list[Emitted]
) -> None:
    for i in range(1 + (a[0] != a[1])):
        for j in range(1 + (b[0] != b[1])):
            emitted.append((a[2], b[2], len(symbols), len(symbols) + 2, weight))
            symbols.append(a[1] if i else a[0])
            symbols.append(b[1] if j else b[0])


@compiled
def dependency_part(c: Columns, graphs: Graph, pair: int, words: Ints) -> tuple[list[Node], Floats]:
    """Its nodes, and (I − A)⁻¹ between tokens, which each new edge changes by an outer product."""
    sentence, n = c.pair_sentence[pair], len(words)
    ahead, off_path = shortest_paths(c, sentence_graph(c, graphs, pair), pair)
    tags, reach = c.tag[c.token_starts[sentence] :], np.eye(n)
    nodes = [(words[t], np.int64(tags[t]), np.int64(off_path[t] == 0), t, t, 1.0) for t in range(n)]
    for edge in range(c.edge_starts[sentence], c.edge_starts[sentence + 1]):
        g, d, label = (
            np.int64(c.governor[edge]),
            np.int64(c.dependent[edge]),
            np.int64(c.edge_label[edge]),
        )
        if reach[d, g] == 0:  # else it would close a cycle
            on_path = off_path[g] + off_path[d] == 0 and abs(ahead[g] - ahead[d]) == 1
            weight = STRONG if on_path else WEAK
            nodes.append((label, label, np.int64(on_path), g, d, weight))  # type: ignore[arg-type]
            for source in range(n):
                if reach[source, g]:
                    for target in range(n):
                        reach[source, target] += reach[source, g] * weight**2 * reach[d, target]
    return nodes, reach  # type: ignore[return-value]


@compiled
def extract(c: Columns, graphs: Graph, pairs: Ints) -> Features:
    starts, symbols, emitted = new_lists()
    for pair in pairs:
        words = token_labels(c, pair, c.word)
        nodes, reach = dependency_part(c, graphs, pair, words)
        for i, a in enumerate(nodes):
            for j, b in enumerate(nodes):
                if i != j and reach[a[4], b[3]]:
                    emit_label_pairs(a, b, a[5] * reach[a[4], b[3]] * b[5], symbols, emitted)
        candidates = [t for t in range(len(words)) if OTHER < words[t] < NO_ROLE]
        for t in range(len(words)):  # the linear part has the same labels in other zones
            zone = BEFORE if t < candidates[0] else BETWEEN if t <= candidates[-1] else AFTER
            nodes[t] = (nodes[t][0], nodes[t][1], zone, t, t, 1.0)
        for i in range(len(words)):
            weight = 1.0
            for j in range(i + 1, len(words)):
                weight *= STRONG
                emit_label_pairs(nodes[i], nodes[j], weight, symbols, emitted)
        starts.append(len(emitted))
    return packed(starts, symbols, emitted)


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

    def costs(self, parses: Parses) -> Ints:
        return parses.lengths**2 // 2

    def extractor(self, parses: Parses) -> Extractor:
        for pair in np.flatnonzero(parses.lengths > APG_TOKENS)[:1]:
            fault = f"is past this kernel's limit of {APG_TOKENS:,} tokens. Split its sentence."
            raise PairError(int(pair), fault)
        graphs = graph_of(parses.columns)
        return lambda pairs: extract(parses.columns, graphs, pairs)

    def feature_name(self, group: int, detail: int, symbols: list[str]) -> str:
        return f"{ZONES[group]}{symbols[0]} … {ZONES[detail]}{symbols[1]}"
