"""Turn a table's cells into numbers, a block at a time, under one decimal mark."""

import array
import math
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import msgspec
import numpy as np

from pipeline.arrays import Floats
from pipeline.errors import Faults, InputError

BLOCK_CELLS = 20_000  # only so many cells are held as text
NAMED_CELLS = 20  # in one message
NAME_THE_MARK = "Name the decimal mark: --decimal , or --decimal ."
OTHER_MARK = {".": ",", ",": "."}


def grouped(separator: str, decimals: str = "") -> re.Pattern[str]:
    """Return the pattern of a number with its thousands set apart, such as 1,234."""
    return re.compile(rf"[-+−]?[1-9]\d{{0,2}}([{separator}]\d{{3}})+{decimals}")


AMBIGUOUS = {mark: grouped(mark) for mark in ".,"}  # a thousand, or one and a bit
GROUPED_BY = {mark: grouped(mark, rf"([{OTHER_MARK[mark]}]\d*)?") for mark in ".,"}
GROUPED_BY_EITHER = grouped(".,", r"([.,]\d*)?")
SPACES = " \u00a0\u2009\u202f'’"
GROUPED_BY_SPACES = grouped(SPACES, r"([.,]\d*)?")


def refuse_non_numbers(cells: Sequence[tuple[str, str, str]], advice: str = "") -> None:
    """Raise an error on cells that hold no number, each given as location, feature and text."""
    faults = Faults()
    remedy = (
        f"Make each a number{advice}, or leave its column out, as with --ignore {cells[0][1]!r}. "
        "If a column holds sample names, say so with --id."
    )
    for location, feature, text in cells:
        fault = f"{text!r}, not a number" if text else "missing"
        faults.add(location, f"{feature!r} is {fault}", remedy)
    faults.raise_any()


class NumberReader:
    """Collects the feature cells of a file in reading order, and keeps only their values.

    `describe` gives the location and the feature of the cell with a given index. Without
    `decimal`, the mark is the one that the cells use, unless it could as well group thousands.
    """

    def __init__(
        self,
        path: Path,
        delimiter: str,
        decimal: str | None,
        describe: Callable[[int], tuple[str, str]],
    ) -> None:
        self.path = path
        self.delimiter = delimiter
        self.decimal = decimal
        self.describe = describe
        self.pending: list[str] = []
        self.values = array.array("d")
        self.first_with: dict[str, str] = {}  # the first cell with each mark
        self.mark_is_sure = False

    def add(self, cells: Iterable[str]) -> None:
        self.pending.extend(cells)
        if len(self.pending) >= BLOCK_CELLS:
            self.convert_pending()

    def finish(self) -> Floats:
        """Return the values of all cells."""
        self.convert_pending()
        for mark, cell in self.first_with.items():
            # Only where semicolons separate cells is a point likely to group thousands.
            if not self.mark_is_sure and (mark == "," or self.delimiter == ";"):
                raise InputError(
                    f"{self.path}: in {cell!r}, the {mark!r} may mark decimals or thousands. "
                    + NAME_THE_MARK
                )
        return np.frombuffer(self.values)

    def convert_pending(self) -> None:
        cells = self.pending
        text = "\0".join(cells)
        values = self.plain_values(cells, text)
        if values is None:
            values = np.array([self.value_of(cell) for cell in cells])
        faulty = np.flatnonzero(~np.isfinite(values))[:NAMED_CELLS].tolist()
        if faulty:
            found = [(*self.describe(len(self.values) + index), cells[index]) for index in faulty]
            advice = f" with the decimal mark {self.decimal!r}" if self.decimal else ""
            refuse_non_numbers(found, advice)
        if self.decimal is None:
            self.note_marks(cells, text)
        self.values.frombytes(values.tobytes())
        self.pending = []

    def plain_values(self, cells: list[str], text: str) -> Floats | None:
        """Convert a whole block in one call, or return None if some cell needs a closer look."""
        if self.decimal and OTHER_MARK[self.decimal] in text:
            return None
        plain = text.replace(",", ".").split("\0") if "," in text else cells
        try:  # msgspec rounds exactly as `float` does, and is several times faster
            numbers = msgspec.convert(plain, list[float], strict=False)
        except msgspec.ValidationError:
            return None
        return np.fromiter(numbers, float, len(cells)) if len(numbers) == len(cells) else None

    def value_of(self, cell: str) -> float:
        """Return the number in a cell, or NaN."""
        digits = cell
        if GROUPED_BY_SPACES.fullmatch(cell):
            digits = re.sub(f"[{SPACES}]", "", cell)
        if self.decimal and (separator := OTHER_MARK[self.decimal]) in cell:
            if not GROUPED_BY[separator].fullmatch(cell):
                return math.nan
            digits = cell.replace(separator, "")
        elif "," in cell and "." in cell and GROUPED_BY_EITHER.fullmatch(cell):
            raise InputError(f"{self.path}: {cell!r} has two marks. {NAME_THE_MARK}")
        try:
            return math.nan if "_" in cell else float(digits.replace(",", ".").replace("−", "-"))
        except ValueError:
            return math.nan

    def note_marks(self, cells: list[str], text: str) -> None:
        """Record which mark a block uses, and whether some cell shows it to be the decimal one."""
        for mark in ".,":
            if mark not in text or (self.mark_is_sure and mark in self.first_with):
                continue
            marked = [cell for cell in cells if mark in cell]
            self.first_with.setdefault(mark, marked[0])
            self.mark_is_sure |= not all(map(AMBIGUOUS[mark].fullmatch, marked))
        if len(self.first_with) == 2:
            point, comma = self.first_with["."], self.first_with[","]
            raise InputError(f"{self.path}: {point!r} and {comma!r} use two marks. {NAME_THE_MARK}")
