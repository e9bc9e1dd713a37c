"""Enumerate the simple paths of a graph, for the spectrum kernels."""

import numpy as np

from pipeline.arrays import Bools, Ints
from pipeline.kernels.blocks import PairError
from pipeline.kernels.engines.features import Emitted, Features
from pipeline.kernels.structure.graphs import Graph
from pipeline.limits import PAIR_WALKS
from pipeline.runtime.jit import compiled


@compiled
def emit_paths(
    graph: Graph,
    labels: Ints,
    allowed: Bools,
    rank: Ints,
    q_min: int,
    q_max: int,
    symbols: list[int],
    emitted: list[Emitted],
) -> bool:
    """Emit, in group q, each path of q allowed nodes whose end ranks no lower than its start.

    Edge labels, if the graph has them, go between the nodes'. Returns False past the limit.
    """
    path = np.empty(q_max, np.int64)
    steps = np.empty(q_max, np.int64)  # the step last taken from each node of the path
    tried = 0
    for start in range(len(labels)):
        if not allowed[start]:
            continue
        path[0] = start
        q = 1
        arrived = True
        while q:  # depth first
            node = path[q - 1]
            if arrived:
                tried += 1
                if tried > PAIR_WALKS:
                    return False
                if q >= q_min and rank[start] <= rank[node]:
                    begin = len(symbols)
                    for i in range(q):
                        symbols.append(labels[path[i]])
                        if i < q - 1 and len(graph.label):
                            symbols.append(graph.label[steps[i]])
                    emitted.append((q, 0, begin, len(symbols), 1.0))
                steps[q - 1] = graph.starts[node] - 1
            steps[q - 1] += 1
            if q == q_max or steps[q - 1] == graph.starts[node + 1]:
                q -= 1
                arrived = False
                continue
            path[q] = graph.target[steps[q - 1]]
            arrived = allowed[path[q]]
            for i in range(q):
                arrived &= path[i] != path[q]
            if arrived:
                q += 1
    return True


def within_limit(features: Features, pairs: Ints, remedy: str) -> Features:
    """Return the features, unless their extractor stopped at a pair that has too many paths."""
    if len(features.starts) <= len(pairs):
        fault = f"is past the limit of {PAIR_WALKS:,} walks. {remedy}"
        raise PairError(int(pairs[len(features.starts) - 1]), fault)
    return features
