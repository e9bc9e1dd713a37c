"""Read a file of plain text as one document."""

import re
from collections.abc import Iterator
from pathlib import Path

from pipeline.corpus.document import Document, Section
from pipeline.corpus.files import read_text, stem_of
from pipeline.corpus.formats.section_names import usual_name
from pipeline.corpus.options import Options
from pipeline.corpus.tally import Tally

# One of a paper's usual headings, on a line of its own.
HEADING = re.compile(
    r"(?<![^\r\n])[ \t]*(?:\d{1,2}\.?[ \t]+)?"
    r"(abstract|introduction|background|results(?: and discussion)?"
    r"|discussion|conclusions?|(?:materials? and )?methods|experimental procedures"
    r"|acknowledge?ments?|figure legends|figures|tables|supplementary \w+|supporting information"
    r"|appendix|(?:list of )?abbreviations|references|bibliography|literature cited)"
    r"[ \t]*(?:[:.][ \t]*)?(?![^\r\n])",
    re.IGNORECASE,
)
PARAGRAPH = re.compile(r"\S.*?(?=\n[ \t\r]*\n|\r\r|\Z)", re.DOTALL)


def sections_of(text: str) -> list[Section]:
    """Find the sections that a paper's usual headings start."""
    headings = list(HEADING.finditer(text))
    ends = [heading.start() for heading in headings[1:]] + [len(text)]
    sections = []
    for heading, end in zip(headings, ends, strict=False):
        name = usual_name(heading[1])
        # A list of abbreviations often stands before prose that has no heading of its own.
        if name == "abbreviations" and (first := PARAGRAPH.search(text, heading.end(), end)):
            end = first.end()
        sections.append(Section(name, heading.start(), heading.end()))
        sections.append(Section(name, heading.end(), end))
    return sections


def read(path: Path, options: Options, tally: Tally) -> Iterator[Document]:
    text = read_text(path)
    yield Document(stem_of(path), text, sections=sections_of(text), location=str(path))
