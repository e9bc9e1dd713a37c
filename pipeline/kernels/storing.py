"""How a kernel meets the cache and a model file."""

from collections.abc import Callable, Mapping
from typing import Protocol

import msgspec

from pipeline.arrays import Array, Json


class KernelRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a model file says about a kernel. It holds no code."""

    spec: str
    parameters: dict[str, bool | int | float | str | None]  # all, so no new default changes it
    name: str
    revision: int
    psd: bool
    model_revision: str = ""  # of a pretrained model that the kernel reads
    code: str = ""  # the digest of a user's code


class ArrayStore(Protocol):
    """A place that keeps a kernel's costly constants between runs."""

    @property
    def format1(self) -> bool:
        """Whether the data is in cache format 1, whose entries should still be found."""

    def array(self, kind: str, identity: Mapping[str, Json], compute: Callable[[], Array]) -> Array:
        """Return the array that is kept under this identity, computing it if there is none."""


class NoStore:
    """An `ArrayStore` that keeps nothing."""

    format1 = False

    def array(self, kind: str, identity: Mapping[str, Json], compute: Callable[[], Array]) -> Array:
        return compute()
