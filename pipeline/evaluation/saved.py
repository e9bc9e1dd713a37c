"""The files of `evaluate --save`, which `compare` reads back."""

import csv
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Ints
from pipeline.data.labels import POSITIVE
from pipeline.errors import InputError
from pipeline.evaluation.metrics import Outcomes
from pipeline.evaluation.results import Result
from pipeline.runtime.outputs import text_cell, whole_file, write_tsv

FOLDS, SETTINGS, SCORES = ".folds.tsv", ".settings.json", ".scores.tsv"
ITEM_COLUMNS = ["id", "group", "label", "fold"]
TYPES = "types"  # the column after the scores, under typed labels


class SavedRun(NamedTuple):
    """One data set's saved scores."""

    name: str
    ids: list[str]
    groups: list[str]
    gold: list[list[str]]  # each item's classes
    folds: Ints
    systems: dict[str, Outcomes]  # by title


def write_settings(path: Path, results: Sequence[Result], seed: int) -> None:
    fields = ("method", "kernels", "folds", "labels", "unit", "parser", "helpers", "trained_on")
    settings = [{name: getattr(r, name) for name in fields} | {"seed": seed} for r in results]
    with whole_file(path) as draft:
        draft.write_text(json.dumps(settings, indent=2) + "\n", "utf-8")


def write_scores(path: Path, results: Sequence[Result]) -> None:
    """Write a line for each tested item. One without a candidate has the score -inf."""
    tested = results[0].tested
    header = ITEM_COLUMNS + [text_cell(result.title) for result in results]
    columns: list[Sequence[object]] = [
        list(map(text_cell, tested.ids)),
        list(map(text_cell, tested.groups)),
        np.where(tested.gold.any(axis=1), 1, -1).tolist(),
        tested.folds.tolist(),
        *(result.calls.scores.tolist() for result in results),
    ]
    if results[0].labels != "binary":
        names = np.array(tested.classes, object)
        header += [TYPES, *(text_cell(f"{result.title} type") for result in results)]
        columns.append([json.dumps(names[classes].tolist()) for classes in tested.gold])
        columns += [list(map(text_cell, names[result.calls.classes])) for result in results]
    with whole_file(path) as draft:
        write_tsv(draft, header, zip(*columns, strict=True))


def parse_scores(name: str, header: list[str], lines: list[list[str]]) -> SavedRun:
    if header[: len(ITEM_COLUMNS)] != ITEM_COLUMNS:
        raise ValueError("its header is another")
    columns = dict(zip(header, map(list, zip(*lines, strict=True)), strict=True))
    is_typed = TYPES in header
    if is_typed:
        gold = [list(map(text_cell, json.loads(cell))) for cell in columns[TYPES]]
    else:
        gold = [[POSITIVE] if int(label) > 0 else [] for label in columns["label"]]
    systems = {}
    for title in header[len(ITEM_COLUMNS) : header.index(TYPES) if is_typed else None]:
        called = columns[f"{title} type"] if is_typed else [POSITIVE] * len(gold)
        right = [name in classes for name, classes in zip(called, gold, strict=True)]
        scores = np.array(columns[title], float)
        if np.isnan(scores).any():
            raise ValueError("a score is not a number")
        systems[title] = Outcomes(scores, np.array(right), np.array(list(map(len, gold))))
    folds = np.array(columns["fold"], np.int64)
    return SavedRun(name, columns["id"], columns["group"], gold, folds, systems)


def read_scores(path: Path) -> SavedRun:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            header, *lines = filter(any, csv.reader(file, delimiter="\t"))
        return parse_scores(path.name.removesuffix(SCORES), header, lines)
    except (ValueError, KeyError, TypeError, csv.Error) as error:
        raise InputError(
            f"{path} is not as `evaluate --save` wrote it ({error}). Save the run again."
        ) from None


def read_saved(path: Path) -> list[SavedRun]:
    """Read a folder of `evaluate --save`, or one file of scores in it."""
    files = [path] if path.is_file() else sorted(path.glob(f"*{SCORES}"))
    if not files:
        raise InputError(f"{path} holds no *{SCORES}. Name a folder that `evaluate --save` wrote.")
    return list(map(read_scores, files))
