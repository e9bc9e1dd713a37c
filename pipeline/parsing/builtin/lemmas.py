"""Lemmas from suffix rules that were learned on a treebank."""

from collections.abc import Iterator
from typing import NamedTuple

LONGEST_SUFFIX = 20


class Rule(NamedTuple):
    """Cut this many letters from the end of a word, and add this ending."""

    cut: int
    ending: str


Rules = dict[str, Rule]

KEEP = Rule(0, "")


def rule_keys(word: str, tag: str) -> Iterator[str]:
    """Yield the keys that a word may have a rule under, from the whole word to the tag alone."""
    marked = "^" + word.rpartition("-")[2]
    for start in range(max(0, len(marked) - LONGEST_SUFFIX), len(marked) + 1):
        yield f"{tag} {marked[start:]}"


def lemmatize(rules: Rules, word: str, tag: str) -> str:
    """Apply the rule for the word's longest known suffix. A lemma is never empty."""
    word = word.lower()
    cut, ending = next((rules[key] for key in rule_keys(word, tag) if key in rules), KEEP)
    if cut >= len(word) and not ending:
        return word
    return word[: len(word) - cut] + ending
