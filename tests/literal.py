"""Slow versions of the kernels that follow docs/kernels.md word for word.

They share no code with the package. An instance is (parse, first mention, second mention).
Roles are 1-tuples, so that no word can equal one.
"""

import itertools
import math
import re
from collections import Counter

import networkx as nx
import numpy as np


def gram(kernel, parses):
    instances = [(parse, *pair) for parse in parses for pair in parse.pairs]
    view, compare = KERNELS[kernel.name]
    views = [view(instance, kernel) for instance in instances]
    matrix = np.array([[compare(x, y, kernel) for y in views] for x in views], float)
    if kernel.parameters.get("normalize"):
        scale = np.sqrt(np.outer(matrix.diagonal(), matrix.diagonal()))
        matrix = np.divide(matrix, scale, out=np.zeros_like(matrix), where=scale > 0)
    return matrix


def role(instance, *tokens):
    parse, first, second = instance
    inside = {n for n, mention in enumerate(parse.mentions) if set(mention) & set(tokens)}
    if {first, second} <= inside:
        return ("both",)
    if first in inside or second in inside:
        return ("first",) if first in inside else ("second",)
    return ("other",) if inside else None


def dot(x, y, kernel=None):
    return sum(value * y.get(feature, 0) for feature, value in x.items())


def cosine(x, y):
    return dot(x, y) / math.sqrt(dot(x, x) * dot(y, y)) if x and y else 0


SHAPES = {
    "upper": r"[A-Z][A-Z-]*",
    "lower": r"[a-z][a-z-]*",
    "capitalised": r"[A-Z][a-z][a-z-]*",
    "punctuation": r"[!,.:;?]",
    "number": r"[+-]?([0-9]+|[0-9]*\.[0-9]+|[0-9]+\.)",
}


def sl_contexts(instance, kernel):
    parse, *candidates = instance
    places = []  # form, base, tag
    for token, word in enumerate(parse.words):
        tag = parse.tags[token]
        for mention in candidates:
            if parse.mentions[mention][0] == token:
                places.append((("candidate",), ("candidate",), tag))
        if role(instance, token) is None:
            places.append(
                (word, (parse.stems if kernel.base == "stem" else parse.lemmas)[token], tag)
            )
        elif role(instance, token) == ("other",) and any(m[0] == token for m in parse.mentions):
            places.append((("other",), ("other",), tag))
    i, j = (n for n, place in enumerate(places) if place[0] == ("candidate",))
    reach = len(places) if kernel.reach == "all" else kernel.reach
    wide = []
    for low, high in ((i - reach, j - 1), (i + 1, j - 1), (i + 1, j + reach)):
        bases = [base for n, (_, base, _) in enumerate(places) if low <= n <= high]
        grams = [
            tuple(bases[a : a + n])
            for n in range(1, kernel.n + 1)
            for a in range(len(bases) - n + 1)
        ]
        wide.append(Counter(set(grams) if kernel.binary else grams))
    near = []
    for centre in (i, j):
        features = set()
        for n, (form, base, tag) in enumerate(places):
            if abs(n - centre) <= kernel.window:
                shapes = [
                    s for s, p in SHAPES.items() if isinstance(form, str) and re.fullmatch(p, form)
                ]
                own = [("form", form), ("base", base), ("tag", tag), *shapes]
                features |= {(n - centre, feature) for feature in own}
        near.append(Counter(features))
    return {"both": wide + near, "global": wide, "local": near}[kernel.part]


def tree_nodes(instance, kernel=None):
    """Every node as (label, children), leaves included."""
    nodes, found = instance[0].nodes, []

    def build(place):
        node, children, child = nodes[place], [], place + 1
        while child < place + node.size:
            children.append(build(child))
            child += nodes[child].size
        label = (
            node.label if children else role(instance, *range(node.start, node.end)) or node.label
        )
        found.append((label, tuple(children)))
        return found[-1]

    if nodes:
        build(0)
    return found


def inner_nodes(tree):
    return bool(tree[1]) + sum(map(inner_nodes, tree[1]))


def st(x, y, kernel):
    return sum(kernel.decay ** inner_nodes(a) for a in x for b in y if a[1] and a == b)


def anchored_graph(instance):
    parse, *candidates = instance
    edges = [edge for edge in parse.edges if edge.governor != edge.dependent]
    graph = nx.Graph([edge[:2] for edge in edges])
    graph.add_nodes_from(range(len(parse.words)))
    anchors = []
    for mention in (parse.mentions[m] for m in candidates):
        governed = {dependent for governor, dependent, _ in edges if governor in mention}
        free = [token for token in mention if graph.degree(token) and token not in governed]
        anchors.append((free or mention)[-1])
    paths = list(nx.all_shortest_paths(graph, *anchors)) if nx.has_path(graph, *anchors) else []
    return graph, paths


def spellings(instance, path):
    """One label sequence for each choice among parallel edges."""
    parse = instance[0]
    options = [[role(instance, path[0]) or parse.stems[path[0]]]]
    for a, b in itertools.pairwise(path):
        steps = [(label, g == a) for g, d, label in parse.edges if {g, d} == {a, b}]
        options += [steps, [role(instance, b) or parse.stems[b]]]
    return itertools.product(*options)


def walks(instance, kernel):
    graph, paths = anchored_graph(instance)
    if not paths:
        return set()
    band = {n for path in paths for t in path for n in nx.ego_graph(graph, t, kernel.k)}
    distance = nx.shortest_path_length(graph, paths[0][0])
    return {
        labels
        for q in range(kernel.q_min, kernel.q_max + 1)
        for path in itertools.permutations(band, q)
        if nx.is_path(graph, path) and distance[path[0]] <= distance[path[-1]]
        for labels in spellings(instance, path)
    }


def walk_score(x, y, kernel):
    score = 0
    for place, (a, b) in enumerate(zip(x, y, strict=True)):
        kind = "d" if place % 2 else "e" if isinstance(a, tuple) or isinstance(b, tuple) else "l"
        if a == b:
            score += getattr(kernel, kind)
        elif kind in kernel.strict:
            return 0
    return score


def kbsps(x, y, kernel):
    combine = sum if kernel.combine == "sum" else max
    return sum(
        combine(
            [0] + [walk_score(a, b, kernel) for a in x for b in y if len(a) == len(b) == 2 * q - 1]
        )
        for q in range(kernel.q_min, kernel.q_max + 1)
    )


KERNELS = {
    "sl": (sl_contexts, lambda x, y, kernel: sum(map(cosine, x, y))),
    "st": (tree_nodes, st),
    "kbsps": (walks, kbsps),
}
