"""Check a document's mentions against its text, mend near misses, and give them their ids."""

import bisect
import dataclasses
from collections import Counter
from collections.abc import Sequence

from pipeline import limits
from pipeline.corpus.document import Document, Section
from pipeline.corpus.offsets import extent, fits, in_best_unit, is_too_long, shifted, text_at
from pipeline.corpus.records import Mention, Span
from pipeline.corpus.tally import Tally

BAD_MENTION = "mention misses its text"
REACH = 100  # characters that a mention may be moved
SHIFTS = (1, -1, 2, -2, 3, -3)  # that are tried for a discontinuous one

Spans = tuple[Span, ...]


def with_checked_mentions(document: Document, tally: Tally) -> Document:
    """Keep the mentions that fit the text or can be moved to it, with that text as their own."""
    text = document.text
    mentions = document.mentions
    if all(is_exact(mention, text) for mention in mentions):
        return document
    mentions = in_best_unit(text, mentions)
    fitting = [fits(text, mention) for mention in mentions]
    moves = possible_moves(document, mentions, fitting)
    kept = []
    for index, mention in enumerate(mentions):
        if not fitting[index] and index not in moves:
            tally.skip(BAD_MENTION, *describe(document, mention))
            continue
        if index in moves:
            tally.move(*describe(document, mention))
        spans = moves.get(index) or trimmed(text, mention.spans)
        kept.append(mention._replace(text=text_at(text, spans), spans=spans))
    return document.with_mentions(kept)


def is_exact(mention: Mention, text: str) -> bool:
    """Tell quickly that a mention needs no closer look, as nearly all do."""
    if len(mention.spans) != 1:
        return False
    start, end = mention.spans[0]
    if not 0 <= start < end <= min(len(text), start + limits.MENTION_CHARACTERS):
        return False
    return text[start:end] == mention.text == mention.text.strip()


def trimmed(text: str, spans: Sequence[Span]) -> Spans:
    """Take the spaces off both ends of each span."""
    kept = []
    for start, end in spans:
        stripped = text[start:end].strip()
        if stripped:
            first = text.index(stripped, start)
            kept.append((first, first + len(stripped)))
    return tuple(kept)


def section_at(document: Document, position: int) -> Section:
    """Find the last section that starts at or before a position, or else the whole text."""
    index = bisect.bisect(document.sections, position, key=lambda section: section.start)
    return document.sections[index - 1] if index else Section("", 0, len(document.text))


def describe(document: Document, mention: Mention) -> tuple[str, str]:
    """Give a mention's location, and its text and offsets as the file has them."""
    name = f"{mention.id} {mention.text[:100]!r}".strip()
    if not mention.spans:
        return document.location, f"{name} in {document.id!r} has no usable offsets"
    start, end = extent(mention.spans)
    section = section_at(document, start)
    shift = 0 if section.offset is None else section.offset - section.start
    location = section.sentence.location if section.sentence else ""
    detail = f"{name} in {document.id!r}, at {start + shift}-{end + shift}"
    if is_too_long(mention.spans):
        detail += f", past the limit of {limits.MENTION_CHARACTERS:,} characters"
    return location or document.location, detail


def possible_moves(
    document: Document, mentions: Sequence[Mention], fitting: Sequence[bool]
) -> dict[int, Spans]:
    """Find where mentions that miss their text belong, if no other mention is or would be there."""
    if all(fitting):
        return {}
    taken = set()
    covered = bytearray(len(document.text))
    targets: dict[int, Spans] = {}
    for index, mention in enumerate(mentions):
        if fitting[index]:
            taken.add(trimmed(document.text, mention.spans))
            for start, end in mention.spans:
                covered[start:end] = b"\1" * (end - start)
        elif target := nearest_fit(document, mention):
            targets[index] = target
    # Mentions with the same offsets, as of two types on one span, may move together.
    journeys = {(mentions[index].spans, target) for index, target in targets.items()}
    arrivals = Counter(target for _, target in journeys)
    moves = {}
    for index, target in targets.items():
        start, end = extent(target)
        given_start, given_end = extent(mentions[index].spans)
        # Mentions may nest, so one that only slips a little may still overlap another.
        slips = start < given_end and given_start < end
        if arrivals[target] == 1 and target not in taken and (slips or not any(covered[start:end])):
            moves[index] = target
    return moves


def nearest_fit(document: Document, mention: Mention) -> Spans | None:
    """Find the nearest spans in a mention's own section that hold its text."""
    name = mention.text.strip()
    if not mention.spans or not 0 < len(name) <= limits.MENTION_CHARACTERS:
        return None
    wanted, wanted_end = extent(mention.spans)
    section = section_at(document, wanted)
    if len(mention.spans) > 1:
        for shift in SHIFTS:
            spans = shifted(mention.spans, shift)
            inside = section.start <= wanted + shift and wanted_end + shift <= section.end
            if inside and fits(document.text, mention._replace(spans=spans)):
                return trimmed(document.text, spans)
        return None
    low = max(section.start, wanted - REACH)
    high = max(low, min(section.end, wanted + REACH + len(name)))
    before = document.text.rfind(name, low, max(low, min(high, wanted + len(name))))
    after = document.text.find(name, max(low, wanted), high)
    starts = [start for start in (before, after) if start >= 0]
    if not starts:
        return None
    start = min(starts, key=lambda start: abs(start - wanted))
    return ((start, start + len(name)),)


def with_made_ids(document: Document) -> Document:
    """Name the mentions `<document>.m<n>` in file order, in the relations too."""
    prefix = document.id_prefix
    new_ids = {}
    mentions = []
    for number, mention in enumerate(document.mentions):
        new_ids[mention.id] = f"{prefix}.m{number}"
        mentions.append(Mention(new_ids[mention.id], *mention[1:]))
    return with_relations_renamed(dataclasses.replace(document, mentions=mentions), new_ids)


def with_missing_ids_made(document: Document) -> Document:
    """Name only those mentions that have no id."""
    if all(mention.id for mention in document.mentions):
        return document
    return document.with_mentions(
        mention if mention.id else mention._replace(id=f"{document.id_prefix}.m{number}")
        for number, mention in enumerate(document.mentions)
    )


def without_repeated_mentions(document: Document, tally: Tally) -> Document:
    """Join mentions of one type on one span. Taggers repeat a mention for each of its concepts."""
    kept: dict[tuple[Spans, str], Mention] = {}
    new_ids = {}
    for mention in document.mentions:
        key = (mention.spans, mention.type)
        first = kept.setdefault(key, mention)
        if first is mention:
            continue
        new_ids[mention.id] = first.id
        if set(mention.concepts) <= set(first.concepts):
            tally.skip("repeated mention", *describe(document, mention))
        else:
            concepts = dict.fromkeys(first.concepts + mention.concepts)
            kept[key] = first._replace(concept=",".join(concepts))
    if not new_ids:
        return document
    return with_relations_renamed(document.with_mentions(kept.values()), new_ids)


def with_relations_renamed(document: Document, new_ids: dict[str, str]) -> Document:
    if not document.relations:
        return document
    relations = []
    for relation in document.relations:
        if relation.between_concepts:
            relations.append(relation)
        else:
            source = new_ids.get(relation.source, relation.source)
            target = new_ids.get(relation.target, relation.target)
            relations.append(relation._replace(source=source, target=target))
    return dataclasses.replace(document, relations=relations)
