"""`table`: from a numeric table to a data set in the cache."""

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pipeline.cache.rows import Rows
from pipeline.cache.store import check_name, safe_name
from pipeline.data.storing import Parsed, store_table
from pipeline.errors import InputError, warn
from pipeline.runtime.arguments import Folder, listed
from pipeline.runtime.checksums import digest_of
from pipeline.tables.classes import class_signs
from pipeline.tables.reading import Layout, read_table

if TYPE_CHECKING:
    from pandas import DataFrame

FRAME_NAME = "table"


@dataclasses.dataclass(frozen=True)
class StoredTable(Parsed):
    """What a table holds. It has the attributes of `Parsed`, in which `pairs` counts samples.

    Attributes
    ----------
    positive : str or None
        The label of the positive class, or None if no sample has it and none was named.
    features : int
        The number of columns that are features.
    left_out : list of str
        The columns that were ignored, or that hold ids or row numbers.
    group : str or None
        The column whose samples a fold keeps together.

    Examples
    --------
    >>> pipeline.table("golub_train.csv", "label").positive
    'AML'
    """

    positive: str | None
    features: int
    left_out: list[str]
    group: str | None


def table(
    file: "str | Path | DataFrame",
    label: str,
    *,
    id: str | None = None,
    group: str | None = None,
    positive: str | float | None = None,
    name: str | None = None,
    transposed: bool = False,
    decimal: str | None = None,
    ignore: str | Sequence[str] | None = None,
    keep: str | Sequence[str] | None = None,
    replace: bool = False,
    cache: Folder = None,
) -> StoredTable:
    """Store a table of numbers as a data set.

    Parameters
    ----------
    file : str, Path or pandas.DataFrame
        A file separated by commas, tabs or semicolons, or a frame, whose index is never a feature.
    label : str
        The column of classes, of which there are two.
    id : str, optional
        The column of sample ids. By default one that looks like it, or else numbers from 1.
    group : str, optional
        A column that folds must not split. By default one such as "patient", if its cells repeat.
    positive : str, optional
        The label of the positive class. By default it is 1, true or yes, or the one that is not
        0, no, control or normal, or else the one that sorts last.
    name : str, optional
        The data set's name. By default the file's, or "table" for a frame.
    transposed : bool
        Whether the samples are in columns.
    decimal : {".", ","}, optional
        The decimal mark, where it could as well group thousands.
    ignore : str or list of str, optional
        Columns to leave out.
    keep : str or list of str, optional
        Columns that are features, although they look like ids or row numbers.
    replace : bool
        Whether this table may take a name that another has.
    cache : str or Path, optional
        The cache folder. By default $PIPELINE_CACHE, or else ./cache.

    Returns
    -------
    StoredTable

    Examples
    --------
    >>> frame = pd.DataFrame({"TP53": [0.3, 2.1, 1.7], "class": ["control", "case", "case"]})
    >>> pipeline.table(frame, "class", name="trial").positive
    'case'
    """
    path = existing_file(file) if isinstance(file, str | os.PathLike) else None
    name = default_name(path) if name is None else check_name(name)
    layout = Layout(
        str(label),
        None if id is None else str(id),  # a frame's columns may have numbers for names
        None if group is None else str(group),
        transposed,
        decimal,
        ignore=tuple(map(str, listed(ignore))),
        keep=tuple(map(str, listed(keep))),
    )
    content = digest_of([path]) if path else None
    samples = read_table(path or file, layout)
    source = path or "The DataFrame"
    named_positive = None if positive is None else str(positive)
    signs = class_signs(samples.labels, named_positive, f"{source}, column {label!r},")
    labels = np.array([signs.get(text, 0) for text in samples.labels])

    unlabelled = np.count_nonzero(labels == 0)
    if 0 < unlabelled < len(labels):
        warn(f"{source}: {unlabelled} of {len(labels)} samples have no label.")
    rows = Rows(
        ids=samples.ids,
        groups=samples.groups,
        labels=labels,
        documents=samples.groups,
        sentences=[""] * len(labels),
        mentions=[("", "")] * len(labels),
    )
    parsed = store_table(
        samples.table,
        rows,
        name=name,
        source=path,
        layout=layout,
        classes=signs,
        content=content,
        replace=replace,
        cache=cache,
    )
    return StoredTable(
        **dataclasses.asdict(parsed),
        positive=next((text for text, sign in signs.items() if sign == 1), named_positive),
        features=len(samples.table.names),
        left_out=samples.left_out,
        group=samples.group_column,
    )


def existing_file(file: str | os.PathLike[str]) -> Path:
    """Return the path of a table's file, which must be there."""
    path = Path(file).expanduser()
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give a table saved as CSV or TSV.")
    return path


def default_name(path: Path | None) -> str:
    """Name a data set after its file."""
    if path is None:
        return FRAME_NAME
    return safe_name(Path(path.name.removesuffix(".gz")).stem.lower())
