"""Refuse dense matrices that this machine cannot hold, before any is computed."""

from contextlib import suppress
from pathlib import Path

import psutil

from pipeline.errors import InputError

CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def available_bytes() -> int:
    """Estimate what this process can still allocate, under a container's limit and `ulimit -v`."""
    process = psutil.Process()
    used = process.memory_info()
    limits = [psutil.virtual_memory().available]
    with suppress(OSError, ValueError):  # the file holds "max" if there is no limit
        limits.append(int(CONTAINER_LIMIT.read_text()) - used.rss)
    if hasattr(process, "rlimit"):
        address_space, _ = process.rlimit(psutil.RLIMIT_AS)
        if address_space != psutil.RLIM_INFINITY:
            limits.append(address_space - used.vms)
    return int(min(limits))


def check_memory(needed: int, subject: str) -> None:
    available = available_bytes()
    if needed > available:
        raise InputError(
            f"{subject} needs {needed / 1e9:.1f} GB of memory for its Gram matrices, and "
            f"{available / 1e9:.1f} GB are free. Use --method linear, which needs none."
        )
