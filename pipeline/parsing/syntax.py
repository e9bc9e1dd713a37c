"""What a parser says about a list of words."""

from typing import NamedTuple

# Parsers see this noun in place of a mention.
PLACEHOLDER = "Prot1"
NO_HEAD = -1


class Phrase(NamedTuple):
    """A tree node above the POS tags, over words `start` up to but not including `end`."""

    label: str
    start: int
    end: int


class Syntax(NamedTuple):
    words: list[str]
    tags: list[str]
    lemmas: list[str]
    heads: list[int]
    relations: list[str]
    phrases: list[Phrase]  # in pre-order, without the root
