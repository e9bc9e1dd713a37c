"""Helpers for the arguments that the public functions share."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, overload

Item = TypeVar("Item")

Folder: TypeAlias = str | Path | None


@overload
def listed(items: str | Iterable[str] | None) -> list[str]: ...
@overload
def listed(items: Item | Iterable[Item] | None) -> list[Item]: ...
def listed(items: Any) -> list[Any]:
    """Make a list, so that a caller may pass one name, path or spec in place of several."""
    if items is None:
        return []
    is_record_or_array = hasattr(items, "_fields") or hasattr(items, "shape")
    if (
        isinstance(items, str | os.PathLike)
        or is_record_or_array
        or not isinstance(items, Iterable)
    ):
        return [items]
    return list(items)
