"""A kernel's features for the rows of some data sets, built in chunks and mapped from the cache.

A kernel with explicit features gives those. Any other gives Nyström features: its values against
some landmark rows, whitened so that their dot products approximate it (Williams and Seeger 2001).
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash

from pipeline.arrays import Array, Floats, Hashes, Ints
from pipeline.data.datasets import Dataset
from pipeline.data.derived import derived_entry
from pipeline.data.grams import naming_the_pair, prepared
from pipeline.data.support import Support
from pipeline.kernels.engines.keys import KeyNumbers
from pipeline.kernels.kernel import Kernel
from pipeline.runtime.executor import one_blas_thread
from pipeline.runtime.progress import track

STARTS, SQUARES, KEYS, WHITENING = "starts.npy", "squares.npy", "keys.npy", "whitening.npy"
COLUMNS, VALUES = "columns.uint32", "values.float32"  # bare arrays, as their length comes last
LEAST_EIGENVALUE = 1e-5  # of the largest; directions below it hold only rounding


class KernelFeatures(NamedTuple):
    """Row i has the entries from `starts[i]` to `starts[i + 1]`."""

    starts: Ints
    columns: Ints  # empty for Nyström features, whose rows are dense
    values: Floats
    squares: Floats  # each row's squared length
    width: int
    keys: Hashes | None = None  # of the columns, for explicit features
    whitening: Floats | None = None  # (landmark, column), for Nyström features


def mapped(path: Path, dtype: type[np.generic]) -> Array:
    """Map a bare array, read-only. An empty file cannot be mapped."""
    if path.exists() and path.stat().st_size:
        return np.asarray(np.memmap(path, dtype, "r"))
    return np.frombuffer(b"", dtype)


def write_explicit(folder: Path, datasets: Sequence[Dataset], kernel: Kernel) -> None:
    numbers = KeyNumbers()
    lengths, squares = [np.zeros(1, np.int64)], []
    with (folder / COLUMNS).open("wb") as columns, (folder / VALUES).open("wb") as values:
        for dataset in datasets:
            with naming_the_pair(kernel, dataset):
                for run in track(kernel.feature_runs(dataset.inputs), f"{dataset.name} {kernel}"):
                    columns.write(numbers.add(run.keys).astype(np.int32, copy=False).data)
                    values.write(run.values.astype(np.float32).data)
                    lengths.append(np.diff(run.starts))
                    squares.append(row_sums(run.values**2, run.starts))
    np.save(folder / STARTS, np.concatenate(lengths).cumsum())
    np.save(folder / SQUARES, np.concatenate(squares))
    np.save(folder / KEYS, numbers.keys)


def row_sums(values: Floats, starts: Ints) -> Floats:
    sums = np.add.reduceat(np.append(values, 0), starts[:-1], dtype=float)
    return sums * (np.diff(starts) > 0)


def write_nystroem(
    folder: Path, datasets: Sequence[Dataset], kernel: Kernel, landmarks: Support
) -> None:
    compare = kernel.against(landmarks.prepared(kernel), np.float32)
    count = len(landmarks.rows)
    with one_blas_thread():
        eigenvalues, vectors = np.linalg.eigh(landmarks.matrix(kernel))
    kept = eigenvalues > LEAST_EIGENVALUE * eigenvalues[-1]
    whitening = (vectors[:, kept] / np.sqrt(eigenvalues[kept])).astype(np.float32)
    squares = []
    with (folder / VALUES).open("wb") as values, one_blas_thread():
        for dataset in datasets:
            fill = compare(prepared(kernel, dataset))
            blocks = kernel.blocks(fill, (len(dataset), count), np.float32)
            for block in track(blocks, f"{dataset.name} {kernel}"):
                features = block @ whitening
                values.write(features.data)
                squares.append(np.square(features).sum(axis=1, dtype=float))
    np.save(folder / STARTS, np.arange(sum(map(len, datasets)) + 1) * whitening.shape[1])
    np.save(folder / SQUARES, np.concatenate(squares))
    np.save(folder / WHITENING, whitening)


def features_of(datasets: Sequence[Dataset], kernel: Kernel, landmarks: Support) -> KernelFeatures:
    """Get the features of the data sets' rows, one set after another, with common columns."""
    keys = whitening = None
    if kernel.explicit:
        folder = derived_entry(
            datasets, "features", kernel, {}, lambda new: write_explicit(new, datasets, kernel)
        )
        keys = np.load(folder / KEYS, mmap_mode="r")
        width = len(keys)
    else:
        folder = derived_entry(
            datasets,
            "features",
            kernel,
            {"landmarks": xxhash.xxh3_64_hexdigest(landmarks.rows.tobytes())},
            lambda new: write_nystroem(new, datasets, kernel, landmarks),
        )
        whitening = np.load(folder / WHITENING, mmap_mode="r")
        width = whitening.shape[1]
    columns, values = mapped(folder / COLUMNS, np.uint32), mapped(folder / VALUES, np.float32)
    starts, squares = np.load(folder / STARTS), np.load(folder / SQUARES)
    return KernelFeatures(starts, columns, values, squares, width, keys, whitening)
