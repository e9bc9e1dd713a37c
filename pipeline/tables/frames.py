"""Read a pandas DataFrame as a table."""

from numbers import Real
from unicodedata import normalize

import numpy as np
import pandas as pd

from pipeline.arrays import Floats
from pipeline.errors import InputError
from pipeline.tables.cells import NAMED_CELLS, refuse_non_numbers
from pipeline.tables.sheet import (
    Layout,
    Sheet,
    TextColumn,
    check_names,
    columns_to_read,
    required_name,
)
from pipeline.tables.table import Table

SOURCE = "The DataFrame"


def location(row: int) -> str:
    """Name a row by its position, as `iloc` counts it."""
    return f"{SOURCE}, row {row}"


def name_of(key: object) -> str:
    """Return the name of a column or of an index, which pandas lets be any object."""
    return "" if key is None else normalize("NFC", str(key).strip())


def text_of(value: object) -> str:
    """Return a cell as a CSV file would hold it."""
    return "" if pd.isna(value) is True else str(value).strip()


def text_column(name: str, values: "pd.Series | pd.Index") -> TextColumn:
    """Return a column's values as text."""
    return TextColumn(name, [text_of(value) for value in values], location)


def read_frame(frame: pd.DataFrame, layout: Layout, features: list[str] | None) -> Sheet:
    """Read a frame's columns. Its index is never a feature, but may be the ids or the labels."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"A table is a file or a pandas DataFrame, not a {type(frame).__name__}.")
    if layout.transposed:
        frame = frame.T
    if not len(frame):
        raise InputError(f"{SOURCE} has no samples. Give one row a sample.")
    names = [name_of(key) for key in frame.columns]
    check_names(names, lambda index: f"{SOURCE}, column {index}")
    texts = [
        text_column(name_of(key), frame.index.get_level_values(level))
        for level, key in enumerate(frame.index.names)
        if key is None or name_of(key) not in names
    ]
    all_names = [name for name in (*(column.name for column in texts), *names) if name]
    if features is None:
        for name in layout.columns:
            required_name(name, all_names, SOURCE)
    numeric, text = columns_to_read(names, layout, features)
    texts += [text_column(names[index], frame.iloc[:, index]) for index in text]

    cells = frame.iloc[:, numeric]
    if all(dtype.kind in "fiub" for dtype in cells.dtypes):
        values = cells.to_numpy(float, na_value=np.nan)
    else:  # a date or a word must not pass for a number
        values = np.column_stack([numbers_of(column) for _, column in cells.items()])
    faulty = np.argwhere(~np.isfinite(values))[:NAMED_CELLS].tolist()
    if faulty:
        refuse_non_numbers(
            [(location(row), names[numeric[n]], text_of(cells.iat[row, n])) for row, n in faulty]
        )
    return Sheet(SOURCE, all_names, Table([names[index] for index in numeric], values), texts)


def numbers_of(column: pd.Series) -> Floats:
    """Return a column's values, with NaN for each that is no number."""
    if column.dtype.kind not in "fiub":
        column = pd.to_numeric(column.astype(object).map(number_or_text), errors="coerce")
    return column.to_numpy(float, na_value=np.nan)


def number_or_text(value: object) -> object:
    """Leave a number as it is, and make text of all else."""
    return value if isinstance(value, Real) else text_of(value)
