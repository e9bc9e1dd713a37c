"""Run the pieces of `parse`, `gram` and `predict` on a Dask Distributed cluster."""

import functools
import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from pipeline.errors import InputError
from pipeline.extras import require
from pipeline.parallel import in_order, job_count, job_limit

Item = TypeVar("Item")
Result = TypeVar("Result")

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
