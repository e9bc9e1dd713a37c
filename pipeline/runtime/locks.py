"""Locks on work in progress, which tell a live run's draft from what a dead run left."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def locked(draft: Path, wait: bool = True) -> Iterator[None]:
    """Hold NAME.lock for the draft NAME.partial. The system frees it however its holder dies.

    Without `wait`, a lock that another run holds raises an `OSError`.
    """
    import filelock

    lock = draft.with_suffix(".lock")
    with filelock.FileLock(lock, blocking=wait):
        try:
            yield
        finally:
            with suppress(OSError):
                lock.unlink()  # safe: a waiter that finds its file unlinked starts again


def drafts_in(folder: Path, pattern: str) -> list[Path]:
    """List the drafts .NAME.partial whose NAME fits a pattern, even if only a lock is left."""
    try:
        names = os.listdir(folder)
    except OSError:
        return []
    traces = [name for name in names if re.fullmatch(rf"\.(?:{pattern})\.(partial|lock)", name)]
    return sorted({(folder / name).with_suffix(".partial") for name in traces})
