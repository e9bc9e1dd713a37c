"""What a corpus holds. Every span here has an exclusive end and counts code points."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

Span = tuple[int, int]


class Mention(NamedTuple):
    id: str
    text: str
    spans: tuple[Span, ...]
    type: str = ""
    concept: str = ""  # as the file writes it, which may join several ids

    @property
    def concepts(self) -> tuple[str, ...]:
        """Split `concept` into its ids."""
        return tuple(part for part in self.concept.split(",") if part not in ("", "-", "-1"))


class PairRelation(NamedTuple):
    """A gold relation between the two mentions of a pair."""

    type: str  # empty if the file gives none
    source: int | None  # the index of the mention that it starts from; None if it is undirected


class Pair(NamedTuple):
    id: str
    e1: int  # indices into the sentence's list of mentions
    e2: int
    label: bool | None  # None in an unlabelled corpus
    relations: tuple[PairRelation, ...] = ()  # one for each type and direction, if it is positive


class GoldRelation(NamedTuple):
    """A gold relation as its document lists it. The ends are mention ids or concept ids."""

    source: str
    target: str
    type: str
    directed: bool


class Token(NamedTuple):
    text: str
    span: Span
    tag: str
    lemma: str


class Dependency(NamedTuple):
    governor: int
    dependent: int
    label: str


class Analysis(NamedTuple):
    """A parse that came with the file."""

    tokens: list[Token]
    dependencies: list[Dependency]
    bracketing: str


class Sentence(NamedTuple):
    id: str
    document: str
    group: str  # what a fold must not split
    text: str
    offset: int  # where the file's own offsets put the start of the text
    mentions: list[Mention]
    pairs: list[Pair]
    location: str  # file and line, for messages
    analysis: Analysis | None = None
    section: str = ""  # such as "title" or "abstract"


class Candidates(NamedTuple):
    """One document, split into sentences and paired. Only sentences with a pair are kept."""

    id: str
    group: str  # what a fold must not split, as the file says
    digest: str  # of the whole text, apart from case, spacing and punctuation
    sentences: list[Sentence]
    missed: tuple[GoldRelation, ...] = ()  # relations between mentions that form no pair
    # All of its relations between concepts, or None if its corpus does not label concepts.
    concept_relations: tuple[GoldRelation, ...] | None = None


@dataclass(frozen=True)
class Options:
    offsets: str | None = None  # "inclusive" or "exclusive", where `text` attributes cannot decide
    entity_types: tuple[str, ...] = ()  # in lower case; none means all
    analysis: str | None = None  # the parser whose analyses to read; "" for the file's first


@dataclass
class Totals:
    documents: int = 0
    sentences: int = 0
    pairs: int = 0
    positives: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
