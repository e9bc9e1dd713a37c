"""Split a run of text without spaces into tokens, as the GENIA treebank does.

Punctuation is peeled off both ends, and what is left is cut at a few marks inside. This is the
method of spaCy's tokenizer. Hyphens, slashes and units stay in their word.
"""

import functools
import re

from pipeline.parsing.syntax import CACHED_WORDS

JOINERS = "-‐‑–/"
QUOTES = '"“”‘`'
OPENERS = "([{"
CLOSERS = ")]}"
LONGEST_WORD = 200  # peeling takes quadratic time, so a longer word stays whole

PREFIXES = (
    rf"[][(){{}}<>=~,;:{QUOTES}]",
    r"\.(?=[A-Z(])",
    rf"[{JOINERS}](?=[^\W\d])",
    r"'(?=\w)(?!s$)",
    r"--+",
)
SUFFIXES = (
    rf"[)\]}},;:!?%{QUOTES}]",
    r"['’]s",
    r"(?<!\d)['’]",  # but not the prime of 3'
    r"\.\.\.",
    r"(?<!\b[A-Z])\.",  # but not the stop of "E. coli"
    r"--+",
)
INFIXES = (r"--+|[—;=<>]", r"(?<=[a-z]{2}),(?=[A-Za-z]{2})")
ABBREVIATIONS = {"e.g.", "i.e.", "vs.", "al.", "Fig.", "cf.", "ca.", "sp.", "spp.", "approx."}

PREFIX = re.compile("|".join(PREFIXES))
SUFFIX = re.compile(f"(?:{'|'.join(SUFFIXES)})$")
INFIX = re.compile("|".join(INFIXES))


def split_at_infixes(word: str) -> list[str]:
    pieces = []
    start = 0
    for infix in INFIX.finditer(word):
        if infix.start() > 0:
            pieces += [word[start : infix.start()], infix[0]]
            start = infix.end()
    pieces.append(word[start:])
    return [piece for piece in pieces if piece]


def split_by_rules(word: str) -> list[str]:
    """Split a word at its prefixes, suffixes and infixes. An abbreviation keeps its stop."""
    prefixes, suffixes = [], []
    while True:
        if prefix := PREFIX.match(word):
            prefixes.append(prefix[0])
            word = word[prefix.end() :]
        if suffix := SUFFIX.search(word):
            suffixes.append(suffix[0])
            word = word[: suffix.start()]
        if not prefix and not suffix:
            break
    tokens: list[str] = []
    for piece in (*prefixes, *split_at_infixes(word), *reversed(suffixes)):
        if piece == "." and tokens and tokens[-1] + piece in ABBREVIATIONS:
            tokens[-1] += piece
        else:
            tokens.append(piece)
    return tokens


def has_open_bracket(token: str) -> bool:
    """Tell whether a bracket opens inside a token and does not close, as in "Ca(2+"."""
    return sum(map(token[1:].count, OPENERS)) > sum(map(token.count, CLOSERS))


@functools.lru_cache(CACHED_WORDS)
def split_word(word: str) -> tuple[str, ...]:
    """Return the tokens of a run of text without spaces."""
    if len(word) > LONGEST_WORD:
        return (word,)
    tokens: list[str] = []
    for piece in split_by_rules(word):
        if piece in CLOSERS and tokens and has_open_bracket(tokens[-1]):
            tokens[-1] += piece
        else:
            tokens.append(piece)
    return tuple(tokens)
