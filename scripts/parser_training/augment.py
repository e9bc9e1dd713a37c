"""Make treebank sentences look like those that the parser meets in use.

There, mentions are placeholders and words are cut at them: "IL-2-induced" arrives as three tokens.
GENIA has neither.
"""

import random
import re

from pipeline.parsing.syntax import PLACEHOLDER, Phrase, Syntax

SENTENCE_RATE, CUT_RATE, PLACEHOLDER_RATE = 0.3, 0.6, 0.6
NAME = re.compile(r"[A-Za-z].*[A-Z0-9].*")
CUTS = [
    re.compile(r"(.+[A-Z0-9].*)(-)([a-z]{4,})"),  # IL-2-induced
    re.compile(r"(anti|non|Anti|phospho|pro)(-)(.+[A-Z0-9].*)"),  # anti-CD3
    re.compile(r"([^/]+[A-Z0-9][^/]*)(/)([A-Za-z].*[A-Z0-9].*)"),  # p50/p65
    re.compile(r"([A-Za-z]{2,}[A-Z0-9]+)(-)([A-Za-z]{2,}[A-Z0-9]+)"),  # CD40-CD40L
]


def cut(sentence: Syntax, place: int, parts: tuple[str, ...]) -> Syntax:
    """Turn one word into three. The last is their head and takes the word's place in the trees."""
    left, mark, right = parts
    tag = sentence.tags[place]
    modifier = tag.startswith(("JJ", "VB")) and right.islower()

    def spliced(column: list, *values: object) -> list:
        return [*column[:place], *values, *column[place + 1 :]]

    heads = [head + 2 * (head >= place) for head in sentence.heads]
    phrases = [
        Phrase(label, start + 2 * (start > place), end + 2 * (end > place))
        for label, start, end in sentence.phrases
    ]
    if modifier and Phrase("ADJP", place, place + 3) not in phrases:
        phrases.append(Phrase("ADJP", place, place + 3))
    left_tag, left_relation = ("JJ", "amod") if left.islower() and left.isalpha() else ("NN", "nn")
    return Syntax(
        spliced(sentence.words, left, mark, right),
        spliced(sentence.tags, left_tag, "HYPH", tag if modifier or tag == "NNS" else "NN"),
        [],
        spliced(heads, place + 2, place + 2, heads[place]),
        spliced(
            sentence.relations,
            "npadvmod" if modifier else left_relation,
            "punct",
            sentence.relations[place],
        ),
        sorted(phrases, key=lambda phrase: (phrase.start, -phrase.end)),
    )


def disguise(sentence: Syntax, rng: random.Random) -> Syntax:
    if rng.random() >= SENTENCE_RATE:
        return sentence
    for place, word in reversed(list(enumerate(sentence.words))):
        match = next(filter(None, (pattern.fullmatch(word) for pattern in CUTS)), None)
        if match and rng.random() < CUT_RATE:
            sentence = cut(sentence, place, match.groups())
    words = [
        PLACEHOLDER
        if tag == "NN" and NAME.fullmatch(word) and rng.random() < PLACEHOLDER_RATE
        else word
        for word, tag in zip(sentence.words, sentence.tags, strict=True)
    ]
    return sentence._replace(words=words)
