"""Check the shape of a `Document` that a user built, so that a slip gets a clear message."""

import dataclasses
import operator
from collections.abc import Iterable
from typing import Any, TypeVar

from pipeline.corpus.document import Document, Relation, Section
from pipeline.corpus.records import Mention, Span
from pipeline.errors import InputError

Record = TypeVar("Record")


def well_formed(document: Document) -> Document:
    """Give the document with ids as text, spans as tuples, and its sections in order."""
    location = document.location or f"document {document.id!r}"
    if not isinstance(document.text, str):
        raise InputError(f"{location}: its text is a {type(document.text).__name__}. Give a str.")
    mentions = [
        Mention(
            as_text(mention.id),
            as_text(mention.text),
            spans_of(mention, location),
            as_text(mention.type),
            as_text(mention.concept),
        )
        for mention in records(document.mentions, Mention, location)
    ]
    try:
        "".join([document.text, *(mention.type + mention.concept for mention in mentions)]).encode()
    except UnicodeEncodeError as error:
        character = error.object[error.start]
        raise InputError(f"{location} holds {character!r}, half a character. Remove it.") from None
    relations = [
        relation._replace(
            source=as_text(relation.source),
            target=as_text(relation.target),
            type=as_text(relation.type),
        )
        for relation in records(document.relations, Relation, location)
    ]
    return dataclasses.replace(
        document,
        id=as_text(document.id),
        group=as_text(document.group),
        pmid=as_text(document.pmid),
        mentions=mentions,
        relations=relations,
        sections=ordered_sections(document, location),
        location=location,
    )


def as_text(value: object) -> str:
    """Accept a number for an id, and None or a table's NaN for nothing."""
    return "" if value is None or value != value else str(value)


def records(given: Iterable[Any], kind: type[Record], location: str) -> list[Record]:
    found = list(given or ())
    for record in found:
        if not isinstance(record, kind):
            raise InputError(f"{location}: {record!r} is not a pipeline.{kind.__name__}. Give one.")
    return found


def spans_of(mention: Mention, location: str) -> tuple[Span, ...]:
    """Accept one span without a tuple around it, lists, and NumPy's integers."""
    given: Any = mention.spans
    try:
        if len(given) == 2 and not isinstance(given[0], Iterable):
            given = [given]
        return tuple((operator.index(start), operator.index(end)) for start, end in given)
    except (TypeError, ValueError, KeyError):
        raise InputError(
            f"{location}: mention {mention.id!r} has the spans {mention.spans!r}. "
            "Give whole numbers, as in [(0, 4)]."
        ) from None


def ordered_sections(document: Document, location: str) -> list[Section]:
    sections = records(document.sections, Section, location)
    sections.sort(key=lambda section: (section.start, section.end))
    position = 0
    for section in sections:
        if not position <= section.start <= section.end <= len(document.text):
            raise InputError(
                f"{location}: section {section.name!r}, at {section.start}-{section.end}, "
                "overlaps another or lies outside the text. Correct its span."
            )
        position = section.end
    return sections
