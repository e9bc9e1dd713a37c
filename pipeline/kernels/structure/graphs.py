"""The dependency graph as the graph kernels see it: anchors, distances and shortest paths."""

from typing import NamedTuple

import numpy as np

from pipeline.arrays import Ints
from pipeline.kernels.structure.symbols import AGAINST, ALONG, roles_of
from pipeline.parsing.parses import Columns
from pipeline.runtime.jit import compiled

FAR = 1 << 20  # the distance to a token that cannot be reached


class Graph(NamedTuple):
    """Each edge from both of its ends. Token t has steps from `starts[t]` to `starts[t + 1]`."""

    starts: Ints
    target: Ints  # counted within the sentence
    label: Ints  # marked ALONG from the governor, AGAINST from the dependent


def graph_of(c: Columns) -> Graph:
    """Build the graphs of all sentences, without self loops."""
    origins = np.repeat(c.token_starts[:-1], np.diff(c.edge_starts))
    is_real = np.tile(c.governor != c.dependent, 2)
    source = np.concatenate((origins + c.governor, origins + c.dependent))[is_real]
    target = np.concatenate((c.dependent, c.governor))[is_real]
    label = np.concatenate((c.edge_label + ALONG, c.edge_label + AGAINST))[is_real]
    order = np.argsort(source, kind="stable")
    starts = np.bincount(source + 1, minlength=len(c.word) + 1).cumsum()
    return Graph(starts, target[order], label[order])


@compiled
def sentence_graph(c: Columns, graph: Graph, pair: int) -> Graph:
    """Pick the graph of the pair's sentence out of those of all."""
    sentence = c.pair_sentence[pair]
    starts = graph.starts[c.token_starts[sentence] : c.token_starts[sentence + 1] + 1]
    return Graph(starts, graph.target, graph.label)


@compiled
def token_labels(c: Columns, pair: int, words: Ints) -> Ints:
    """Give each token its role or, without one, its entry in a column such as the stems."""
    roles = roles_of(c, pair)
    origin = c.token_starts[c.pair_sentence[pair]]
    labels = np.empty(len(roles), np.int64)
    for token, role in enumerate(roles):
        labels[token] = role or words[origin + token]
    return labels


@compiled
def anchor_of(c: Columns, graph: Graph, mention: int) -> int:
    """Find the last token with an edge and no governor in the mention, or else the last."""
    members = c.member[c.member_starts[mention] : c.member_starts[mention + 1]]
    for token in members[::-1]:
        is_head = graph.starts[token] < graph.starts[token + 1]
        for step in range(graph.starts[token], graph.starts[token + 1]):
            for member in members:
                if graph.label[step] >= AGAINST and graph.target[step] == member:
                    is_head = False
        if is_head:
            return int(token)
    return int(members[-1])


@compiled
def breadth_first(graph: Graph, distances: Ints) -> Ints:
    """Fill in, in place, the distances from the tokens at 0. The rest must start as FAR."""
    queue = np.empty(len(distances), np.int32)
    count = 0
    for token in range(len(distances)):
        if distances[token] == 0:
            queue[count] = token
            count += 1
    done = 0
    while done < count:
        token = queue[done]
        done += 1
        for step in range(graph.starts[token], graph.starts[token + 1]):
            if distances[graph.target[step]] == FAR:
                distances[graph.target[step]] = distances[token] + 1
                queue[count] = graph.target[step]
                count += 1
    return distances


@compiled
def distances_from(graph: Graph, token: int) -> Ints:
    distances = np.full(len(graph.starts) - 1, FAR, np.int32)
    distances[token] = 0
    return breadth_first(graph, distances)


@compiled
def shortest_paths(c: Columns, graph: Graph, pair: int) -> tuple[Ints, Ints]:
    """Give each token its distance from the first anchor, and 0 on a shortest path or else FAR.

    `graph` is that of the pair's sentence. Disconnected anchors have no path.
    """
    second = anchor_of(c, graph, c.pair_second[pair])
    ahead = distances_from(graph, anchor_of(c, graph, c.pair_first[pair]))
    off_path = distances_from(graph, second)
    length = ahead[second]
    for token in range(len(ahead)):
        off_path[token] = 0 if ahead[token] + off_path[token] == length < FAR else FAR
    return ahead, off_path


def path_tokens(c: Columns, graphs: Graph, pair: int) -> dict[int, int]:
    """Map the tokens on the pair's shortest paths to their distances from the first anchor."""
    ahead, off_path = shortest_paths(c, sentence_graph(c, graphs, pair), pair)
    tokens = np.flatnonzero(off_path == 0).tolist()
    return {token: int(ahead[token]) for token in sorted(tokens, key=lambda t: ahead[t])}


def one_shortest_path(c: Columns, graphs: Graph, pair: int) -> list[int]:
    """List the tokens along one shortest path. At a fork it takes the leftmost token."""
    graph = sentence_graph(c, graphs, pair)
    distances = path_tokens(c, graphs, pair)
    path: list[int] = []
    choices = list(distances)[:1]
    while choices:
        token = min(choices)
        path.append(token)
        neighbours = graph.target[graph.starts[token] : graph.starts[token + 1]].tolist()
        choices = [other for other in neighbours if distances.get(other) == len(path)]
    return path
