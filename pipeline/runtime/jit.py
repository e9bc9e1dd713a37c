"""The package's one Numba decorator.

Numba is imported only when a compiled function is first called, so a cached result costs none of
its start-up. Compiled functions release the GIL and run on Python threads. `parallel=True` is
never used: two first runs at once can corrupt the cache of such code.

Two things here lie outside Numba's documented interface: wrapping `Dispatcher.compile`, and the
`_numba_type_` attribute. That is why pyproject.toml gives Numba an upper bound.
"""

import atexit
import functools
import hashlib
import logging
import re
import shutil
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

PACKAGE = Path(__file__).parent.parent
IMPORT = re.compile(rb"^from pipeline([\w.]*) import (\w+)", re.MULTILINE)
NEVER_COMPILED = (b".runtime", b".errors")
KEPT = "Compiling. Later runs reuse the machine code."
NOT_KEPT = "Compiling. To keep the machine code, set NUMBA_CACHE_DIR to a folder you can write to."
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


@functools.cache
def lasting_folder() -> Path | None:
    """Find a writable folder that keeps machine code for later runs."""
    import numba
    import platformdirs

    homes = [PACKAGE / "__pycache__", platformdirs.user_cache_path("ppi-kernels")]
    if numba.config.CACHE_DIR:
        homes.insert(0, Path(numba.config.CACHE_DIR))
    for home in homes:
        folder = home / "numba"
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    return None


@functools.cache
def code_folder() -> Path:
    """Return the folder for machine code. Numba fails without one, so it may be temporary."""
    if folder := lasting_folder():
        return folder
    private = tempfile.mkdtemp(prefix="ppi-kernels-")
    atexit.register(shutil.rmtree, private, ignore_errors=True)
    return Path(private)


@functools.cache
def code_lock() -> Any:
    """Make the lock on the machine code, and have the first compilation announced.

    Numba numbers its cache files without a lock, so two processes could swap signatures.
    """
    import filelock
    from numba.core import event

    class Announcer(event.Listener):
        announced = False

        def on_start(self, started: Any) -> None:
            if not self.announced and started.data["dispatcher"].__module__.startswith("pipeline."):
                self.announced = True
                logging.getLogger("pipeline").warning(KEPT if lasting_folder() else NOT_KEPT)

        def on_end(self, ended: Any) -> None:
            pass

    event.register("numba:compile", Announcer())
    return filelock.FileLock(code_folder() / "lock")


def dispatcher_of(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    """Make Numba's callable for a function, with its machine code in our folder."""
    import numba

    version = "-".join([source_digest(Path(function.__code__.co_filename)), *options])
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(code_folder() / version)
    try:
        dispatcher = numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)
    finally:
        numba.config.CACHE_DIR = users_folder
    if numba.config.DISABLE_JIT:
        return dispatcher
    load_or_compile = dispatcher.compile

    def compile_alone(signature: Any) -> Any:
        with setting_up, code_lock():
            return load_or_compile(signature)

    dispatcher.compile = compile_alone
    return dispatcher


class Compiled:
    """A function that becomes a Numba dispatcher when it is first needed."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        functools.update_wrapper(self, function)
        self.function = function
        self.options = options
        self.made: Any = None

    @property
    def dispatcher(self) -> Any:
        if self.made is None:
            with setting_up:
                self.made = self.made or dispatcher_of(self.function, self.options)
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
