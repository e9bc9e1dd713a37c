"""The state that all readers of one corpus share, and the rules that they all apply."""

import itertools
import re
import sqlite3
import weakref
from collections.abc import Container

from pipeline import limits
from pipeline.corpus.offsets import locate, text_at
from pipeline.corpus.records import Mention, Options, Pair, Span, Totals
from pipeline.errors import Faults, InputError

SPACE = re.compile(r"\s")  # taggers write a no-break or thin space as a plain one
CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


class Reading:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.totals = Totals()
        self.faults = Faults()
        self.moved: list[str] = []
        self.types: set[str] = set()
        self.analyses: set[str] = set()
        # A nameless database spills to a temporary file, so a stream's ids take no memory.
        self.seen = sqlite3.connect("", check_same_thread=False)
        self.seen.execute("CREATE TABLE ids (id BLOB PRIMARY KEY) WITHOUT ROWID")
        weakref.finalize(self, self.seen.close)

    def claim(self, kind: str, identifier: str | None, place: str) -> str:
        """Check that an id is there, is new and fits in one cell of a table."""
        remedy = "Give every document, sentence, entity and pair an id of its own."
        if not identifier or identifier.isspace():
            self.faults.add(place, f"this {kind} has no id", remedy)
        elif not self.is_new(f"{kind} {identifier}".encode(errors="surrogatepass")):
            self.faults.add(place, f"the {kind} id {identifier!r} repeats", remedy)
        return self.one_cell(identifier or "", place)

    def is_new(self, key: bytes) -> bool:
        return self.seen.execute("INSERT OR IGNORE INTO ids VALUES (?)", (key,)).rowcount == 1

    def one_cell(self, identifier: str, place: str) -> str:
        if CONTROL.search(identifier):
            remedy = "Take tabs, line breaks and other control characters out of ids."
            self.faults.add(place, f"the id {identifier!r} would break a table", remedy)
        return identifier

    def wants(self, entity_type: str | None) -> bool:
        self.types.add(entity_type or "")
        wanted = self.options.entity_types
        return not wanted or (entity_type or "").lower() in wanted

    def mention(
        self, identifier: str, spans: tuple[Span, ...], text: str | None, around: str, place: str
    ) -> Mention | None:
        """A mention at these spans of `around`, or as near to them as its text allows."""
        remedy = "Correct each such entity's offsets or its text."
        if text is not None and spans and text_at(around, spans) != text:
            spans, given = locate(SPACE.sub(" ", around), spans, SPACE.sub(" ", text)), spans
            if not spans:
                fault = f"entity {identifier!r} has the text {text!r}, which is not in its sentence"
                self.faults.add(place, fault, remedy)
                return None
            self.moved += [identifier] * (spans != given)
        inside = all(0 <= start < end <= len(around) + (text is not None) for start, end in spans)
        if not inside or not text_at(around, spans).strip():
            self.faults.add(place, f"entity {identifier!r} covers no text of its sentence", remedy)
            return None
        spans = tuple((start, min(end, len(around))) for start, end in spans)
        return Mention(identifier, text_at(around, spans), spans)


def check_mention_count(count: int, sentence: str, place: str) -> None:
    if count > limits.SENTENCE_MENTIONS:
        raise InputError(
            f"{place}: sentence {sentence!r} has {count:,} mentions, past the limit of "
            f"{limits.SENTENCE_MENTIONS:,}. Split the sentence or remove it."
        )


def all_pairs(sentence: str, count: int, positive: Container[frozenset[int]] | None) -> list[Pair]:
    """Every two of `count` mentions. Without `positive` they are unlabelled."""
    return [
        Pair(f"{sentence}.p{n}", *ends, None if positive is None else frozenset(ends) in positive)
        for n, ends in enumerate(itertools.combinations(range(count), 2))
    ]
