"""Read the unified PPI format (Pyysalo et al. 2008) and its dialects."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from pipeline.corpus.analyses import AnalysisReader
from pipeline.corpus.files import local_name, xml_elements
from pipeline.corpus.offsets import read_spans
from pipeline.corpus.reading import Reading, all_pairs, check_mention_count
from pipeline.corpus.records import Mention, Pair, Sentence
from pipeline.corpus.survey import LABELS, Dialect, is_given, survey
from pipeline.errors import InputError


class Relation(NamedTuple):
    """A <pair> or an <interaction>."""

    id: str
    e1: str
    e2: str
    label: bool | None
    place: str


class XmlReader:
    """Reads one file. Sentences wait for the end of their document, where relations resolve."""

    def __init__(self, path: Path, reading: Reading) -> None:
        self.path, self.reading = path, reading
        self.dialect: Dialect = survey(path, reading.options)
        if not self.dialect.documents:
            raise InputError(
                f"{path} holds no <document>. Give a corpus in the unified PPI format, "
                "BioC (.xml or .json) or PubTator (.txt)."
            )
        self.extra = self.dialect.entities.extra(reading.options.offsets, f"{path}, entities")
        self.waiting: list[Sentence] = []
        self.relations: list[Relation] = []
        self.mentions: dict[str, tuple[int, int]] = {}  # places of the sentence, and in it
        self.left_out: dict[str, str] = {}  # entities that are not mentions, and why

    def sentences(self, listed: bool, labelled: bool) -> Iterator[Sentence]:
        """`listed` if the pairs are just the <pair>s; `labelled` if the others have labels."""
        wanted = self.reading.options.analysis is not None
        analyses = AnalysisReader(self.path, self.dialect, self.reading) if wanted else None
        for element in xml_elements(self.path, "sentence", "document"):
            self.relations += map(
                self.relation, element.iter("{*}pair" if listed else "{*}interaction")
            )
            if local_name(element) == "sentence":
                sentence = self.sentence(element)
                analysis = analyses.read(element) if analyses else None
                self.waiting.append(sentence._replace(analysis=analysis))
            else:
                self.reading.totals.documents += 1
                self.reading.claim("document", element.get("id"), self.place(element))
                self.reading.one_cell(element.get("origId", ""), self.place(element))
                yield from self.with_pairs(listed, labelled)
                self.waiting, self.relations, self.mentions, self.left_out = [], [], {}, {}

    def place(self, element: etree._Element) -> str:
        return f"{self.path}:{element.sourceline}"

    def sentence(self, element: etree._Element) -> Sentence:
        place, text = self.place(element), element.get("text", "")
        identifier = self.reading.claim("sentence", element.get("id"), place)
        document = next(element.iterancestors("{*}document"), None)
        if document is None or "text" not in element.attrib:
            raise InputError(
                f"{place}: put this <sentence> in a <document>, with a text attribute."
            )
        mentions: list[Mention] = []
        for entity in element.iter("{*}entity"):
            name = self.reading.claim("entity", entity.get("id"), self.place(entity))
            if self.dialect.marks_given and not is_given(entity):
                self.left_out[name] = "touches an event trigger"
            elif not self.reading.wants(entity.get("type")):
                self.left_out[name] = "touches another entity type"
            elif mention := self.reading.mention(
                name,
                read_spans(entity.get("charOffset", ""), self.extra),
                entity.get("text"),
                text,
                self.place(entity),
            ):
                self.mentions[name] = len(self.waiting), len(mentions)
                mentions.append(mention)
            else:
                self.left_out[name] = "touches a faulty entity"
        check_mention_count(len(mentions), identifier, place)
        group = document.get("origId", "").strip() or document.get("id", "")
        return Sentence(identifier, document.get("id", ""), group, text, 0, mentions, [], place)

    def relation(self, element: etree._Element) -> Relation:
        place, identifier = self.place(element), element.get("id", "")
        written = element.get("interaction", element.get("ddi", "")).strip()
        label = LABELS.get(written.lower())
        if written and label is None:
            remedy = "Write labels as True or False."
            self.reading.faults.add(place, f"{identifier!r} has the label {written!r}", remedy)
        if local_name(element) == "pair":
            self.reading.claim("pair", identifier, place)
        elif label is None:
            label = element.get("type") != "neg"  # TEES's mark of a negative
        return Relation(identifier, element.get("e1", ""), element.get("e2", ""), label, place)

    def why_left_out(self, relation: Relation) -> str | None:
        ends = relation.e1, relation.e2
        for end in ends:
            if end not in self.mentions and end not in self.left_out:
                fault = f"{relation.id!r} names the entity {end!r}, which its document lacks"
                self.reading.faults.add(relation.place, fault, "Correct each such e1 or e2.")
                return "names an unknown entity"
        for end in ends:
            if end in self.left_out:
                return self.left_out[end]
        if relation.e1 == relation.e2:
            return "self pair"
        return "crosses sentences" if len({self.mentions[end][0] for end in ends}) > 1 else None

    def with_pairs(self, listed: bool, labelled: bool) -> Iterator[Sentence]:
        found: defaultdict[int, dict[frozenset[int], Pair]] = defaultdict(dict)
        for relation in self.relations:
            if reason := self.why_left_out(relation):
                self.reading.totals.skipped[reason] += 1
                continue
            (number, e1), (_, e2) = self.mentions[relation.e1], self.mentions[relation.e2]
            if listed and frozenset((e1, e2)) in found[number]:
                self.reading.totals.skipped["repeated pair"] += 1
            elif listed or relation.label:
                found[number][frozenset((e1, e2))] = Pair(relation.id, e1, e2, relation.label)
        for number, sentence in enumerate(self.waiting):
            if listed:
                pairs = list(found[number].values())
            else:
                positive = found[number] if labelled else None
                pairs = all_pairs(sentence.id, len(sentence.mentions), positive)
            yield sentence._replace(pairs=pairs)
