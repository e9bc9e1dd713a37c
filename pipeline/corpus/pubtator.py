"""Read PubTator text."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

from bioc import pubtator

from pipeline.corpus.files import open_stream
from pipeline.corpus.passages import Passage, Tagged, document_sentences
from pipeline.corpus.reading import Reading
from pipeline.corpus.records import Sentence
from pipeline.errors import InputError, warn

TEXT = re.compile(r"([^|\t]+)\|([ta])\|")
MENTION = re.compile(r"([^\t]+)\t\d+\t\d+\t[^\t]+")
RELATION = re.compile(r"[^\t]+\t[^\t\d][^\t]*(\t[^\t]+){2}")
NOT_PUBTATOR = 'PubTator starts each document with a line like "123|t|Title".'


def blocks(path: Path) -> Iterator[list[tuple[int, str]]]:
    """Each document's numbered lines. A title starts a document, blank line before it or not."""
    block: list[tuple[int, str]] = []
    with open_stream(path) as stream:
        try:
            for number, line in enumerate(
                io.TextIOWrapper(io.BufferedReader(stream), "utf-8-sig"), 1
            ):
                if (match := TEXT.match(line)) and match[2] == "t":
                    yield from filter(None, [block])
                    block = [(number, line)]
                    stream.mark()
                elif line.strip() and not block:
                    raise InputError(f"{path}:{number} is not a title line. {NOT_PUBTATOR}")
                elif line.strip():
                    block.append((number, line))
        except UnicodeDecodeError as error:
            byte = f"{error.object[error.start]:#x}"
            raise InputError(f"{path} is not UTF-8 (byte {byte}). Save it as UTF-8.") from None
    if not block:
        raise InputError(f"{path} is empty. {NOT_PUBTATOR}")
    yield block


def read_pubtator(path: Path, reading: Reading) -> Iterator[Sentence]:
    damaged = []
    for block in blocks(path):
        # `bioc.pubtator.iterparse` takes a mention without a concept id for a relation, and prints
        # damaged lines to stdout, so it is given one mention at a time.
        identifier, _, title = block[0][1].rstrip("\n").split("|", 2)
        abstract, tagged = "", []
        for number, line in block[1:]:
            match = TEXT.match(line) or MENTION.match(line)
            if match and match[1] != identifier:
                fault = f"this line of {match[1]!r} stands in the document {identifier!r}"
                reading.faults.add(f"{path}:{number}", fault, NOT_PUBTATOR)
            elif match and match.re is TEXT:
                abstract += " " + line[match.end() :].rstrip("\n")
            elif match:
                found = pubtator.loads_ann([*line.rstrip("\n").split("\t"), "", ""][:6])
                spans = ((found.start, found.end),)
                tagged.append(Tagged(spans, found.text, found.type, f"{path}:{number}"))
            elif not RELATION.match(line):
                damaged.append(number)
                reading.totals.skipped["damaged line"] += 1
        passage = Passage(title + abstract, 0, tagged, headed=len(title))
        yield from document_sentences(identifier, [passage], f"{path}:{block[0][0]}", reading)
    if damaged:
        lines = ", ".join(map(str, damaged))
        warn(f"{path}: left out lines that are neither text, mention nor relation: {lines}.")
