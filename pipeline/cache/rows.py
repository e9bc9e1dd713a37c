"""`rows.tsv`: what each row of a matrix stands for."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pipeline.arrays import Ints
from pipeline.errors import InputError

ROWS = "rows.tsv"
HEADER = ("id", "group", "label", "document", "sentence", "e1", "e2")
WORDS = {"true": 1, "yes": 1, "positive": 1, "false": -1, "no": -1, "negative": -1, "": 0}


def sign_of(label: str) -> int | None:
    """1, -1, or 0 for a blank. None if the text is no usual way to write a label."""
    try:
        return {1.0: 1, 0.0: -1, -1.0: -1}.get(float(label))
    except ValueError:
        return WORDS.get(label.lower())


@dataclass(frozen=True)
class Rows:
    ids: list[str]
    groups: list[str]
    labels: Ints  # 1, -1, or 0 for none
    documents: list[str]
    sentences: list[str]
    mentions: list[tuple[str, str]]


def write_tsv(path: Path, header: Sequence[str], lines: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(header)
        writer.writerows(lines)


def read_tsv(path: Path, *required: str) -> list[tuple[int, dict[str, str]]]:
    """The numbered lines of a table that a user may have made or saved again."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.reader(file, delimiter="\t")
            lines = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"{path} is not tab-separated UTF-8 ({error}). Save it as that.") from None
    lines = [(number, cells) for number, cells in lines if any(cells)]
    for place, (_, cells) in enumerate(lines):  # a title may stand above the header
        header = [cell.lower() for cell in cells]
        if set(required) <= set(header):
            padding = [""] * len(header)
            return [
                (n, dict(zip(header, own + padding, strict=False))) for n, own in lines[place + 1 :]
            ]
    raise InputError(
        f"{path} has no header line with the columns {', '.join(required)}. "
        "Add one, and separate columns with tabs."
    )


def read_rows(path: Path) -> Rows:
    lines = read_tsv(path, "id", "group", "label")
    for number, line in lines:
        if sign_of(line["label"]) is None:
            raise InputError(f"{path}:{number}: the label is {line['label']!r}. Write 1 or -1.")
        if not line["id"] or not line["group"]:
            raise InputError(f"{path}:{number}: give this row an id and a group.")
    cells = [line for _, line in lines]
    return Rows(
        [line["id"] for line in cells],
        [line["group"] for line in cells],
        np.array([sign_of(line["label"]) for line in cells], np.int64),
        [line.get("document") or line["group"] for line in cells],
        [line.get("sentence", "") for line in cells],
        [(line.get("e1", ""), line.get("e2", "")) for line in cells],
    )
