"""The gene tagger: from a document to its mentions of genes, with their ids."""

import bisect
import functools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from pipeline.corpus.document import Document
from pipeline.corpus.records import Mention, Span
from pipeline.runtime.checksums import digest_of
from pipeline.runtime.cores import one_blas_thread
from pipeline.tagging.chain import likely_spans
from pipeline.tagging.encoding import encode
from pipeline.tagging.gene_info import read_gene_info, require_file
from pipeline.tagging.linking import Linker, Usage
from pipeline.tagging.names import GeneNames
from pipeline.tagging.network import Network
from pipeline.tagging.spans import chosen_spans
from pipeline.tagging.spelling import origins, respelled

PACKAGED = Path(__file__).with_name("packaged")
NETWORK = PACKAGED / "network.npz"
NAMES = PACKAGED / "names.npz"
USAGE = PACKAGED / "usage.json"

REVISION = 1  # raise it when a change to the code changes what is tagged
MENTION_TYPE = "Gene"
PIECE_CHARACTERS = 100_000  # the network reads so much at once, which bounds its memory
LONGEST_NAME = 150
PARAGRAPH_BREAK = re.compile(r"\n\s*\n")


class GeneTagger:
    """Finds genes with the packaged network and human names, and links them to any species'."""

    def __init__(self, network: Network, names: GeneNames, linker: Linker, identity: str) -> None:
        self.network = network
        self.names = names
        self.linker = linker
        self.identity = identity  # differs between any two taggers that may tag differently

    def tag(self, document: Document) -> Document:
        """Return a copy of the document with the tagger's mentions in place of its own."""
        text = respelled(document.text)
        offsets = None if document.text.isascii() else origins(document.text)
        section_ends = sorted(section.end for section in document.sections)
        if offsets is not None:
            section_ends = offsets.searchsorted(section_ends).tolist()
        spans, long_forms = self.find(text, section_ends)
        names = [text[start:end] for start, end in spans]
        genes = self.linker.link(dict.fromkeys(names), long_forms)
        mentions = []
        for (start, end), name in zip(spans, names, strict=True):
            if offsets is not None:
                # A span may end within a character's spelling, or before its accent.
                start, end = int(offsets[start]), int(max(offsets[end], offsets[end - 1] + 1))
            concept = str(genes[name] or "")
            mentions.append(
                Mention("", document.text[start:end], ((start, end),), MENTION_TYPE, concept)
            )
        return document.with_mentions(mentions)

    def find(self, text: str, section_ends: Sequence[int]) -> tuple[list[Span], dict[str, str]]:
        """Find the genes' spans in ASCII text, and the long form of each abbreviation."""
        likely = []
        long_forms: dict[str, str] = {}
        for offset, piece in pieces_of(text):
            encoded = encode(piece, self.names)
            with one_blas_thread():
                scores = self.network.scores(encoded)
            likely += likely_spans(scores, encoded.starts + offset, encoded.ends + offset)
            for short, long in encoded.definitions:
                long_forms.setdefault(piece[slice(*short)], piece[slice(*long)])
        whole = [span for span in likely if could_be_name(text, span[0], span[1], section_ends)]
        return chosen_spans(text, whole), long_forms

    def symbol(self, gene_id: str | int) -> str | None:
        """Return the official symbol of an NCBI Gene id, if the table of names has it."""
        digits = str(gene_id)
        is_id = digits.isascii() and digits.isdigit() and len(digits) < 10
        return self.linker.names.symbol(int(digits)) if is_id else None


def pieces_of(text: str) -> Iterator[tuple[int, str]]:
    """Cut a long text after stops, and yield each piece with its offset."""
    start = 0
    while start < len(text):
        end = start + PIECE_CHARACTERS
        if end < len(text):
            end = text.rfind(". ", start + PIECE_CHARACTERS // 2, end) + 1 or end
        yield start, text[start:end]
        start = end


def could_be_name(text: str, start: int, end: int, section_ends: Sequence[int]) -> bool:
    """Rule out a span without a letter or digit, and one that leaves its section or paragraph."""
    name = text[start:end]
    if len(name) > LONGEST_NAME:
        return False
    if name.isalnum():
        return True
    crosses = bisect.bisect(section_ends, start) != bisect.bisect_left(section_ends, end)
    return not crosses and any(map(str.isalnum, name)) and not PARAGRAPH_BREAK.search(name)


def load_tagger(genes: Path | None = None) -> GeneTagger:
    """Load the packaged tagger, once. `genes` is an NCBI `gene_info` file to take ids from."""
    if genes is None:
        return packaged_tagger()
    path = require_file(Path(genes).expanduser()).resolve()
    status = path.stat()
    return tagger_with_genes(path, (status.st_mtime_ns, status.st_size))


@functools.cache
def packaged_tagger() -> GeneTagger:
    names = GeneNames.load(NAMES)
    linker = Linker(names, msgspec.json.decode(USAGE.read_bytes(), type=Usage))
    identity = f"{REVISION}-{digest_of([NETWORK, NAMES, USAGE])}"
    return GeneTagger(Network.load(NETWORK), names, linker, identity)


@functools.lru_cache(maxsize=2)
def tagger_with_genes(path: Path, version: tuple[int, int]) -> GeneTagger:
    """Build the tagger for a `gene_info` file. Another `version` makes it read the file again."""
    packaged = packaged_tagger()
    linker = Linker(GeneNames.of(read_gene_info(path)), packaged.linker.usage)
    identity = f"{packaged.identity}-{digest_of([path])}"
    return GeneTagger(packaged.network, packaged.names, linker, identity)
