"""Read and write the rows files that users hold: what each row of a matrix stands for."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pipeline.cache.rows import HEADER, Rows
from pipeline.errors import InputError
from pipeline.runtime.outputs import text_cell, whole_file, write_tsv
from pipeline.tables.classes import sign_of
from pipeline.tables.delimited import plain_spelling, read_columns


def unescaped(cell: str) -> str:
    """Take off the apostrophe that keeps a spreadsheet from running a cell as a formula."""
    return cell[1:] if cell and text_cell(cell[1:]) == cell else cell


def read_user_rows(path: Path) -> Rows:
    """Read a file with the columns id, group and label, and perhaps the rest of `rows.tsv`'s."""
    lines, labels = [], []
    for location, cells in read_columns(path, "id", "group", "label"):
        sign = sign_of(cells["label"])
        if sign is None:
            raise InputError(f"{location}: the label is {cells['label']!r}. Write 1 or -1.")
        if not cells["id"] or not cells["group"]:
            raise InputError(f"{location}: give this row an id and a group.")
        lines.append({name: unescaped(cells.get(name, "")) for name in HEADER})
        labels.append(sign)
    if not lines:
        raise InputError(f"{path} has no rows. Give one line for each row of the matrix.")
    return Rows(
        ids=[line["id"] for line in lines],
        groups=[plain_spelling(line["group"]) for line in lines],
        labels=np.array(labels, np.int64),
        documents=[line["document"] or line["group"] for line in lines],
        sentences=[line["sentence"] for line in lines],
        mentions=[(line["e1"], line["e2"]) for line in lines],
    )


def write_user_rows(path: Path, rows: Rows, classes: Sequence[str] | None = None) -> None:
    """Write `rows.tsv` so that a spreadsheet runs none of it. `classes` makes a last column."""

    def cells(row: int) -> list[str | int]:
        texts = [rows.documents[row], rows.sentences[row], *rows.mentions[row]]
        if classes is not None:
            texts.append(classes[row])
        label = int(rows.labels[row]) or ""
        return [
            text_cell(rows.ids[row]),
            text_cell(rows.groups[row]),
            label,
            *map(text_cell, texts),
        ]

    header = HEADER if classes is None else (*HEADER, "class")
    with whole_file(path) as draft:
        write_tsv(draft, header, map(cells, range(len(rows.ids))))
