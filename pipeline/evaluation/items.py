"""What is counted: pairs of mentions, or pairs of concepts in a document.

An item is a pair that a system may call, or that the gold standard lists. Each of its gold classes
is one relation to find. An item without a row cannot be called, so its relations are misses.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Bools, Floats, Ints
from pipeline.corpus.records import Candidates, GoldRelation
from pipeline.data.labels import class_name, membership, reading_order, reversed_class

NO_ROW = -1


@dataclass
class Item:
    id: str
    group: str
    anchor: int  # a row of its document, whose fold it shares; NO_ROW if the document has none
    classes: set[str] = field(default_factory=set)
    rows: list[int] = field(default_factory=list)  # those that speak of it
    reversed_rows: list[int] = field(default_factory=list)  # those that name its second end first


class DocumentItems:
    """The items of one document, by their two ends in sorted order."""

    def __init__(self, document: Candidates, group: str, anchor: int) -> None:
        self.document = document
        self.group = group
        self.anchor = anchor
        self.by_ends: dict[tuple[str, str], Item] = {}

    def item(self, a: str, b: str) -> Item:
        ends = (min(a, b), max(a, b))
        if ends not in self.by_ends:
            self.by_ends[ends] = Item(" ".join((self.document.id, *ends)), self.group, self.anchor)
        return self.by_ends[ends]

    def add_gold(self, relations: Sequence[GoldRelation], labels: str) -> None:
        for source, target, relation_type, directed in relations:
            forward = source <= target if directed else None
            self.item(source, target).classes.add(class_name(labels, relation_type, forward))

    def link_rows(self) -> None:
        """Tie each row to every pair of concepts that its two mentions stand for."""
        pairs = ((s, pair) for s in self.document.sentences for pair in s.pairs)
        for row, (sentence, pair) in enumerate(pairs, self.anchor):
            first, second = (sentence.mentions[m] for m in reading_order(sentence, pair))
            for a, b in itertools.product(first.concepts, second.concepts):
                item = self.item(a, b)
                (item.rows if a <= b else item.reversed_rows).append(row)


def row_items(
    ids: Sequence[str], groups: Sequence[str], classes: Sequence[set[str]], rows: range
) -> Iterator[Item]:
    for row in rows:
        yield Item(ids[row], groups[row], row, classes[row], [row])


def items_of(
    ids: Sequence[str],
    groups: Sequence[str],
    classes: Sequence[set[str]],
    documents: Sequence[Candidates],
    labels: str,
) -> list[Item]:
    """List a data set's items, from its rows' ids, groups and classes. A table has no documents."""
    if not documents:
        return list(row_items(ids, groups, classes, range(len(ids))))
    items: list[Item] = []
    missed: list[Item] = []
    start = 0
    for document in documents:
        rows = range(start, start + sum(len(sentence.pairs) for sentence in document.sentences))
        start = rows.stop
        if rows:
            gathered = DocumentItems(document, groups[rows.start], rows.start)
        else:
            gathered = DocumentItems(document, document.group, NO_ROW)
        if document.concept_relations is None:
            items += row_items(ids, groups, classes, rows)
            gathered.add_gold(document.missed, labels)
            missed += gathered.by_ends.values()
        else:
            gathered.link_rows()
            gathered.add_gold(document.concept_relations, labels)
            items += gathered.by_ends.values()
    return items + missed


class Calls(NamedTuple):
    """What a system says of each row, or of each item."""

    scores: Floats  # above 0 is a yes; minus infinity if it says nothing
    classes: Ints  # the class that a yes stands for


@dataclass(frozen=True)
class Items:
    """The items of several data sets, as arrays. Their rows are numbered one set after another."""

    ids: list[str]
    groups: list[str]
    datasets: Ints
    anchors: Ints
    gold: Bools  # (item, class)
    link_items: Ints  # a link ties a row to an item that it speaks of
    link_rows: Ints
    link_reversed: Bools
    reversed_classes: Ints  # what each class becomes when the ends change places

    @classmethod
    def join(cls, parts: Sequence[list[Item]], starts: Ints, classes: list[str]) -> "Items":
        """Join each data set's items. `starts` holds the number of each data set's first row."""
        items = [item for part in parts for item in part]
        datasets = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        links = [
            (number, row, is_reversed)
            for number, item in enumerate(items)
            for is_reversed, rows in enumerate((item.rows, item.reversed_rows))
            for row in rows
        ]
        link_items, link_rows, link_reversed = np.array(links, np.int64).reshape(-1, 3).T
        anchors = np.array([item.anchor for item in items], np.int64)
        return cls(
            ids=[item.id for item in items],
            groups=[item.group for item in items],
            datasets=datasets,
            anchors=np.where(anchors == NO_ROW, NO_ROW, anchors + starts[datasets]),
            gold=membership([item.classes for item in items], classes),
            link_items=link_items,
            link_rows=link_rows + starts[datasets[link_items]],
            link_reversed=link_reversed > 0,
            reversed_classes=np.array([classes.index(reversed_class(name)) for name in classes]),
        )

    def within(self, rows: Bools) -> Bools:
        """Select the items that go with these rows."""
        return rows[self.anchors] & (self.anchors != NO_ROW)

    def calls(self, by_row: Calls) -> Calls:
        """Give each item the call of its best row."""
        order = np.lexsort((by_row.scores[self.link_rows], self.link_items))
        is_best = np.diff(self.link_items[order], append=len(self.ids)) > 0
        best = order[is_best]
        items, rows = self.link_items[best], self.link_rows[best]
        scores = np.full(len(self.ids), -np.inf)
        scores[items] = by_row.scores[rows]
        classes = np.zeros(len(self.ids), np.int64)
        as_read = by_row.classes[rows]
        classes[items] = np.where(self.link_reversed[best], self.reversed_classes[as_read], as_read)
        return Calls(scores, classes)

    def rows_per_item(self, rows: int) -> Ints:
        """Count, for each row, the rows that speak of the same item, itself included."""
        counts = np.ones(rows, np.int64)
        np.maximum.at(counts, self.link_rows, np.bincount(self.link_items)[self.link_items])
        return counts
