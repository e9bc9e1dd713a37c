"""The label sequence of a shortest path, which the kernels of Erkan et al. (2007) compare."""

import numpy as np

from pipeline.arrays import Ints
from pipeline.kernels.engines.feature_map import Extractor
from pipeline.kernels.engines.features import Features, new_lists, packed
from pipeline.kernels.structure.graphs import (
    FAR,
    Graph,
    graph_of,
    sentence_graph,
    shortest_paths,
    token_labels,
)
from pipeline.kernels.structure.symbols import AGAINST, UNMARKED
from pipeline.parsing.parses import Columns, Parses
from pipeline.runtime.jit import compiled


@compiled
def step_rank(edge: int, label: int, alphabetical: Ints) -> tuple[int, int]:
    """Rank a step by its edge, along before against, and then by its token, roles before words."""
    edge_rank = 2 * alphabetical[edge & UNMARKED] + (edge >= AGAINST)
    return edge_rank, -label - FAR if label < 0 else alphabetical[label]


@compiled
def extract(c: Columns, graphs: Graph, pairs: Ints, alphabetical: Ints) -> Features:
    """Emit one feature for each label, in order, of the shortest path that sorts first."""
    starts, symbols, emitted = new_lists()
    for pair in pairs:
        graph = sentence_graph(c, graphs, pair)
        labels = token_labels(c, pair, c.stem)
        ahead, off_path = shortest_paths(c, graph, pair)
        # The frontier holds the ends of all paths that have tied so far.
        frontier = [t for t in range(len(labels)) if ahead[t] == 0 and off_path[t] < FAR]
        begin = len(symbols)
        if frontier:
            symbols.append(labels[frontier[0]])
        while frontier:
            best_rank = (FAR * FAR, FAR * FAR)
            best_edge = 0
            reached = frontier[:0]
            for token in frontier:
                for step in range(graph.starts[token], graph.starts[token + 1]):
                    target = graph.target[step]
                    if off_path[target] or ahead[target] != ahead[token] + 1:
                        continue
                    rank = step_rank(graph.label[step], labels[target], alphabetical)
                    if rank < best_rank:
                        best_rank = rank
                        best_edge = graph.label[step]
                        reached.clear()
                    if rank == best_rank and target not in reached:
                        reached.append(target)
            if reached:
                symbols.append(best_edge)
                symbols.append(labels[reached[0]])
            frontier = reached
        for index in range(begin, len(symbols)):
            emitted.append((0, 0, index, index + 1, 1.0))
        starts.append(len(emitted))
    return packed(starts, symbols, emitted)


def path_extractor(parses: Parses) -> Extractor:
    """Return the function that extracts the labels of some pairs' paths."""
    graphs = graph_of(parses.columns)
    alphabetical = np.argsort(sorted(range(len(parses.strings)), key=parses.strings.__getitem__))
    return lambda pairs: extract(parses.columns, graphs, pairs, alphabetical)
