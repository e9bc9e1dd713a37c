"""Gram matrices of data sets, kept in the cache."""

import functools
import math
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from pipeline.arrays import Floats
from pipeline.cache.entry import ENTRY_PATTERN, Entry, key_of
from pipeline.cache.manifests import GramManifest
from pipeline.cache.matrices import MATRIX, check_space, write_matrix
from pipeline.cache.rows import COLUMNS, ROWS, read_rows
from pipeline.cache.store import Cache, Draft, bare_name, safe_name
from pipeline.data.datasets import Dataset
from pipeline.data.derived import KernelArrays
from pipeline.data.filling import MatrixJob, rows_from
from pipeline.data.filling import naming_the_pair as naming_the_pair
from pipeline.data.filling import prepared as prepared
from pipeline.data.inspection import verify_sides
from pipeline.data.storing import update_side
from pipeline.errors import InputError
from pipeline.kernels.kernel import Kernel

DTYPES = ("float32", "float64")
KEY_FIELDS = ("kind", "kernel", "parameters", "parser", "rows", "columns", "shape", "dtype")


@dataclass(frozen=True)
class Gram:
    """A Gram matrix in the cache.

    Attributes
    ----------
    name : str
        The data set of its rows.
    kernel : str
        The kernel's spec.
    matrix : Path
        A NumPy .npy file.
    rows, columns : Path
        Tab-separated files with the id, group and label of each row and each column.
    cached : bool
        Whether the matrix was there already.

    Examples
    --------
    >>> [made] = pipeline.gram("sample", "sl")
    >>> matrix = made.load()
    """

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


def bind(kernel: Kernel, reference: Dataset) -> Kernel:
    """Fix a kernel's state, such as the encoder's constants. `reference` is the training set."""
    store = KernelArrays(reference.cache, kernel, format1=reference.manifest.format == 1)
    return kernel.bound(store, reference.inputs if kernel.needs_reference else None)


def gram_of(
    rows: Dataset, kernel: Kernel, columns: Dataset | None = None, dtype: str = "float32"
) -> Gram:
    """Find a matrix and check it against its checksum. Compute it if it is missing or damaged."""
    if columns is None or columns.address == rows.address:
        columns = rows
    kernel = bind(kernel, columns)
    manifest = GramManifest(
        kernel=dict(kernel.identity),
        parameters=dict(kernel.key_parameters),
        parser=rows.parser,
        rows=rows.address,
        columns=columns.address,
        shape=(len(rows), len(columns)),
        dtype=dtype,
        spec=str(kernel),
    )
    fields = msgspec.to_builtins(manifest)
    key = key_of({name: fields[name] for name in KEY_FIELDS})
    sides = {ROWS: rows} if columns is rows else {ROWS: rows, COLUMNS: columns}
    against = "" if columns is rows else f"-against-{bare_name(columns.full_name)}"
    name = f"{safe_name(kernel.name)}{against}-{key}"
    job = MatrixJob(str(rows.cache.root / rows.full_name / name), kernel, rows, columns, dtype)

    def fill(draft: Draft) -> GramManifest:
        draft.checksums[MATRIX] = compute_matrix(job, draft.folder / MATRIX)
        for file, dataset in sides.items():
            shutil.copyfile(dataset.entry.verified(ROWS), draft.folder / file)
            draft.checksums[file] = None  # labels may change, and the matrix stays
        return manifest

    entry, cached = rows.cache.find_or_build(rows.full_name, name, fill)
    for file, dataset in sides.items():
        update_side(entry.path / file, dataset)
    columns_file = entry.path / (ROWS if columns is rows else COLUMNS)
    return Gram(
        rows.name, str(kernel), entry.path / MATRIX, entry.path / ROWS, columns_file, cached
    )


def verified_matrix(rows: Dataset, kernel: Kernel, columns: Dataset | None = None) -> Floats:
    """Map a matrix whose every byte has just been checked or computed."""
    return gram_of(rows, kernel, columns).load()


class CachedMatrix(NamedTuple):
    ids: list[str]  # of its rows
    kernel: str  # its spec


def rows_of_cached_matrix(path: Path) -> CachedMatrix | None:
    """If a file that a user has named is a matrix in a cache, verify it and describe it."""
    folder = path.resolve().parent
    if not path.resolve().match(f"*@*/{ENTRY_PATTERN}/{MATRIX}"):
        return None
    entry = Entry.open(folder)
    if not isinstance(entry.manifest, GramManifest):
        return None
    entry.verify()
    verify_sides(Cache(folder.parent.parent), entry)
    return CachedMatrix(read_rows(folder / ROWS).ids, entry.manifest.spec)


def compute_matrix(job: MatrixJob, path: Path) -> str:
    """Write the matrix, or the rest of it after an interrupted run, and return its checksum."""
    shape = (len(job.rows), len(job.columns))
    written = path.stat().st_size if path.exists() else 0
    needed = math.prod(shape) * np.dtype(job.dtype).itemsize - written
    check_space(path.parent, needed, f"A {shape[0]:,} × {shape[1]:,} matrix")
    step = job.kernel.block_starts(shape).step
    return write_matrix(path, shape, job.dtype, step, functools.partial(rows_from, job))
