"""All that is shown of one pair."""

import itertools
from dataclasses import dataclass
from typing import TypeAlias

from pipeline.corpus.records import Dependency, Mention
from pipeline.parsing.parses import Node

# Some text, and the candidate that it is in: "FIRST", "SECOND", "BOTH" or "".
Piece: TypeAlias = tuple[str, str]

COLOURS = {"FIRST": "#0072b2", "SECOND": "#d55e00", "BOTH": "#8e44ad", "OTHER": "#7f7f7f"}
PATH_COLOUR = "#009e73"
LABEL_WORDS = {1: "positive", -1: "negative", None: "unlabelled"}


def marked_pieces(text: str, first: Mention, second: Mention) -> list[Piece]:
    """Cut a sentence where one of a pair's two mentions begins or ends."""

    def role_at(offset: int) -> str:
        in_first = any(start <= offset < end for start, end in first.spans)
        in_second = any(start <= offset < end for start, end in second.spans)
        if in_first:
            return "BOTH" if in_second else "FIRST"
        return "SECOND" if in_second else ""

    runs = itertools.groupby(range(len(text)), role_at)
    return [("".join(text[offset] for offset in offsets), role) for role, offsets in runs]


@dataclass(frozen=True)
class PairView:
    """One pair, as the parser and the kernels see it. A notebook shows it as a picture.

    Attributes
    ----------
    name, id : str
        The corpus, and the pair in it.
    label : {1, -1, None}
    sentence : list of (str, str)
        The text in pieces, each with its role: "FIRST", "SECOND", "BOTH" or "".
    words, tags, roles : list of str
        Each token's text, part of speech and role. "OTHER" marks a mention outside the pair.
    tree : list of Node
        The constituency tree, each node before its children.
    edges : list of Dependency
        The collapsed dependency graph.
    path : dict of int to int
        The tokens on the shortest paths between the two mentions, and how far along each is.
    features : dict of str to dict
        For each kernel, the value of each feature by its name.

    Examples
    --------
    >>> view = pipeline.show("sample", pipeline.load("sample").rows.ids[0])
    >>> [view.words[token] for token in view.path]
    """

    name: str
    id: str
    label: int | None
    sentence: list[Piece]
    words: list[str]
    tags: list[str]
    roles: list[str]
    tree: list[Node]
    edges: list[Dependency]
    path: dict[int, int]
    features: dict[str, dict[str, float]]

    @property
    def heading(self) -> str:
        """Give the pair's id and its label in words."""
        return f"{self.id} ({LABEL_WORDS[self.label]})"

    def on_path(self, edge: Dependency) -> bool:
        """Say whether an edge is a step of a shortest path."""
        if edge.governor not in self.path or edge.dependent not in self.path:
            return False
        return abs(self.path[edge.governor] - self.path[edge.dependent]) == 1

    def role_under(self, node: Node) -> str:
        """Return the first role among the tokens under a node of the tree, or ""."""
        return next(filter(None, self.roles[node.start : node.end]), "")

    def strongest(self, kernel: str, count: int) -> list[tuple[str, float]]:
        """List the names and values of a kernel's `count` largest features."""
        return sorted(self.features[kernel].items(), key=lambda item: -abs(item[1]))[:count]

    def _repr_html_(self) -> str:
        from pipeline.report.pair_picture import notebook_html

        return notebook_html(self)
