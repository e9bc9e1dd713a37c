"""Read PubTator: a line for each section of text, then one for each mention and relation."""

import re
from collections.abc import Iterator
from pathlib import Path

from pipeline.corpus.document import Document, Relation, joined
from pipeline.corpus.files import UnreadableFileError, open_text
from pipeline.corpus.formats.section_names import usual_name
from pipeline.corpus.formats.untagged import marked_if_tagged
from pipeline.corpus.offsets import fit_of
from pipeline.corpus.options import Options
from pipeline.corpus.records import Mention
from pipeline.corpus.tally import Tally

TEXT = re.compile(r"([^|\t]+)\|([A-Za-z][\w -]{0,40})\|")
OFFSET = re.compile(r" *\d{1,12} *")
SECTION_NAMES = {"t": "title", "a": "abstract"}
ANY_TEXT = re.compile(
    r"^(?:[^|\t\n]{1,200}\|(?:t|a|title|abstract)\||\d+\|[A-Za-z]\w*\|)",
    re.MULTILINE | re.IGNORECASE,
)
ANY_MENTION = re.compile(r"^\S+\t\d+\t\d+\t.*\t", re.MULTILINE)


def resembles(start: str) -> bool:
    """Tell whether any line is PubTator's, so that a damaged file is never taken for prose."""
    return bool(ANY_TEXT.search(start) or ANY_MENTION.search(start))


def has_text(start: str) -> bool:
    """Tell PubTator from a table whose lines merely look like mentions, such as a list of edges."""
    return bool(ANY_TEXT.search(start)) or any(map(TEXT.match, start.splitlines()))


class Block:
    """The lines of one document. Offsets count one character between its sections."""

    def __init__(self, identifier: str, location: str) -> None:
        self.id = identifier
        self.location = location
        self.texts: list[tuple[str, str]] = []  # each section's name and text
        self.mentions: list[Mention] = []
        self.relations: list[Relation] = []

    def takes_text(self, identifier: str, name: str) -> bool:
        """Tell whether a line of text goes on with this document, blank line before it or not."""
        return identifier == self.id and name != "title" and not self.mentions

    def add_text(self, name: str, text: str) -> None:
        self.texts.append((name, text))

    def add_annotation(self, line: str) -> bool:
        """Add a mention or a relation, and tell whether the line is one of this document's."""
        cells = line.split("\t")
        if len(cells) < 4 or cells[0].strip() != self.id:
            return False
        if OFFSET.fullmatch(cells[1]) and OFFSET.fullmatch(cells[2]):
            text, mention_type, concept = [*cells[3:], "", ""][:3]
            spans = ((int(cells[1]), int(cells[2])),)
            self.mentions.append(Mention("", text, spans, mention_type.strip(), concept.strip()))
            return True
        relation_type, source, target = (cell.strip() for cell in cells[1:4])
        # A mention with a damaged offset must not pass for a relation, which would label the file.
        if not (relation_type[:1].isalpha() and source and target) or len(cells) > 5:
            return False
        self.relations.append(
            Relation(source, target, relation_type, directed=False, between_concepts=True)
        )
        return True

    def document(self) -> Document:
        text, sections = joined(self.texts)
        # Spaces at the end of a line count, unless an editor added them after the tagging.
        if any(line != line.rstrip() for _, line in self.texts):
            short_text, short_sections = joined((name, line.rstrip()) for name, line in self.texts)
            if fit_of(short_text, self.mentions) > fit_of(text, self.mentions):
                text = short_text
                sections = short_sections
        pmid = self.id if self.id.isdecimal() else ""
        return Document(
            self.id,
            text,
            self.mentions,
            self.relations,
            sections,
            pmid=pmid,
            location=self.location,
        )


def read(path: Path, options: Options, tally: Tally) -> Iterator[Document]:
    return marked_if_tagged(block.document() for block in blocks(path, tally))


def blocks(path: Path, tally: Tally) -> Iterator[Block]:
    block = None
    with open_text(path) as (lines, stream):
        for number, whole_line in enumerate(lines, 1):
            line = whole_line.rstrip("\n").lstrip("\ufeff")  # joined files keep each one's mark
            if match := TEXT.match(line):
                identifier = match[1].strip()
                name = usual_name(match[2])
                name = SECTION_NAMES.get(name, name)
                if block is None or not block.takes_text(identifier, name):
                    if block is not None:
                        yield block
                    block = Block(identifier, f"{path}:{number}")
                    stream.mark()
                block.add_text(name, line[match.end() :])
            elif line.strip() and not (block is not None and block.add_annotation(line)):
                detail = f"{line[:60]!r} is no text, mention or relation of its document"
                tally.skip("damaged line", f"{path}:{number}", detail)
    if block is None:
        raise UnreadableFileError(
            f'{path} has no text. PubTator starts each document with a line like "123|t|Title".'
        )
    yield block
