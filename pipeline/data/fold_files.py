"""Read and write files that give each document its fold."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from pipeline.arrays import Ints
from pipeline.cache.rows import Rows
from pipeline.errors import Faults, InputError, warn
from pipeline.runtime.outputs import text_cell, whole_file, write_tsv
from pipeline.tables.delimited import plain_spelling, read_columns, text_lines

NAMED_DOCUMENTS = 10  # in one message


class Assignment(NamedTuple):
    location: str
    document: str
    fold: str


def read_assignments(path: Path) -> Iterator[Assignment]:
    """Read a table of documents and folds, or a folder with one list of documents a fold."""
    if not path.is_dir():
        for location, cells in read_columns(path, "document", "fold"):
            yield Assignment(location, cells["document"], cells["fold"])
        return
    for file in sorted(path.glob("[!.]*")):
        for number, line in enumerate(text_lines(file), 1):
            if line.strip():
                yield Assignment(f"{file}:{number}", line.strip(), file.name)


def spellings_of(documents: list[str]) -> dict[str, str]:
    """Map each id to itself, and also its plain and its escaped spelling to it."""
    spellings = {}
    for document in documents:
        spellings[plain_spelling(document)] = document
        spellings[plain_spelling(text_cell(document))] = document
    return spellings | {document: document for document in documents}


def first_few(names: list[str]) -> str:
    """List the first names, and count the rest."""
    shown = ", ".join(names[:NAMED_DOCUMENTS])
    if len(names) <= NAMED_DOCUMENTS:
        return shown
    return f"{shown} and {len(names) - NAMED_DOCUMENTS} more"


def fold_names(path: Path, documents: list[str]) -> dict[str, str]:
    """Read the name of each document's fold. Each must be in exactly one."""
    faults = Faults()
    spellings = spellings_of(documents)
    fold_of: dict[str, str] = {}
    for location, written, name in read_assignments(path):
        document = spellings.get(written) or spellings.get(plain_spelling(written), written)
        fold = normalize("NFKC", name)
        if not fold:
            faults.add(location, f"{document!r} has no fold", "Give each document a fold.")
        elif fold_of.setdefault(document, fold) != fold:
            fault = f"the folds {fold_of[document]} and {fold} split the document {document!r}"
            faults.add(location, fault, "Put each document in one fold. List only test documents.")
    if missing := [document for document in documents if document not in fold_of]:
        fault = f"no fold holds {first_few(missing)}"
        faults.add(str(path), fault, "List every document that has a pair.")
    faults.raise_any()
    return fold_of


def read_folds(path: Path, rows: Rows) -> Ints:
    """Return each row's fold, numbered from 1 in the order of the folds' names."""
    fold_of = fold_names(path, list(dict.fromkeys(rows.documents)))
    folds = [fold_of[document] for document in rows.documents]
    names = sorted(set(folds), key=lambda name: (len(name), name))
    if not path.is_dir() and len({name.isdecimal() for name in names}) > 1:
        raise InputError(f"{path} has the folds {names}. Number all of them, or none.")
    if len(names) < 2:
        raise InputError(f"{path} puts every document in one fold. Give at least two folds.")
    folds_of_group = defaultdict(set)
    for group, fold in zip(rows.groups, folds, strict=True):
        folds_of_group[group].add(fold)
    if split_groups := [group for group, found in folds_of_group.items() if len(found) > 1]:
        warn(
            f"{path} puts documents of one group in different folds, which may flatter the "
            f"results: {first_few(split_groups)}."
        )
    numbers = {name: number for number, name in enumerate(names, 1)}
    return np.array([numbers[fold] for fold in folds])


def write_folds(path: Path, rows: Rows, folds: Ints) -> None:
    """Write a file that `read_folds` reads back."""
    lines = dict.fromkeys(zip(map(text_cell, rows.documents), folds.tolist(), strict=True))
    with whole_file(path) as draft:
        write_tsv(draft, ("document", "fold"), lines)
