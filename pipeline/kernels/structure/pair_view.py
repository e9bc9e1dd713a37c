"""One pair's words and shortest path, with the classes of words and edges that `cues` reads."""

import functools
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Ints
from pipeline.kernels.structure.graphs import FAR, Graph, sentence_graph, shortest_paths
from pipeline.kernels.structure.symbols import AGAINST, OTHER, roles_of
from pipeline.parsing.parses import Columns
from pipeline.runtime.jit import compiled

# What a string is, as a tag, a stem or an edge label.
VERB, FUNCTION_TAG, LIST_TAG, JOINER, NEGATION, LINKING_EDGE = (1 << bit for bit in range(6))
LIST_TAGS = {",", ":", "CC", "(", ")", "-LRB-", "-RRB-"}
JOINERS = {"/", "-", "(", ")"}
NEGATIONS = {"neg", "no", "not", "neither"}
LINKING_EDGES = ("conj", "appos", "nn", "amod", "dep", "abbrev")


@functools.lru_cache(50_000)
def flags_of(text: str) -> int:
    conditions = {
        VERB: text.startswith("VB"),
        FUNCTION_TAG: text.startswith(("VB", "IN", "TO", "CC", "WD")) or not text[:1].isalpha(),
        LIST_TAG: text in LIST_TAGS,
        JOINER: text in JOINERS,
        NEGATION: text in NEGATIONS,
        LINKING_EDGE: text.startswith(LINKING_EDGES),
    }
    return sum(flag for flag, holds in conditions.items() if holds)


class View(NamedTuple):
    """One pair in its sentence."""

    graph: Graph
    roles: Ints
    words: Ints  # each token's stem, or OTHER in any mention
    tags: Ints
    flags: Ints  # by string
    first: Ints  # the candidates' tokens
    second: Ints
    path: Ints  # the tokens of one shortest path; empty if there is none
    edges: Ints  # the labels along it


@compiled
def view_of(c: Columns, graphs: Graph, flags: Ints, pair: int) -> View:
    """View a pair. Of several shortest paths, take the one whose edges come first in the graph."""
    graph = sentence_graph(c, graphs, pair)
    roles = roles_of(c, pair)
    origin = c.token_starts[c.pair_sentence[pair]]
    words, tags = np.empty(len(roles), np.int64), np.empty(len(roles), np.int64)
    ahead, off_path = shortest_paths(c, graph, pair)
    path, edges = np.empty(len(roles), np.int64), np.empty(len(roles), np.int64)
    length = 0
    for token in range(len(roles)):
        words[token] = OTHER if roles[token] else c.stem[origin + token]
        tags[token] = c.tag[origin + token]
        if ahead[token] == 0 and off_path[token] < FAR:
            path[0] = token
            length = 1
    step = graph.starts[path[0]] if length else 0
    while length and step < graph.starts[path[length - 1] + 1]:
        target = graph.target[step]
        if off_path[target] == 0 and ahead[target] == length:
            edges[length - 1] = graph.label[step]
            path[length] = target
            length += 1
            step = graph.starts[target]
        else:
            step += 1
    first, second = c.pair_first[pair], c.pair_second[pair]
    return View(
        graph,
        roles,
        words,
        tags,
        flags,
        c.member[c.member_starts[first] : c.member_starts[first + 1]],
        c.member[c.member_starts[second] : c.member_starts[second + 1]],
        path[:length],
        edges[: max(length - 1, 0)],
    )


@compiled
def word_is(view: View, token: int, flag: int) -> bool:
    return bool(view.words[token] >= 0 and view.flags[view.words[token]] & flag != 0)


@compiled
def tag_is(view: View, token: int, flag: int) -> bool:
    return bool(view.flags[view.tags[token]] & flag != 0)


@compiled
def is_top(view: View, index: int) -> bool:
    """Tell whether the path's token at this index has no governor on the path."""
    from_left = index > 0 and view.edges[index - 1] < AGAINST
    from_right = index < len(view.edges) and view.edges[index] >= AGAINST
    return not (from_left or from_right)
