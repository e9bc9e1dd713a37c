"""Spread independent pieces of work over threads or processes, keeping their order."""

import functools
import itertools
import logging
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from pipeline.errors import InputError
from pipeline.runtime.extras import require

Item = TypeVar("Item")
Result = TypeVar("Result")

THREAD_VARIABLES = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")

job_limit: ContextVar[int | None] = ContextVar("job_limit", default=None)


@contextmanager
def jobs(count: int | None) -> Iterator[None]:
    """Within the block, use at most `count` threads or processes. `None` means all cores."""
    if count is not None and count < 1:
        raise InputError(f"jobs is {count}. Give 1 or more, or leave it out to use all cores.")
    with ExitStack() as stack:
        stack.callback(job_limit.reset, job_limit.set(count))
        if count is not None:
            from threadpoolctl import threadpool_limits

            stack.enter_context(threadpool_limits(count))
            for name in THREAD_VARIABLES:  # for the libraries that are not loaded yet
                stack.callback(set_variable, name, os.environ.get(name))
                set_variable(name, str(count))
        yield


def set_variable(name: str, value: str | None) -> None:
    if value is None:
        os.environ.pop(name, None)
    else:
        os.environ[name] = value


def job_count() -> int:
    allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return job_limit.get() or len(allowed) or os.cpu_count() or 1


def in_order(
    executor: Executor,
    function: Callable[[Item], Result],
    items: Iterable[Item],
    ahead: Callable[[], int],
) -> Iterator[Result]:
    """Like `executor.map`, but at most `ahead()` results wait in memory."""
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
    """For work that releases the GIL. Calls nested in that work stay on their thread."""
    count = job_count()
    if count == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(count, initializer=job_limit.set, initargs=(1,)) as pool:
        yield from in_order(pool, function, items, lambda: 2 * count)


def start_worker(parent: int) -> None:
    """A worker uses one core, and does not outlive a parent that was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    job_limit.set(1)
    threading.Thread(target=watch, daemon=True).start()


def on_processes(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """For work in Python. Loky, unlike multiprocessing, does not rerun the caller's script."""
    remaining = iter(items)
    first = list(itertools.islice(remaining, job_count()))
    count, items = len(first), itertools.chain(first, remaining)
    if count <= 1:
        yield from map(function, items)
        return
    from joblib.externals.loky import ProcessPoolExecutor

    single = dict.fromkeys(THREAD_VARIABLES, "1")
    pool = ProcessPoolExecutor(count, initializer=start_worker, initargs=(os.getpid(),), env=single)
    try:
        yield from in_order(pool, function, items, lambda: 2 * count)
    finally:
        pool.shutdown(kill_workers=True)


CONNECT_SECONDS = 5
current_client: ContextVar[Any] = ContextVar("current_client", default=None)


@contextmanager
def scheduler(address: str | None) -> Iterator[None]:
    """Within the block, work goes to this scheduler. "local" starts one on loopback."""
    if address is None:
        yield
        return
    dask = require("distributed", "cluster")
    with ExitStack() as stack:
        target = address
        if address == "local":
            options = {
                "host": "127.0.0.1",
                "dashboard_address": "127.0.0.1:0",
                "memory_limit": None,
            }
            cluster = dask.LocalCluster(n_workers=job_count(), threads_per_worker=1, **options)
            target = stack.enter_context(cluster)
        try:
            client = dask.Client(target, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {address} ({error}). "
                "Check the address, or use --scheduler local."
            ) from None
        stack.callback(client.close)
        stack.callback(current_client.reset, current_client.set(client))
        yield


def on_one_core(function: Callable[[Item], Result], item: Item) -> Result:
    job_limit.set(1)
    return function(item)


def on_cluster(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Results come back to the caller, which alone writes. Dask reruns a lost worker's pieces."""
    client = current_client.get()
    if not client.nthreads():
        logging.getLogger("pipeline").warning("Waiting for the cluster's first worker.")
    task = functools.partial(on_one_core, function)
    try:
        yield from in_order(
            client.get_executor(pure=False),
            task,
            items,
            lambda: 2 * sum(client.nthreads().values()) + 1,
        )
    except require("distributed", "cluster").KilledWorker as error:
        raise InputError(f"Workers keep dying ({error}). Give them more memory.") from None


def in_cluster() -> bool:
    return current_client.get() is not None


def map_tasks(
    function: Callable[[Item], Result], items: Iterable[Item], processes: bool = True
) -> Iterator[Result]:
    """Map in order: on the cluster if there is one, else on processes if they help, else here."""
    if in_cluster():
        return on_cluster(function, items)
    return on_processes(function, items) if processes else map(function, items)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep BLAS on one thread within the block, so that no rounding depends on the cores."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):
        yield
