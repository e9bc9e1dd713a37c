"""Split running text with tagged mentions into sentences, never through a mention."""

import bisect
from collections.abc import Iterator
from typing import NamedTuple

from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

from pipeline.corpus.reading import Reading, all_pairs, check_mention_count
from pipeline.corpus.records import Mention, Sentence, Span

PUNKT = PunktParameters()
PUNKT.abbrev_types = {
    *("al", "approx", "ca", "cf", "cv", "dr", "e.g", "eq", "fig", "figs", "i.c.v", "i.e", "i.m"),
    *("i.p", "i.v", "inc", "no", "p.o", "ref", "refs", "s.c", "sp", "spp", "st", "subsp", "u.s"),
    *("var", "viz", "vs"),
}
SPLITTER = PunktSentenceTokenizer(PUNKT)


class Tagged(NamedTuple):
    """A mention as the file gives it, with offsets that count from the start of the document."""

    spans: tuple[Span, ...]
    text: str | None
    type: str | None
    place: str


class Passage(NamedTuple):
    text: str
    offset: int
    tagged: list[Tagged]
    breaks: list[int] | None = None  # where its sentences start, if the file says
    headed: int = 0  # the length of a title that it starts with


def shifted(spans: tuple[Span, ...], origin: int) -> tuple[Span, ...]:
    return tuple((start - origin, end - origin) for start, end in spans)


def sentence_starts(passage: Passage, mentions: list[Mention]) -> list[int]:
    starts = passage.breaks
    if starts is None:
        title, body = passage.text[: passage.headed], passage.text[passage.headed :]
        starts = [start for start, _ in SPLITTER.span_tokenize(title)]
        starts += [len(title) + start for start, _ in SPLITTER.span_tokenize(body)]
    inside = {i for m in mentions for i in range(min(m.spans)[0] + 1, max(e for _, e in m.spans))}
    return sorted({0, *starts} - inside)


def document_sentences(
    identifier: str, passages: list[Passage], place: str, reading: Reading
) -> Iterator[Sentence]:
    """Ids are `<document>.s<n>` and `<document>.e<n>`, counting from 0 in file order."""
    reading.claim("document", identifier, place)
    reading.totals.documents += 1
    sentence_count = entity_count = 0
    for passage in passages:
        mentions = []
        for number, (spans, text, kind, at) in enumerate(passage.tagged, entity_count):
            name, spans = f"{identifier}.e{number}", shifted(spans, passage.offset)
            if reading.wants(kind) and (
                found := reading.mention(name, spans, text, passage.text, at)
            ):
                mentions.append(found)
        entity_count += len(passage.tagged)
        starts = sentence_starts(passage, mentions)
        own: list[dict[tuple[Span, ...], Mention]] = [{} for _ in starts]
        for mention in mentions:
            number = bisect.bisect(starts, min(mention.spans)[0]) - 1
            spans = shifted(mention.spans, starts[number])
            # Taggers repeat a mention for each concept or type that they give it.
            if spans in own[number]:
                reading.totals.skipped["repeated mention"] += 1
            own[number].setdefault(spans, mention._replace(spans=spans))
        for start, end, members in zip(starts, [*starts[1:], None], own, strict=True):
            if text := passage.text[start:end].rstrip():
                name = f"{identifier}.s{sentence_count}"
                sentence_count += 1
                check_mention_count(len(members), name, place)
                pairs, offset = all_pairs(name, len(members), None), passage.offset + start
                yield Sentence(
                    name, identifier, identifier, text, offset, [*members.values()], pairs, place
                )
