"""`documents.jsonl`: a corpus's documents, with their mentions, pairs and relations.

A line is one `Candidates`. Each record is a JSON array of its fields in order, so a new field of
a record must come last and have a default.
"""

import json
from collections.abc import Iterable
from pathlib import Path

import msgspec

from pipeline.corpus.records import Candidates

DOCUMENTS = "documents.jsonl"


def write_documents(path: Path, documents: Iterable[Candidates]) -> None:
    """Write documents without their analyses, which the parses hold."""
    with path.open("w", encoding="ascii", newline="") as file:
        for document in documents:
            sentences = [sentence._replace(analysis=None) for sentence in document.sentences]
            line = json.dumps(document._replace(sentences=sentences), separators=(",", ":"))
            print(line, file=file)


def read_documents(path: Path) -> list[Candidates]:
    with path.open("rb") as file:
        return [msgspec.convert(json.loads(line), Candidates) for line in file]
