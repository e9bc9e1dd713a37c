"""Tell a file of raw text from a tagged one, for the formats that can hold either."""

import dataclasses
import itertools
from collections.abc import Iterator

from pipeline.corpus.document import Document

LOOK_AHEAD = 100  # documents


def marked_if_tagged(documents: Iterator[Document]) -> Iterator[Document]:
    """Mark documents without mentions as tagged if their file has shown a mention nearby."""
    first = []
    for document in itertools.islice(documents, LOOK_AHEAD):
        first.append(document)
        if document.mentions:
            break
    tagged = any(document.mentions for document in first)
    for document in itertools.chain(first, documents):
        tagged = tagged or bool(document.mentions)
        if tagged and not document.mentions:
            yield dataclasses.replace(document, tagged=True)
        else:
            yield document
