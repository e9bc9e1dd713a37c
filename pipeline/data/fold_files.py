"""A user's own folds."""

import functools
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from unicodedata import normalize

import numpy as np

from pipeline.arrays import Ints
from pipeline.cache.rows import Rows, read_tsv, write_tsv
from pipeline.errors import Faults, InputError, warn
from pipeline.learn.folds import random_folds
from pipeline.runtime.outputs import text_cell, whole_file


def assignments(path: Path) -> Iterator[tuple[str, str, str]]:
    """(place, document, fold), from a table or from a folder of lists."""
    if not path.is_dir():
        for number, line in read_tsv(path, "document", "fold"):
            yield f"{path}:{number}", line["document"], line["fold"]
        return
    for file in sorted(path.glob("[!.]*")):
        try:
            lines = file.read_text("utf-8-sig").splitlines()
        except UnicodeDecodeError:
            raise InputError(f"{file} is not UTF-8. Save it as that.") from None
        for number, document in enumerate(map(str.strip, lines), 1):
            if document:
                yield f"{file}:{number}", document, file.name


def read_folds(path: Path, rows: Rows) -> Ints:
    faults, fold_of = Faults(), dict[str, str]()
    spellings = (
        text_cell,
        functools.partial(normalize, "NFC"),
        functools.partial(normalize, "NFD"),
        str,
    )
    spelled = {spell(name): name for spell in spellings for name in rows.documents}
    for place, written, name in assignments(path):
        document, fold = spelled.get(written, written), normalize("NFKC", name)
        if not fold:
            faults.add(place, f"{document!r} has no fold", "Give each document a fold.")
        elif fold_of.setdefault(document, fold) != fold:
            fault = f"the folds {fold_of[document]} and {fold} split the document {document!r}"
            faults.add(place, fault, "Put each document in one fold. List only test documents.")
    if missing := [name for name in dict.fromkeys(rows.documents) if name not in fold_of]:
        shown = ", ".join(missing[:10]) + f" and {len(missing) - 10} more" * (len(missing) > 10)
        faults.add(str(path), f"no fold holds {shown}", "List every document that has a pair.")
    faults.raise_any()
    named = [fold_of[document] for document in rows.documents]
    numbers = {name: n for n, name in enumerate(sorted(set(named), key=lambda s: (len(s), s)), 1)}
    if not path.is_dir() and len({name.isdecimal() for name in numbers}) > 1:
        raise InputError(f"{path} has the folds {list(numbers)}. Number all of them, or none.")
    if len(numbers) < 2:
        raise InputError(f"{path} puts every document in one fold. Give at least two folds.")
    folds_of = defaultdict(set)
    for group, fold in zip(rows.groups, named, strict=True):
        folds_of[group].add(fold)
    if parted := [group for group, own in folds_of.items() if len(own) > 1]:
        warn(f"{path} parts documents that are one group, which may flatter: {', '.join(parted)}.")
    return np.array([numbers[name] for name in named])


def folds_for(rows: Rows, path: str | Path | None, splits: int, seed: int) -> Ints:
    if path is None:
        return random_folds(np.array(rows.groups), splits, seed)
    return read_folds(Path(path), rows)


def write_folds(path: Path, rows: Rows, folds: Ints) -> None:
    lines = dict.fromkeys(zip(map(text_cell, rows.documents), folds.tolist(), strict=True))
    with whole_file(path) as draft:
        write_tsv(draft, ("document", "fold"), lines)
