"""All that the protocol knows of the rows, apart from their kernels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Bools, Hashes, Ints
from pipeline.cache.rows import Rows
from pipeline.corpus.records import Candidates
from pipeline.data.datasets import Dataset
from pipeline.data.labels import POSITIVE, classes_by_row, membership, reversed_class
from pipeline.evaluation.context import Neighbours
from pipeline.evaluation.items import Items, items_of


class Part(NamedTuple):
    """One data set's share of a task."""

    rows: Rows
    classes: list[set[str]]  # of each row
    fingerprints: Hashes  # equal for rows of one sentence, or for copies of one sample
    documents: Sequence[Candidates] = ()

    @classmethod
    def of_dataset(cls, dataset: Dataset, labels: str, fingerprints: Hashes) -> "Part":
        return cls(dataset.rows, classes_by_row(dataset, labels), fingerprints, dataset.documents)

    @classmethod
    def of_rows(cls, rows: Rows) -> "Part":
        """Describe the rows of a user's matrices, of which nothing else is known."""
        classes = [{POSITIVE} if label > 0 else set() for label in rows.labels.tolist()]
        return cls(rows, classes, np.arange(len(classes), dtype=np.uint64))


def unit_of(documents: Sequence[Candidates]) -> str:
    """Say what the documents' labels are about: pairs of "mentions" or of "concepts"."""
    by_concept = any(document.concept_relations is not None for document in documents)
    return "concepts" if by_concept else "mentions"


@dataclass(frozen=True)
class Task:
    """The rows of several data sets, one set after another."""

    labels: str  # "binary", "types" or "directed"
    classes: list[str]
    targets: Bools  # (row, class)
    groups: Ints
    datasets: Ints  # the index of each row's data set
    domains: Ints  # as in `learn.sharing`
    fingerprints: Hashes
    items: Items
    neighbours: Neighbours | None  # None unless the rows are pairs in text

    @classmethod
    def of(cls, parts: Sequence[Part], domains: Sequence[int], labels: str) -> "Task":
        sizes = [len(part.classes) for part in parts]
        items = [
            items_of(part.rows.ids, part.rows.groups, part.classes, part.documents, labels)
            for part in parts
        ]
        row_classes = [classes for part in parts for classes in part.classes]
        names = set().union(*row_classes, *(item.classes for part in items for item in part))
        classes = sorted(names | set(map(reversed_class, names)))
        groups = [group for part in parts for group in part.rows.groups]
        documents = [document for part in parts for document in part.documents]
        return cls(
            labels=labels,
            classes=classes,
            targets=membership(row_classes, classes),
            groups=np.unique(groups, return_inverse=True)[1],
            datasets=np.repeat(np.arange(len(parts)), sizes),
            domains=np.repeat(domains, sizes),
            fingerprints=np.concatenate([part.fingerprints for part in parts]),
            items=Items.join(items, np.cumsum([0, *sizes]), classes),
            neighbours=Neighbours.of(documents) if documents else None,
        )

    @property
    def positive(self) -> Bools:
        """Select the rows that have any class."""
        return self.targets.sum(axis=1) > 0

    def apart_from(self, rows: Bools, tested: Bools) -> Bools:
        """Take out of `rows` those that are tested, and any copy of a tested sentence or sample."""
        return rows & ~np.isin(self.fingerprints, self.fingerprints[tested])
