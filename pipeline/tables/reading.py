"""Read a numeric table as people save it."""

import csv
import dataclasses
import io
import itertools
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pipeline import limits
from pipeline.arrays import Floats
from pipeline.corpus.files import open_stream
from pipeline.corpus.reading import CONTROL
from pipeline.errors import Faults, InputError
from pipeline.tables.table import Table

DELIMITERS = "\t;,|"
HEAD_LINES, NAMED_CELLS = 50, 20
NAME_THE_MARK = "Name the decimal mark: --decimal , or --decimal ."
SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)
GROUPED = r"[-+]?[1-9]\d{{0,2}}(\{}\d{{3}})+"  # 1,234 is a thousand, or one and a bit


@dataclass(frozen=True)
class Layout:
    """The names of the columns that are not features, and how the file is written."""

    label: str
    id: str | None = None
    group: str | None = None
    transposed: bool = False  # samples are in columns
    decimal: str | None = None


class Samples(NamedTuple):
    table: Table
    ids: list[str]
    groups: list[str]
    labels: list[str]


def read_cells(path: Path) -> tuple[pd.DataFrame, str]:
    """Every cell as text, indexed by line and column from 1, and the delimiter."""
    with open_stream(path) as stream:
        stream.record_limit = limits.WHOLE_FILE_BYTES
        content = stream.readall()
    try:
        lines = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig")
        head = list(itertools.islice(filter(str.strip, lines), HEAD_LINES))
        widths = {d: sorted(map(len, csv.reader(head, delimiter=d))) for d in DELIMITERS}
        delimiter = next((d for d, own in widths.items() if own and own[len(own) // 2] > 1), None)
        if delimiter is None:
            raise InputError(
                f"{path} has no columns. Separate them with commas, tabs or semicolons."
            )
        cells = pd.read_csv(
            io.BytesIO(content),
            sep=delimiter,
            header=None,
            names=range(1, widths[delimiter][-1] + 1),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from None
    except (pd.errors.ParserError, csv.Error) as error:
        raise InputError(f"{path} is not a table ({str(error).strip()}). Mend it there.") from None
    stripped = np.frompyfunc(str.strip, 1, 1)(cells.to_numpy())
    return pd.DataFrame(stripped, cells.index + 1, cells.columns, dtype=object), delimiter


def without_titles(cells: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """From the header on, without empty lines and columns."""
    filled = cells.to_numpy() != ""
    counts = filled.sum(axis=1)
    named = (cells.to_numpy()[:HEAD_LINES] == layout.label).any(axis=1) & (counts[:HEAD_LINES] > 1)
    full = counts >= max(2, counts.max() - 1)  # the corner may be blank
    header = np.argmax(named if named.any() and not layout.transposed else full)
    kept = (counts > 0) & (np.arange(len(counts)) >= header)
    return cells.loc[kept, filled[kept].any(axis=0)]


class TableReader:
    def __init__(self, path: Path, layout: Layout) -> None:
        self.path, self.layout = path, layout
        cells, self.delimiter = read_cells(path)
        cells = without_titles(cells, layout)
        cells = cells.T if layout.transposed else cells
        if len(cells) < 2:
            raise InputError(f"{path} has no samples. Give a header line, then one line a sample.")
        self.header: list[str] = cells.iloc[0].tolist()
        self.body, self.rows, self.columns = cells.to_numpy()[1:], cells.index[1:], cells.columns
        if SUMMARY.fullmatch(last := self.body[-1, 0]):
            raise InputError(f"{self.place(-1, 0)}: {last!r} is no sample. Delete that summary.")
        self.places: dict[str, int] = {}
        for column, name in enumerate(self.header):
            if (column and not name) or self.places.setdefault(name, column) != column:
                fault = f"the name {name!r} repeats" if name else "these values have no name"
                raise InputError(f"{self.place(0, column)}: {fault}. Give each its own name.")

    def place(self, row: int, column: int) -> str:
        line, cell = (self.rows[row], self.columns[column])[:: -1 if self.layout.transposed else 1]
        return f"{self.path}:{line}, cell {cell}"

    def spelling(self, name: str) -> str:
        """As the header has it, if it differs only in case."""
        alike = [own for own in self.header if own.lower() == name.lower()]
        return alike[0] if len(alike) == 1 else name

    def column(self, name: str) -> int:
        if name not in self.places:
            raise InputError(
                f"{self.path} has no column {name!r}; its first are {self.header[:5]}. "
                "Check the name, or use --transposed if samples are in columns."
            )
        return self.places[name]

    def texts(self, name: str, unique: bool) -> list[str]:
        column, seen = self.column(name), set()
        for row, text in enumerate(self.body[:, column]):
            if not text or CONTROL.search(text) or (unique and text in seen):
                wanted = "its own id" if unique else "a group"
                raise InputError(
                    f"{self.place(row, column)} is {text!r}. Give each sample {wanted}."
                )
            seen.add(text)
        return self.body[:, column].tolist()

    def decimal_mark(self, cells: Any) -> str:
        """A comma if any cell has one. Where it could as well group thousands, ask."""
        if self.layout.decimal:
            return self.layout.decimal
        mark = "," if any("," in "".join(row) for row in cells) else "."
        if mark == "," and (both := next((c for c in cells.flat if "." in c and "," in c), None)):
            raise InputError(f"{self.path}: {both!r} has two marks. {NAME_THE_MARK}")
        grouped = re.compile(GROUPED.format(mark))
        marked = (cell for cell in cells.flat if mark in cell)
        if (mark == "," or self.delimiter == ";") and (first := next(marked, None)):  # noqa: SIM102
            if all(map(grouped.fullmatch, itertools.chain([first], marked))):
                raise InputError(
                    f"{self.path}: in {first!r}, the {mark!r} may mark decimals or thousands. "
                    + NAME_THE_MARK
                )
        return mark

    def numbers(self, names: list[str]) -> Floats:
        columns = list(map(self.column, names))
        cells = self.body[:, columns]
        mark = self.decimal_mark(cells)
        other = "." if mark == "," else ","
        grouped = re.compile(GROUPED.format(other) + rf"(\{mark}\d*)?")

        def number(text: str) -> float:
            if other in text:
                text = (
                    text.replace(other, "")
                    if self.layout.decimal and grouped.fullmatch(text)
                    else ""
                )
            try:
                return float(text.replace(mark, ".").replace("−", "-").replace("_", "?"))
            except ValueError:
                return np.nan

        values = np.frompyfunc(number, 1, 1)(cells).astype(float)
        faults, bad = Faults(), np.argwhere(~np.isfinite(values))
        remedy = (
            f"Make each ({len(bad):,} in all) a number with the decimal mark {mark!r}. "
            "If a column holds sample names, say so with --id."
        )
        for row, place in bad[:NAMED_CELLS]:
            fault = f"{cells[row, place]!r}, not a number" if cells[row, place] else "missing"
            faults.add(self.place(row, columns[place]), f"{names[place]!r} is {fault}", remedy)
        faults.raise_any()
        return values


def read_table(path: Path, layout: Layout, features: list[str] | None = None) -> Samples:
    """With `features`, as for a prediction, only those are read, and no label is needed."""
    if layout.decimal not in (None, ",", "."):
        raise InputError(f"The decimal mark is {layout.decimal!r}. It must be , or .")
    reader = TableReader(path, layout)
    named = {key: getattr(layout, key) for key in ("label", "id", "group")}
    spelled: dict[str, Any] = {key: reader.spelling(name) for key, name in named.items() if name}
    layout = dataclasses.replace(layout, **spelled)
    # pandas and R leave the name of a column of ids blank.
    identifier = (
        reader.header[0]
        if layout.id is None and (layout.transposed or not reader.header[0])
        else layout.id
    )
    if identifier is None or (features and identifier not in reader.places):
        ids = [str(number) for number in range(1, len(reader.body) + 1)]
    else:
        ids = reader.texts(identifier, unique=True)
    if features:
        return Samples(Table(features, reader.numbers(features)), ids, ids, [""] * len(ids))
    labels = reader.body[:, reader.column(layout.label)].tolist()
    groups = reader.texts(layout.group, unique=False) if layout.group else ids
    names = [name for name in reader.header if name not in (layout.label, identifier, layout.group)]
    if not names:
        raise InputError(f"{path} has no column of features. Add some.")
    return Samples(Table(names, reader.numbers(names)), ids, groups, labels)
