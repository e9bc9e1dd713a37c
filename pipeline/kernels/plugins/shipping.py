"""Send a user's kernel class to other processes.

A class from a notebook or from `--code` is in no module that a worker could import, so it travels
by value. That happens only between the processes of one run: no stored file holds code.
"""

from collections.abc import Collection
from typing import NamedTuple

import cloudpickle

from pipeline.kernels.kernel import KERNELS, Kernel
from pipeline.kernels.plugins.digest import code_digest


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
    return Shipment(kernel_class.name, digest, cloudpickle.dumps(kernel_class))


def receive(shipment: Shipment) -> Kernel:
    """Make an empty instance of the shipped class, whose name then works in this process too."""
    known = latest.get(shipment.name)
    if known is None or known.digest != shipment.digest:
        known = Known(shipment.digest, cloudpickle.loads(shipment.pickled_class), received=True)
        latest[shipment.name] = known
    if known.received:
        KERNELS.add(shipment.name, known.kernel_class)
    return object.__new__(known.kernel_class)
