"""Slow versions of the kernels that follow docs/kernels.md word for word.

They share no code with the package. An instance is (parse, first mention, second mention).
Roles are 1-tuples, so that no word can equal one.
"""

import functools
import itertools
import math
import re
from collections import Counter

import networkx as nx
import numpy as np
from nltk import edit_distance, ngrams

ROLES = ["first", "second", "both", "other"]


def gram(kernel, parses):
    instances = [(parse, *pair) for parse in parses for pair in parse.pairs]
    view, compare = KERNELS[kernel.name]
    views = [view(instance, kernel) for instance in instances]
    matrix = np.array([[compare(x, y, kernel) for y in views] for x in views], float)
    if kernel.parameters.get("typed"):
        types = [[parse.mention_types[m] for m in pair] for parse, *pair in instances]
        matrix *= [[x == y for y in types] for x in types]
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


def sst(x, y, kernel):
    def delta(a, b):
        if not a[1] or (a[0], [c[0] for c in a[1]]) != (b[0], [c[0] for c in b[1]]):
            return 0
        return kernel.decay * math.prod(1 + delta(*two) for two in zip(a[1], b[1], strict=True))

    return sum(delta(a, b) for a in x for b in y)


def pt(x, y, kernel):
    @functools.cache
    def delta(a, b):
        if a[0] != b[0]:
            return 0
        total = kernel.decay**2
        for length in range(1, len(a[1]) + 1):
            for i in itertools.combinations(range(len(a[1])), length):
                for j in itertools.combinations(range(len(b[1])), length):
                    skipped = i[-1] - i[0] + j[-1] - j[0] - 2 * (length - 1)
                    matched = (delta(a[1][m], b[1][n]) for m, n in zip(i, j, strict=True))
                    total += kernel.decay**skipped * math.prod(matched)
        return kernel.mu * total

    return sum(delta(a, b) for a in x for b in y)


def tree_paths(instance, kernel):
    graph, labels = nx.Graph(), []

    def add(tree):
        number = len(labels)
        labels.append(tree[0])
        graph.add_node(number)
        graph.add_edges_from([(number, add(child)) for child in tree[1]])
        return number

    for root in tree_nodes(instance)[-1:]:
        add(root)
    paths = [p for a, own in nx.all_pairs_shortest_path(graph) for b, p in own.items() if a <= b]
    sequences = (tuple(labels[node] for node in path) for path in paths if len(path) == kernel.q)
    return Counter(frozenset((sequence, sequence[::-1])) for sequence in sequences)


def first_path(instance, kernel):
    def order(label):
        if isinstance(label, str):
            return 1, label
        return (label[0], not label[1]) if len(label) == 2 else (0, ROLES.index(label[0]))

    found = [labels for path in anchored_graph(instance)[1] for labels in spellings(instance, path)]
    return min(found, key=lambda labels: list(map(order, labels)), default=())


def edit(x, y, kernel):
    return math.exp(-kernel.gamma * edit_distance(x, y) / max(len(x), len(y))) if x and y else 0


def all_paths(instance, kernel):
    parse, first, second = instance
    paths, graph = anchored_graph(instance)[1], nx.DiGraph()
    steps = [set(step) for path in paths for step in itertools.pairwise(path)]
    candidates = parse.mentions[first] + parse.mentions[second]
    for t, word in enumerate(parse.words):
        labels = role(instance, t) or word, parse.tags[t]
        zone = "before" if t < min(candidates) else "after" if t > max(candidates) else "between"
        graph.add_node(t, labels=[(label, any(t in path for path in paths)) for label in labels])
        graph.add_node(("linear", t), labels=[(label, zone) for label in labels])
        if t:
            graph.add_edge(("linear", t - 1), ("linear", t), weight=0.9)
    for n, (g, d, label) in enumerate(parse.edges):
        if not nx.has_path(graph, d, g):
            graph.add_node(("edge", n), labels=[(label, {g, d} in steps)])
            nx.add_path(graph, [g, ("edge", n), d], weight=0.9 if {g, d} in steps else 0.3)
    identity = np.eye(len(graph))
    W = np.linalg.inv(identity - nx.to_numpy_array(graph)) - identity
    labels, features = [labels for _, labels in graph.nodes(data="labels")], Counter()
    for i, j in np.argwhere(W > 1e-14):
        for two in itertools.product(labels[i], labels[j]):
            features[two] = max(features[two], W[i, j])
    return features


def mention_features(instance, kernel):
    parse, *pair = instance
    types = [parse.mention_types[m] for m in pair]
    names = [parse.mention_names[m].lower() for m in pair]
    ids = [frozenset(parse.mention_concepts[m].split(",")) - {"", "-"} for m in pair]
    words = [re.findall("[a-z0-9]+", name) for name in names]
    features = {("types", *types), ("names", *names)}
    for n in (0, 1):
        features |= {(n, "type", types[n]), (n, "name", names[n]), (n, "end", names[n][-3:])}
        features |= {(n, "last", word) for word in words[n][-1:]}
        features |= {(n, "id", concept) for concept in ids[n]}
    letters = ["".join(each) for each in words]
    initials = ["".join(word[0] for word in each) if len(each) > 1 else None for each in words]
    likenesses = {
        "same": names[0] == names[1] or (letters[0] and letters[0] == letters[1]),
        "nested": names[0] in names[1] or names[1] in names[0],
        "initials": letters[0] == initials[1] or letters[1] == initials[0],
        "overlap": set(words[0]) & set(words[1]),
        "different": True,
    }
    features.add(next(likeness for likeness, holds in likenesses.items() if holds))
    if all(ids):
        features |= {frozenset(ids), ("ids", ids[0] == ids[1], bool(ids[0] & ids[1]))}
    return Counter(features)


def subwords(instance, kernel):
    parse, *candidates = instance
    graph, paths = anchored_graph(instance)
    sources = {t for tokens in (*paths, *(parse.mentions[m] for m in candidates)) for t in tokens}
    distances = nx.multi_source_dijkstra_path_length(graph, sources, cutoff=kernel.reach)
    features = {}
    for token, distance in distances.items():
        if role(instance, token) is None and len(parse.words[token]) <= 40:
            for letters in ngrams(f"<{parse.words[token].lower()}>", kernel.n):
                features[letters] = max(features.get(letters, 0), kernel.decay**distance)
    return features


KERNELS = {
    "subword": (subwords, dot),
    "mentions": (mention_features, dot),
    "sl": (sl_contexts, lambda x, y, kernel: sum(map(cosine, x, y))),
    "st": (tree_nodes, st),
    "kbsps": (walks, kbsps),
    "sst": (tree_nodes, sst),
    "pt": (tree_nodes, pt),
    "spt": (tree_paths, dot),
    "cosine": (first_path, lambda x, y, kernel: cosine(Counter(x), Counter(y))),
    "edit": (first_path, edit),
    "apg": (all_paths, dot),
}
