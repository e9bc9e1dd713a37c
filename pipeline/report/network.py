"""The interaction network: evidence from any number of documents, merged into edges on disk."""

import itertools
import math
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

import msgspec

from pipeline.errors import InputError
from pipeline.model.evidence import Evidence, Findings

SHOWN_NAMES = 5  # of a node
LEAST_DOUBT = 1e-9  # keeps the weight of a probability that was rounded to 1 finite

SCHEMA = """
PRAGMA journal_mode = OFF;
CREATE TABLE evidence (
    record, file, document, weight, a, a_concept, a_name, b, b_concept, b_name, content
);
CREATE INDEX by_record ON evidence (record);
"""
NAMES = """
SELECT node, concept, name FROM (
    SELECT a AS node, a_concept AS concept, a_name AS name FROM evidence
    UNION ALL SELECT b, b_concept, b_name FROM evidence
) GROUP BY node, name ORDER BY node, count(*) DESC, name
"""
RANKING = """
SELECT a, b, sum(best) AS total FROM (
    SELECT a, b, max(weight) AS best FROM evidence GROUP BY a, b, document
) GROUP BY a, b ORDER BY total DESC, a, b
"""


class Node(NamedTuple):
    """A concept, or a name that has no id."""

    key: str
    concept: str  # empty for a name without an id
    symbol: str  # NCBI's, or else the commonest name
    names: list[str]  # as the papers write them, the commonest first


class Edge(NamedTuple):
    """All that was found about two nodes. A directed type runs from `source` to `target`."""

    source: Node
    target: Node
    type: str
    probability: float  # of all documents together
    evidence: list[Evidence]  # one for each pair of mentions, in reading order

    def sentences(self) -> list[Evidence]:
        """List the best pair of each sentence, the most probable first."""
        return best_of_each(self.evidence, lambda found: (found.document, found.sentence))

    def documents(self) -> list[Evidence]:
        """List the best pair of each document, the most probable first."""
        return best_of_each(self.evidence, lambda found: found.document)


def best_of_each(evidence: Iterable[Evidence], key: Callable[[Evidence], object]) -> list[Evidence]:
    """Keep the most probable evidence for each value of `key`, the most probable first."""
    best: dict[object, Evidence] = {}
    for found in sorted(evidence, key=lambda found: -found.probability):
        best.setdefault(key(found), found)
    return list(best.values())


def weight_of(probability: float) -> float:
    """Give the weight of evidence, which adds up over independent documents: -log(1 - p)."""
    return -math.log(max(1 - probability, LEAST_DOUBT))


def leading_type(evidence: list[Evidence]) -> tuple[str, str]:
    """Find the type with the most weight, and the node that it starts from if it is directed."""

    def kind(found: Evidence) -> tuple[str, str]:
        return found.type, found.first.node if found.directed else ""

    weights: dict[tuple[str, str], float] = defaultdict(float)
    for found in best_of_each(evidence, lambda found: (found.document, kind(found))):
        weights[kind(found)] += weight_of(found.probability)
    return max(weights, key=weights.__getitem__)


class Network:
    """Nodes and edges, read from the database of a `NetworkBuilder`. Only nodes are in memory."""

    def __init__(
        self, database: sqlite3.Connection, symbol_of: Callable[[str], str | None]
    ) -> None:
        self.database = database
        database.execute("CREATE INDEX by_edge ON evidence (a, b)")
        database.execute(f"CREATE TABLE ranking AS {RANKING}")
        self.edge_count: int = database.execute("SELECT count(*) FROM ranking").fetchone()[0]
        self.nodes: dict[str, Node] = {}
        for key, group in itertools.groupby(database.execute(NAMES), lambda row: row[0]):
            rows = list(itertools.islice(group, SHOWN_NAMES))
            concept = rows[0][1]
            names = [name for _, _, name in rows]
            symbol = symbol_of(concept) if concept.isdecimal() else None
            self.nodes[key] = Node(key, concept, symbol or names[0], names)

    def edges(self) -> Iterator[Edge]:
        """Yield the edges, the best supported first."""
        decoder = msgspec.msgpack.Decoder(Evidence)
        query = "SELECT content FROM evidence WHERE a = ? AND b = ? ORDER BY rowid"
        for a, b, weight in self.database.execute("SELECT * FROM ranking ORDER BY rowid"):
            evidence = [decoder.decode(row[0]) for row in self.database.execute(query, (a, b))]
            kind, start = leading_type(evidence)
            source, target = (b, a) if start == b else (a, b)
            probability = -math.expm1(-weight)
            yield Edge(self.nodes[source], self.nodes[target], kind, probability, evidence)


class NetworkBuilder:
    """Collects the findings of documents in the order in which they were read."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        self.replaced = 0  # records that had evidence, until a later one took their place
        database.executescript(SCHEMA)

    def add(self, findings: Findings) -> None:
        """Add one record's evidence, in place of that of any earlier version of the record."""
        deleted = self.database.execute(
            "DELETE FROM evidence WHERE record = ? AND (file != ? OR ?)",
            (findings.record, findings.file, findings.revises),
        )
        self.replaced += deleted.rowcount > 0
        for found in findings.evidence:
            a, b = sorted((found.first, found.second), key=lambda end: (len(end.node), end.node))
            row = (
                *(findings.record, findings.file, found.document, weight_of(found.probability)),
                *(a.node, a.concept, a.name),
                *(b.node, b.concept, b.name),
                msgspec.msgpack.encode(found),
            )
            self.database.execute("INSERT INTO evidence VALUES (?,?,?,?,?,?,?,?,?,?,?)", row)

    def finish(self, symbol_of: Callable[[str], str | None]) -> Network:
        """Merge the evidence into edges. `symbol_of` gives the symbol of an NCBI Gene id."""
        return Network(self.database, symbol_of)


@contextmanager
def building_network() -> Iterator[NetworkBuilder]:
    """Give a builder whose database spills to a temporary file, which no kill leaves behind."""
    try:
        with closing(sqlite3.connect("")) as database:
            yield NetworkBuilder(database)
    except sqlite3.OperationalError as error:
        raise InputError(
            f"The edges cannot be merged in the temporary folder ({error}). "
            "Free some space there, or set TMPDIR to a folder that has more."
        ) from None
