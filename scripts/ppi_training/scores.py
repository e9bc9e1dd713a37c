"""Score a model's edges against the gold pairs of each document."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from pipeline.corpus.concepts import concept_ids
from pipeline.corpus.document import Document
from pipeline.model.prediction import Prediction
from pipeline.parsing.assertion import ASSERTED

Item = tuple[str, frozenset[str]]  # a document, and two of its concepts
Identify = Callable[[Prediction], tuple[Iterable[str], Iterable[str]]]


class Counts(NamedTuple):
    right: int
    found: int
    gold: int

    @classmethod
    def of(cls, found: set[Item], gold: set[Item]) -> "Counts":
        return cls(len(found & gold), len(found), len(gold))

    @property
    def f1(self) -> float:
        return 200 * self.right / (self.found + self.gold)

    def __str__(self) -> str:
        return (
            f"precision {100 * self.right / max(self.found, 1):.1f}, "
            f"recall {100 * self.right / self.gold:.1f}, F1 {self.f1:.1f} "
            f"({self.right} right, {self.found} found, {self.gold} gold)"
        )


def gold_items(documents: Iterable[Document], relation_type: str | None = None) -> set[Item]:
    return {
        (document.id, frozenset((relation.source, relation.target)))
        for document in documents
        for relation in document.relations
        if relation_type in (None, relation.type)
    }


def asserted(predictions: Iterable[Prediction], kind: str | None = None) -> Iterator[Prediction]:
    """Keep the predictions that make edges, or edges of this type."""
    for found in predictions:
        if found.decision > 0 and found.assertion == ASSERTED and kind in (None, found.type):
            yield found


def given_ids(found: Prediction) -> tuple[Iterable[str], Iterable[str]]:
    return concept_ids(found.e1_concept), concept_ids(found.e2_concept)


def items_of(predictions: Iterable[Prediction], identify: Identify = given_ids) -> set[Item]:
    """Collect the pairs of two different concepts."""
    items = set()
    for found in predictions:
        firsts, seconds = identify(found)
        items |= {(found.document, frozenset((a, b))) for a in firsts for b in seconds if a != b}
    return items


def doubted_items(predictions: Iterable[Prediction]) -> set[Item]:
    """Collect the pairs of concepts whose best-scored mentions are negated or speculated."""
    best = {}
    for found in sorted(predictions, key=lambda found: found.score):
        best.update(dict.fromkeys(items_of([found]), found))
    return {item for item, found in best.items() if found.assertion != ASSERTED}


def by_gold_mentions(documents: Sequence[Document]) -> Identify:
    """Identify a tagged name by the gold mention that it overlaps, or else by its own text."""
    mentions = {document.id: document.mentions for document in documents}

    def ids(document: str, offsets: str, name: str) -> Iterable[str]:
        start, end = map(int, offsets.split("-"))
        for gold in mentions[document]:
            if gold.concepts and gold.spans[0][0] < end and start < gold.spans[-1][1]:
                return gold.concepts
        return [name.casefold()]

    return lambda found: (
        ids(found.document, found.e1_offsets, found.e1_text),
        ids(found.document, found.e2_offsets, found.e2_text),
    )
