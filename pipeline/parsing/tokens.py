"""Cut a sentence into tokens that never straddle the boundary of a mention."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pipeline.corpus.records import Mention, Sentence, Span
from pipeline.parsing.words import JOINERS, split_word

WORD = re.compile(r"\S+")


class Tokens(NamedTuple):
    """The tokens of one sentence."""

    spans: list[Span]
    mentions: list[list[int]]  # the tokens of each mention


def stretches(length: int, mentions: Sequence[Mention]) -> Iterator[tuple[int, int, set[int]]]:
    """Yield the longest stretches of a text that lie in one set of mentions, with that set."""
    changes: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    for number, mention in enumerate(mentions):
        for start, end in mention.spans:
            changes[start].append((number, 1))
            changes[end].append((number, -1))
    open_spans = [0] * len(mentions)  # a mention's spans may touch or overlap
    inside: set[int] = set()
    start = 0
    for offset in sorted(changes):
        now_inside = inside.copy()
        for number, change in changes[offset]:
            open_spans[number] += change
            if open_spans[number] > 0:
                now_inside.add(number)
            else:
                now_inside.discard(number)
        if now_inside != inside:
            yield start, offset, inside
            start = offset
            inside = now_inside
    yield start, length, inside


def plain_tokens(text: str, start: int, end: int) -> list[Span]:
    """Return the tokens of a stretch outside mentions. A hyphen or slash at a cut stands alone."""
    spans = []
    if 0 < start < end and text[start] in JOINERS and not text.startswith("--", start, end):
        spans.append((start, start + 1))
        start += 1
    ends_in_joiner = (
        start < end < len(text) and text[end - 1] in JOINERS and not text.endswith("--", start, end)
    )
    for word in WORD.finditer(text, start, end - 1 if ends_in_joiner else end):
        if word[0].isalnum():
            spans.append(word.span())
            continue
        offset = word.start()
        for token in split_word(word[0]):
            spans.append((offset, offset + len(token)))
            offset += len(token)
    if ends_in_joiner:
        spans.append((end - 1, end))
    return spans


def tokenize(sentence: Sentence) -> Tokens:
    """Cut a sentence into tokens. Each stretch in one set of mentions is a single token."""
    text = sentence.text
    spans: list[Span] = []
    mentions: list[list[int]] = [[] for _ in sentence.mentions]
    for start, end, inside in stretches(len(text), sentence.mentions):
        if not inside:
            spans += plain_tokens(text, start, end)
        elif stripped := text[start:end].strip():
            for number in inside:
                mentions[number].append(len(spans))
            start = text.index(stripped, start)
            spans.append((start, start + len(stripped)))
    start, end = spans[-1]
    ends_in_mention = any(len(spans) - 1 in tokens for tokens in mentions)
    if end - start > 1 and text[end - 1] == "." and not ends_in_mention:
        spans[-1:] = [(start, end - 1), (end - 1, end)]  # "… of vitamin D."
    return Tokens(spans, mentions)
