"""Show a parse in the forms that people and other tools know."""

import re
from collections import defaultdict
from collections.abc import Iterator

import networkx as nx
from nltk import Tree

from pipeline.parsing.parses import Node, Parse

PENN_ESCAPES = {"(": "-LRB-", ")": "-RRB-"}


def tree_view(parse: Parse) -> Tree | None:
    """Return the constituency tree as NLTK's, or None if the parser gave none."""
    nodes = iter(parse.nodes)

    def build(node: Node) -> Tree | str:
        if node.size == 1:
            return node.label
        children = []
        remaining = node.size - 1
        while remaining:
            child = next(nodes)
            children.append(build(child))
            remaining -= child.size
        return Tree(node.label, children)

    return build(next(nodes)) if parse.nodes else None


def graph_view(parse: Parse) -> nx.MultiDiGraph:
    """Return the collapsed graph, with edges from governor to dependent between token numbers."""
    graph = nx.MultiDiGraph()
    for token, (word, tag) in enumerate(zip(parse.words, parse.tags, strict=True)):
        graph.add_node(token, word=word, tag=tag)
    for governor, dependent, label in parse.edges:
        graph.add_edge(governor, dependent, label=label)
    return graph


def penn_brackets(parse: Parse) -> str:
    """Write the tree on one line, with the Penn Treebank's escapes and with _ for a space."""

    def escaped(label: str) -> str:
        return re.sub(r"[()\s]", lambda match: PENN_ESCAPES.get(match[0], "_"), label)

    nodes = [node._replace(label=escaped(node.label)) for node in parse.nodes]
    tree = tree_view(parse._replace(nodes=nodes))
    return "(ROOT)" if tree is None else tree.pformat(margin=2**31)


def graph_roots(parse: Parse) -> list[int]:
    """Return tokens from which the whole collapsed graph can be reached.

    They are the tokens without a governor, and one token of each cycle that has none outside it.
    """
    components = nx.condensation(nx.DiGraph(graph_view(parse)))
    sources = [component for component, degree in components.in_degree if degree == 0]
    return [min(components.nodes[source]["members"]) for source in sources]


def conllu_lines(parse: Parse, identifier: str, text: str) -> Iterator[str]:
    """Write CoNLL-U, with any basic tree in HEAD and DEPREL, and the collapsed graph in DEPS.

    The format wants every token to be reachable in DEPS, so the graph's roots have `0:root`.
    """

    def cell(value: str) -> str:
        return " ".join(value.split()) or "_"

    incoming = defaultdict(list)
    for token in graph_roots(parse):
        incoming[token].append("0:root")
    for governor, dependent, label in sorted(parse.edges):
        incoming[dependent].append(f"{governor + 1}:{cell(label).replace('|', '_')}")
    yield f"# sent_id = {cell(identifier)}"
    yield f"# text = {cell(text)}"
    for token, (start, end) in enumerate(parse.spans):
        relation = parse.relations[token]
        no_space = "SpaceAfter=No|" if text[end : end + 1].strip() else ""
        cells = {
            "ID": str(token + 1),
            "FORM": parse.words[token],
            "LEMMA": parse.lemmas[token],
            "UPOS": "",
            "XPOS": parse.tags[token],
            "FEATS": "",
            "HEAD": str(parse.heads[token] + 1) if relation else "",
            "DEPREL": relation,
            "DEPS": "|".join(incoming[token]),
            "MISC": f"{no_space}TokenRange={start}:{end}",
        }
        yield "\t".join(map(cell, cells.values()))
    yield ""
