"""Find the abbreviations that a text defines, as in `tumor necrosis factor (TNF)`.

The method is Schwartz and Hearst's (2003): the long form is the shortest run of words before the
bracket that holds the short form's letters in order, with the first of them starting a word.
"""

import re
from typing import NamedTuple

from pipeline.corpus.records import Span

BRACKETED = re.compile(r"[(\[](?<=\s.)([A-Za-z\d][^()\[\],;]{1,80})(?=[)\],;])")
CLAUSE_END = re.compile(r".*(?:[.;:] |[(\[](?![^()\[\]]*[)\]]))", re.DOTALL)
LAST_WORD = re.compile(r"[A-Za-z\d][\w-]*(?=\s$)")
LONGEST_SHORT_FORM = 12
LONGEST_LONG_FORM = 120


class Definition(NamedTuple):
    short: Span
    long: Span


def could_be_short_form(words: str) -> bool:
    has_letter = words.lower() != words.upper()
    return has_letter and 2 <= len(words) <= LONGEST_SHORT_FORM and words.count(" ") <= 1


def long_form_start(short: str, words: str) -> int | None:
    """Match the short form against the end of `words`, from right to left."""
    words = words.lower()
    first, *others = [letter for letter in short.lower() if letter.isalnum()]
    position = len(words)
    for letter in reversed(others):
        found = words.rfind(letter, 0, position)
        if found >= 0:
            position = found
        elif letter.isalpha():  # a number may be spelled out, or be missing
            return None
    position = words.rfind(first, 0, position)
    while position > 0 and words[position - 1].isalnum():
        position = words.rfind(first, 0, position)
    long_form = words[position:]
    if position < 0 or len(long_form) <= len(short):
        return None
    return position if long_form.count(" ") < min(len(short) + 5, 2 * len(short)) else None


def definitions(text: str) -> list[Definition]:
    """List the definitions in ASCII text, whichever of the two forms is in the brackets."""
    found = []
    for bracketed in BRACKETED.finditer(text):
        inside = bracketed[1].rstrip()
        inside_start = bracketed.start(1)
        inside_end = inside_start + len(inside)
        start = max(bracketed.start() - LONGEST_LONG_FORM, 0)
        if could_be_short_form(inside):
            if clause_end := CLAUSE_END.match(text, start, bracketed.start()):
                start = clause_end.end()
            before = text[start : bracketed.start()].rstrip()
            offset = long_form_start(inside, before)
            if offset is not None:
                long = (start + offset, start + len(before))
                found.append(Definition((inside_start, inside_end), long))
                continue
        start = max(bracketed.start() - LONGEST_SHORT_FORM - 2, 0)
        word = LAST_WORD.search(text, start, bracketed.start())
        if word and could_be_short_form(word[0]) and long_form_start(word[0], inside) == 0:
            found.append(Definition(word.span(), (inside_start, inside_end)))
    return found
