"""Respell text in ASCII as the training corpora do, so that `TNF‐α` is read as `TNF-alpha`."""

import functools
import re
import unicodedata

import numpy as np

from pipeline.arrays import Ints

NOT_ASCII = re.compile(r"[^\x00-\x7f]")
GREEK = re.compile(r"GREEK (?:SMALL|CAPITAL) LETTER (?:FINAL )?(\w+)")
SPECIAL = {"ß": "beta", "λ": "lambda", "−": "-", "′": "'", "‘": "'", "’": "'", "“": '"', "”": '"'}


@functools.lru_cache(maxsize=4096)
def ascii_form(character: str) -> str:
    """Spell one character. An accent or an invisible mark becomes nothing, and an unknown `?`."""
    if character.isascii():
        return character
    if character in SPECIAL:
        return SPECIAL[character]
    category = unicodedata.category(character)
    if category in ("Mn", "Cf"):
        return ""
    if category == "Pd":
        return "-"
    if character.isspace():
        return " " if category == "Zs" else "\n"
    parts = unicodedata.normalize("NFKD", character)
    if parts != character:
        # A raised citation number is no part of the name that it follows.
        is_raised = unicodedata.decomposition(character).startswith("<super>")
        return "^" if is_raised and parts.isdigit() else "".join(map(ascii_form, parts))
    if greek := GREEK.fullmatch(unicodedata.name(character, "")):
        return greek[1].lower()
    return "?"


def respelled(text: str) -> str:
    return NOT_ASCII.sub(lambda found: ascii_form(found[0]), text)


def origins(text: str) -> Ints:
    """Give each character of `respelled(text)` its offset in `text`, and end with `len(text)`."""
    lengths = np.ones(len(text) + 1, np.int64)
    for found in NOT_ASCII.finditer(text):
        lengths[found.start()] = len(ascii_form(found[0]))
    return np.repeat(np.arange(len(text) + 1), lengths)
