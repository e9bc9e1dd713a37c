"""Spread independent tasks over threads, processes or a Dask cluster, keeping their order."""

import functools
import itertools
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from pipeline.errors import InputError, ResourceError, warn
from pipeline.runtime.cores import THREAD_VARIABLES, library_threads, usable_cores
from pipeline.runtime.cores import one_blas_thread as one_blas_thread
from pipeline.runtime.extras import require

Item = TypeVar("Item")
Result = TypeVar("Result")

CONNECT_SECONDS = 5

job_limit: ContextVar[int | None] = ContextVar("job_limit", default=None)
cancellation: ContextVar[threading.Event | None] = ContextVar("cancellation", default=None)
dask_client: ContextVar[Any] = ContextVar("dask_client", default=None)


class WorkerDied(ResourceError):
    """A worker's process ended in the middle of a task."""


@contextmanager
def jobs(count: int | None) -> Iterator[None]:
    """Limit the threads and processes that are used within a `with` block.

    Parameters
    ----------
    count : int or None
        The most to use at once, those of the linear algebra library included. None means all
        the cores that the process may use.

    Examples
    --------
    >>> with pipeline.jobs(2):
    ...     pipeline.gram("sample", "sl")
    """
    if count is not None and count < 1:
        raise InputError(f"jobs is {count}. Give 1 or more, or leave it out to use all cores.")
    with ExitStack() as stack:
        stack.callback(job_limit.reset, job_limit.set(count))
        if count is not None:
            stack.enter_context(library_threads(count))
        yield


def job_count() -> int:
    """Return the number of threads or processes that the caller may use."""
    return job_limit.get() or usable_cores()


@contextmanager
def scheduler(address: str | None) -> Iterator[None]:
    """Send parsing, matrices and scoring to a Dask cluster within a `with` block.

    Parameters
    ----------
    address : str or None
        The scheduler's address. "local" starts a cluster on this machine, and None uses none.

    Examples
    --------
    >>> with pipeline.scheduler("local"):
    ...     pipeline.gram("sample", "sst")
    """
    if address is None:
        yield
        return
    dask = require("distributed", "cluster")
    with ExitStack() as stack:
        target = address
        if address == "local":
            cluster = dask.LocalCluster(
                n_workers=job_count(),
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                memory_limit=None,
            )
            target = stack.enter_context(cluster)
        try:
            client = dask.Client(target, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {address} ({error}). "
                "Check the address, or use --scheduler local."
            ) from None
        stack.callback(client.close)
        stack.callback(dask_client.reset, dask_client.set(client))
        yield


def in_cluster() -> bool:
    return dask_client.get() is not None


def map_tasks(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    processes: bool = True,
    if_killed: Callable[[Item], Result] | None = None,
) -> Iterator[Result]:
    """Map in order: on the cluster if there is one, else on processes if allowed, else here.

    A worker's death is a `ResourceError`, unless `if_killed` is given. Then the tasks that were
    under way run again one at a time, and one that kills its worker again gives `if_killed(item)`.
    """
    if not (in_cluster() or processes):
        return map(function, items)
    if if_killed is not None:
        return surviving_deaths(function, items, if_killed)
    return on_workers(function, items)


def on_workers(
    function: Callable[[Item], Result], items: Iterable[Item], isolated: bool = False
) -> Iterator[Result]:
    """Map on the cluster or on processes. Unless `isolated`, a single job runs in this process."""
    if in_cluster():
        yield from on_cluster(function, items)
        return
    remaining = iter(items)
    first_items = list(itertools.islice(remaining, job_count()))
    items = itertools.chain(first_items, remaining)
    if len(first_items) > 1 or (first_items and isolated):
        yield from on_processes(function, items, len(first_items))
    else:
        yield from map(function, items)


def surviving_deaths(
    function: Callable[[Item], Result], items: Iterable[Item], if_killed: Callable[[Item], Result]
) -> Iterator[Result]:
    remaining = iter(items)
    under_way: deque[Item] = deque()

    def hand_out() -> Iterator[Item]:
        for item in remaining:
            under_way.append(item)
            yield item

    isolated = False
    while True:
        try:
            for result in on_workers(function, hand_out(), isolated):
                under_way.popleft()
                yield result
            return
        except WorkerDied:
            isolated = True
        while under_way:
            item = under_way.popleft()
            try:
                [result] = on_workers(function, [item], isolated)
            except WorkerDied:
                result = if_killed(item)
            yield result


def in_order(
    executor: Executor,
    function: Callable[[Item], Result],
    items: Iterable[Item],
    ahead: Callable[[], int],
) -> Iterator[Result]:
    """Map as `executor.map` does, but let at most `ahead()` results wait in memory."""
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(executor.submit(function, item))
            while len(pending) > ahead():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def on_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Map work that releases Python's global lock. Calls nested in it stay on their thread."""
    count = job_count()
    if count == 1:
        yield from map(function, items)
        return
    cancelled = threading.Event()
    with ThreadPoolExecutor(count, initializer=start_thread, initargs=(cancelled,)) as pool:
        try:
            yield from in_order(pool, function, items, lambda: 2 * count)
        finally:
            cancelled.set()


def start_thread(cancelled: threading.Event) -> None:
    job_limit.set(1)
    cancellation.set(cancelled)


def check_cancelled() -> None:
    """End this task if nobody waits for it any more, as after Ctrl-C or another task's error.

    A thread cannot be stopped from outside, so long loops under `on_threads` call this.
    """
    cancelled = cancellation.get()
    if cancelled is not None and cancelled.is_set():
        raise CancelledError


def on_processes(
    function: Callable[[Item], Result], items: Iterable[Item], count: int
) -> Iterator[Result]:
    """Map work in Python. Loky, unlike multiprocessing, does not rerun the caller's script."""
    from joblib.externals.loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(
        count,
        initializer=start_process,
        initargs=(os.getpid(),),
        env=dict.fromkeys(THREAD_VARIABLES, "1"),
    )
    try:
        yield from in_order(pool, function, items, lambda: 2 * count)
    except BrokenExecutor as error:
        raise WorkerDied(
            "A worker process died, most often for lack of memory. "
            "Run this again, with fewer --jobs or more memory."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def start_process(parent: int) -> None:
    """Keep a worker to one core, and end it if its parent is killed."""
    import signal

    def watch_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    job_limit.set(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C for all
    threading.Thread(target=watch_parent, daemon=True).start()


def on_cluster(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Map on Dask's workers. Dask runs a lost worker's tasks again."""
    client = dask_client.get()
    if not client.nthreads():
        warn("The cluster has no worker yet. Waiting for the first.")

    def ahead() -> int:
        return 2 * int(sum(client.nthreads().values())) + 1

    task = functools.partial(on_one_core, function)
    try:
        yield from in_order(client.get_executor(pure=False), task, items, ahead)
    except require("distributed", "cluster").KilledWorker as error:
        raise WorkerDied(f"Workers keep dying ({error}). Give them more memory.") from None


def on_one_core(function: Callable[[Item], Result], item: Item) -> Result:
    job_limit.set(1)
    return function(item)
