"""Turn a text into the arrays that the network reads."""

from typing import NamedTuple

import numpy as np

from pipeline.arrays import Hashes, Ints
from pipeline.tagging.abbreviations import Definition, definitions
from pipeline.tagging.features import describe, mark_definitions
from pipeline.tagging.hashing import bytes_of
from pipeline.tagging.names import GeneNames


class Encoded(NamedTuple):
    starts: Ints  # of the tokens
    ends: Ints
    words: Ints  # which distinct word each token is
    word_features: Hashes  # [word, feature]
    token_features: Ints  # [token, feature]
    definitions: list[Definition]
    forms: Ints  # 2d for a token of definition d's long form, 2d + 1 of its short form, or -1


def encode(ascii_text: str, names: GeneNames) -> Encoded:
    text = bytes_of(ascii_text)
    starts, ends, words, word_features, token_features = describe(
        text, names.index, names.best_kinds
    )
    defined = definitions(ascii_text)
    spans = np.array([short + long for short, long in defined], np.int64).reshape(-1, 4)
    forms = mark_definitions(spans, starts, words, token_features)
    return Encoded(starts, ends, words, word_features, token_features, defined, forms)
