"""Read BioC, as XML, JSON or JSON lines."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bioc
from bioc import biocjson, biocxml
from lxml import etree

from pipeline import limits
from pipeline.corpus.files import local_name, open_stream, xml_elements
from pipeline.corpus.passages import Passage, Tagged, document_sentences
from pipeline.corpus.reading import Reading
from pipeline.corpus.records import Sentence
from pipeline.errors import InputError

MALFORMED = (KeyError, TypeError, ValueError, AttributeError, OverflowError)


def xml_documents(path: Path) -> Iterator[tuple[str, Any]]:
    # The library's own stream keeps every element and expands entities.
    for element in xml_elements(path, "document"):
        for node in element.iter(etree.Element):
            node.tag = local_name(node)
        yield f"{path}:{element.sourceline}", etree.tostring(element, encoding="unicode")


def json_documents(path: Path) -> Iterator[tuple[str, Any]]:
    with open_stream(path) as stream:
        by_line = ".jsonl" in path.name.lower()
        stream.record_limit = limits.RECORD_BYTES if by_line else limits.WHOLE_FILE_BYTES
        buffered = io.BufferedReader(stream)
        for line, text in enumerate(buffered if by_line else [buffered.read()], 1):
            stream.mark()
            try:
                found = json.loads(text) if text.strip() or not by_line else []
            except (ValueError, RecursionError) as error:
                place = f"{path}:{line}" if by_line else path
                raise InputError(f"{place} is not JSON ({error}). Mend it there.") from None
            for item in found if isinstance(found, list) else [found]:
                keys = ("documents", "PubTator3") if isinstance(item, dict) else ()
                for document in next((item[key] for key in keys if key in item), [item]):
                    yield f"{path}:{line}", document


def decode(raw: Any) -> bioc.BioCDocument:
    if isinstance(raw, str):
        return biocxml.loads(f"<collection>{raw}</collection>").documents[0]
    return biocjson.fromJSON(raw, "BioCDocument")


def passages_of(document: bioc.BioCDocument, place: str) -> list[Passage]:
    passages = []
    for passage in document.passages:
        text, breaks, annotations = passage.text or "", None, list(passage.annotations)
        if passage.sentences:
            text, breaks = "", []
            for sentence in passage.sentences:
                gap = min(sentence.offset - passage.offset - len(text), 1000)
                text += " " * max(gap, bool(text))
                breaks.append(len(text))
                text += sentence.text or ""
                annotations += sentence.annotations
        tagged = [tagged_of(annotation, place) for annotation in annotations]
        passages.append(Passage(text, int(passage.offset), tagged, breaks))
    for tag in (tagged_of(annotation, place) for annotation in document.annotations):
        before = [passage for passage in passages if passage.offset <= min(tag.spans)[0]]
        max(before, key=lambda passage: passage.offset).tagged.append(tag)
    return passages


def tagged_of(annotation: bioc.BioCAnnotation, place: str) -> Tagged:
    spans = tuple((int(at.offset), int(at.offset) + int(at.length)) for at in annotation.locations)
    return Tagged(spans, annotation.text or None, annotation.infons.get("type"), place)


def read_bioc(path: Path, reading: Reading, as_json: bool) -> Iterator[Sentence]:
    for place, raw in (json_documents if as_json else xml_documents)(path):
        try:
            document = decode(raw)
            passages = passages_of(document, place)
        except MALFORMED as error:
            raise InputError(
                f"{place}: this is not a BioC document ({type(error).__name__}: {error}). "
                "Add the missing part, or export the file again."
            ) from None
        yield from document_sentences(str(document.id or ""), passages, place, reading)
