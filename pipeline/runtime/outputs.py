"""Files that users ask for: each appears whole, and text in it stays text."""

import csv
import functools
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from pipeline.errors import InputError
from pipeline.runtime.checksums import checksum_of
from pipeline.runtime.locks import drafts_in, locked

if sys.platform == "win32":
    from pathlib import WindowsPath as SystemPath
else:
    from pathlib import PosixPath as SystemPath

FORMULA = re.compile(r"\s*[=+\-@]")
DRAFT = "ppi-kernels-[0-9a-f]{16}"
LEDGER = ".ppi-kernels-written"  # a line for each file: its checksum, a space and its name
MOST_LINKS = 40


class RecordedPath(SystemPath):
    """An output that `whole_file` enters in its folder's ledger, so a rerun may replace it."""


def ledger_line(content: Path, name: str) -> bytes:
    return checksum_of(content).encode() + b" " + os.fsencode(name) + b"\n"


def written_by_us(path: Path) -> bool:
    """Tell whether the ledger vouches for this file as it is now."""
    path = path.resolve()
    ledger = path.with_name(LEDGER)
    if not ledger.is_file():
        return False
    status = ledger.stat()
    lines = read_ledger(ledger, status.st_size, status.st_mtime_ns)
    return ledger_line(path, path.name) in lines


@functools.lru_cache(1)
def read_ledger(ledger: Path, size: int, modified: int) -> set[bytes]:
    """Read a ledger once for all its files, and again when its size or time changes."""
    return set(ledger.read_bytes().splitlines(keepends=True))


def check_output(path: str | Path, folder: bool = False) -> Path:
    """Refuse a place that cannot be written, before the work and not after it."""
    path = Path(path).expanduser()
    if folder and path.exists() and not path.is_dir():
        raise InputError(f"{path} is not a folder. Name a folder.")
    if not folder and path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    parent = next((parent for parent in path.absolute().parents if parent.exists()), path)
    if not parent.is_dir() or not os.access(path if path.exists() else parent, os.W_OK):
        raise InputError(f"{path} cannot be written. Choose another place.")
    return path


def descriptor_of(path: Path) -> int | None:
    """Return the open file descriptor that a path such as /dev/stdout stands for, if any."""
    descriptors = Path("/dev/fd").resolve()
    for _ in range(MOST_LINKS):
        if path.name.isdigit() and path.parent.resolve() == descriptors:
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a path to write to, with the same name. It replaces `path` if the block ends well."""
    if path.exists() and not path.is_file():  # a pipe or a terminal
        yield path
    elif (descriptor := descriptor_of(path)) is not None:
        # The shell has opened this file, perhaps to append. Opening it again would empty it.
        with tempfile.TemporaryDirectory() as folder:
            draft = Path(folder, path.name)
            yield draft
            sys.stdout.flush()
            with draft.open("rb") as content, open(descriptor, "wb", closefd=False) as stream:
                shutil.copyfileobj(content, stream)
    else:
        target = Path(path).resolve()
        with hidden_folder(target.parent) as hidden:
            draft = hidden / path.name
            yield draft
            if isinstance(path, RecordedPath):
                with target.with_name(LEDGER).open("ab") as ledger:
                    ledger.write(ledger_line(draft, target.name))
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)


@functools.lru_cache(64)
def sweep_once(parent: Path) -> None:
    """Remove the drafts that killed runs left. A run may write very many files to one folder."""
    for abandoned in drafts_in(parent, DRAFT):
        with suppress(OSError), locked(abandoned, wait=False):
            shutil.rmtree(abandoned)


@contextmanager
def hidden_folder(parent: Path) -> Iterator[Path]:
    """Yield an empty folder for a draft."""
    parent.mkdir(parents=True, exist_ok=True)
    sweep_once(parent)
    folder = parent / f".ppi-kernels-{os.urandom(8).hex()}.partial"
    with locked(folder):
        folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def write_tsv(path: Path, header: Sequence[str], lines: Iterable[Sequence[object]]) -> None:
    """Write a tab-separated file in UTF-8. Pass users' text through `text_cell` first."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(header)
        writer.writerows(lines)


def text_cell(text: str) -> str:
    """Put text on one line, in a form that a spreadsheet will not run as a formula."""
    line = text if text.isprintable() else re.sub(r"[^\S ]", " ", text)
    return f"'{line}" if FORMULA.match(text) else line


def printable(text: str) -> str:
    """Put spaces for control characters, which a terminal would obey and XML cannot hold."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else " " for character in text)
