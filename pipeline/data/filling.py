"""Compute the rows of one matrix, on this machine's cores or on a cluster's workers."""

import functools
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pipeline.arrays import Floats
from pipeline.data.datasets import Dataset
from pipeline.data.encodings import vectors_of
from pipeline.errors import InputError
from pipeline.kernels.encoder import Encoder
from pipeline.kernels.kernel import Fill, Kernel, PairError
from pipeline.runtime.executor import in_cluster, on_cluster
from pipeline.runtime.progress import track

TASK_VALUES = 2**22  # in a worker's task
preparing = threading.Lock()


@contextmanager
def naming_the_pair(kernel: Kernel, dataset: Dataset) -> Iterator[None]:
    try:
        yield
    except PairError as error:
        pair = f"pair {dataset.rows.ids[error.pair]!r} of {dataset.name}"
        raise InputError(f"Under {kernel}, {pair} {error.message}") from None


def prepare(kernel: Kernel, dataset: Dataset) -> Any:
    if isinstance(kernel, Encoder):
        return vectors_of(kernel, dataset)
    with naming_the_pair(kernel, dataset):
        return kernel.prepare(dataset.inputs)


def filler(kernel: Kernel, rows: Dataset, columns: Dataset, dtype: str) -> Fill:
    left = prepare(kernel, rows)
    right = left if columns.address == rows.address else prepare(kernel, columns)
    return kernel.compare(left, right, dtype)


class Job(NamedTuple):
    """All that a worker needs to find a matrix's inputs in the shared cache."""

    root: Path
    rows: str
    columns: str
    kernel: Kernel
    identity: str  # tells apart encoders that are equal but for their revision
    dtype: str


@functools.lru_cache(1)
def remote_filler(job: Job) -> Fill:
    if not (job.root / job.rows).exists():
        raise InputError(f"A worker cannot see {job.root}. Put the cache on a shared file system.")
    rows, columns = (Dataset.at(job.root, address) for address in (job.rows, job.columns))
    return filler(job.kernel, rows, columns, job.dtype)


def remote_rows(job: Job, shape: tuple[int, int], starts: range) -> Floats:
    with preparing:
        fill = remote_filler(job)
    return np.concatenate(list(job.kernel.blocks(fill, shape, job.dtype, starts)))


def rows_from(
    kernel: Kernel, rows: Dataset, columns: Dataset, dtype: str, first: int
) -> Iterator[Floats]:
    """The matrix from row `first` on, in blocks of whole rows."""
    shape, title = (len(rows), len(columns)), f"{rows.name} {kernel}"
    starts = kernel.block_starts(shape, first)
    if not in_cluster():
        fill = filler(kernel, rows, columns, dtype)
        return track(kernel.blocks(fill, shape, dtype, starts), title, len(starts))
    if isinstance(kernel, Encoder):
        for dataset in (rows, columns):
            vectors_of(kernel, dataset)  # once, here, so that no worker writes
    job = Job(rows.cache.root, rows.address, columns.address, kernel, str(kernel.identity), dtype)
    count = max(1, TASK_VALUES // (starts.step * shape[1]))
    tasks = [starts[n : n + count] for n in range(0, len(starts), count)]
    return track(on_cluster(functools.partial(remote_rows, job, shape), tasks), title, len(tasks))
