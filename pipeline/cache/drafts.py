"""Work in progress: hidden, locked folders that become entries by one rename."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pipeline.errors import InputError, ResourceError
from pipeline.runtime.locks import drafts_in, locked

SCRATCH = "scratch-"
RESUME = "resume"  # a draft's subfolder for results that took long and take little space
KEEP_SECONDS = 7 * 24 * 3600
# The cache folder may hold other programs' hidden files, so only these names are ever swept.
DRAFT_NAMES = SCRATCH + "[0-9a-f]{32}|.+-[0-9a-f]{16}-[0-9a-f]{6}"


@contextmanager
def draft_folder(root: Path, name: str | None = None) -> Iterator[Path]:
    """Yield a folder that only this caller uses. A named one may hold an interrupted run's work."""
    draft = root / f".{name or SCRATCH + os.urandom(16).hex()}.partial"
    root.mkdir(parents=True, exist_ok=True)
    with locked(draft):
        draft.mkdir(exist_ok=True)
        try:
            yield draft
        except BaseException as error:
            if not is_worth_keeping(draft, error):
                shutil.rmtree(draft, ignore_errors=True)
            raise
        shutil.rmtree(draft, ignore_errors=True)


def is_resumable(draft: Path) -> bool:
    return not draft.name.startswith("." + SCRATCH) and any(map(Path.is_file, draft.rglob("*")))


def is_worth_keeping(draft: Path, error: BaseException) -> bool:
    """Tell whether a rerun could go on from where this error stopped the work."""
    if isinstance(error, InputError) and not isinstance(error, ResourceError):
        return False  # the same input would fail again
    if isinstance(error, OSError):  # most likely the disk is full, so give a matrix's space back
        return any((draft / RESUME).glob("*"))
    return is_resumable(draft)


def unfinished(root: Path) -> list[Path]:
    """List the drafts of live and dead runs."""
    return drafts_in(root, DRAFT_NAMES)


def sweep(root: Path, keep_seconds: float = KEEP_SECONDS) -> list[Path]:
    """Remove what dead runs left, except recent work that a rerun could resume."""
    removed = []
    for draft in unfinished(root):
        with suppress(OSError), locked(draft, wait=False):
            if not is_resumable(draft) or time.time() - draft.stat().st_mtime >= keep_seconds:
                shutil.rmtree(draft)
                removed.append(draft)
    return removed


def sync(path: Path) -> None:
    """Have the bytes on disk before a rename shows them, in case the power fails."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())
