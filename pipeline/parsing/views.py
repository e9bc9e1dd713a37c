"""A parse in the forms that people and other tools know."""

import re
from collections import defaultdict
from collections.abc import Iterator

import networkx as nx
from nltk import Tree

from pipeline.parsing.parses import Node, Parse
from pipeline.parsing.syntax import NO_HEAD

PENN_ESCAPES = {"(": "-LRB-", ")": "-RRB-"}


def tree_view(parse: Parse) -> Tree | None:
    nodes = iter(parse.nodes)

    def build(node: Node) -> Tree | str:
        if node.size == 1:
            return node.label
        children, left = [], node.size - 1
        while left:
            child = next(nodes)
            children.append(build(child))
            left -= child.size
        return Tree(node.label, children)

    return build(next(nodes)) if parse.nodes else None


def graph_view(parse: Parse) -> nx.MultiDiGraph:
    """The collapsed graph. Nodes are token numbers; edges run from governor to dependent."""
    graph = nx.MultiDiGraph()
    for token, (word, tag) in enumerate(zip(parse.words, parse.tags, strict=True)):
        graph.add_node(token, word=word, tag=tag)
    for governor, dependent, label in parse.edges:
        graph.add_edge(governor, dependent, label=label)
    return graph


def penn_brackets(parse: Parse) -> str:
    """One line. Brackets in words are escaped as in the Penn Treebank, and spaces become _."""

    def escaped(label: str) -> str:
        return re.sub(r"[()\s]", lambda match: PENN_ESCAPES.get(match[0], "_"), label)

    nodes = [node._replace(label=escaped(node.label)) for node in parse.nodes]
    tree = tree_view(parse._replace(nodes=nodes))
    return "(ROOT)" if tree is None else tree.pformat(margin=2**31)


def conllu_lines(parse: Parse, identifier: str, text: str) -> Iterator[str]:
    """HEAD and DEPREL hold the basic tree, if there is one, and DEPS the collapsed graph."""

    def cell(value: str) -> str:
        return " ".join(value.split()) or "_"

    incoming = defaultdict(list)
    for governor, dependent, label in sorted(parse.edges):
        incoming[dependent].append(f"{governor + 1}:{cell(label).replace('|', '_')}")
    yield f"# sent_id = {identifier}"
    yield f"# text = {cell(text)}"
    for token, (start, end) in enumerate(parse.spans):
        relation = parse.relations[token]
        head = str(parse.heads[token] - NO_HEAD) if relation else ""
        joined = "SpaceAfter=No|" if text[end : end + 1].strip() else ""
        cells = (
            *(str(token + 1), parse.words[token], parse.lemmas[token], "", parse.tags[token], ""),
            *(head, relation, "|".join(incoming[token]), f"{joined}TokenRange={start}:{end}"),
        )
        yield "\t".join(map(cell, cells))
    yield ""
