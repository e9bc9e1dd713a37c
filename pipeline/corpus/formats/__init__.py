"""The formats that are read, one module each, and how a file's content tells them apart."""

import codecs
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from pipeline.corpus.document import Document
from pipeline.corpus.files import (
    XML_SETTINGS,
    UnreadableFileError,
    local_name,
    open_stream,
    stem_of,
    syntax_error,
)
from pipeline.corpus.formats import bioc, jats, plain_text, ppi_xml, pubmed, pubtator, standoff
from pipeline.corpus.options import Options
from pipeline.corpus.standoff_files import annotation_files
from pipeline.corpus.tally import Tally


class Format(NamedTuple):
    name: str
    read: Callable[[Path, Options, Tally], Iterator[Document]]
    keeps_ids: bool = False  # whether its mention ids are fit for outputs


PPI_XML = Format("PPI XML", ppi_xml.read, keeps_ids=True)
BIOC_XML = Format("BioC", bioc.read_xml)
BIOC_JSON = Format("BioC", bioc.read_json)
PUBTATOR = Format("PubTator", pubtator.read)
STANDOFF = Format("standoff", standoff.read)
PUBMED = Format("PubMed XML", pubmed.read)
JATS = Format("JATS", jats.read)
PLAIN_TEXT = Format("plain text", plain_text.read)

FORMAT_LIST = (
    "These formats are read: unified PPI XML (with the TEES and DDI dialects), BioC XML, "
    "BioC JSON, PubTator, brat and BioNLP standoff, PubMed XML, JATS, and plain text (.txt)."
)
HEAD_BYTES = 2**16
XML_PIECE_BYTES = 512
# The first of these elements that a file holds tells its format.
XML_FORMATS = {
    "corpus": PPI_XML,
    "sentence": PPI_XML,
    "passage": BIOC_XML,
    "PubmedArticleSet": PUBMED,
    "PubmedBookArticleSet": PUBMED,
    "MedlineCitationSet": PUBMED,
    "MedlineCitation": PUBMED,
    "BookDocument": PUBMED,
    "pmc-articleset": JATS,
    "journal-meta": JATS,
    "article-meta": JATS,
}
XML_ROOTS = {"collection": BIOC_XML, "document": PPI_XML, "article": JATS}  # failing those
XML_START = re.compile(r"\s*<[?!A-Za-z_]")
JSON_START = re.compile(r'\s*(\{\s*("|\}|$)|\[\s*[{\]])')
BIOC_KEY = re.compile(r'"(passages|documents|PubTator3)"\s*:')
CITATION_START = re.compile(r"^(PMID- |TY  - )", re.MULTILINE)
ABOUT_THE_DATA = re.compile(r"(read_?me|licen[cs]es?|copying|copyright|notice)([\W_].*)?", re.I)


class UnknownFormatError(UnreadableFileError):
    """A file is in none of the formats."""

    def __init__(self, message: str) -> None:
        super().__init__(message if message.endswith(FORMAT_LIST) else f"{message} {FORMAT_LIST}")


def detect(path: Path) -> Format:
    """Tell a file's format from its content. Only plain text and standoff go by endings too."""
    if annotation_files(path):
        return STANDOFF
    with open_stream(path) as stream:
        head = stream.read(HEAD_BYTES) or b""
    wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    start = head.decode("utf-16" if wide else "utf-8-sig", errors="replace")
    if XML_START.match(start):
        return xml_format(path, head)
    if not start.strip():
        raise UnknownFormatError(f"{path} is empty.")
    if "\0" in start:
        raise UnknownFormatError(f"{path} is not text. Unpack it, or save its text as UTF-8.")
    if JSON_START.match(start):
        if not BIOC_KEY.search(start):
            raise UnknownFormatError(f'{path} is not BioC JSON: it has no "passages".')
        return BIOC_JSON
    if CITATION_START.search(start):
        raise UnknownFormatError(
            f"{path} is MEDLINE text or RIS. Fetch the same PMIDs as PubMed XML, with NCBI's "
            "efetch and retmode=xml, or from PubTator3."
        )
    if pubtator.resembles(start):
        if not pubtator.has_text(start):
            raise UnknownFormatError(
                f'{path} has no text: it is a table, or PubTator without lines like "1|t|Title".'
            )
        return PUBTATOR
    if standoff.resembles(start):
        raise UnknownFormatError(f"{path} holds standoff annotations. Put their .txt beside them.")
    if ABOUT_THE_DATA.fullmatch(stem_of(path)):
        raise UnknownFormatError(f"{path} is a README or a licence, by its name.")
    if not path.name.lower().endswith((".txt", ".txt.gz")):
        raise UnknownFormatError(f"{path} is in no known format.")
    return PLAIN_TEXT


def xml_format(path: Path, head: bytes) -> Format:
    parser = etree.XMLPullParser(events=["start"], **XML_SETTINGS)
    root = None
    fault = None
    for position in range(0, len(head), XML_PIECE_BYTES):
        try:
            parser.feed(head[position : position + XML_PIECE_BYTES])
        except etree.XMLSyntaxError as error:
            fault = syntax_error(path, error.lineno or 1, error.msg)
        for _, element in parser.read_events():
            root = root or local_name(element)
            if local_name(element) in XML_FORMATS:
                return XML_FORMATS[local_name(element)]
        if fault:
            break
    if root in XML_ROOTS:
        return XML_ROOTS[root]
    if fault and root != "html":
        raise fault
    raise UnknownFormatError(f"{path} is XML or HTML in no known format: its root is <{root}>.")


def is_known(path: Path) -> bool:
    """Tell whether a file is in one of the formats, damaged or not."""
    try:
        detect(path)
    except UnreadableFileError as error:
        return not isinstance(error, UnknownFormatError)
    return True


def unknown_format(path: Path) -> str:
    """Say why a file cannot be read, and list the formats that can."""
    try:
        detect(path)
    except UnreadableFileError as error:
        return str(error)
    return FORMAT_LIST
