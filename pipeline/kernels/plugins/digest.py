"""A digest of a user's kernel: its code, and every helper and constant that the code reaches.

The digest does not depend on where the code stands, be it a file, a notebook's cell or a string.
The code of installed libraries counts by name only. Pickling and hashing would not do, as a
pickle holds file names and line numbers, and lists a set in an order that changes with each run.
"""

import copyreg
import dataclasses
import functools
import importlib
import importlib.util
import logging
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from types import FunctionType, ModuleType

import numpy as np
import xxhash

from pipeline.errors import InputError
from pipeline.kernels.plugins.bytecode import Uses, listing, uses_of

PACKAGE = Path(__file__).parents[2]
HEAP_TYPE = 1 << 9  # the flag of a class that was made at run time, and not in C
DATACLASS_METHODS = {"__init__", "__repr__", "__eq__", "__hash__", "__setattr__", "__delattr__"}

# A container that a kernel fills itself, such as a memo, counts as it was when first seen. This
# maps its id to the container, which keeps that id in use, and to its digest then.
first_seen: dict[int, tuple[object, bytes]] = {}


def code_digest(kernel_class: type, ignore: Collection[str]) -> str:
    """Return the version of Python, whose bytecode this depends on, and the digest."""
    try:
        digest = Digester(package_of(kernel_class.__module__), ignore).of(kernel_class)
    except RecursionError:
        raise InputError(
            f"The kernel {kernel_class.__name__} uses a variable that is nested too deeply to "
            "check for changes. Name that variable in `ignore`."
        ) from None
    return f"{sys.version_info.major}.{sys.version_info.minor}-{digest.hex()}"


def package_of(module: str | None) -> str:
    return str(module).partition(".")[0]


@functools.cache
def is_installed(file: str | None) -> bool:
    """Tell whether a file belongs to Python, to an installed library or to this package."""
    if file in (None, "built-in", "frozen") or str(file).startswith("<frozen"):
        return True
    path = Path(str(file))
    in_library = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    in_python = path.is_relative_to(sysconfig.get_path("stdlib"))
    return in_library or in_python or path.is_relative_to(PACKAGE)


