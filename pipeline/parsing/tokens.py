"""Cut a sentence into tokens that never straddle the boundary of a mention."""

import functools
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from pipeline import limits
from pipeline.corpus.records import Mention, Sentence, Span
from pipeline.errors import InputError

JOINERS = "-‐‑–/"
OPENERS, CLOSERS = "([{", ")]}"
WORD = re.compile(r"\S+")
KEPT_WORDS = 50_000  # in each memo of results by word
LONGEST_WORD = 200  # spaCy's affix rules take quadratic time


@functools.cache
def word_tokenizer() -> Any:
    """spaCy's English rules, bent to GENIA's: hyphens, slashes and units stay in their word."""
    from spacy.lang.en import English
    from spacy.util import compile_infix_regex, compile_prefix_regex, compile_suffix_regex

    tokenizer: Any = English().tokenizer
    quotes = '"“”‘`'
    prefixes = [
        rf"[][(){{}}<>=~,;:{quotes}]",
        r"\.(?=[A-Z(])",
        rf"[{JOINERS}](?=[^\W\d])",
        r"'(?=\w)(?!s$)",
        r"--+",
    ]
    suffixes = [
        rf"[)\]}},;:!?%{quotes}]",
        r"['’]s",
        r"(?<!\d)['’]",
        r"\.\.\.",
        r"(?<!\b[A-Z])\.",
        r"--+",
    ]
    tokenizer.prefix_search = compile_prefix_regex(prefixes).search
    tokenizer.suffix_search = compile_suffix_regex(suffixes).search
    tokenizer.infix_finditer = compile_infix_regex(
        [r"--+|[—;=<>]", r"(?<=[a-z]{2}),(?=[A-Za-z]{2})"]
    ).finditer
    tokenizer.url_match = None
    abbreviations = ["e.g.", "i.e.", "vs.", "al.", "Fig.", "cf.", "ca.", "sp.", "spp.", "approx."]
    tokenizer.rules = {word: [{"ORTH": word}] for word in abbreviations}
    return tokenizer


@functools.lru_cache(KEPT_WORDS)
def split_word(word: str) -> tuple[int, ...]:
    """The lengths of the tokens in a run of text without spaces."""
    if word.isalnum() or len(word) > LONGEST_WORD:
        return (len(word),)
    if len(word_tokenizer().vocab) > KEPT_WORDS:
        word_tokenizer.cache_clear()  # its vocabulary would grow with a stream
    pieces: list[str] = []
    for token in word_tokenizer()(word):
        last = pieces[-1] if pieces else ""
        if token.text in CLOSERS and sum(map(last[1:].count, OPENERS)) > sum(
            map(last.count, CLOSERS)
        ):
            pieces[-1] += token.text  # the bracket of "Ca(2+)" belongs to the word
        else:
            pieces.append(token.text)
    return tuple(map(len, pieces))


def runs(text: str, mentions: Sequence[Mention]) -> Iterator[tuple[int, int, frozenset[int]]]:
    """The longest stretches of text that lie in one set of mentions."""
    changes: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for number, mention in enumerate(mentions):
        for start, end in mention.spans:
            changes[start][number] += 1
            changes[end][number] -= 1
    depth: Counter[int] = Counter()
    start, inside = 0, frozenset[int]()
    for place in sorted(changes):
        depth += changes[place]
        if depth.keys() != inside:
            yield start, place, inside
            start, inside = place, frozenset(depth)
    yield start, len(text), inside


def plain_tokens(text: str, start: int, end: int) -> Iterator[Span]:
    """The tokens of text outside mentions. A hyphen or slash left at a cut stands alone."""
    if 0 < start < end and text[start] in JOINERS and not text.startswith("--", start, end):
        yield start, start + 1
        start += 1
    trailing = (
        start < end < len(text) and text[end - 1] in JOINERS and not text.endswith("--", start, end)
    )
    for word in WORD.finditer(text, start, end - trailing):
        yield from itertools.pairwise(
            itertools.accumulate(split_word(word[0]), initial=word.start())
        )
    if trailing:
        yield end - 1, end


def tokenize(sentence: Sentence) -> tuple[list[Span], list[list[int]]]:
    """The spans of the tokens, and the tokens of each mention."""
    text = sentence.text
    spans: list[Span] = []
    members: list[list[int]] = [[] for _ in sentence.mentions]
    for start, end, inside in runs(text, sentence.mentions):
        if not inside:
            spans += itertools.islice(plain_tokens(text, start, end), limits.SENTENCE_TOKENS + 1)
        elif stripped := text[start:end].strip():
            for number in inside:
                members[number].append(len(spans))
            start = text.index(stripped, start)
            spans.append((start, start + len(stripped)))
        check_token_count(len(spans), sentence)
    last = spans[-1]
    if (
        text[last[0] : last[1]].endswith(".")
        and last[1] - last[0] > 1
        and not any(len(spans) - 1 in m for m in members)
    ):
        spans[-1:] = (last[0], last[1] - 1), (last[1] - 1, last[1])  # "… of vitamin D."
    return spans, members


def check_token_count(count: int, sentence: Sentence) -> None:
    if count > limits.SENTENCE_TOKENS:
        raise InputError(
            f"{sentence.location}: sentence {sentence.id!r} is past the limit of "
            f"{limits.SENTENCE_TOKENS:,} tokens. Split the sentence or remove it."
        )
