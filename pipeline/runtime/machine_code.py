"""Keep Numba's machine code on disk, safely between processes, and load it quickly.

This file subclasses Numba's `FunctionCache`, which is not part of its documented interface. That
is why pyproject.toml gives Numba an upper bound. It imports Numba, so import it late.
"""

import atexit
import functools
import logging
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import filelock
import numba
import numba.cpython.hashing  # registers the one symbol that `rtsys.initialize` does not
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

KEPT = "Compiling. Later runs reuse the machine code."
NOT_KEPT = "Compiling. To keep the machine code, set NUMBA_CACHE_DIR to a folder you can write to."


def writable(folder: Path) -> Path | None:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        return folder
    return None


@functools.cache
def lasting_folder() -> Path | None:
    """Find a writable folder that keeps machine code for later runs."""
    if numba.config.CACHE_DIR and (folder := writable(Path(numba.config.CACHE_DIR, "numba"))):
        return folder
    if folder := writable(Path(__file__).parent.parent / "__pycache__" / "numba"):
        return folder
    import platformdirs

    return writable(platformdirs.user_cache_path("ppi-kernels") / "numba")


@functools.cache
def code_folder() -> Path:
    """Return the folder for machine code. Numba fails without one, so it may be temporary."""
    if folder := lasting_folder():
        return folder
    private = tempfile.mkdtemp(prefix="ppi-kernels-")
    atexit.register(shutil.rmtree, private, ignore_errors=True)
    return Path(private)


@functools.cache
def announce_compiling() -> None:
    """Say once in a process why it is about to be slow."""
    logging.getLogger("pipeline").warning(KEPT if lasting_folder() else NOT_KEPT)


class MachineCode(FunctionCache):
    """One function's machine code, in a subfolder for this version of its source."""

    def __init__(self, function: Callable[..., Any], version: str) -> None:
        # Numba numbers its cache files without a lock, so two processes could swap signatures.
        self.lock_file = code_folder() / "lock"
        users_folder = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(code_folder() / version)
        try:
            super().__init__(function)
        finally:
            numba.config.CACHE_DIR = users_folder

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Load code that is already compiled, or return None.

        Numba's own method first sets up the whole compiler, and imports SciPy for it, which takes
        half a second. Compiled code needs only the runtime, and compiling sets up the rest itself.
        """
        rtsys.initialize(context)
        with filelock.FileLock(self.lock_file):
            loaded = self._load_overload(signature, context)
        if loaded is None:
            announce_compiling()
        return loaded

    def save_overload(self, signature: Any, result: Any) -> None:
        with filelock.FileLock(self.lock_file):
            super().save_overload(signature, result)


def dispatcher_of(function: Callable[..., Any], version: str, options: dict[str, Any]) -> Any:
    """Make Numba's callable for a function, with its machine code in our folder."""
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    dispatcher._cache = MachineCode(function, version)
    return dispatcher
