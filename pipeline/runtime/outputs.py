"""Files that users ask for: each appears whole, and text in it stays text."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pipeline.errors import InputError

FORMULA = re.compile(r"\s*[=+\-@]")


def check_output(path: str | Path, folder: bool = False) -> Path:
    """Fail before the work, not after it."""
    path = Path(path).expanduser()
    if path.exists() and path.is_dir() != folder:
        raise InputError(
            f"{path} is {'not ' * folder}a folder. Name a {'folder' if folder else 'file'}."
        )
    existing = next(place for place in path.absolute().parents if place.exists())
    if not existing.is_dir() or not os.access(path if path.exists() else existing, os.W_OK):
        raise InputError(f"{path} cannot be written. Choose another place.")
    return path


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A path to write to. It replaces `path` only if the block ends well."""
    if path.exists() and not path.is_file():  # such as /dev/stdout
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}.partial.{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def text_cell(text: str) -> str:
    """One line that a spreadsheet will not run as a formula."""
    return "'" * bool(FORMULA.match(text)) + re.sub(r"[^\S ]", " ", text)


def printable(text: str) -> str:
    """With spaces for control characters, which a terminal would obey and XML cannot hold."""
    return "".join(c if c.isprintable() else " " for c in text)
