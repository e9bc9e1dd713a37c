"""Send a user's kernel class to other processes.

A class from a notebook or from `--code` is in no module that a worker could import, so it travels
by value. That happens only between the processes of one run: no stored file holds code.
"""

import functools
import io
import pickle
import sys
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import cloudpickle

from pipeline.errors import InputError
from pipeline.kernels.kernel import KERNELS, Kernel
from pipeline.kernels.plugins.digest import code_digest

CACHED_FUNCTION: Any = type(functools.cache(len))


class Shipment(NamedTuple):
    name: str
    digest: str
    pickled_class: bytes


class Known(NamedTuple):
    """A class that this process has sent or received."""

    digest: str
    kernel_class: type[Kernel]
    received: bool


latest: dict[str, Known] = {}  # by the kernel's name


def with_cache(function: Callable[..., object], settings: dict[str, Any]) -> Callable[..., object]:
    return functools.lru_cache(**settings)(function)


class CodePickler(cloudpickle.Pickler):
    """Also sends by value a helper under `functools.cache`, which pickles only by its name."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CACHED_FUNCTION):
            module = None if value.__module__ == "__main__" else sys.modules.get(value.__module__)
            if getattr(module, value.__qualname__, None) is not value:
                return with_cache, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def digest_of_class(kernel_class: type[Kernel], ignore: Collection[str]) -> str:
    """Digest a class. One that came from another process keeps the digest that it had there."""
    known = latest.get(kernel_class.name)
    if known and known.received and known.kernel_class is kernel_class:
        return known.digest
    return code_digest(kernel_class, ignore)


def shipment_of(kernel_class: type[Kernel], digest: str) -> Shipment:
    """Pack a class with all that its code uses."""
    known = latest.get(kernel_class.name)
    if known is None or known.digest != digest:
        latest[kernel_class.name] = Known(digest, kernel_class, received=False)
    pickled = io.BytesIO()
    try:
        CodePickler(pickled).dump(kernel_class)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"The kernel {kernel_class.name} uses something that cannot be sent to a worker "
            f"({error}). Move that into a module that the kernel imports, or use --jobs 1."
        ) from None
    return Shipment(kernel_class.name, digest, pickled.getvalue())


def receive(shipment: Shipment) -> Kernel:
    """Make an empty instance of the shipped class, whose name then works in this process too."""
    known = latest.get(shipment.name)
    if known is None or known.digest != shipment.digest:
        known = Known(shipment.digest, cloudpickle.loads(shipment.pickled_class), received=True)
        latest[shipment.name] = known
    if known.received:
        KERNELS.add(shipment.name, known.kernel_class)
    return object.__new__(known.kernel_class)
