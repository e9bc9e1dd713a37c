"""The network as a TSV with one line an edge, for pandas, spreadsheets and Cytoscape."""

from pathlib import Path

from pipeline.report.network import Edge, Network
from pipeline.runtime.outputs import text_cell, write_tsv

HEADER = (
    "source",
    "target",
    "source_id",
    "target_id",
    "source_symbol",
    "target_symbol",
    "type",
    "probability",
    "sentences",
    "documents",
    "pmids",
    "best_document",
    "best_sentence",
)
CELL_CHARACTERS = 32_000  # Excel holds 32,767
LISTED_PMIDS = 3_000  # which fit in a cell
SEPARATOR = "|"  # with commas or spaces, a spreadsheet may read a list of PMIDs as one number


def cell(text: str) -> str:
    """Make text safe for a spreadsheet, and short enough for one."""
    if len(text) > CELL_CHARACTERS:
        text = text[:CELL_CHARACTERS] + "…"
    return text_cell(text)


def line_of(edge: Edge) -> list[str]:
    """Give an edge's cells, in the order of `HEADER`."""
    documents = edge.documents()
    pmids = [found.pmid for found in documents if found.pmid]
    texts = [
        edge.source.key,
        edge.target.key,
        edge.source.concept,
        edge.target.concept,
        edge.source.symbol,
        edge.target.symbol,
        edge.type,
        f"{edge.probability:.6f}",
        str(len(edge.sentences())),
        str(len(documents)),
        SEPARATOR.join(pmids[:LISTED_PMIDS]),
        documents[0].document,
        documents[0].text,
    ]
    return [cell(text) for text in texts]


def write_edges(path: Path, network: Network) -> None:
    """Write the edges, the best supported first."""
    write_tsv(path, HEADER, map(line_of, network.edges()))
