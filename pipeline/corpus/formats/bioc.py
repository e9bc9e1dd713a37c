"""Read BioC, as XML or JSON. Both are decoded into the same records, and those into documents."""

import bisect
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pipeline.corpus.document import Document, GivenSentence, Relation, Section
from pipeline.corpus.files import stem_of
from pipeline.corpus.formats.bioc_records import (
    Annotation,
    Infons,
    Link,
    Passage,
    Record,
    infon,
    json_records,
    xml_records,
)
from pipeline.corpus.formats.section_names import usual_name
from pipeline.corpus.formats.untagged import marked_if_tagged
from pipeline.corpus.offsets import Unit, character_counter, extent, fit_of, utf8_length
from pipeline.corpus.options import Options
from pipeline.corpus.records import Mention, Span
from pipeline.corpus.tally import Tally

WIDEST_GAP = 20  # between passages, in the document's text; their offsets may be further apart
CONCEPT_KEYS = (
    *("identifier", "ncbi gene", "geneid", "ncbi taxonomy", "mesh", "omim", "tmvar"),
    *("concept_id", "cui"),
)
# The infons that hold a relation's two concepts in BioRED, PubTator3, BioCreative VI and BC5CDR.
END_KEYS = (("entity1", "entity2"), ("role1", "role2"), ("gene1", "gene2"), ("chemical", "disease"))


def read_xml(path: Path, options: Options, tally: Tally) -> Iterator[Document]:
    return marked_if_tagged(documents(path, xml_records(path, tally), options, tally))


def read_json(path: Path, options: Options, tally: Tally) -> Iterator[Document]:
    return marked_if_tagged(documents(path, json_records(path, tally), options, tally))


def documents(
    path: Path, records: Iterator[tuple[str, Record]], options: Options, tally: Tally
) -> Iterator[Document]:
    for number, (location, record) in enumerate(records):
        layout = best_layout(record)
        identifier = id_of(record)
        pmid = pmid_of(record, identifier)
        mentions, wholes = without_parts_of_composites(layout)
        yield Document(
            pmid or identifier or f"{stem_of(path)}.doc{number}",
            layout.text,
            mentions,
            [] if options.new_text else relations_of(layout, wholes, location, tally),
            layout.sections,
            pmid=pmid,
            location=location,
        )


def about(record: Record) -> list[Infons]:
    """List the infons that describe a whole article. PMC puts them in the first passage."""
    return [record.infons, *(passage.infons for passage in record.passages[:1])]


def id_of(record: Record) -> str:
    """Give a record's id, with "PMC" before a PMC number, which would read as another's PMID."""
    identifier = "" if record.id is None else str(record.id).strip()
    pmc_ids = [str(record.pmcid), *(infon(infons, "article-id_pmc") for infons in about(record))]
    if identifier and identifier in [pmc_id.removeprefix("PMC") for pmc_id in pmc_ids]:
        return f"PMC{identifier}"
    return identifier


def pmid_of(record: Record, identifier: str) -> str:
    stated = [infon(infons, "article-id_pmid", "pmid") for infons in about(record)]
    return next(filter(str.isdecimal, [str(record.pmid or ""), *stated, identifier]), "")


class Piece(NamedTuple):
    """A passage or a sentence, placed in the document's text."""

    offset: int  # in the file
    start: int  # in the document's text
    text: str


class Layout:
    """A record's text and mentions, if its offsets count in `unit`.

    A mention's id is its number among the annotations, since BioC's own ids are optional.
    """

    def __init__(self, record: Record, unit: Unit) -> None:
        self.unit = unit
        self.parts: list[str] = []
        self.length = 0
        self.file_end = 0  # of the last piece, by the file's offsets
        self.surplus = 0  # of units over characters, so far
        self.sections: list[Section] = []
        self.mentions: list[Mention] = []
        self.annotations: list[Annotation] = []
        self.links: list[tuple[Link, range]] = []  # each with the annotations that stand beside it
        pieces = [piece for passage in record.passages for piece in self.add_passage(passage)]
        self.add_annotations(record, pieces, 0)
        self.text = "".join(self.parts)

    def add_passage(self, passage: Passage) -> list[Piece]:
        name = usual_name(infon(passage.infons, "section_type", "type"))
        pieces = []
        for sentence in passage.sentences or ():
            pieces.append(self.add_text(sentence, name, GivenSentence()))
        if not pieces:
            pieces.append(self.add_text(passage, name, None))
        first = len(self.mentions)
        for sentence, piece in zip(passage.sentences or (), pieces, strict=False):
            self.add_annotations(sentence, [piece], len(self.mentions))
        self.add_annotations(passage, pieces, first)
        return pieces

    def add_text(self, passage: Passage, name: str, sentence: GivenSentence | None) -> Piece:
        text = passage.text or ""
        offset = self.file_end + bool(self.parts) if passage.offset is None else passage.offset
        gap = offset - self.file_end
        if not 0 <= gap <= WIDEST_GAP:
            gap = 1
        start = self.length + gap
        if text.strip():
            end = start + len(text.rstrip())
            self.sections.append(Section(name, start, end, max(0, offset - self.surplus), sentence))
        self.parts += [" " * gap, text]
        self.length = start + len(text)
        self.file_end = offset + self.unit(text)
        self.surplus += self.unit(text) - len(text)
        return Piece(offset, start, text)

    def add_annotations(self, holder: Passage | Record, pieces: list[Piece], first: int) -> None:
        """Add the annotations and relations of a sentence, passage or record.

        They lie in these pieces, and `first` is the number of the first mention under the holder.
        """
        ordered = sorted(pieces) or [Piece(0, 0, "")]
        offsets = [piece.offset for piece in ordered]
        counters = [character_counter(piece.text, self.unit) for piece in ordered]
        for annotation in holder.annotations or ():
            spans: list[Span] = []
            for location in annotation.locations or ():
                index = max(0, bisect.bisect(offsets, location.offset) - 1)
                piece = ordered[index]
                start = location.offset - piece.offset
                end = start + location.length
                count = counters[index]
                spans.append((piece.start + count(start), piece.start + count(end)))
            self.annotations.append(annotation)
            self.mentions.append(mention_of(annotation, len(self.mentions), spans))
        beside = range(first, len(self.mentions))
        self.links += [(link, beside) for link in holder.relations or ()]


