"""The network as one HTML page that needs nothing else."""

import base64
import hashlib
import itertools
from importlib.resources import files
from pathlib import Path

import jinja2
import msgspec
import numpy as np

from pipeline.corpus.records import Span
from pipeline.model.evidence import Evidence
from pipeline.report.network import Edge, Network
from pipeline.report.network_layout import layout

SHOWN_EDGES = 20_000
SHOWN_SENTENCES = 100_000  # shared equally among the edges
SENTENCES_AN_EDGE = 100


class PageNode(msgspec.Struct):
    """A node as the page's script reads it."""

    key: str
    concept: str
    symbol: str
    names: list[str]
    x: float
    y: float


class PageSentence(msgspec.Struct):
    """A sentence as the page's script reads it. Spans count code points."""

    text: str
    source: tuple[Span, ...]
    target: tuple[Span, ...]
    document: str
    pmid: str
    section: str
    type: str
    probability: float


class PageEdge(msgspec.Struct, rename="camel"):
    """An edge as the page's script reads it. Its ends are indices into the list of nodes."""

    source: int
    target: int
    type: str
    probability: float
    document_count: int
    sentence_count: int
    sentences: list[PageSentence]


def page_sentence(found: Evidence, edge: Edge) -> PageSentence:
    """Tell which of a sentence's two mentions is the edge's source."""
    source, target = found.first, found.second
    if source.node != edge.source.key:
        source, target = target, source
    return PageSentence(
        text=found.text,
        source=source.spans,
        target=target.spans,
        document=found.document,
        pmid=found.pmid,
        section=found.section,
        type=found.type,
        probability=round(found.probability, 4),
    )


def page_data(network: Network) -> tuple[list[PageNode], list[PageEdge]]:
    """Choose the best supported edges with their best sentences, and lay their nodes out."""
    edge_count = min(network.edge_count, SHOWN_EDGES)
    quota = min(SENTENCES_AN_EDGE, SHOWN_SENTENCES // max(edge_count, 1))
    indices: dict[str, int] = {}
    edges = []
    for edge in itertools.islice(network.edges(), edge_count):
        sentences = edge.sentences()
        shown = PageEdge(
            source=indices.setdefault(edge.source.key, len(indices)),
            target=indices.setdefault(edge.target.key, len(indices)),
            type=edge.type,
            probability=round(edge.probability, 4),
            document_count=len(edge.documents()),
            sentence_count=len(sentences),
            sentences=[page_sentence(found, edge) for found in sentences[:quota]],
        )
        edges.append(shown)
    ends = np.array([(edge.source, edge.target) for edge in edges], np.int64)
    points = layout(len(indices), ends).round(2).tolist()
    nodes = [
        PageNode(*network.nodes[key], x, y) for key, (x, y) in zip(indices, points, strict=True)
    ]
    return nodes, edges


def write_page(path: Path, network: Network) -> None:
    """Write the page. Its security policy runs our one script and fetches nothing."""
    nodes, edges = page_data(network)
    data = msgspec.json.encode({"nodes": nodes, "edges": edges}).decode()
    templates = files("pipeline.report") / "templates"
    page, style, picture, panel = (
        (templates / name).read_text(encoding="utf-8")
        for name in ("network.html", "network.css", "network_picture.js", "network_panel.js")
    )
    script = picture + panel
    html = jinja2.Template(page, autoescape=True).render(
        node_count=len(nodes),
        edge_count=len(edges),
        found_count=network.edge_count,
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=data.replace("<", "\\u003c"),  # so that no paper's text can close the element
    )
    path.write_text(html, encoding="utf-8", newline="\n")
