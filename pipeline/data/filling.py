"""Compute the rows of one matrix, on this machine's cores or on a cluster's workers."""

import functools
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pipeline.arrays import Floats
from pipeline.data.datasets import Dataset
from pipeline.data.derived import stored_vectors
from pipeline.errors import InputError
from pipeline.kernels.kernel import Kernel, PairError
from pipeline.runtime.executor import in_cluster, map_tasks
from pipeline.runtime.progress import track

TASK_VALUES = 2**22  # of the matrix, in one task of a cluster's worker
CHUNK_ROWS = 4096  # prepared at once, when the rows are not the columns
indexing = threading.Lock()


@contextmanager
def naming_the_pair(kernel: Kernel, dataset: Dataset, first_row: int = 0) -> Iterator[None]:
    """Put the pair's id into a kernel's error. `first_row` is where the kernel's inputs start."""
    try:
        yield
    except PairError as error:
        pair = f"pair {dataset.rows.ids[first_row + error.pair]!r} of {dataset.name}"
        raise InputError(f"Under {kernel}, {pair} {error.message}") from None


def prepared(kernel: Kernel, dataset: Dataset) -> Any:
    """Return a bound kernel's prepared form of a data set, from the cache if it keeps vectors."""
    with naming_the_pair(kernel, dataset):
        if kernel.keeps_vectors:
            return stored_vectors(kernel, dataset, lambda: kernel.prepare(dataset.inputs))
        return kernel.prepare(dataset.inputs)


class Filler:
    """Gives the rows of one matrix, from an index of its columns that is built once."""

    def __init__(self, kernel: Kernel, rows: Dataset, columns: Dataset, dtype: str) -> None:
        self.kernel = kernel
        self.rows = rows
        self.width = len(columns)
        self.dtype = dtype
        prepared_columns = prepared(kernel, columns)
        self.compare = kernel.against(prepared_columns, dtype)
        # Other rows are prepared a chunk at a time, so that memory does not grow with them.
        self.fill_any_row = None
        if rows.address == columns.address:
            self.fill_any_row = self.compare(prepared_columns)
        self.vectors = None
        if self.fill_any_row is None and kernel.keeps_vectors:
            self.vectors = prepared(kernel, rows)

    def blocks(self, starts: range) -> Iterator[Floats]:
        """Yield the blocks that start at these rows."""
        if self.fill_any_row is not None:
            shape = (len(self.rows), self.width)
            with naming_the_pair(self.kernel, self.rows):
                yield from self.kernel.blocks(self.fill_any_row, shape, self.dtype, starts)
            return
        for chunk in runs_of(starts, max(1, CHUNK_ROWS // starts.step)):
            first = chunk[0]
            count = min(chunk[-1] + chunk.step, len(self.rows)) - first
            with naming_the_pair(self.kernel, self.rows, first):
                fill = self.compare(self.prepared_rows(first, count))
                starts_in_chunk = range(0, count, chunk.step)
                yield from self.kernel.blocks(
                    fill, (count, self.width), self.dtype, starts_in_chunk
                )

    def prepared_rows(self, first: int, count: int) -> Any:
        if self.vectors is not None:
            return self.vectors[first : first + count]
        inputs = self.rows.inputs
        if count < len(inputs):
            inputs = inputs.select(np.arange(first, first + count))
        return self.kernel.prepare(inputs)


def runs_of(starts: range, length: int) -> list[range]:
    return [starts[index : index + length] for index in range(0, len(starts), length)]


@dataclass(frozen=True)
class MatrixJob:
    """All that a worker needs to find a matrix's inputs in the shared cache."""

    key: str  # the matrix's path, which covers all that its values depend on
    kernel: Kernel = field(compare=False)
    rows: Dataset = field(compare=False)
    columns: Dataset = field(compare=False)
    dtype: str = field(compare=False)


@functools.lru_cache(1)
def workers_filler(job: MatrixJob) -> Filler:
    root = job.rows.cache.root
    if not (root / job.rows.address).exists():
        raise InputError(f"A worker cannot see {root}. Put the cache on a shared file system.")
    return Filler(job.kernel, job.rows, job.columns, job.dtype)


def workers_rows(job: MatrixJob, starts: range) -> Floats:
    with indexing:
        filler = workers_filler(job)
    return np.concatenate(list(filler.blocks(starts)))


def rows_from(job: MatrixJob, first: int) -> Iterator[Floats]:
    """Yield the matrix from row `first` on, in blocks of whole rows."""
    shape = (len(job.rows), len(job.columns))
    title = f"{job.rows.name} {job.kernel}"
    starts = job.kernel.block_starts(shape, first)
    if not in_cluster():
        filler = Filler(job.kernel, job.rows, job.columns, job.dtype)
        return track(filler.blocks(starts), title, len(starts))
    if job.kernel.keeps_vectors:
        prepared(job.kernel, job.rows)  # here, so that no worker writes
        prepared(job.kernel, job.columns)
    tasks = runs_of(starts, max(1, TASK_VALUES // (starts.step * shape[1])))
    return track(map_tasks(functools.partial(workers_rows, job), tasks), title, len(tasks))
