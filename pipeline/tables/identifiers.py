"""Recognise columns of ids and row numbers, which must never be features.

In a table that is sorted by class they give the label away, and on noise a learner then looks
perfect.
"""

import re

import numpy as np

from pipeline.arrays import Bools, Floats

SUBJECT = "sample|patient|subject|participant|donor|specimen|individual|animal|mouse"
NUMBERED = f"{SUBJECT}|row|record|case|obs|observation|serial|line|array|chip|study"
NUMBER = "ids?|idx|no|nr|num|number|name|names|index|code|identifier|barcode"
SUBJECT_NAME = re.compile(rf"({SUBJECT})s? ?({NUMBER})?")
ID_NAME = re.compile(
    rf"({SUBJECT})s?|({NUMBERED})s? ?({NUMBER})|.+ id|id( [a-z]+)*"
    r"|ids|idx|index|identifier|rows?|obs|name|barcode|accession|mrn|uid|uuid"
    r"|unnamed( \d+)+|level \d+"  # as pandas names the row numbers that it has read back
)
READR_NAME = re.compile(r"\.\.\.\d+")  # as R's readr does
# These may also name a measurement, so the values must agree.
COUNTER_NAME = re.compile(r"|x|x 1|v1|n|no|nr|num|number|s no|sr no")
ENOUGH_ROWS = 8  # in fewer, a measurement may well run 1, 2, 3
ENOUGH_ROWS_FOR_GAPS = 16  # and in fewer than these, it may well rise


def words_of(name: str) -> str:
    """Spell a column's name as lower-case words, so that PatientID and patient_id are alike."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).replace("#", " number ")
    return " ".join(re.findall(r"[^\W_]+", spaced)).lower()


def names_ids(name: str) -> bool:
    """Say whether a column's name alone shows that it holds ids."""
    return not name or bool(ID_NAME.fullmatch(words_of(name)) or READR_NAME.fullmatch(name))


def names_subjects(name: str) -> bool:
    """Say whether a column's name shows that it tells whose each sample is."""
    return bool(SUBJECT_NAME.fullmatch(words_of(name)))


def numbering_columns(names: list[str], values: Floats, first_column: str) -> Bools:
    """Mark the columns whose values number the rows.

    They hold different whole numbers that are consecutive, or that rise with few gaps. In the
    table's `first_column`, any gaps will do. If most columns are such, they are ranks, and stay.
    """
    rows = len(values)
    found = np.zeros(len(names), bool)
    if rows < 2:
        return found
    shuffled = found.copy()
    span = np.ptp(values, axis=0)
    first = np.array(names) == first_column
    for index in np.flatnonzero((span >= rows - 1) & ((span < 2 * rows) | first)):
        column = values[:, index]
        if rows < ENOUGH_ROWS and not COUNTER_NAME.fullmatch(words_of(names[index])):
            continue
        if (column != np.round(column)).any():
            continue
        steps = np.diff(column)
        is_consecutive = span[index] == rows - 1
        is_ordered = (steps > 0).all() or (steps == -1).all()
        found[index] = is_ordered and (is_consecutive or rows >= ENOUGH_ROWS_FOR_GAPS)
        shuffled[index] = is_consecutive and len(np.unique(column)) == rows
    are_ranks = shuffled.sum() > max(1, len(names) / 2)
    return found & ~shuffled if are_ranks else found | shuffled