class Digester:
    """Digests values. `home` is the kernel's own package, which is read even if it is installed."""

    def __init__(self, home: str, ignore: Collection[str]) -> None:
        self.home = home
        self.ignore = ignore
        self.done: dict[int, tuple[object, bytes]] = {}

    def is_users(self, module: str | None, file: str | None) -> bool:
        """Tell whether the code in this module and file is the user's, and so may be edited."""
        return file is not None and (package_of(module) == self.home or not is_installed(file))

    def of(self, value: object) -> bytes:
        """Digest any value."""
        if value is None or type(value) in (bool, int, float, str):
            return xxhash.xxh3_128_digest(ascii(value).encode())
        if id(value) not in self.done:
            self.done[id(value)] = value, b"cycle"
            hasher = xxhash.xxh3_128()
            for part in self.parts(value):
                hasher.update(part)
            self.done[id(value)] = value, hasher.digest()
        return self.done[id(value)][1]

    def parts(self, value: object) -> Iterator[bytes]:
        """Yield the bytes that stand for a value."""
        if isinstance(value, FunctionType):
            yield from self.function_parts(value)
        elif isinstance(value, type):
            yield from self.class_parts(value)
        elif isinstance(value, ModuleType):
            yield self.of(value.__name__)
        elif isinstance(value, bytes):
            yield value
        elif type(value) in (list, tuple) and isinstance(value, list | tuple):
            yield self.of(type(value).__name__)
            yield from map(self.of, value)
        elif isinstance(value, set | frozenset):
            yield from sorted(map(self.of, value))
        elif isinstance(value, dict):
            yield self.of(getattr(value, "default_factory", None))
            yield from sorted(self.of(key) + self.of(item) for key, item in value.items())
        elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
            yield self.of((value.dtype.str, value.shape))
            yield xxhash.xxh3_128_digest(np.asarray(value).ravel().view(np.uint8).data)
        else:
            yield self.of(contents_of(value))

    def function_parts(self, function: FunctionType) -> Iterator[bytes]:
        """Digest a function's steps, and the variables and modules that it uses."""
        code = function.__code__
        if not self.is_users(function.__globals__.get("__name__"), code.co_filename):
            yield self.of((code.co_name, getattr(function, "__wrapped__", None)))
            return
        yield self.of((listing(code), function.__defaults__, function.__kwdefaults__))
        uses = uses_of(code)
        attributes = vars(function).keys() - uses.assigned_attributes - {"kernel"}
        yield self.of({name: vars(function)[name] for name in attributes})
        variables = dict(function.__globals__)
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # it has no value yet
                variables[name] = cell.cell_contents
        for name in sorted(uses.read - uses.assigned):
            if name in variables and name not in self.ignore and not name.startswith("__"):
                yield from self.variable_parts(name, variables[name], uses)
        for name in sorted(uses.imported):
            with suppress(ImportError, ValueError):
                spec = importlib.util.find_spec(package_of(name))
                if spec and self.is_users(name, spec.origin):
                    yield from self.module_parts(importlib.import_module(name), uses)

    def variable_parts(self, name: str, value: object, uses: Uses) -> Iterator[bytes]:
        """Digest a variable, as far as the code that `uses` describes depends on it."""
        if isinstance(value, ModuleType):
            yield from self.module_parts(value, uses)
        elif isinstance(value, FunctionType | type):
            yield self.of(value)
        elif name in uses.changed or isinstance(value, defaultdict) or id(value) in first_seen:
            if id(value) not in first_seen:
                first_seen[id(value)] = value, self.of(value)
            yield first_seen[id(value)][1]
        else:
            yield self.of(value)
            if name in uses.looped_over and isinstance(value, Mapping):
                yield self.of(list(value))  # only then does the order of its keys matter

    def module_parts(self, module: ModuleType, uses: Uses) -> Iterator[bytes]:
        """Digest what the code takes from one of the user's own modules."""
        yield self.of(module.__name__)
        if not self.is_users(module.__name__, getattr(module, "__file__", None)):
            return
        for name in sorted(uses.attributes & vars(module).keys() - set(self.ignore)):
            value = vars(module)[name]
            if not isinstance(value, ModuleType) or value.__name__.startswith(
                f"{module.__name__}."
            ):
                yield from self.variable_parts(name, value, uses)

    def class_parts(self, kind: type) -> Iterator[bytes]:
        """Digest a user's class by its members, and any other by its name."""
        module = sys.modules.get(kind.__module__)
        file = getattr(module, "__file__", None)
        in_library = kind.__module__ != "__main__" and not self.is_users(kind.__module__, file)
        is_built_in = not kind.__flags__ & HEAP_TYPE
        if is_built_in or (in_library and getattr(module, kind.__name__, None) is kind):
            yield self.of((package_of(kind.__module__), kind.__name__))
            return
        yield self.of(kind.__bases__)
        generated = DATACLASS_METHODS if dataclasses.is_dataclass(kind) else ()
        for name, member in sorted(vars(kind).items()):
            is_bookkeeping = name.startswith(("__", "_abc")) and not isinstance(
                member, FunctionType
            )
            if not (is_bookkeeping or name in generated or name in self.ignore):
                yield self.of((name, member))


def contents_of(value: object) -> object:
    """Take an object apart as `copy` would. One that cannot be, such as a lock, is its class."""
    if isinstance(value, property):
        return value.fget
    if isinstance(value, functools.cached_property):
        return value.func
    if isinstance(value, logging.Logger):
        return type(value)
    if wrapped := getattr(value, "__wrapped__", None):  # by `functools.cache`, Numba and the like
        return wrapped
    torch = sys.modules.get("torch")
    if torch and isinstance(value, torch.Tensor):  # its pickle holds an address in memory
        return value.detach().cpu().double().numpy()
    try:
        reducer = copyreg.dispatch_table.get(type(value))
        reduced = reducer(value) if reducer else value.__reduce_ex__(4)
    except Exception:  # any class may refuse in its own way
        return type(value)
    if isinstance(reduced, str):
        return reduced
    return [list(part) if isinstance(part, Iterator) else part for part in reduced]
