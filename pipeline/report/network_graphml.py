"""The network as GraphML, written as a stream so that it need not fit in memory."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lxml import etree

from pipeline.report.network import Edge, Network
from pipeline.runtime.outputs import printable

NAMESPACE = "http://graphml.graphdrawing.org/xmlns"
LISTED_DOCUMENTS = 20
ATTRIBUTES = {
    "node": {"label": "string", "concept": "string"},
    "edge": {
        "pairs": "long",
        "probability": "double",
        "documents": "string",
        "combined_probability": "double",
        "type": "string",
        "sentence_count": "long",
        "document_count": "long",
    },
}


def attributes_of(edge: Edge) -> dict[str, object]:
    """Give an edge's value for each of `ATTRIBUTES`."""
    documents = list(dict.fromkeys(found.document for found in edge.evidence))
    return {
        "pairs": len(edge.evidence),
        "probability": max(found.probability for found in edge.evidence),
        "documents": " ".join(documents[:LISTED_DOCUMENTS]),
        "combined_probability": edge.probability,
        "type": edge.type,
        "sentence_count": len(edge.sentences()),
        "document_count": len(documents),
    }


def element(tag: str, ids: Mapping[str, str], values: Mapping[str, object]) -> Any:
    """Make a node or an edge, with one `<data>` child for each value."""
    made = etree.Element(tag, ids)
    made.tail = "\n"
    for name, value in values.items():
        etree.SubElement(made, "data", key=name).text = printable(str(value))
    return made


def write_graphml(path: Path, network: Network) -> None:
    """Write the network as an undirected graph."""
    with path.open("wb") as file, etree.xmlfile(file, encoding="utf-8") as xml:
        xml.write_declaration()
        with xml.element("graphml", xmlns=NAMESPACE):
            for owner, attributes in ATTRIBUTES.items():
                for name, kind in attributes.items():
                    key = {"id": name, "for": owner, "attr.name": name, "attr.type": kind}
                    xml.write(element("key", key, {}))
            with xml.element("graph", edgedefault="undirected"):
                for node in network.nodes.values():
                    values = {"label": node.symbol, "concept": node.concept}
                    xml.write(element("node", {"id": node.key}, values))
                for edge in network.edges():
                    ends = {"source": edge.source.key, "target": edge.target.key}
                    xml.write(element("edge", ends, attributes_of(edge)))
