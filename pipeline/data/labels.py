"""The classes of a data set's rows: yes or no, relation types, or types with a direction."""

import numpy as np

from pipeline.arrays import Bools
from pipeline.corpus.records import Pair, PairRelation, Sentence
from pipeline.data.datasets import Dataset
from pipeline.errors import InputError

LABEL_KINDS = ("binary", "types", "directed")
POSITIVE = "positive"  # the one class of binary labels
UNTYPED = "untyped"  # the type of a relation whose file gives none
FORWARD, BACKWARD = "(e1,e2)", "(e2,e1)"


def check_label_kind(labels: str) -> str:
    if labels not in LABEL_KINDS:
        raise InputError(f"labels is {labels!r}. Choose from: {', '.join(LABEL_KINDS)}.")
    return labels


def class_name(labels: str, relation_type: str, forward: bool | None) -> str:
    """Name a relation's class. `forward` says if it starts at the first end, or is None."""
    if labels == "binary":
        return POSITIVE
    name = relation_type or UNTYPED
    if labels == "types" or forward is None:
        return name
    return name + (FORWARD if forward else BACKWARD)


def reversed_class(name: str) -> str:
    """Name the class that a relation has when its two ends are read the other way round."""
    if name.endswith(FORWARD):
        return name.removesuffix(FORWARD) + BACKWARD
    if name.endswith(BACKWARD):
        return name.removesuffix(BACKWARD) + FORWARD
    return name


def reading_order(sentence: Sentence, pair: Pair) -> tuple[int, int]:
    """Give the indices of a pair's mentions as the sentence orders them, not as the file does."""
    first, second = sorted((pair.e1, pair.e2), key=lambda m: (sentence.mentions[m].spans, m))
    return first, second


def classes_of_pair(sentence: Sentence, pair: Pair, labels: str) -> set[str]:
    if not pair.label:
        return set()
    first, _ = reading_order(sentence, pair)
    names = set()
    for relation in pair.relations or [PairRelation("", None)]:
        forward = None if relation.source is None else relation.source == first
        names.add(class_name(labels, relation.type, forward))
    return names


def classes_by_row(dataset: Dataset, labels: str) -> list[set[str]]:
    """List each row's classes. A negative row has none, and a pair may have several."""
    if check_label_kind(labels) == "binary":
        return [{POSITIVE} if label > 0 else set() for label in dataset.rows.labels.tolist()]
    dataset.require("sentences", f"--labels {labels}")
    if dataset.manifest.format == 1:
        raise InputError(
            f"{dataset.name} was parsed by version 0.1, which kept no types or directions. "
            "Run `parse` on it again."
        )
    return [
        classes_of_pair(sentence, pair, labels)
        for document in dataset.documents
        for sentence in document.sentences
        for pair in sentence.pairs
    ]


def membership(classes_of_rows: list[set[str]], classes: list[str]) -> Bools:
    """Make the (row, class) table that says which classes each row has."""
    table = np.zeros((len(classes_of_rows), len(classes)), bool)
    column_of = {name: column for column, name in enumerate(classes)}
    for row, names in enumerate(classes_of_rows):
        for name in names:
            table[row, column_of[name]] = True
    return table


def class_labels(dataset: Dataset, labels: str) -> tuple[list[str], Bools]:
    """Give the sorted names of a data set's classes, and its (row, class) table."""
    by_row = classes_by_row(dataset, labels)
    classes = [POSITIVE] if labels == "binary" else sorted(set().union(*by_row))
    return classes, membership(by_row, classes)
