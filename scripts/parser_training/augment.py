"""Make treebank sentences look like those that the parser meets in use.

There, mentions are placeholders and words are cut at them: "IL-2-induced" arrives as three tokens.
GENIA has neither.
"""

import re
from typing import TypeVar

import numpy as np

from pipeline.parsing.syntax import PLACEHOLDER, Phrase, Syntax

Value = TypeVar("Value")

SENTENCE_RATE = 0.3  # the share of sentences that are changed
CUT_RATE = 0.6  # in those, the share of compound words that are cut
PLACEHOLDER_RATE = 0.6  # and the share of names that are hidden
NAME = re.compile(r"[A-Za-z].*[A-Z0-9].*")
CUTS = [
    re.compile(r"(.+[A-Z0-9].*)(-)([a-z]{4,})"),  # IL-2-induced
    re.compile(r"(anti|non|Anti|phospho|pro)(-)(.+[A-Z0-9].*)"),  # anti-CD3
    re.compile(r"([^/]+[A-Z0-9][^/]*)(/)([A-Za-z].*[A-Z0-9].*)"),  # p50/p65
    re.compile(r"([A-Za-z]{2,}[A-Z0-9]+)(-)([A-Za-z]{2,}[A-Z0-9]+)"),  # CD40-CD40L
]


def cut(sentence: Syntax, token: int, parts: tuple[str, ...]) -> Syntax:
    """Turn one word into three. The last is their head and stands for the word in the trees."""
    left, mark, right = parts
    tag = sentence.tags[token]
    is_modifier = tag.startswith(("JJ", "VB")) and right.islower()

    def spliced(column: list[Value], *values: Value) -> list[Value]:
        return [*column[:token], *values, *column[token + 1 :]]

    heads = [head + 2 * (head >= token) for head in sentence.heads]
    phrases = [
        Phrase(label, start + 2 * (start > token), end + 2 * (end > token))
        for label, start, end in sentence.phrases
    ]
    if is_modifier and Phrase("ADJP", token, token + 3) not in phrases:
        phrases.append(Phrase("ADJP", token, token + 3))
    left_tag, left_relation = ("JJ", "amod") if left.islower() and left.isalpha() else ("NN", "nn")
    return Syntax(
        spliced(sentence.words, left, mark, right),
        spliced(sentence.tags, left_tag, "HYPH", tag if is_modifier or tag == "NNS" else "NN"),
        [],
        spliced(heads, token + 2, token + 2, heads[token]),
        spliced(
            sentence.relations,
            "npadvmod" if is_modifier else left_relation,
            "punct",
            sentence.relations[token],
        ),
        sorted(phrases, key=lambda phrase: (phrase.start, -phrase.end)),
    )


def disguise(sentence: Syntax, rng: np.random.Generator) -> Syntax:
    """Cut some compound words and hide some names, in a share of all sentences."""
    if rng.random() >= SENTENCE_RATE:
        return sentence
    for token, word in reversed(list(enumerate(sentence.words))):
        matches = [match for pattern in CUTS if (match := pattern.fullmatch(word))]
        if matches and rng.random() < CUT_RATE:
            sentence = cut(sentence, token, matches[0].groups())
    words = [
        PLACEHOLDER
        if tag == "NN" and NAME.fullmatch(word) and rng.random() < PLACEHOLDER_RATE
        else word
        for word, tag in zip(sentence.words, sentence.tags, strict=True)
    ]
    return sentence._replace(words=words)
