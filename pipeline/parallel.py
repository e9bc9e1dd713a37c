"""Spread independent pieces of work over threads or processes, keeping their order."""

import itertools
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TypeVar

from pipeline.errors import InputError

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
