"""Write matrices, features and parses in the formats of other tools."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pipeline.arrays import Array, Bools, Floats, Hashes, Ints
from pipeline.data.datasets import CorpusDataset, Dataset
from pipeline.data.labels import class_labels
from pipeline.kernels.engines.features import Vectors
from pipeline.runtime.outputs import text_cell, whole_file, write_tsv
from pipeline.runtime.progress import track


class Classes(NamedTuple):
    """The classes of a data set's rows."""

    names: list[str]
    membership: Bools  # by row and class
    numbers: Ints  # a row's first class, counted from 1; -1 if it is negative, 0 without a label

    @classmethod
    def of(cls, dataset: Dataset, labels: str) -> "Classes":
        names, membership = class_labels(dataset, labels)
        numbers = dataset.rows.labels.copy()
        rows, columns = np.nonzero(membership)
        rows, firsts = np.unique(rows, return_index=True)
        numbers[rows] = columns[firsts] + 1
        return cls(names, membership, numbers)

    def cells(self) -> list[str]:
        """Name each row's classes."""
        names = np.array(self.names, object)
        return ["|".join(names[chosen]) for chosen in self.membership]


def libsvm_parts(labels: Ints, folds: Ints, fingerprints: Hashes) -> dict[str, Bools]:
    """Choose the rows of each LIBSVM file, by its name.

    As in `evaluate`, nothing that also occurs in a fold's test part is trained on.
    """
    parts = {}
    for fold in np.unique(folds):
        tested = folds == fold
        parts[f"fold{fold}.train"] = (labels != 0) & ~np.isin(fingerprints, fingerprints[tested])
        parts[f"fold{fold}.test"] = tested
    return parts


def write_libsvm(matrix: Floats, labels: Ints, parts: Mapping[Path, Bools], title: str) -> None:
    """Write whole rows. LIBSVM finds the training columns by the serial number after `0:`."""
    digits = np.finfo(matrix.dtype).precision + 2
    values = " ".join(f"{column}:%.{digits}g" for column in range(1, len(matrix) + 1))
    template = f"%d 0:%d {values}\n"
    with ExitStack() as stack:
        drafts = [stack.enter_context(whole_file(path)) for path in parts]
        files = [stack.enter_context(draft.open("wb")) for draft in drafts]
        for row in track(range(len(matrix)), title, len(matrix)):
            line = (template % (labels[row], row + 1, *matrix[row].tolist())).encode()
            for file, chosen in zip(files, parts.values(), strict=True):
                if chosen[row]:
                    file.write(line)


def write_arrays(path: Path, format: str, variables: Mapping[str, Array | list[str]]) -> None:
    """Write named arrays and lists of text as one "npz" or "mat" file."""
    with whole_file(path) as draft, draft.open("wb") as file:
        if format == "npz":
            keywords: dict[str, Any] = dict(variables)
            np.savez(file, **keywords)
            return
        from scipy.io import savemat

        # An array of objects becomes a cell array, whose texts are not padded to one length.
        converted = {
            name: np.array(value, object) if isinstance(value, list) else value
            for name, value in variables.items()
        }
        savemat(file, converted, oned_as="column")


def write_features(
    vectors: Vectors, names: Mapping[int, str], matrix_path: Path, names_path: Path
) -> None:
    """Write a SciPy matrix whose columns are in the order of their names, and those names."""
    from scipy import sparse

    keys, key_of_entry = np.unique(vectors.keys, return_inverse=True)
    key_names = [names[key] for key in keys.tolist()]
    order = sorted(range(len(keys)), key=key_names.__getitem__)
    columns = np.argsort(order)[key_of_entry]
    shape = vectors.rows, len(keys)
    matrix = sparse.csr_array((vectors.values, columns, vectors.starts), shape).sorted_indices()
    matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix)  # for scikit-learn
    with whole_file(matrix_path) as matrix_draft, whole_file(names_path) as names_draft:
        sparse.save_npz(matrix_draft, matrix)
        cells = (text_cell(key_names[index]) for index in order)
        write_tsv(names_draft, ("column", "name"), enumerate(cells))


def write_parses(corpus: CorpusDataset, format: str, path: Path) -> None:
    """Write each sentence that has a pair, as "conllu" or as "penn" brackets."""
    from pipeline.parsing.views import conllu_lines, penn_brackets

    with whole_file(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        for number, sentence in enumerate(corpus.sentences):
            parse = corpus.inputs.sentence(number)
            if format == "penn":
                print(penn_brackets(parse), file=file)
            else:
                print(*conllu_lines(parse, sentence.id, sentence.text), sep="\n", file=file)
