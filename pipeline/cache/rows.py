"""`rows.tsv`: what each row of a matrix stands for."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xxhash

from pipeline.arrays import Ints
from pipeline.corpus.records import Candidates
from pipeline.runtime.outputs import write_tsv

ROWS = "rows.tsv"
COLUMNS = "columns.tsv"
HEADER = ("id", "group", "label", "document", "sentence", "e1", "e2")
SIGNS = {True: 1, False: -1, None: 0}


@dataclass(frozen=True)
class Rows:
    """The pairs of a corpus or the samples of a table, in the order of a matrix's rows.

    Attributes
    ----------
    ids : list of str
    groups : list of str
        What a fold must not split. Identical documents have the same group.
    labels : ndarray of int
        1, -1, or 0 for a row without a label.
    documents, sentences : list of str
        Their ids. A table has its groups for documents, and no sentences.
    mentions : list of (str, str)
        The ids of each pair's two mentions.

    Examples
    --------
    >>> rows = pipeline.load("sample").rows
    >>> positives = [id for id, label in zip(rows.ids, rows.labels) if label == 1]
    """

    ids: list[str]
    groups: list[str]
    labels: Ints
    documents: list[str]
    sentences: list[str]
    mentions: list[tuple[str, str]]


def text_digest(text: str) -> int:
    """Hash a text apart from case, spacing and punctuation."""
    return xxhash.xxh3_64_intdigest(re.sub(r"[\W_]+", "", text.casefold()).encode())


def merged_groups(documents: Sequence[Candidates]) -> dict[str, str]:
    """Map each group to the first one that identical documents link it to, directly or not."""
    order = {group: n for n, group in enumerate(dict.fromkeys(d.group for d in documents))}
    leaders = {group: group for group in order}

    def leader_of(group: str) -> str:
        while leaders[group] != group:
            leaders[group] = leaders[leaders[group]]
            group = leaders[group]
        return group

    group_with_text: dict[str, str] = {}
    for document in documents:
        if document.sentences:
            twin = group_with_text.setdefault(document.digest, document.group)
            first, second = sorted(map(leader_of, (twin, document.group)), key=order.__getitem__)
            leaders[second] = first
    return {group: leader_of(group) for group in order}


def rows_of(documents: Sequence[Candidates]) -> Rows:
    """List the pairs of these documents."""
    merged = merged_groups(documents)
    ids, groups, labels, document_ids, sentence_ids, mentions = [], [], [], [], [], []
    for document in documents:
        for sentence in document.sentences:
            for pair in sentence.pairs:
                ids.append(pair.id)
                groups.append(merged[document.group])
                labels.append(SIGNS[pair.label])
                document_ids.append(sentence.document)
                sentence_ids.append(sentence.id)
                mentions.append((sentence.mentions[pair.e1].id, sentence.mentions[pair.e2].id))
    return Rows(ids, groups, np.array(labels, np.int64), document_ids, sentence_ids, mentions)


def write_rows(path: Path, rows: Rows) -> None:
    labels = [label or "" for label in rows.labels.tolist()]
    first_mentions = [first for first, _ in rows.mentions]
    second_mentions = [second for _, second in rows.mentions]
    columns = (rows.ids, rows.groups, labels, rows.documents, rows.sentences)
    write_tsv(path, HEADER, zip(*columns, first_mentions, second_mentions, strict=True))


def read_rows(path: Path) -> Rows:
    """Read a file that `write_rows` wrote. Users' files go to `data.row_files` instead."""
    with path.open(encoding="utf-8", newline="") as file:
        _header, *lines = csv.reader(file, delimiter="\t")
    ids, groups, labels, documents, sentences, e1, e2 = map(list, zip(*lines, strict=True))
    signs = np.array([int(label or 0) for label in labels], np.int64)
    return Rows(ids, groups, signs, documents, sentences, list(zip(e1, e2, strict=True)))
