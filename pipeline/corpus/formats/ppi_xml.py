"""Read the unified PPI format (Pyysalo et al. 2008), with the dialects of TEES and DDI.

A file's conventions, such as whether offsets include their end, show only over many documents. So
documents wait as drafts until the end of the file or, in new text, of a batch.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from pipeline.corpus.document import Document, GivenSentence, ListedPair, Relation, Section
from pipeline.corpus.files import UnreadableFileError, local_name, stem_of, xml_elements
from pipeline.corpus.formats.analyses import AnalysisReader
from pipeline.corpus.formats.char_offsets import Votes, exclusive, read_spans
from pipeline.corpus.options import Options
from pipeline.corpus.records import Mention, Span
from pipeline.corpus.tally import Tally
from pipeline.errors import InputError

BATCH_SENTENCES = 10_000
TRUE = ("true", "1", "yes")
FALSE = ("false", "0", "-1", "no")
UNKNOWN = ("", "?")
NO_TYPE = ("None", "neg")


class DraftSentence(NamedTuple):
    text: str
    given: GivenSentence
    entities: list[Mention]  # with their spans as the file writes them


class Link(NamedTuple):
    """A <pair> or an <interaction>."""

    id: str
    relation: Relation
    label: bool | None
    location: str


@dataclass
class Draft:
    id: str = ""
    group: str = ""
    location: str = ""
    sentences: list[DraftSentence] = field(default_factory=list)
    not_given: set[str] = field(default_factory=set)  # the ids of entities without that mark
    pairs: list[Link] = field(default_factory=list)
    interactions: list[Link] = field(default_factory=list)


def read(path: Path, options: Options, tally: Tally) -> Iterator[Document]:
    return XmlReader(path, options, tally).documents()


class XmlReader:
    """Reads one file, and learns its conventions on the way."""

    def __init__(self, path: Path, options: Options, tally: Tally) -> None:
        self.path = path
        self.options = options
        self.tally = tally
        self.analyses = None if options.analysis is None else AnalysisReader(path, options, tally)
        self.votes = Votes()
        self.lists_pairs = False
        self.marks_given = False  # then the other entities are event triggers

    def documents(self) -> Iterator[Document]:
        batch = []
        waiting = 0  # sentences and documents in the batch
        count = 0
        draft = Draft()
        for element in xml_elements(self.path, "sentence", "document"):
            self.add_links(element, draft)
            waiting += 1
            if local_name(element) == "sentence":
                self.add_sentence(element, draft)
                continue
            draft.id = element.get("id", "").strip() or f"{stem_of(self.path)}.doc{count}"
            draft.group = element.get("origId", "").strip()
            draft.location = self.location(element)
            count += 1
            batch.append(draft)
            draft = Draft()
            if self.options.new_text and waiting >= BATCH_SENTENCES:
                yield from self.finished(batch)
                batch = []
                waiting = 0
        if not count:
            raise UnreadableFileError(f"{self.path} holds no <document>. Put the sentences in one.")
        yield from self.finished(batch)

    def location(self, element: etree._Element) -> str:
        return f"{self.path}:{element.sourceline}"

    def add_sentence(self, element: etree._Element, draft: Draft) -> None:
        location = self.location(element)
        text = element.get("text")
        if text is None or next(element.iterancestors("{*}document"), None) is None:
            detail = "a <sentence> needs a text attribute, and a <document> around it"
            self.tally.skip("damaged sentence", location, detail)
            return
        entities = []
        for entity in element.iter("{*}entity"):
            spans = read_spans(entity.get("charOffset", ""))
            mention = Mention(
                entity.get("id", ""), entity.get("text", ""), spans, entity.get("type", "")
            )
            entities.append(mention)
            self.votes.count(text, spans, mention.text)
            if entity.get("given", entity.get("isName", "")).strip().lower() in TRUE:
                self.marks_given = True
            else:
                draft.not_given.add(mention.id)
        analysis = self.analyses.read(element) if self.analyses else None
        given = GivenSentence(element.get("id", "").strip(), location, analysis)
        draft.sentences.append(DraftSentence(text, given, entities))

    def add_links(self, holder: etree._Element, draft: Draft) -> None:
        for element in holder.iter("{*}pair"):
            self.lists_pairs = True
            draft.pairs.append(self.link(element, default=None))
        for element in holder.iter("{*}interaction"):
            negative = element.get("type") == "neg"  # TEES's mark
            draft.interactions.append(self.link(element, default=not negative))

    def link(self, element: etree._Element, default: bool | None) -> Link:
        identifier = element.get("id", "")
        written = element.get("interaction", element.get("ddi", "")).strip().lower()
        if written in TRUE or written in FALSE:
            label: bool | None = written in TRUE
        elif written in UNKNOWN or self.options.new_text:
            label = default
        else:
            raise InputError(
                f"{self.location(element)}: {identifier!r} has the label {written!r}. "
                "Write labels as True or False."
            )
        relation_type = element.get("type", "").strip()
        relation = Relation(
            source=element.get("e1", ""),
            target=element.get("e2", ""),
            type="" if relation_type in NO_TYPE else relation_type,
            directed=element.get("directed", "").strip().lower() not in FALSE,
        )
        return Link(identifier, relation, label, self.location(element))

    def finished(self, drafts: list[Draft]) -> Iterator[Document]:
        inclusive = self.votes.are_inclusive(self.options.offsets, f"{self.path}, entities")
        if self.analyses:
            self.analyses.check_parser()
        links = [self.links_between_mentions(draft) for draft in drafts]
        # An <interaction> marked as negative shows that a file is labelled, too.
        labelled = True if not self.lists_pairs and any(links) else None
        for draft, kept in zip(drafts, links, strict=True):
            yield self.document(draft, kept, inclusive, labelled)

    def triggers(self, draft: Draft) -> set[str]:
        return draft.not_given if self.marks_given else set()

    def links_between_mentions(self, draft: Draft) -> list[Link]:
        if self.options.new_text and not self.lists_pairs:
            return []
        triggers = self.triggers(draft)
        kept = []
        for link in draft.pairs if self.lists_pairs else draft.interactions:
            if link.relation.source in triggers or link.relation.target in triggers:
                self.tally.skip("touches an event trigger", link.location, repr(link.id))
            else:
                kept.append(link)
        return kept

    def document(
        self, draft: Draft, links: list[Link], inclusive: bool, labelled: bool | None
    ) -> Document:
        triggers = self.triggers(draft)
        sections = []
        mentions = []
        start = 0
        for text, given, entities in draft.sentences:
            if self.analyses and given.analysis:
                given = given._replace(analysis=self.analyses.finished(given.analysis, text))
            sections.append(Section("", start, start + len(text), offset=0, sentence=given))
            for entity in entities:
                if entity.id not in triggers:
                    spans = in_document(entity, inclusive, start, len(text))
                    mentions.append(entity._replace(spans=spans))
            start += len(text) + 1
        relations = [link.relation for link in links if link.label]
        pairs = None
        if self.lists_pairs:
            pairs = [listed_pair(link) for link in links]
            # A self pair is counted among the pairs, and must not be counted again.
            relations = [each for each in relations if each.source != each.target]
        return Document(
            draft.id,
            " ".join(sentence.text for sentence in draft.sentences),
            mentions,
            relations,
            sections,
            group=draft.group,
            tagged=True,
            labelled=labelled,
            pairs=pairs,
            location=draft.location,
        )


def listed_pair(link: Link) -> ListedPair:
    labelled = link.label is not None
    return ListedPair(link.id.strip(), link.relation.source, link.relation.target, labelled)


def in_document(entity: Mention, inclusive: bool, start: int, length: int) -> tuple[Span, ...]:
    """Place an entity's spans in the document's text, and keep them inside their own sentence."""
    spans = exclusive(entity.spans, inclusive)
    if not entity.text and any(end > length for _, end in spans):
        return ()  # with no text, nothing shows where it belongs
    return tuple([(start + min(a, length), start + min(b, length)) for a, b in spans])
