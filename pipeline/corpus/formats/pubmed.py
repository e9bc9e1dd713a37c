"""Stream PubMed XML, from efetch or the baseline and update files, in the old layout or the new."""

from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from pipeline.corpus.document import Document, joined
from pipeline.corpus.files import local_name, xml_elements
from pipeline.corpus.formats.markup import named_blocks
from pipeline.corpus.options import Options
from pipeline.corpus.tally import Tally

RECORDS = ("MedlineCitation", "BookDocument")
DELETIONS = ("DeleteCitation", "DeleteDocument")
WRAPPERS = ("PubmedArticle", "PubmedBookArticle")  # asked for only so that they are freed


def read(path: Path, options: Options, tally: Tally) -> Iterator[Document]:
    for element in xml_elements(path, *RECORDS, *DELETIONS, *WRAPPERS, in_prose=True):
        name = local_name(element)
        if name in WRAPPERS:
            continue
        pmids = [(child.text or "").strip() for child in element.iterchildren("{*}PMID")]
        if name in DELETIONS:
            tally.deleted += pmids
            continue
        pmid = pmids[0] if pmids else ""
        text, sections = joined(blocks_of(element, tally))
        location = f"{path}:{element.sourceline}"
        yield Document(pmid, text, sections=sections, pmid=pmid, location=location)


def blocks_of(record: etree._Element, tally: Tally) -> Iterator[tuple[str, str]]:
    article = next(record.iterchildren("{*}Article"), record)  # a book has no such element
    titles = list(article.iterchildren("{*}ArticleTitle"))
    yield from named_blocks("title", titles or article.iterfind("{*}Book/{*}BookTitle"))
    for abstract in article.iterchildren("{*}Abstract"):
        yield from named_blocks("abstract", abstract.iterchildren("{*}AbstractText"))
    for abstract in record.iterchildren("{*}OtherAbstract"):
        if abstract.get("Language", "eng") == "eng":
            yield from named_blocks("other abstract", abstract.iterchildren("{*}AbstractText"))
        else:
            tally.excluded["translation of an abstract"] += 1
