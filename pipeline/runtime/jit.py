"""The package's one Numba decorator.

Numba is imported only when a compiled function is first called, so a cached result costs none of
its start-up. Compiled functions release the GIL and run on Python threads. `parallel=True` is
never used: two first runs at once can corrupt the cache of such code.
"""

import functools
import hashlib
import re
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

PACKAGE = Path(__file__).parent.parent
IMPORT = re.compile(rb"^from pipeline([\w.]*) import (\w+)", re.MULTILINE)
NEVER_COMPILED = (b".runtime", b".errors")
setting_up = threading.RLock()


@functools.cache
def imported_files(file: Path) -> list[Path]:
    """List the package's files that this one imports at its top, if machine code may use them."""
    files = []
    for module, name in IMPORT.findall(file.read_bytes()):
        if module.startswith(NEVER_COMPILED):
            continue
        path = PACKAGE.joinpath(*module.decode().split("."))
        files += [path.with_suffix(".py"), path / f"{name.decode()}.py"]
    return [path for path in files if path.is_file()]


@functools.cache
def source_digest(file: Path) -> str:
    """Hash a file together with all that it imports from the package, directly or not.

    Numba alone overlooks edits to a callee or a constant in another file.
    """
    files = [file]
    for known in files:
        files += [path for path in imported_files(known) if path not in files]
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:16]


class Compiled:
    """A function that becomes a Numba dispatcher when it is first needed."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        functools.update_wrapper(self, function)
        self.function = function
        self.options = {"_nrt": True, **options}  # or it would take on its first caller's setting
        self.made: Any = None

    @property
    def dispatcher(self) -> Any:
        if self.made is None:
            from pipeline.runtime.machine_code import dispatcher_of

            digest = source_digest(Path(self.function.__code__.co_filename))
            version = "-".join([digest, *self.options])
            with setting_up:
                self.made = self.made or dispatcher_of(self.function, version, self.options)
        return self.made

    @property
    def _numba_type_(self) -> Any:
        """Let other compiled functions call this one."""
        return self.dispatcher._numba_type_

    def __call__(self, *arguments: Any) -> Any:
        return self.dispatcher(*arguments)


def compiled(function: Function) -> Function:
    """Compile on first call, and keep the machine code for later runs."""
    return cast(Function, Compiled(function))


def compiled_sums(function: Function) -> Function:
    """Compile as `compiled` does, but allow sums to be reordered into vector registers."""
    return cast(Function, Compiled(function, fastmath={"reassoc", "nsz"}))


def allocates_nothing(function: Function) -> Function:
    """Spare a compiled function the reference counts of its arrays, which can double its time.

    Each count is an atomic instruction, and threads that share an array wait for each other on
    it. The function must neither make nor return an array, and nor may those that it calls.
    """
    cast(Compiled, function).options["_nrt"] = False
    return function
