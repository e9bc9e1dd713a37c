"""A first pass over a PPI XML file, which finds its dialect."""

from dataclasses import dataclass, field
from pathlib import Path

from lxml import etree

from pipeline.corpus.files import local_name, xml_elements
from pipeline.corpus.offsets import Votes
from pipeline.corpus.records import Options

LABELS = {
    "true": True,
    "1": True,
    "yes": True,
    "false": False,
    "0": False,
    "-1": False,
    "no": False,
}


def is_given(entity: etree._Element) -> bool:
    return LABELS.get(entity.get("given", entity.get("isName", "")).strip().lower(), False)


@dataclass
class Dialect:
    bioc: bool = False
    documents: bool = False
    lists_pairs: bool = False
    lists_interactions: bool = False
    marks_given: bool = False
    joined: set[bool] = field(default_factory=set)  # of related entities: were both given?
    entities: Votes = field(default_factory=Votes)
    tokens: Votes = field(default_factory=Votes)
    tokenizers: dict[str, str] = field(default_factory=dict)  # by parser, in file order

    @property
    def has_labels(self) -> bool:
        """Whether any <interaction> joins two mentions of one sentence."""
        return True in self.joined if self.marks_given else bool(self.joined)


def survey(path: Path, options: Options) -> Dialect:
    dialect = Dialect()
    entities: dict[str, tuple[int, bool]] = {}  # of this document: their sentence, and if given
    interactions: list[tuple[str, str]] = []
    for number, element in enumerate(xml_elements(path, "sentence", "document")):
        if element.find("{*}passage") is not None or local_name(parent_of(element)) == "passage":
            return Dialect(bioc=True, documents=True)
        text = element.get("text", "")
        for child in element.iter("{*}entity", "{*}pair", "{*}interaction"):
            match local_name(child):
                case "entity":
                    dialect.entities.count(text, child.get("charOffset", ""), child.get("text"))
                    dialect.marks_given |= is_given(child)
                    entities[child.get("id", "")] = number, is_given(child)
                case "pair":
                    dialect.lists_pairs = True
                case "interaction":
                    dialect.lists_interactions = True
                    interactions.append((child.get("e1", ""), child.get("e2", "")))
        if options.analysis is not None:
            for token in element.iter("{*}token"):
                dialect.tokens.count(text, token.get("charOffset", ""), token.get("text"))
            for parse in (*element.iter("{*}parse"), *element.iter("{*}bracketing")):
                dialect.tokenizers.setdefault(parse.get("parser", ""), parse.get("tokenizer", ""))
        if local_name(element) == "document":
            dialect.documents = True
            for e1, e2 in interactions:
                if e1 != e2 and {e1, e2} <= entities.keys() and entities[e1][0] == entities[e2][0]:
                    dialect.joined.add(entities[e1][1] and entities[e2][1])
            entities, interactions = {}, []
    return dialect


def parent_of(element: etree._Element) -> etree._Element:
    parent = element.getparent()
    return element if parent is None else parent
