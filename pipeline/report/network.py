"""The interaction network that a run of `predict` finds."""

from pathlib import Path
from typing import Any

from pipeline.runtime.outputs import printable

LISTED_DOCUMENTS = 20


def tidy(text: str) -> str:
    return " ".join(printable(text).split())


class Network:
    """Mentions that differ only in case or spacing are one node."""

    def __init__(self) -> None:
        self.labels: dict[str, str] = {}
        self.edges: dict[tuple[str, ...], dict[str, Any]] = {}

    def add(self, first: str, second: str, document: str, probability: float) -> None:
        labels = {tidy(text).casefold(): tidy(text) for text in (first, second)}
        self.labels |= {node: self.labels.get(node, label) for node, label in labels.items()}
        ends = min(labels), max(labels)
        edge = self.edges.setdefault(ends, {"pairs": 0, "probability": 0.0, "documents": {}})
        edge["pairs"] += 1
        edge["probability"] = max(edge["probability"], probability)
        if len(edge["documents"]) < LISTED_DOCUMENTS:
            edge["documents"][tidy(document)] = None

    def write(self, path: Path) -> None:
        import networkx as nx

        graph = nx.Graph()
        graph.add_nodes_from((node, {"label": label}) for node, label in self.labels.items())
        for ends, edge in self.edges.items():
            graph.add_edge(*ends, **edge | {"documents": " ".join(edge["documents"])})
        with path.open("wb") as file:
            nx.write_graphml(graph, file)
