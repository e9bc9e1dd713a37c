"""`gram`: from data sets and kernels to Gram matrices in the cache."""

import dataclasses
import functools
import shutil
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pipeline.arrays import Floats
from pipeline.cache.entry import Entry, key_of
from pipeline.cache.matrices import MATRIX, check_space, write_matrix
from pipeline.cache.rows import ROWS
from pipeline.cache.store import Draft
from pipeline.cluster import in_cluster, on_cluster
from pipeline.errors import InputError
from pipeline.kernels import read_kernel
from pipeline.kernels.encoder import Encoder
from pipeline.kernels.kernel import Fill, Kernel, PairError
from pipeline.progress import track
from pipeline.workflow.datasets import (
    Dataset,
    Folder,
    check_same_classes,
    check_same_parser,
    listed,
    load,
    load_all,
)
from pipeline.workflow.encodings import vectors_of, with_constants

COLUMNS = "columns.tsv"
DTYPES = ("float32", "float64")
TASK_VALUES = 2**22  # in a worker's task
preparing = threading.Lock()


@dataclass(frozen=True)
class Gram:
    """`matrix` is a .npy file. `rows` and `columns` are TSV files that say what its sides hold."""

    name: str
    kernel: str
    matrix: Path
    rows: Path
    columns: Path
    cached: bool

    def load(self) -> Floats:
        """Map the matrix into memory, read-only."""
        return np.load(self.matrix, mmap_mode="r")


def gram(
    names: str | Sequence[str] | None = None,
    kernels: str | Sequence[str] | None = None,
    *,
    against: str | None = None,
    dtype: str = "float32",
    device: str | None = None,
    cache: Folder = None,
) -> list[Gram]:
    """Each kernel's matrix on each named data set, or on all. Cached ones are not computed again.

    With `against`, the columns are those of that data set: test × train.
    """
    chosen = read_kernels(kernels, device)
    check_dtype(dtype)
    datasets = load_all(names, cache)
    other = None if against is None else load(against, cache=cache)
    for dataset in datasets:
        check_fit([dataset, other or dataset], chosen)
    return [gram_of(one, kernel, other, dtype) for one in datasets for kernel in chosen]


def check_dtype(dtype: str) -> str:
    if dtype not in DTYPES:
        raise InputError(f"dtype is {dtype!r}. It must be float32 or float64.")
    return dtype


def read_kernels(specs: str | Sequence[str] | None, device: str | None = None) -> list[Kernel]:
    if not listed(specs):
        raise InputError("No kernel was named. Give one, as in --kernel kbsps.")
    kernels = dict.fromkeys(map(read_kernel, listed(specs)))
    return [dataclasses.replace(k, device=device) if isinstance(k, Encoder) else k for k in kernels]


def check_fit(datasets: Sequence[Dataset], kernels: Iterable[Kernel]) -> None:
    check_same_parser(datasets)
    check_same_classes(datasets)
    for kernel in kernels:
        for dataset in datasets:
            for need in kernel.needs:
                dataset.require(need, f"The kernel {kernel}")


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


def gram_of(
    rows: Dataset, kernel: Kernel, columns: Dataset | None = None, dtype: str = "float32"
) -> Gram:
    square = columns is None or columns.full_name == rows.full_name
    columns = rows if columns is None or square else columns
    kernel = with_constants(kernel, rows.cache)
    facts = {
        "kind": "gram",
        "kernel": kernel.identity,
        "parameters": kernel.parameters,
        "parser": rows.parser,
        "rows": rows.address,
        "columns": columns.address,
        "shape": [len(rows), len(columns)],
        "dtype": dtype,
    }
    against = "" if square else f"-against-{columns.full_name.partition('@')[0]}"
    name = f"{kernel.name}{against}-{key_of(facts)}"
    found = rows.cache.find(rows.full_name, name)
    entry = found or compute(name, {**facts, "spec": str(kernel)}, kernel, rows, columns)
    sides = entry.path / ROWS, entry.path / (ROWS if square else COLUMNS)
    return Gram(rows.name, str(kernel), entry.path / MATRIX, *sides, cached=found is not None)


def filler(kernel: Kernel, rows: Dataset, columns: Dataset, dtype: str) -> Fill:
    left = prepare(kernel, rows)
    return kernel.compare(
        left, left if columns.address == rows.address else prepare(kernel, columns), dtype
    )


class Job(NamedTuple):
    """All that a worker needs to find a matrix's inputs in the shared cache."""

    root: Path
    rows: str
    columns: str
    kernel: Kernel
    dtype: str
    key: str  # tells apart kernels that are equal but for their model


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


def compute(
    name: str, facts: dict[str, Any], kernel: Kernel, rows: Dataset, columns: Dataset
) -> Entry:
    shape, dtype = (len(rows), len(columns)), facts["dtype"]

    def blocks_from(job: Job, first: int) -> Iterable[Floats]:
        starts, title = kernel.block_starts(shape, first), f"{rows.name} {kernel}"
        if not in_cluster():
            fill = filler(kernel, rows, columns, dtype)
            return track(kernel.blocks(fill, shape, dtype, starts), title, len(starts))
        if isinstance(kernel, Encoder):  # once, here, so that no worker writes
            vectors_of(kernel, rows), vectors_of(kernel, columns)
        count = max(1, TASK_VALUES // (starts.step * shape[1]))
        tasks = [starts[n : n + count] for n in range(0, len(starts), count)]
        return track(
            on_cluster(functools.partial(remote_rows, job, shape), tasks), title, len(tasks)
        )

    def fill(draft: Draft) -> None:
        path = draft.folder / MATRIX
        written = path.stat().st_size if path.exists() else 0
        needed = shape[0] * shape[1] * np.dtype(dtype).itemsize - written
        check_space(draft.folder, needed, f"A {shape[0]:,} × {shape[1]:,} matrix")
        job = Job(rows.cache.root, rows.address, columns.address, kernel, dtype, name)
        step = kernel.block_starts(shape).step
        draft.checksums[MATRIX] = write_matrix(
            path, shape, dtype, step, lambda first: blocks_from(job, first)
        )
        shutil.copyfile(rows.entry.verified(ROWS), draft.folder / ROWS)
        if columns is not rows:
            shutil.copyfile(columns.entry.verified(ROWS), draft.folder / COLUMNS)
        draft.facts = facts

    return rows.cache.build(rows.full_name, name, fill)
