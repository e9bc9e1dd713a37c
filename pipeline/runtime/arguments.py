"""Helpers for the arguments that the public functions share."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias, TypeVar, cast

Item = TypeVar("Item")

Folder: TypeAlias = str | Path | None


def listed(items: Item | Iterable[Item] | None) -> list[Item]:
    """Make a list, so that a caller may pass one name, path or spec in place of several."""
    if items is None:
        return []
    is_record_or_array = hasattr(items, "_fields") or hasattr(items, "shape")
    if (
        isinstance(items, str | os.PathLike)
        or is_record_or_array
        or not isinstance(items, Iterable)
    ):
        return [cast(Item, items)]
    return list(items)
