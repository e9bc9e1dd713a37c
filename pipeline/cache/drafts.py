"""Work in progress: hidden, locked folders that become entries by one rename."""

import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pipeline.errors import InputError

SCRATCH = "scratch-"
RESUME = "resume"  # a draft's subfolder for results that are worth keeping after a failure
KEEP_SECONDS = 7 * 24 * 3600


def draft_path(root: Path, name: str) -> Path:
    return root / f".{name}.partial"


@contextmanager
def locked(draft: Path, wait: bool = True) -> Iterator[None]:
    """The system frees the lock when its holder dies, however it dies."""
    import filelock

    lock = draft.with_suffix(".lock")
    with filelock.FileLock(lock, blocking=wait):
        try:
            yield
        finally:
            with suppress(OSError):
                lock.unlink()  # safe: a waiter that finds its file unlinked starts again


@contextmanager
def draft_folder(root: Path, name: str | None = None) -> Iterator[Path]:
    """A folder that only this caller uses. A named one may hold an interrupted run's work."""
    draft = draft_path(root, name or SCRATCH + uuid.uuid4().hex)
    root.mkdir(parents=True, exist_ok=True)
    with locked(draft):
        draft.mkdir(exist_ok=True)
        try:
            yield draft
        except Exception as error:
            if isinstance(error, InputError) or not any((draft / RESUME).glob("*")):
                shutil.rmtree(draft, ignore_errors=True)
            raise
        shutil.rmtree(draft, ignore_errors=True)


def unfinished(root: Path) -> list[Path]:
    traces = [*root.glob(".*.partial"), *root.glob(".*.lock")]
    return sorted({path.with_suffix(".partial") for path in traces})


def sweep(root: Path, keep_seconds: float = KEEP_SECONDS) -> list[Path]:
    """Remove what dead runs left, except recent work that a rerun could resume."""
    removed = []
    for draft in unfinished(root):
        with suppress(OSError), locked(draft, wait=False):  # a timeout is an OSError too
            resumable = any(draft.glob("*")) and not draft.name.startswith("." + SCRATCH)
            if not resumable or time.time() - draft.stat().st_mtime >= keep_seconds:
                shutil.rmtree(draft)
                removed.append(draft)
    return removed


def sync(path: Path) -> None:
    """Have the bytes on disk before a rename shows them, in case the power fails."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())
