"""Read full texts in JATS, the XML of PubMed Central (PMC), one article or a set of them."""

import re
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from pipeline.corpus.document import Document, joined
from pipeline.corpus.files import local_name, stem_of, xml_elements
from pipeline.corpus.formats.markup import blocks_in, named_blocks
from pipeline.corpus.formats.section_names import usual_name
from pipeline.corpus.options import Options
from pipeline.corpus.tally import Tally

SECTION_NAMES = {
    "ack": "acknowledgements",
    "app": "appendix",
    "fig": "figure",
    "fn-group": "notes",
    "table-wrap": "table",
}
LISTS = {"ref-list": "references", "glossary": "abbreviations", "def-list": "abbreviations"}
HOLDERS = ("body", "back", "floats-group", "floats-wrap", "app-group")
NUMBERING = re.compile(r"^[\d.\s]+|[.:\s]+$")


def read(path: Path, options: Options, tally: Tally) -> Iterator[Document]:
    for number, article in enumerate(xml_elements(path, "article", in_prose=True)):
        ids = {
            element.get("pub-id-type"): (element.text or "").strip()
            for element in article.iterfind("{*}front/{*}article-meta/{*}article-id")
        }
        pmid = ids.get("pmid", "")
        pmc = ids.get("pmc") or ids.get("pmcid")
        identifier = pmid or (f"PMC{pmc.removeprefix('PMC')}" if pmc else ids.get("doi"))
        text, sections = joined(blocks_of(article))
        tally.excluded.update("sub-article" for _ in article.iterchildren("{*}sub-article"))
        yield Document(
            identifier or f"{stem_of(path)}.doc{number}",
            text,
            sections=sections,
            pmid=pmid,
            location=f"{path}:{article.sourceline}",
        )


def blocks_of(article: etree._Element) -> Iterator[tuple[str, str]]:
    for about in article.iterfind("{*}front/{*}article-meta"):
        yield from named_blocks("title", about.iterfind("{*}title-group/{*}article-title"))
        yield from named_blocks("abstract", about.iterfind("{*}abstract"))
    for child in article:
        if local_name(child) in HOLDERS:
            yield from blocks_under(child, local_name(child))


def blocks_under(holder: etree._Element, name: str) -> Iterator[tuple[str, str]]:
    """Yield the text of a holder's parts, each under the name of its outermost section."""
    for child in holder.iterchildren(etree.Element):
        kind = local_name(child)
        if kind == "ref-list":
            titles = child.iter("{*}article-title", "{*}chapter-title")
            yield from named_blocks(LISTS[kind], titles)
        elif kind in LISTS:
            yield from named_blocks(LISTS[kind], [child])
        elif kind in HOLDERS:
            yield from blocks_under(child, name)
        elif kind == "sec":
            title = title_of(child)
            renames = local_name(holder) != "sec" or "abbreviations" in title
            yield from blocks_under(child, title if renames and title else name)
        else:
            yield from named_blocks(SECTION_NAMES.get(kind, name), [child])


def title_of(section: etree._Element) -> str:
    titles = [text for title in section.iterchildren("{*}title") for text in blocks_in(title)]
    return usual_name(NUMBERING.sub("", " ".join(titles)[:100]))
