"""Read a numeric table as people save it, and tell its features from its ids and labels."""

import itertools
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import normalize

from pipeline.corpus.files import CONTROL
from pipeline.errors import InputError, warn
from pipeline.tables.delimited import plain_spelling
from pipeline.tables.files import read_file
from pipeline.tables.identifiers import names_subjects, numbering_columns
from pipeline.tables.sheet import Layout, Sheet, TextColumn, matching_name, required_name
from pipeline.tables.table import Table

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = ["Layout", "Samples", "read_table"]


class Samples(NamedTuple):
    table: Table
    ids: list[str]
    groups: list[str]
    labels: list[str]  # as the table writes them
    left_out: list[str]  # the named columns that are neither features, labels, ids nor groups
    group_column: str | None = None


def read_table(
    source: "Path | DataFrame", layout: Layout, features: list[str] | None = None
) -> Samples:
    """Read a file or a frame. With `features`, only those are read, and no label is needed."""
    if layout.decimal not in (None, ",", "."):
        raise InputError(f"The decimal mark is {layout.decimal!r}. It must be , or .")
    if isinstance(source, Path):
        sheet = read_file(source, layout, features)
    else:
        from pipeline.tables.frames import read_frame

        sheet = read_frame(source, layout, features)

    label_column = text_column(sheet, layout.label)
    group_column = text_column(sheet, layout.group)
    candidates = [c for c in sheet.texts if c is not label_column and c is not group_column]
    id_column = text_column(sheet, layout.id) or likely_ids(candidates, sheet, layout)
    if id_column is None:
        ids = [str(number) for number in range(1, len(sheet.table) + 1)]
    else:
        ids = checked_cells(id_column, unique=True)
    if features is not None:
        return Samples(asked_features(sheet, features), ids, ids, [""] * len(ids), [])

    if label_column is None:
        raise InputError(f"{sheet.source}: name the column of classes with --label.")
    group_column = group_column or likely_groups(candidates)
    groups = ids
    if group_column is not None:
        groups = [plain_spelling(cell) for cell in checked_cells(group_column, unique=False)]
    table = without_row_numbers(sheet, layout)
    used = {c.name for c in (label_column, id_column, group_column) if c}.union(table.names)
    left_out = [name for name in sheet.names if name not in used]
    if not table.names:
        remedy = f"If {left_out[0]!r} is one, say so with --keep." if left_out else "Add some."
        raise InputError(f"{sheet.source} has no column of features. {remedy}")
    group_name = group_column.name if group_column else None
    return Samples(table, ids, groups, label_column.cells, left_out, group_name)


def text_column(sheet: Sheet, wanted: str | None) -> TextColumn | None:
    """Find a column that the user has named, if the table has it."""
    name = matching_name(wanted, [column.name for column in sheet.texts]) if wanted else None
    return next((column for column in sheet.texts if column.name == name), None)


def likely_ids(candidates: list[TextColumn], sheet: Sheet, layout: Layout) -> TextColumn | None:
    """Choose the header of a transposed table, or else a column whose cells all differ.

    A sample's name is preferred to the row number that pandas or R saved before it.
    """
    if layout.transposed and candidates and candidates[0] is sheet.texts[0]:
        return candidates[0]
    unique = [c for c in candidates if all(c.cells) and len(set(c.cells)) == len(c.cells)]
    return max(unique, key=lambda c: (names_subjects(c.name), bool(c.name)), default=None)


def likely_groups(candidates: list[TextColumn]) -> TextColumn | None:
    """Choose the coarsest column, such as the patient, that gives one subject several samples."""
    repeating = [
        column
        for column in candidates
        if names_subjects(column.name)
        and all(column.cells)
        and 1 < len(set(column.cells)) < len(column.cells)
    ]
    return min(repeating, key=lambda column: len(set(column.cells)), default=None)


def checked_cells(column: TextColumn, unique: bool) -> list[str]:
    """Return a column of ids or of groups, each of which is one line of text."""
    seen = set()
    for row, cell in enumerate(column.cells):
        if not cell or CONTROL.search(cell) or (unique and cell in seen):
            wanted = "its own id" if unique else "a group"
            raise InputError(f"{column.locate(row)} is {cell!r}. Give each sample {wanted}.")
        seen.add(cell)
    return column.cells


def asked_features(sheet: Sheet, features: list[str]) -> Table:
    """Return a model's features, in its order and under its spelling of their names."""
    names = [normalize("NFC", name) for name in features]
    present = set(sheet.table.names)
    if lacking := [name for name in names if name not in present]:
        raise InputError(
            f"{sheet.source} has no column {lacking[0]!r}, and lacks {len(lacking):,} of the "
            "training columns in all. Add them, under the same names."
        )
    return Table(features, sheet.table.with_columns(names).values)


def without_row_numbers(sheet: Sheet, layout: Layout) -> Table:
    """Leave out the columns that only number the rows, unless the user keeps them."""
    table = sheet.table
    numbering = numbering_columns(table.names, table.values, sheet.names[0])
    kept = {required_name(name, sheet.names, sheet.source) for name in layout.keep}
    dropped = [name for name in itertools.compress(table.names, numbering) if name not in kept]
    for name in dropped:
        warn(
            f"{sheet.source}: the column {name!r} only numbers the rows, so it is left out. "
            "If it is a measurement, say so with --keep."
        )
    return table.with_columns([name for name in table.names if name not in dropped])
