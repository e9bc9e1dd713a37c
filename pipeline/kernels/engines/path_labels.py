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
def extract(c: Columns, graphs: Graph, pairs: Ints, order: Ints) -> Features:
    """One feature a label, in path order. `order` ranks the corpus's strings alphabetically.

    Of several paths this takes the one that sorts first: roles before words, along before against.
    """
    starts, symbols, emitted = new_lists()
    for pair in pairs:
        graph, labels = sentence_graph(c, graphs, pair), token_labels(c, pair, c.stem)
        ahead, off_path = shortest_paths(c, graph, pair)
        frontier = [t for t in range(len(labels)) if ahead[t] == 0 and off_path[t] < FAR]
        begin = len(symbols)
        for token in frontier:
            symbols.append(labels[token])
        while frontier:
            best, best_step, tokens, frontier = (FAR * FAR, FAR * FAR), -1, frontier, frontier[:0]
            for token in tokens:
                for step in range(graph.starts[token], graph.starts[token + 1]):
                    to, edge = graph.target[step], graph.label[step]
                    if off_path[to] == 0 and ahead[to] == ahead[token] + 1:
                        word = -labels[to] - FAR if labels[to] < 0 else order[labels[to]]
                        key = (2 * order[edge & UNMARKED] + (edge >= AGAINST), word)
                        if key < best:
                            best, best_step, frontier = key, step, frontier[:0]
                        if key == best and to not in frontier:
                            frontier.append(to)
            if frontier:
                symbols.append(graph.label[best_step])
                symbols.append(labels[frontier[0]])
        for place in range(begin, len(symbols)):
            emitted.append((0, 0, place, place + 1, 1.0))
        starts.append(len(emitted))
    return packed(starts, symbols, emitted)


def path_extractor(parses: Parses) -> Extractor:
    graphs = graph_of(parses.columns)
    order = np.argsort(sorted(range(len(parses.strings)), key=parses.strings.__getitem__))
    return lambda pairs: extract(parses.columns, graphs, pairs, order)
