"""Take the text out of the markup of PubMed XML and JATS."""

import html
import re
from collections.abc import Iterable, Iterator

from lxml import etree

from pipeline.corpus.files import local_name

# Elements that no sentence runs into or out of.
BLOCKS = frozenset(
    {
        *("p", "title", "label", "caption", "sec", "list-item", "def-item", "fn", "td", "th"),
        *("disp-quote", "boxed-text", "ref"),
    }
)
# These may stand in the middle of a sentence, and are read after it.
FLOATS = frozenset({"fig", "fig-group", "table-wrap", "table-wrap-group", "supplementary-material"})
NOT_TEXT = frozenset({"tex-math", "annotation", "annotation-xml", "object-id", "alt-text"})
SPACED = frozenset({"break", "br", "disp-formula", "DispFormula", "term", "def"})
NOTE_TYPES = ("bibr", "fn", "table-fn")
BREAK = "\0"  # between blocks; no XML text holds it
MARK_START = "\1"
MARK_END = "\2"
# One citation mark, or a run of them such as "3,5-7".
MARKS = re.compile(rf"{MARK_START}(?:[^{MARK_END}]*{MARK_END}[\s,;\-–]*{MARK_START})*.*?{MARK_END}")


def blocks_in(element: etree._Element) -> list[str]:
    """Give the text of an element, a string for each paragraph, heading or cell."""
    if len(element) == 0:
        text = element.text or ""
    else:
        parts: list[str] = []
        floats: list[etree._Element] = []
        add_content(element, parts, floats)
        for floating in floats:  # the list grows if one holds another
            parts.append(BREAK)
            add_content(floating, parts, floats)
        text = MARKS.sub(set_apart, " ".join("".join(parts).split()))
    blocks = (" ".join(block.split()) for block in text.split(BREAK))
    return list(filter(None, blocks))


def add_content(element: etree._Element, parts: list[str], floats: list[etree._Element]) -> None:
    parts.append(element.text or "")
    for child in element:
        name = local_name(child)
        if child.tag is etree.Entity:
            parts.append(html.unescape(child.text))  # the DTDs use the names of HTML
        elif name in FLOATS:
            floats.append(child)
        elif is_citation_mark(child, name):
            parts.append(MARK_START + "".join(child.itertext()) + MARK_END)
        elif name not in NOT_TEXT:
            border = BREAK if name in BLOCKS else " " if name in SPACED else ""
            parts.append(border)
            add_content(child, parts, floats)
            parts.append(border)
        parts.append(child.tail or "")


def is_citation_mark(element: etree._Element, name: str) -> bool:
    if name == "sup":
        return any(link.get("ref-type") in NOTE_TYPES for link in element.iter("{*}xref"))
    return name == "xref" and element.get("ref-type") in NOTE_TYPES


def set_apart(marks: re.Match[str]) -> str:
    """Put brackets around citation marks that touch a word, as in "p53" with a raised "12"."""
    text = marks[0].replace(MARK_START, "").replace(MARK_END, "")
    before = marks.string[max(0, marks.start() - 1) : marks.start()]
    after = marks.string[marks.end() : marks.end() + 1]
    if text.strip() and before not in ("", " ", "(", "[", BREAK):
        text = f" {text}" if text[0] in "([" else f" [{text.strip()}]"
    return f"{text} " if after.isalnum() else text


def named_blocks(name: str, elements: Iterable[etree._Element]) -> Iterator[tuple[str, str]]:
    for element in elements:
        for text in blocks_in(element):
            yield name, text
