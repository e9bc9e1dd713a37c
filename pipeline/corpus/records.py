"""What a corpus holds. Every span here has an exclusive end and counts code points."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

Span = tuple[int, int]


class Mention(NamedTuple):
    id: str
    text: str
    spans: tuple[Span, ...]


class Pair(NamedTuple):
    id: str
    e1: int  # places in the sentence's list of mentions
    e2: int
    label: bool | None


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
    place: str  # file and line, for messages
    analysis: Analysis | None = None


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