def mention_of(annotation: Annotation, number: int, spans: list[Span]) -> Mention:
    text = "" if annotation.text is None else str(annotation.text)
    concept = infon(annotation.infons, *CONCEPT_KEYS)
    return Mention(str(number), text, tuple(spans), infon(annotation.infons, "type"), concept)


def best_layout(record: Record) -> Layout:
    """BioC's definition says that offsets count bytes, but most files count characters."""
    layout = Layout(record, len)
    if layout.text.isascii():
        return layout
    fit = fit_of(layout.text, layout.mentions)
    if min(fit) == len(layout.mentions):
        return layout
    in_bytes = Layout(record, utf8_length)
    return in_bytes if fit_of(in_bytes.text, in_bytes.mentions) > fit else layout


def without_parts_of_composites(layout: Layout) -> tuple[list[Mention], dict[str, str]]:
    """Fold "cyclins A" and "cyclins E" into "cyclins A and E", which they follow, as PubTator does.

    Gives the mentions that remain, and the id of the whole for each part.
    """
    kept: list[Mention] = []
    wholes = {}
    composite = None  # its index in `kept`
    for annotation, mention in zip(layout.annotations, layout.mentions, strict=True):
        role = infon(annotation.infons, "compositerole")
        if (
            role == "IndividualMention"
            and composite is not None
            and holds(kept[composite], mention)
        ):
            whole = kept[composite]
            wholes[mention.id] = whole.id
            concepts = dict.fromkeys(whole.concepts + mention.concepts)
            if len(concepts) > len(whole.concepts):
                kept[composite] = whole._replace(concept="|".join(concepts))
            continue
        if role == "CompositeMention":
            composite = len(kept)
        kept.append(mention)
    return kept, wholes


def holds(whole: Mention, part: Mention) -> bool:
    if not whole.spans or not part.spans:
        return False
    return extent(whole.spans + part.spans) == extent(whole.spans)


def concept_ends(infons: Infons) -> tuple[str, str] | None:
    for source_key, target_key in END_KEYS:
        source, target = infon(infons, source_key), infon(infons, target_key)
        if source and target:
            if source_key == "role1":  # PubTator3's XML writes the type first: "Gene|7157"
                return without_type(source), without_type(target)
            return source, target
    return None


def without_type(end: str) -> str:
    prefix, bar, concept = end.partition("|")
    return concept if bar and prefix.isalpha() and prefix[0].isupper() else end


def relations_of(
    layout: Layout, wholes: dict[str, str], location: str, tally: Tally
) -> list[Relation]:
    numbers: dict[str, list[int]] = {}  # ids need only differ within a passage
    for number, annotation in enumerate(layout.annotations):
        numbers.setdefault(str(annotation.id), []).append(number)
    relations = []
    for link, beside in layout.links:
        relation_type = infon(link.infons, "type", "relation", "relation type")
        if ends := concept_ends(link.infons):
            relations.append(Relation(*ends, relation_type, directed=False, between_concepts=True))
            continue
        nodes = sorted(link.nodes or (), key=lambda node: node.role or "")
        if len(nodes) != 2:
            tally.skip("relation without two ends", location, f"relation {link.id!r}")
            continue
        ids = []
        for node in nodes:
            found = numbers.get(str(node.refid), [])
            near = itertools.chain(filter(beside.__contains__, found), found)
            mention_id = str(next(near, f"annotation {node.refid}"))
            ids.append(wholes.get(mention_id, mention_id))
        directed = bool(nodes[0].role) and nodes[0].role != nodes[1].role
        relations.append(Relation(ids[0], ids[1], relation_type, directed))
    return relations
