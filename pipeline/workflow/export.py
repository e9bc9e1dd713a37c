"""`export`: matrices, features and parses in the formats of other tools."""

import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.cache.matrices import check_space
from pipeline.cache.rows import ROWS, write_tsv
from pipeline.data.datasets import Dataset, load
from pipeline.data.fold_files import folds_for, write_folds
from pipeline.data.grams import check_dtype, check_fit, gram_of, read_kernels
from pipeline.errors import InputError
from pipeline.kernels.engines.feature_map import FeatureMap
from pipeline.kernels.kernel import Kernel
from pipeline.runtime.arguments import Folder
from pipeline.runtime.outputs import check_output, text_cell, whole_file
from pipeline.runtime.progress import track

FORMATS = ("libsvm", "mat", "npz", "features", "conllu", "penn")
MAT_BYTES = 2**31 - 1024  # of one variable, less its header
LIBSVM_BYTES = 16  # of one value, about


def export(
    name: str,
    kernels: str | Sequence[str] | None = None,
    *,
    format: str,
    out: str | Path,
    seed: int = 0,
    splits: int = 10,
    folds: str | Path | None = None,
    dtype: str = "float32",
    device: str | None = None,
    cache: Folder = None,
) -> list[Path]:
    """Write a data set's matrices with the folds of `evaluate`, its features, or its parses.

    `out` is a folder for libsvm and features, and a file for the rest. Returns the files written.
    """
    if format not in FORMATS:
        raise InputError(f"There is no format named {format!r}. Choose from: {', '.join(FORMATS)}.")
    dataset, path = load(name, cache=cache), check_output(out, format in ("libsvm", "features"))
    if format in ("conllu", "penn"):
        return [write_parses(dataset, format, path)]
    chosen = by_file_name(read_kernels(kernels, device))
    check_fit([dataset], chosen.values())
    if format == "features":
        return list(write_features(dataset, chosen, path))
    split = folds_for(dataset.rows, folds, splits, seed)
    size = len(dataset) ** 2 * np.dtype(check_dtype(dtype)).itemsize
    if format == "mat" and size > MAT_BYTES:
        raise InputError(
            f"A matrix of {dataset.name} takes {size / 1e9:.1f} GB, and a variable in a .mat file "
            "holds 2 GB. Use --format npz, or read the .npy file that `gram` names."
        )
    each = len(dataset) ** 2 * LIBSVM_BYTES * split.max() if format == "libsvm" else size
    check_space(path.absolute(), each * len(chosen), f"This {format} export")
    matrices = {key: gram_of(dataset, kernel, dtype=dtype).load() for key, kernel in chosen.items()}
    if format == "libsvm":
        labels = dataset.rows.labels
        files = [
            f for key, K in matrices.items() for f in write_libsvm(K, labels, split, path / key)
        ]
        write_folds(path / "folds.tsv", dataset.rows, split)
        return [*files, path / "folds.tsv", copy_rows(dataset, path)]
    return [write_arrays(dataset, chosen.values(), matrices, split, format, path)]


def by_file_name(kernels: Iterable[Kernel]) -> dict[str, Kernel]:
    """Names that also serve as MATLAB variables, such as kbsps_k_1."""
    named: dict[str, Kernel] = {}
    for number, kernel in enumerate(kernels, 1):
        name = re.sub(r"\W+", "_", str(kernel), flags=re.ASCII)[:55]
        named[f"{name}_{number}" if name in named else name] = kernel
    return named


def copy_rows(dataset: Dataset, folder: Path) -> Path:
    with whole_file(folder / ROWS) as draft:
        shutil.copyfile(dataset.entry.verified(ROWS), draft)
    return folder / ROWS


def write_libsvm(matrix: Floats, labels: Ints, folds: Ints, folder: Path) -> list[Path]:
    """A line is a whole row. LIBSVM finds the training columns by the serial number after 0:."""
    numbers = np.unique(folds).tolist()
    paths = {(n, side): folder / f"fold{n}.{side}" for n in numbers for side in ("train", "test")}
    digits = np.finfo(matrix.dtype).precision + 2
    layout = "%d 0:%d " + " ".join(f"{j}:%.{digits}g" for j in range(1, len(matrix) + 1)) + "\n"
    with ExitStack() as stack:
        drafts = {key: stack.enter_context(whole_file(path)) for key, path in paths.items()}
        files = {key: stack.enter_context(draft.open("wb")) for key, draft in drafts.items()}
        for row, values in enumerate(track(matrix, folder.name, len(matrix))):
            line = (layout % (labels[row], row + 1, *values.tolist())).encode()
            for number in numbers:
                files[number, "test" if folds[row] == number else "train"].write(line)
    return list(paths.values())


def write_arrays(
    dataset: Dataset,
    kernels: Iterable[Kernel],
    matrices: dict[str, Floats],
    folds: Ints,
    format: str,
    path: Path,
) -> Path:
    rows, arrays = dataset.rows, {f"K_{key}": matrix for key, matrix in matrices.items()}
    texts: dict[str, Any] = {
        "kernels": list(map(str, kernels)),
        "ids": rows.ids,
        "groups": rows.groups,
    }
    variables: dict[str, Any] = {**arrays, "labels": rows.labels.astype(float), "folds": folds}
    with whole_file(path) as draft, draft.open("wb") as file:
        if format == "npz":
            np.savez(file, **(variables | texts))
        else:
            from scipy.io import savemat

            cells = {key: np.array(value, object) for key, value in texts.items()}
            savemat(file, {**variables, **cells}, oned_as="column")
    return path


def write_features(dataset: Dataset, kernels: dict[str, Kernel], folder: Path) -> Iterator[Path]:
    from scipy import sparse

    maps = {key: k for key, k in kernels.items() if isinstance(k, FeatureMap) and k.explicit}
    for key in kernels.keys() - maps.keys():
        raise InputError(f"The kernel {kernels[key]} has no sparse features. Use --format npz.")
    for key, kernel in maps.items():
        vectors, names = kernel.vectors(dataset.inputs), kernel.vocabulary(dataset.inputs)
        keys, columns = np.unique(vectors.keys, return_inverse=True)
        spelled = [names[own] for own in keys.tolist()]
        order = sorted(range(len(keys)), key=spelled.__getitem__)
        parts = vectors.values, np.argsort(order)[columns], vectors.starts
        matrix = sparse.csr_array(parts, shape=(len(dataset), len(keys))).sorted_indices()
        matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix)  # for scikit-learn
        paths = folder / f"{key}.npz", folder / f"{key}.names.tsv"
        with whole_file(paths[0]) as values, whole_file(paths[1]) as table:
            sparse.save_npz(values, matrix)
            write_tsv(table, ("column", "name"), enumerate(text_cell(spelled[n]) for n in order))
        yield from paths
    yield copy_rows(dataset, folder)


def write_parses(dataset: Dataset, format: str, path: Path) -> Path:
    from pipeline.parsing.views import conllu_lines, penn_brackets

    dataset.require("trees" if format == "penn" else "sentences", f"The format {format}")
    with whole_file(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        for number, sentence in enumerate(dataset.sentences):
            parse = dataset.inputs.sentence(number)
            if format == "penn":
                print(penn_brackets(parse), file=file)
            else:
                print(*conllu_lines(parse, sentence["id"], sentence["text"]), sep="\n", file=file)
    return path
