"""A corpus of any size, from a word trigram model of a real one.

Sentences are new, names are made up, and some words are misspelt, so that the vocabulary keeps
growing as a real one does.
"""

import math
import random
import string
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from lxml import etree
from lxml.builder import E

from pipeline.parsing.parses import Parses

MENTION, EDGE = "\0", ""
SENTENCES_A_DOCUMENT, WORDS, MISSPELT, POSITIVE = 5, range(8, 100), 0.02, 0.2


def sentences(real: Parses, rng: random.Random) -> Iterator[list[str]]:
    followers = defaultdict(list)
    for parse in map(real.sentence, range(len(real.columns.token_starts) - 1)):
        inside = {token for mention in parse.mentions for token in mention}
        words = [
            EDGE,
            EDGE,
            *(MENTION if t in inside else w for t, w in enumerate(parse.words)),
            EDGE,
        ]
        for index in range(2, len(words)):
            followers[words[index - 2], words[index - 1]].append(words[index])
    while True:
        words = [EDGE, EDGE]
        while word := rng.choice(followers[words[-2], words[-1]]):
            words.append(word)
        if len(words) - 2 in WORDS and words.count(MENTION) > 1:
            yield words[2:]


def sentence_element(name: str, words: list[str], rng: random.Random) -> tuple[etree._Element, int]:
    text, entities = "", []
    for word in words:
        if word == MENTION:
            word = "".join(rng.choices(string.ascii_uppercase, k=3)) + str(rng.randrange(20))
            span = f"{len(text)}-{len(text) + len(word)}"
            entities.append(E.entity(id=f"{name}.e{len(entities)}", charOffset=span, text=word))
        elif len(word) > 5 and rng.random() < MISSPELT:
            word = "".join(rng.choices(string.ascii_lowercase, k=3)) + word
        text += word + " "
    joined = [
        E.interaction(e1=f"{name}.e{n}", e2=f"{name}.e{n + 1}")
        for n in range(len(entities) - 1)
        if rng.random() < 2 * POSITIVE
    ]
    return E.sentence(*entities, *joined, id=name, text=text), math.comb(len(entities), 2)


def generate(real: Parses, pairs: int, path: Path) -> Path:
    rng, corpus = random.Random(0), E.corpus()
    for number, words in enumerate(sentences(real, rng)):
        if number % SENTENCES_A_DOCUMENT == 0:
            corpus.append(E.document(id=f"d{number}"))
        element, count = sentence_element(f"s{number}", words, rng)
        corpus[-1].append(element)
        if (pairs := pairs - count) <= 0:
            break
    etree.ElementTree(corpus).write(path, encoding="utf-8", pretty_print=True)
    return path
