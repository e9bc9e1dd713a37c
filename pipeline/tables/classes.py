"""Decide which of a table's two labels is the positive class."""

import re
from collections.abc import Iterable
from unicodedata import normalize

from pipeline.errors import InputError

MISSING = frozenset(("", "na", "n/a", "#n/a", "nan", "null", "<na>", "?"))
SIGN_OF_WORD = {"true": 1, "yes": 1, "positive": 1, "false": -1, "no": -1, "negative": -1}
SIGN_OF_NUMBER = {1.0: 1, 0.0: -1, -1.0: -1}
# What the other class is compared with, in studies that have such a class.
BASELINE = re.compile(
    r"(\w+ )?controls?|ctrl|normal|healthy|benign|untreated|unaffected|placebo|wild[- ]?type|wt"
    r"|neg|non.+|not?[-_ ].+"
)


def label_key(label: str) -> str:
    """Return what all spellings of one label share, such as Tumour and TUMOUR, or 1 and +1.0."""
    key = " ".join(normalize("NFKC", label).casefold().replace("−", "-").split())
    if key in MISSING:
        return ""
    try:
        return repr(float(key.replace(",", ".")) + 0.0)
    except ValueError:
        return key


def sign_of(label: str) -> int | None:
    """Return 1 or -1 for a usual way to write yes or no, 0 for no label, and otherwise None."""
    key = label_key(label)
    if not key:
        return 0
    try:
        return SIGN_OF_NUMBER.get(float(key))
    except ValueError:
        return SIGN_OF_WORD.get(key)


def class_signs(labels: Iterable[str], positive: str | None, subject: str) -> dict[str, int]:
    """Give 1 or -1 to each label that is not missing. `subject` names the column in messages."""
    keys = {label: label_key(label) for label in dict.fromkeys(labels) if label_key(label)}
    signs = [sign_of(label) for label in keys]
    spelling = {key: label for label, key in reversed(keys.items())}  # the first of each
    found = sorted(spelling.values())
    all_usual = None not in signs and len(set(signs)) == min(len(found), 2)
    if positive is None and all_usual:
        return {label: 1 if sign == 1 else -1 for label, sign in zip(keys, signs, strict=True)}
    if len(found) > 2:
        raise InputError(f"{subject} has {len(found)} labels, such as {found[:5]}. Give two.")
    if positive is None and len(found) == 2:
        positive = max(found, key=lambda label: (positive_rank(label), label))
    if positive is None or (len(found) == 2 and label_key(positive) not in spelling):
        raise InputError(
            f"{subject} has the labels {found}. Name the positive one with --positive."
        )
    return {label: 1 if key == label_key(positive) else -1 for label, key in keys.items()}


def positive_rank(label: str) -> int:
    """Return 1 for a label that says yes, -1 for one that says no or control, and otherwise 0."""
    return -1 if BASELINE.fullmatch(label_key(label)) else sign_of(label) or 0
