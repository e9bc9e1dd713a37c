"""All that is shown of one pair."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pipeline.corpus.records import Dependency
from pipeline.parsing.parses import Node

Piece = tuple[
    str, str
]  # some text, and the candidate that it is in: "FIRST", "SECOND", "BOTH" or ""
COLOURS = {"FIRST": "#0072b2", "SECOND": "#d55e00", "BOTH": "#8e44ad", "OTHER": "#7f7f7f"}
PATH_COLOUR = "#009e73"


def marked_pieces(text: str, first: Mapping[str, Any], second: Mapping[str, Any]) -> list[Piece]:
    def role(place: int) -> str:
        a, b = (any(start <= place < end for start, end in m["spans"]) for m in (first, second))
        return ("", "FIRST", "SECOND", "BOTH")[a + 2 * b]

    runs = itertools.groupby(range(len(text)), role)
    return [("".join(text[place] for place in places), own) for own, places in runs]


@dataclass(frozen=True)
class PairView:
    name: str
    id: str
    label: int | None
    sentence: list[Piece]
    words: list[str]
    tags: list[str]
    roles: list[str]
    tree: list[Node]
    edges: list[Dependency]
    path: dict[int, int]  # the tokens on shortest paths, and how far along each is
    features: dict[str, dict[str, float]]  # by kernel

    @property
    def heading(self) -> str:
        return f"{self.id} ({ {1: 'positive', -1: 'negative', None: 'unlabelled'}[self.label] })"

    def on_path(self, edge: Dependency) -> bool:
        ends = [self.path[token] for token in edge[:2] if token in self.path]
        return len(ends) == 2 and abs(ends[0] - ends[1]) == 1

    def role_under(self, node: Node) -> str:
        return next(filter(None, self.roles[node.start : node.end]), "")

    def strongest(self, kernel: str, count: int) -> list[tuple[str, float]]:
        return sorted(self.features[kernel].items(), key=lambda item: -abs(item[1]))[:count]
