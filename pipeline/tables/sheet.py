"""A table's columns, as numbers or as text, before it is known what each is for."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple
from unicodedata import normalize

from pipeline.errors import InputError
from pipeline.tables.identifiers import names_ids
from pipeline.tables.table import Table


@dataclass(frozen=True)
class Layout:
    """Which columns of a table are not features, and how its file is written.

    Model files hold it, so a new field needs a default.
    """

    label: str
    id: str | None = None
    group: str | None = None
    transposed: bool = False  # samples are in columns
    decimal: str | None = None
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()  # features, even if they look like ids

    @property
    def columns(self) -> list[str]:
        """List the columns that the user has named."""
        named = (self.label, self.id, self.group, *self.ignore, *self.keep)
        return [name for name in named if name]


class TextColumn(NamedTuple):
    name: str  # empty for row names
    cells: list[str]
    locate: Callable[[int], str]  # gives the location of a sample's cell, for messages


class Sheet(NamedTuple):
    source: str  # for messages
    names: list[str]  # of all columns, in their order
    table: Table  # those that were read as numbers
    texts: list[TextColumn]  # labels, groups, and what may be ids


def folded(name: str) -> str:
    """Return a column's name apart from its case and from how its accents are encoded."""
    return normalize("NFC", name).casefold()


def matching_name(wanted: str, names: Iterable[str]) -> str | None:
    """Find a column by its name, or else the only one whose name differs just in case."""
    alike = [name for name in names if folded(name) == folded(wanted)]
    if len(alike) == 1:
        return alike[0]
    return next((name for name in alike if name == normalize("NFC", wanted)), None)


def required_name(wanted: str, names: list[str], source: str) -> str:
    """Find a column that must be there."""
    name = matching_name(wanted, names)
    if name is None:
        raise InputError(
            f"{source} has no column {wanted!r}; its first are {names[:5]}. "
            "Check the name, or use --transposed if samples are in columns."
        )
    return name


def columns_to_read(
    names: list[str], layout: Layout, features: list[str] | None
) -> tuple[list[int], list[int]]:
    """Return the indices of the columns to read as numbers, and of those to read as text.

    The numbers are `features`, if a model has fixed them. The text is labels, groups and ids.
    """
    kept = {matching_name(name, names) for name in layout.keep}
    ignored = {matching_name(name, names) for name in layout.ignore}
    named = {matching_name(name, names) for name in (layout.label, layout.id, layout.group) if name}
    wanted = {normalize("NFC", name) for name in features or ()}
    numeric, text = [], []
    for index, name in enumerate(names):
        if name in wanted:
            numeric.append(index)
        elif name in named or (names_ids(name) and name not in kept and name not in ignored):
            text.append(index)
        elif features is None and name not in ignored:
            numeric.append(index)
    return numeric, text


def check_names(names: list[str], locate: Callable[[int], str]) -> None:
    """Refuse a name that two columns have."""
    seen = set()
    for index, name in enumerate(names):
        if name and name in seen:
            raise InputError(f"{locate(index)}: the name {name!r} repeats. Give each its own name.")
        seen.add(name)
