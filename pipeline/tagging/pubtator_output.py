"""Write a tagged document as PubTator: a line for each section, then one for each mention.

PubTator counts one character between its lines of text. So the text is cut only at a space, and a
line break within a line becomes a space: every offset into the document's text stays as it is.
"""

import re

from pipeline.corpus.document import Document
from pipeline.corpus.splitting import sentence_starts

BREAKS_A_LINE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
TITLE, ABSTRACT, UNNAMED = "t", "a", "text"


def line_name(section: str) -> str:
    """Name a line after the first. A title there would start another document."""
    name = re.sub(r"[^a-z0-9_ -]+", "_", section.lower()).lstrip("0123456789_ -")[:40]
    if name in ("title", TITLE):
        return "heading"
    return ABSTRACT if name == "abstract" else name or UNNAMED


def line_starts(document: Document) -> dict[int, str]:
    """Start a line at each section, and at each sentence that starts a line in the text."""
    text = document.text
    sections = {section.start: section.name for section in document.sections}
    starts = set(sections)
    if "\n" in text:
        starts.update(start for start in sentence_starts(text) if "\n" in text[start - 2 : start])
    for mention in document.mentions:
        starts.difference_update(range(mention.spans[0][0] + 1, mention.spans[0][1]))
    names = {0: TITLE}
    section = ""
    last_name = TITLE
    for start in sorted(starts):
        section = sections.get(start, section)
        name = line_name(section)
        # Other programs expect one line for the whole abstract.
        if start and text[start - 1].isspace() and not name == last_name == ABSTRACT:
            names[start] = last_name = name
    return names


def pubtator_block(document: Document) -> str:
    identifier = document.id.replace("|", "_")
    text = BREAKS_A_LINE.sub(" ", document.text)
    names = line_starts(document)
    if len(names) == 1:
        names[len(text) + 1] = ABSTRACT
    next_starts = [*list(names)[1:], len(text) + 1]
    lines = []
    for (start, name), next_start in zip(names.items(), next_starts, strict=True):
        lines.append(f"{identifier}|{name}|{text[start : next_start - 1]}")
    for mention in document.mentions:
        ((start, end),) = mention.spans
        cells = [identifier, str(start), str(end), text[start:end], mention.type, mention.concept]
        lines.append("\t".join(cells))
    return "\n".join(lines) + "\n\n"
