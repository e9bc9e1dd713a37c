"""`export`: matrices, features and parses in the formats of other tools."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Array, Ints
from pipeline.cache.matrices import check_space
from pipeline.cache.rows import ROWS
from pipeline.data.copies import row_fingerprints
from pipeline.data.datasets import CorpusDataset, Dataset, check_fit, load
from pipeline.data.fold_files import write_folds
from pipeline.data.grams import bind, check_dtype, gram_of, naming_the_pair
from pipeline.data.guard import OutputGuard
from pipeline.data.labels import check_label_kind
from pipeline.data.row_files import write_user_rows
from pipeline.errors import InputError, warn
from pipeline.evaluation.folds import folds_for
from pipeline.kernels import Kernel, KernelLike, read_kernels
from pipeline.report import exports
from pipeline.runtime.arguments import Folder
from pipeline.runtime.outputs import text_cell, whole_file, write_tsv

FORMATS = ("libsvm", "mat", "npz", "features", "conllu", "penn")
MAT_BYTES = 2**31 - 1024  # of one variable, less its header
LIBSVM_BYTES = 16  # of one value, about
NAME_LETTERS = 55  # MATLAB allows 63, which leaves room for K_ and a number


class Export(NamedTuple):
    """What the formats with kernels write about."""

    dataset: Dataset
    kernels: dict[str, Kernel]  # by their names in files
    classes: exports.Classes
    is_binary: bool
    guard: OutputGuard


def export(
    name: str,
    kernels: KernelLike | Sequence[KernelLike] | None = None,
    *,
    format: str,
    out: str | Path,
    seed: int = 0,
    splits: int = 10,
    folds: str | Path | None = None,
    dtype: str = "float32",
    device: str | None = None,
    labels: str = "binary",
    cache: Folder = None,
) -> list[Path]:
    """Write a data set's matrices with the folds of `evaluate`, or its features or parses.

    Parameters
    ----------
    name : str
        A data set in the cache.
    kernels : str, Kernel or function, or a list of them
        They are needed for all formats but "conllu" and "penn".
    format : {"libsvm", "mat", "npz", "features", "conllu", "penn"}
    out : str or Path
        A folder for "libsvm" and "features", and a file for the rest.
    seed, splits : int
        They fix the random folds, as in `evaluate`.
    folds : str or Path, optional
        Your own folds, as in `evaluate`.
    dtype : {"float32", "float64"}
        The precision of the matrices.
    device : str, optional
        Where PyTorch models run, such as "cuda".
    labels : {"binary", "types", "directed"}
        What the classes tell apart.
    cache : str or Path, optional
        The cache folder. By default $PIPELINE_CACHE, or else ./cache.

    Returns
    -------
    list of Path
        The files that were written.

    Examples
    --------
    >>> [file] = pipeline.export("sample", ["sl", "kbsps"], format="npz", out="sample.npz")
    >>> matrix = np.load(file)["K_sl"]
    """
    if format not in FORMATS:
        raise InputError(f"There is no format named {format!r}. Choose from: {', '.join(FORMATS)}.")
    check_label_kind(labels)
    dataset = load(name, cache=cache)
    guard = OutputGuard([] if folds is None else [Path(folds)], cache)
    path = guard.folder(out) if format in ("libsvm", "features") else guard.file(out)
    if format in ("conllu", "penn"):
        dataset.require("trees" if format == "penn" else "sentences", f"The format {format}")
        assert isinstance(dataset, CorpusDataset)
        exports.write_parses(dataset, format, path)
        return [Path(path)]

    chosen = by_file_name(read_kernels(kernels, device))
    check_fit([dataset], chosen.values())
    job = Export(dataset, chosen, exports.Classes.of(dataset, labels), labels == "binary", guard)
    if format == "features":
        files = export_features(job, path)
    else:
        row_folds = folds_for(dataset.rows, folds, splits, seed)
        if format == "libsvm":
            files = export_libsvm(job, row_folds, check_dtype(dtype), path)
        else:
            files = export_arrays(job, row_folds, check_dtype(dtype), format, path)
    return [Path(file) for file in files]


def by_file_name(kernels: Iterable[Kernel]) -> dict[str, Kernel]:
    """Give kernels names that also serve as MATLAB variables, such as kbsps_k_1."""
    named: dict[str, Kernel] = {}
    for number, kernel in enumerate(kernels, 1):
        name = re.sub(r"\W+", "_", str(kernel), flags=re.ASCII)[:NAME_LETTERS]
        named[f"{name}_{number}" if name in named else name] = kernel
    return named


def write_rows(job: Export, path: Path) -> None:
    write_user_rows(path, job.dataset.rows, None if job.is_binary else job.classes.cells())


def export_features(job: Export, folder: Path) -> list[Path]:
    for kernel in job.kernels.values():
        if not kernel.explicit:
            raise InputError(f"The kernel {kernel} has no sparse features. Use --format npz.")
    matrix_paths = [job.guard.inside(folder, f"{name}.npz") for name in job.kernels]
    names_paths = [job.guard.inside(folder, f"{name}.names.tsv") for name in job.kernels]
    rows_path = job.guard.inside(folder, ROWS)
    files = []
    for kernel, *paths in zip(job.kernels.values(), matrix_paths, names_paths, strict=True):
        with naming_the_pair(kernel, job.dataset):
            vectors, names = bind(kernel, job.dataset).named_features(job.dataset.inputs)
        exports.write_features(vectors, names, paths[0], paths[1])
        files += paths
    write_rows(job, rows_path)
    return [*files, rows_path]


def export_libsvm(job: Export, folds: Ints, dtype: str, folder: Path) -> list[Path]:
    dataset, guard = job.dataset, job.guard
    size = len(dataset) ** 2 * LIBSVM_BYTES * int(folds.max()) * len(job.kernels)
    check_space(folder.absolute(), size, "This libsvm export")
    [fingerprints] = row_fingerprints([dataset])
    parts = exports.libsvm_parts(dataset.rows.labels, folds, fingerprints)
    files_of = {
        name: {guard.inside(folder / name, file): rows for file, rows in parts.items()}
        for name in job.kernels
    }
    folds_path = guard.inside(folder, "folds.tsv")
    rows_path = guard.inside(folder, ROWS)
    classes_path = None if job.is_binary else guard.inside(folder, "classes.tsv")
    if several := np.count_nonzero(job.classes.membership.sum(axis=1) > 1):
        warn(f"{several:,} pairs have several classes. LIBSVM gets the first, and {ROWS} has all.")

    files: list[Path] = []
    for name, kernel in job.kernels.items():
        matrix = gram_of(dataset, kernel, dtype=dtype).load()
        exports.write_libsvm(matrix, job.classes.numbers, files_of[name], name)
        files += files_of[name]
    write_folds(folds_path, dataset.rows, folds)
    write_rows(job, rows_path)
    files += [folds_path, rows_path]
    if classes_path is not None:
        with whole_file(classes_path) as draft:
            write_tsv(draft, ("number", "class"), enumerate(map(text_cell, job.classes.names), 1))
        files.append(classes_path)
    return files


def export_arrays(job: Export, folds: Ints, dtype: str, format: str, path: Path) -> list[Path]:
    dataset = job.dataset
    size = len(dataset) ** 2 * np.dtype(dtype).itemsize
    if format == "mat" and size > MAT_BYTES:
        raise InputError(
            f"A matrix of {dataset.name} takes {size / 1e9:.1f} GB, and a variable in a .mat file "
            "holds 2 GB. Use --format npz, or read the .npy file that `gram` names."
        )
    check_space(path.absolute(), size * len(job.kernels), f"This {format} export")
    variables: dict[str, Array | list[str]] = {
        f"K_{name}": gram_of(dataset, kernel, dtype=dtype).load()
        for name, kernel in job.kernels.items()
    }
    variables["labels"] = job.classes.numbers.astype(float)
    variables["folds"] = folds
    variables["kernels"] = [str(kernel) for kernel in job.kernels.values()]
    variables["ids"] = dataset.rows.ids
    variables["groups"] = dataset.rows.groups
    [fingerprints] = row_fingerprints([dataset])
    variables["fingerprints"] = np.unique(fingerprints, return_inverse=True)[1] + 1
    if not job.is_binary:
        variables["classes"] = job.classes.names
        variables["membership"] = job.classes.membership
    exports.write_arrays(path, format, variables)
    return [path]
