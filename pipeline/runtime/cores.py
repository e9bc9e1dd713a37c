"""How many cores this process may use, and how many threads its numeric libraries start.

BLAS is the linear algebra library under NumPy. Its usual build has one thread count for the whole
process. Callers that each save and restore it would undo each other's work when they overlap, so
every limit goes through one list here: the smallest applies, and the first count returns when the
list is empty. MKL and OpenMP have a count for each calling thread, and need no such care.
"""

import functools
import math
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

CONTROL_GROUP = Path("/sys/fs/cgroup")
QUOTA_FILES = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))  # versions 2 and 1
THREAD_VARIABLES = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")


@functools.cache
def quota_cores(control_group: Path) -> int | None:
    """Read a container's CPU quota, as set by `docker run --cpus`, in whole cores."""
    for names in QUOTA_FILES:
        with suppress(OSError, ValueError):  # without a quota, the file says "max" or -1
            text = " ".join((control_group / name).read_text() for name in names)
            quota, period = map(int, text.split())
            if quota > 0:
                return math.ceil(quota / period)
    return None


def usable_cores() -> int:
    """Count the cores that the process may run on, within any quota."""
    if hasattr(os, "sched_getaffinity"):
        cores = len(os.sched_getaffinity(0))
    else:
        cores = os.cpu_count() or 1
    return min(cores, quota_cores(CONTROL_GROUP) or cores)


def counts_by_thread(library: Any) -> bool:
    """Tell whether a library that threadpoolctl found has a count for each calling thread."""
    on_openmp = getattr(library, "threading_layer", None) == "openmp"
    return on_openmp or library.internal_api in ("mkl", "openmp")


class ThreadLimits:
    """The limits that are in force, and what to restore when the last one ends."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.limits: list[int] = []
        self.job_limits: list[int] = []  # those that also bind OpenMP, and libraries yet to load
        self.libraries: dict[str, Any] = {}  # by their files
        self.users_counts: dict[str, int] = {}  # likewise
        self.users_variables: dict[str, str | None] = {}
        self.module_count = 0

    @contextmanager
    def limited(self, count: int, all_libraries: bool) -> Iterator[None]:
        with self.lock:
            self.limits.append(count)
            self.apply()
            if all_libraries:
                self.job_limits.append(count)
                self.set_variables()
            this_threads_counts = [
                (library, library.num_threads)
                for library in self.libraries.values()
                if counts_by_thread(library) and (all_libraries or library.user_api == "blas")
            ]
        try:
            for library, _ in this_threads_counts:
                library.set_num_threads(count)
            yield
        finally:
            for library, previous in this_threads_counts:
                library.set_num_threads(previous)
            with self.lock:
                self.limits.remove(count)
                self.apply()
                if all_libraries:
                    self.job_limits.remove(count)
                    self.set_variables()

    def find_libraries(self) -> None:
        """Look for newly loaded libraries. That takes milliseconds, so it waits for an import."""
        if len(sys.modules) == self.module_count:
            return
        from threadpoolctl import ThreadpoolController

        self.module_count = len(sys.modules)
        for library in ThreadpoolController().lib_controllers:
            if library.filepath not in self.libraries and self.users_variables:
                self.users_counts[library.filepath] = self.count_without_our_variables()
            self.libraries[library.filepath] = library

    def count_without_our_variables(self) -> int:
        counts = [value for value in self.users_variables.values() if value and value.isdigit()]
        return int(counts[0]) if counts else usable_cores()

    def apply(self) -> None:
        """Set the counts that the whole process shares."""
        from threadpoolctl import OpenBLASController

        self.find_libraries()
        # threadpoolctl obeys only the thread that spoke first. Here the lock keeps the order.
        OpenBLASController.clear_controlling_thread(force=True)
        for file, library in self.libraries.items():
            if counts_by_thread(library):
                continue
            if self.limits:
                self.users_counts.setdefault(file, library.num_threads)
                library.set_num_threads(min(self.limits))
            elif file in self.users_counts:
                library.set_num_threads(self.users_counts.pop(file))
        OpenBLASController.clear_controlling_thread()

    def set_variables(self) -> None:
        """Limit the libraries that are not loaded yet: they read these variables as they load."""
        if self.job_limits:
            for name in THREAD_VARIABLES:
                self.users_variables.setdefault(name, os.environ.get(name))
                os.environ[name] = str(min(self.job_limits))
            return
        for name, value in self.users_variables.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
        self.users_variables.clear()


thread_limits = ThreadLimits()


def one_blas_thread() -> AbstractContextManager[None]:
    """Keep BLAS on one thread within a block, so that no rounding depends on the cores."""
    return thread_limits.limited(1, all_libraries=False)


def library_threads(count: int) -> AbstractContextManager[None]:
    """Keep BLAS and OpenMP, which PyTorch uses, to `count` threads within a block."""
    return thread_limits.limited(count, all_libraries=True)
