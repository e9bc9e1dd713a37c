"""Split biomedical text into sentences.

Every stop and line break is a candidate, and a logistic regression over the words around it says
whether a sentence ends there. `scripts/train_splitter.py` trains and scores it.
"""

import functools
from pathlib import Path

import msgspec

from pipeline.corpus.splitting.candidates import candidates

WEIGHTS = Path(__file__).with_name("weights.json")


class Splitter(msgspec.Struct):
    """A trained model: the weight of each feature, and the words that are ordinary English."""

    weights: dict[str, float]
    common_words: frozenset[str]

    def sentence_starts(self, text: str) -> list[int]:
        starts = [0]
        weight = self.weights.get
        for start, features in candidates(text, self.common_words):
            if features is None or sum([weight(name, 0.0) for name in features]) > 0:
                starts.append(start)
        return starts


@functools.cache
def packaged_splitter() -> Splitter:
    return msgspec.json.decode(WEIGHTS.read_bytes(), type=Splitter)


def sentence_starts(text: str) -> list[int]:
    """List the offsets at which sentences start, in order. The first is 0."""
    return packaged_splitter().sentence_starts(text)
