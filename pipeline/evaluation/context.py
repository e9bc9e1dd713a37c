"""What the second stage sees of a pair: its score, and those of its neighbours.

Every column depends on the pair's own document alone, so scores do not depend on which other
documents are scored with it.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.corpus.records import Candidates, Mention
from pipeline.data.labels import reading_order

LIMIT = 3.0  # scores are clipped to this size, so that no outlier rules the regression


def entity_of(mention: Mention) -> str:
    """Say what a mention stands for: its concepts or, without any, its name."""
    return " ".join(mention.concepts) or "".join(filter(str.isalnum, mention.text.casefold()))


class Neighbours(NamedTuple):
    """For each row, keys that it shares with its neighbours, and what needs no scores."""

    sentence: Ints
    first: Ints  # its mentions
    second: Ints
    entities: Ints  # its two entities, in its document
    same_entity: Ints
    in_title: Ints
    rarer: Ints  # how often the document's sentences with a pair mention each entity
    commoner: Ints

    @classmethod
    def of(cls, documents: Sequence[Candidates]) -> "Neighbours":
        lines = []
        sentences = mentions = 0
        entity_pairs: dict[tuple[int, str, str], int] = {}
        for number, document in enumerate(documents):
            entities = [list(map(entity_of, s.mentions)) for s in document.sentences]
            counts = Counter(entity for in_sentence in entities for entity in in_sentence)
            for sentence, entity in zip(document.sentences, entities, strict=True):
                in_title = sentence.section == "title"
                for pair in sentence.pairs:
                    first, second = reading_order(sentence, pair)
                    a, b = sorted((entity[first], entity[second]))
                    key = entity_pairs.setdefault((number, a, b), len(entity_pairs))
                    shared = (sentences, mentions + first, mentions + second, key)
                    lines.append((*shared, a == b, in_title, *sorted((counts[a], counts[b]))))
                sentences += 1
                mentions += len(sentence.mentions)
        return cls(*np.array(lines, np.int64).reshape(-1, len(cls._fields)).T)

    def select(self, rows: Ints) -> "Neighbours":
        return Neighbours(*(column[rows] for column in self))


class Peers(NamedTuple):
    """For each entry, a summary of the entries that share its key."""

    size: Ints
    mean: Floats
    best: Floats
    best_other: Floats  # its own score, if it is alone


def peers_of(keys: Ints, scores: Floats) -> Peers:
    _, key, counts = np.unique(keys, return_inverse=True, return_counts=True)
    ranked = scores[np.lexsort((scores, key))]
    ends = counts.cumsum()
    best = ranked[ends - 1][key]
    runner_up = ranked[ends - np.minimum(counts, 2)][key]
    means = np.bincount(key, scores) / counts
    return Peers(counts[key], means[key], best, np.where(scores == best, runner_up, best))


def context_columns(scores: Floats, neighbours: Neighbours) -> Floats:
    """Make the second stage's (row, column) table. Column 0 is the pair's score."""
    clipped = scores.clip(-LIMIT, LIMIT)
    sentence = peers_of(neighbours.sentence, clipped)
    entities = peers_of(neighbours.entities, clipped)
    ends = np.concatenate((neighbours.first, neighbours.second))
    by_end = peers_of(ends, np.tile(clipped, 2)).best_other.reshape(2, -1)
    columns = (
        scores,
        sentence.best,
        sentence.mean,
        np.log(sentence.size),
        by_end.min(axis=0),
        by_end.max(axis=0),
        entities.best_other,
        entities.mean,
        np.log(entities.size),
        neighbours.same_entity,
        neighbours.in_title,
        np.log(neighbours.rarer),
        np.log(neighbours.commoner),
    )
    return np.column_stack(columns)
