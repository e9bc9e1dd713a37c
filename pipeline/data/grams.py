"""Gram matrices of data sets, kept in the cache."""

import dataclasses
import functools
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.arrays import Floats
from pipeline.cache.entry import Entry, key_of
from pipeline.cache.matrices import MATRIX, check_space, write_matrix
from pipeline.cache.rows import ROWS
from pipeline.cache.store import Draft
from pipeline.data.datasets import Dataset, check_same_classes, check_same_parser
from pipeline.data.encodings import with_constants
from pipeline.data.filling import rows_from
from pipeline.errors import InputError
from pipeline.kernels import read_kernel
from pipeline.kernels.encoder import Encoder
from pipeline.kernels.kernel import Kernel
from pipeline.runtime.arguments import listed

COLUMNS = "columns.tsv"
DTYPES = ("float32", "float64")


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


def compute(
    name: str, facts: dict[str, Any], kernel: Kernel, rows: Dataset, columns: Dataset
) -> Entry:
    shape, dtype = (len(rows), len(columns)), facts["dtype"]

    def fill(draft: Draft) -> None:
        path = draft.folder / MATRIX
        written = path.stat().st_size if path.exists() else 0
        needed = shape[0] * shape[1] * np.dtype(dtype).itemsize - written
        check_space(draft.folder, needed, f"A {shape[0]:,} × {shape[1]:,} matrix")
        step = kernel.block_starts(shape).step
        blocks = functools.partial(rows_from, kernel, rows, columns, dtype)
        draft.checksums[MATRIX] = write_matrix(path, shape, dtype, step, blocks)
        shutil.copyfile(rows.entry.verified(ROWS), draft.folder / ROWS)
        if columns is not rows:
            shutil.copyfile(columns.entry.verified(ROWS), draft.folder / COLUMNS)
        draft.facts = facts

    return rows.cache.build(rows.full_name, name, fill)
