"""What a parser's model says about a list of words."""

from typing import NamedTuple

PLACEHOLDER = "Prot1"  # the noun that models see in place of a mention
NO_HEAD = -1  # the head of the root
CACHED_WORDS = 50_000  # the size of each cache of results by word


class Phrase(NamedTuple):
    """A tree node above the part-of-speech tags, over the words from `start` up to `end`."""

    label: str
    start: int
    end: int


class Syntax(NamedTuple):
    """One sentence's tags, lemmas, basic dependency tree and phrases. Words count from 0."""

    words: list[str]
    tags: list[str]
    lemmas: list[str]
    heads: list[int]
    relations: list[str]
    phrases: list[Phrase]  # in pre-order, without the root
