"""Read the lines of a delimited text file, as people and spreadsheets save it."""

import csv
import io
import itertools
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from pipeline import limits
from pipeline.corpus.files import open_stream
from pipeline.errors import InputError

DELIMITERS = "\t;,|"  # from the least likely to occur inside a cell
HEAD_LINES = 50  # a title above the header is shorter than this
HEAD_CHARACTERS = 10_000  # of a line, which are enough to show its delimiter


class Line(NamedTuple):
    number: int  # counted from 1
    cells: list[str]


def plain_spelling(text: str) -> str:
    """Spell a name in one way, whatever its kinds of space and the encoding of its accents."""
    return " ".join(normalize("NFC", text).split())


def text_lines(path: Path) -> Iterator[str]:
    """Yield the lines of a UTF-8 file, which may be gzipped."""
    try:
        with open_stream(path) as stream:
            stream.record_limit = limits.WHOLE_FILE_BYTES
            yield from io.TextIOWrapper(io.BufferedReader(stream), "utf-8-sig", newline="")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from None


def read_lines(path: Path, delimiter: str) -> Iterator[Line]:
    """Yield each line that has a filled cell, without the spaces around its cells."""
    reader = csv.reader(text_lines(path), delimiter=delimiter, skipinitialspace=True)
    try:
        for padded in reader:
            cells = list(map(str.strip, padded))
            if any(cells):
                yield Line(reader.line_num, cells)
    except csv.Error as error:
        raise InputError(
            f"{path}:{reader.line_num} is not a line of a table ({error}). Mend it there."
        ) from None


def find_delimiter(path: Path) -> str:
    """Return the first delimiter that splits most of the file's first lines."""
    lines = itertools.islice(filter(str.strip, text_lines(path)), HEAD_LINES)
    head = [line[:HEAD_CHARACTERS] for line in lines]
    for delimiter in DELIMITERS:
        widths = [len(next(csv.reader([line], delimiter=delimiter))) for line in head]
        if widths and statistics.median_high(widths) > 1:
            return delimiter
    raise InputError(f"{path} has no columns. Separate them with commas, tabs or semicolons.")


def read_columns(path: Path, *required: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield the location of each line, and its cells by their lower-case column names.

    The header is the first line with all the `required` names, so a title may stand above it.
    """
    lines = read_lines(path, find_delimiter(path))
    for line in lines:
        header = [cell.lower() for cell in line.cells]
        if set(required) <= set(header):
            break
    else:
        raise InputError(
            f"{path} has no header line with the columns {', '.join(required)}. Add one."
        )
    for name in required:
        if header.count(name) > 1:
            raise InputError(f"{path}:{line.number}: the column {name!r} repeats. Keep one.")
    for number, cells in lines:
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}:{number} has more cells than the header. "
                "Put quotes around a cell that holds the delimiter."
            )
        yield f"{path}:{number}", dict(itertools.zip_longest(header, cells, fillvalue=""))
