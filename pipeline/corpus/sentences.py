"""Cut a document into sentences, never through a mention, and say which are past a limit."""

import bisect
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from pipeline import limits
from pipeline.corpus.document import Document, GivenSentence, Section
from pipeline.corpus.offsets import extent, shifted
from pipeline.corpus.options import Options
from pipeline.corpus.records import Mention, Sentence

TOKEN = re.compile(r"\w+|\S")  # no parser's own tokens are finer
NOT_PROSE = re.compile(
    r"ref|references?( and notes| list| cited)?|bibliography|literature cited"
    r"|abbr|(list of )?abbreviations?( used| list)?",
    re.IGNORECASE,
)
NOT_GIVEN = GivenSentence()


class Piece(NamedTuple):
    """A sentence's span in the document's text, and the section in which it starts."""

    start: int
    end: int
    section: Section


def is_prose(section: str) -> bool:
    """Tell whether a section is anything but a list of references or of abbreviations."""
    return not NOT_PROSE.fullmatch(section)


def covering_sections(document: Document) -> Iterator[Section]:
    """Yield the sections, with nameless ones for any text between them."""
    position = 0
    for section in document.sections:
        if document.text[position : section.start].strip():
            yield Section("", position, section.start)
        yield section
        position = section.end
    if document.text[position:].strip():
        yield Section("", position, len(document.text))


def pieces_of(text: str, section: Section) -> Iterator[Piece]:
    if section.sentence:
        yield Piece(section.start, section.end, section)
        return
    from pipeline.corpus.splitting import sentence_starts  # corpora of sentences need no splitter

    body = text[section.start : section.end]
    for start, end in itertools.pairwise([*sentence_starts(body), len(body)]):
        stripped = body[start:end].strip()
        if stripped:
            first = section.start + body.index(stripped[0], start)
            yield Piece(first, first + len(stripped), section)


def uncut_pieces(document: Document) -> list[Piece]:
    """Split each section, and join again the pieces that a mention spans."""
    extents = sorted((extent(mention.spans) for mention in document.mentions), reverse=True)
    pieces: list[Piece] = []
    reached = 0  # by the mentions that start before the piece
    for section in covering_sections(document):
        for piece in pieces_of(document.text, section):
            while extents and extents[-1][0] < piece.start:
                reached = max(reached, extents.pop()[1])
            if pieces and reached > piece.start:
                pieces[-1] = pieces[-1]._replace(end=piece.end)
            else:
                pieces.append(piece)
    return pieces


def split(document: Document, options: Options) -> list[Sentence]:
    """Give every sentence of a document, with its mentions of the chosen types and no pairs yet."""
    pieces = uncut_pieces(document)
    starts = [piece.start for piece in pieces]
    members: list[list[Mention]] = [[] for _ in pieces]
    for mention in document.mentions:
        if options.keeps(mention.type):
            index = bisect.bisect(starts, extent(mention.spans)[0]) - 1
            members[index].append(mention._replace(spans=shifted(mention.spans, -starts[index])))
    prefix = document.id_prefix
    sentences = []
    for number, (start, end, section) in enumerate(pieces):
        given = section.sentence or NOT_GIVEN
        sentence = Sentence(
            id=given.id or f"{prefix}.s{number}",
            document=document.id,
            group=document.group or document.id,
            text=document.text[start:end],
            offset=start if section.offset is None else section.offset + start - section.start,
            mentions=members[number],
            pairs=[],
            location=given.location or document.location,
            analysis=given.analysis,
            section=section.name,
        )
        sentences.append(sentence)
    return sentences


class Limits(NamedTuple):
    """What a sentence may hold, and how many pairs its document may have."""

    characters: int
    tokens: int
    mentions: int
    document_pairs: int

    @classmethod
    def of(cls, options: Options) -> "Limits":
        if options.new_text:
            return cls(
                limits.NEW_TEXT_CHARACTERS,
                limits.NEW_TEXT_TOKENS,
                limits.NEW_TEXT_MENTIONS,
                limits.NEW_TEXT_DOCUMENT_PAIRS,
            )
        return cls(
            limits.SENTENCE_CHARACTERS,
            limits.SENTENCE_TOKENS,
            limits.SENTENCE_MENTIONS,
            limits.DOCUMENT_PAIRS,
        )

    def passed_by(self, sentence: Sentence) -> str | None:
        """Name the limit that a sentence is past, if there is one."""
        if len(sentence.mentions) > self.mentions:
            return f"{self.mentions:,} mentions"
        if len(sentence.text) > self.tokens and has_more_tokens(sentence, self.tokens):
            return f"{self.tokens:,} tokens"
        if len(sentence.text) > self.characters:
            return f"{self.characters:,} characters"
        return None


def has_more_tokens(sentence: Sentence, limit: int) -> bool:
    past_limit = itertools.islice(TOKEN.finditer(sentence.text), limit, None)
    return next(past_limit, None) is not None
