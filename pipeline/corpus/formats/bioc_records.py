"""BioC's records, and their decoding from XML and JSON. All that BioC makes optional is."""

import html
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
from lxml import etree

from pipeline import limits
from pipeline.corpus.files import UnreadableFileError, local_name, open_text, xml_elements
from pipeline.corpus.tally import Tally

Infons = dict[str, object] | None
DAMAGED = "damaged document"
# An escaped backslash, a whole surrogate pair, or (in the group) half of one.
SURROGATE = re.compile(r"\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f]..))", re.IGNORECASE)


class Location(msgspec.Struct):
    offset: int
    length: int


class Annotation(msgspec.Struct):
    id: str | int | None = None
    infons: Infons = None
    text: str | int | float | None = None
    locations: list[Location] | None = None


class Node(msgspec.Struct):
    refid: str | int | None = None
    role: str | None = None


class Link(msgspec.Struct):
    """A BioC relation."""

    id: str | int | None = None
    infons: Infons = None
    nodes: list[Node] | None = None


class Passage(msgspec.Struct):
    """A passage, or a sentence of one."""

    offset: int | None = None
    infons: Infons = None
    text: str | None = None
    sentences: "list[Passage] | None" = None
    annotations: list[Annotation] | None = None
    relations: list[Link] | None = None


class Record(msgspec.Struct):
    """A BioC document. PubTator3 adds `pmid` and `pmcid`."""

    passages: list[Passage]
    id: str | int | None = None
    infons: Infons = None
    annotations: list[Annotation] | None = None
    relations: list[Link] | None = None
    pmid: str | int | None = None
    pmcid: str | int | None = None


class Collection(msgspec.Struct):
    """A JSON object that holds documents. With neither field it is a document itself."""

    documents: list[msgspec.Raw] | msgspec.UnsetType | None = msgspec.UNSET
    exported: list[msgspec.Raw] | None = msgspec.field(default=None, name="PubTator3")


def infon(infons: Infons, *keys: str) -> str:
    """Give the value of the first of these lower-case keys that has one, in any case."""
    if not infons:
        return ""
    for key in keys:
        value = infons.get(key)
        if value is None:
            value = next((infons[name] for name in infons if name.lower() == key), None)
        if isinstance(value, dict):  # the end of a relation in PubTator3
            value = value.get("identifier")
        if isinstance(value, list):
            value = ",".join(map(str, value))
        if value is not None and value != "":
            return str(value).strip()
    return ""


def json_records(path: Path, tally: Tally) -> Iterator[tuple[str, Record]]:
    """Yield each document with its location, from one JSON value or from one on each line."""
    decoder = msgspec.json.Decoder(Record, strict=False)
    for location, value in json_values(path):
        try:
            documents = documents_in(without_half_characters(value))
        except (msgspec.DecodeError, RecursionError) as error:
            if location == str(path):
                raise UnreadableFileError(
                    f"{path} is not BioC JSON ({error}). Mend it there, or export it again."
                ) from None
            tally.skip(DAMAGED, location, str(error))
            continue
        for number, document in enumerate(documents, 1):
            where = f"{location}, document {number}" if len(documents) > 1 else location
            try:
                record = decoder.decode(document)
            except (msgspec.DecodeError, RecursionError) as error:
                tally.skip(DAMAGED, where, str(error))
            else:
                yield where, record


def json_values(path: Path) -> Iterator[tuple[str, str]]:
    """Yield the file's lines if the first starts and ends a value, and otherwise its whole text."""
    with open_text(path) as (text, stream):
        stream.record_limit = limits.WHOLE_FILE_BYTES
        lines = ((number, line) for number, line in enumerate(text, 1) if line.strip())
        first = list(itertools.islice(lines, 2))
        if len(first) < 2 or not is_whole_line(first[0][1]):
            yield str(path), "".join(line for _, line in first) + text.read()
            return
        for number, line in itertools.chain(first, lines):
            stream.mark()
            yield f"{path}:{number}", line


def without_half_characters(value: str) -> str:
    """Replace each half of a surrogate pair, which would make all of the JSON unreadable."""
    return SURROGATE.sub(lambda escape: r"\ufffd" if escape[1] else escape[0], value)


def is_whole_line(line: str) -> bool:
    try:
        msgspec.json.decode(without_half_characters(line), type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True


def documents_in(value: str | msgspec.Raw) -> list[msgspec.Raw]:
    """Find the documents in a collection, a document, or a list of either, still undecoded."""
    found = msgspec.json.decode(value, type=Collection | list[msgspec.Raw])
    if isinstance(found, list):
        return [document for item in found for document in documents_in_item(item)]
    if found.exported is not None:
        return found.exported
    if found.documents is msgspec.UNSET:
        return [msgspec.Raw(value) if isinstance(value, str) else value]
    return found.documents or []


def documents_in_item(item: msgspec.Raw) -> list[msgspec.Raw]:
    try:
        return documents_in(item)
    except msgspec.ValidationError:
        return [item]  # to be counted as one damaged document


def xml_records(path: Path, tally: Tally) -> Iterator[tuple[str, Record]]:
    for element in xml_elements(path, "document", in_prose=True):
        location = f"{path}:{element.sourceline}"
        try:
            children = children_by_name(element)
            record = Record(
                passages=list(map(passage_from, children.get("passage", ()))),
                id=text_in(children, "id"),
                infons=infons_in(children),
                annotations=list(map(annotation_from, children.get("annotation", ()))),
                relations=list(map(link_from, children.get("relation", ()))),
            )
        except ValueError as error:
            tally.skip(DAMAGED, location, f"an offset is not a number ({error})")
        else:
            yield location, record


Children = dict[str, list[etree._Element]]


def children_by_name(element: etree._Element) -> Children:
    children: Children = {}
    for child in element:
        children.setdefault(local_name(child), []).append(child)
    return children


def text_of(element: etree._Element) -> str:
    if len(element) == 0:
        return element.text or ""
    # Markup and entities, which BioC does not allow but some files have.
    parts = [element.text or ""]
    for child in element:
        parts.append(html.unescape(child.text) if child.tag is etree.Entity else text_of(child))
        parts.append(child.tail or "")
    return "".join(parts)


def text_in(children: Children, name: str) -> str:
    return text_of(children[name][0]) if name in children else ""


def infons_in(children: Children) -> Infons:
    return {child.get("key", ""): child.text for child in children.get("infon", ())}


def passage_from(element: etree._Element) -> Passage:
    children = children_by_name(element)
    offset = text_in(children, "offset").strip()
    return Passage(
        offset=int(offset) if offset else None,
        infons=infons_in(children),
        text=text_in(children, "text"),
        sentences=list(map(passage_from, children.get("sentence", ()))),
        annotations=list(map(annotation_from, children.get("annotation", ()))),
        relations=list(map(link_from, children.get("relation", ()))),
    )


def annotation_from(element: etree._Element) -> Annotation:
    children = children_by_name(element)
    try:
        locations = [
            Location(int(child.get("offset", "")), int(child.get("length", "")))
            for child in children.get("location", ())
        ]
    except ValueError:
        locations = []  # only this mention is lost, and it is counted later
    return Annotation(element.get("id"), infons_in(children), text_in(children, "text"), locations)


def link_from(element: etree._Element) -> Link:
    children = children_by_name(element)
    nodes = [Node(child.get("refid"), child.get("role")) for child in children.get("node", ())]
    return Link(element.get("id"), infons_in(children), nodes)
