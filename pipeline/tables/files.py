"""Read a table's file line by line, so that its numbers are never all held as text."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from unicodedata import normalize

from pipeline.errors import InputError
from pipeline.tables.cells import NumberReader
from pipeline.tables.delimited import HEAD_LINES, Line, find_delimiter, read_lines
from pipeline.tables.sheet import (
    Layout,
    Sheet,
    TextColumn,
    check_names,
    columns_to_read,
    folded,
    required_name,
)
from pipeline.tables.table import Table

SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)


class TableFile:
    """A delimited file, from its header on."""

    def __init__(self, path: Path, layout: Layout, features: list[str] | None) -> None:
        self.path = path
        self.layout = layout
        self.features = features
        self.delimiter = find_delimiter(path)
        self.titles = self.title_lines()
        lines = itertools.islice(read_lines(path, self.delimiter), self.titles, None)
        header = next(lines, None)
        first = next(lines, None)
        if header is None or first is None:
            raise InputError(f"{path} has no samples. Give a header line, then one line a sample.")
        self.header_line = header.number
        self.header = header.cells
        # R's write.table puts no cell above its row names.
        self.header_is_short = len(first.cells) == len(self.header) + 1 and first.cells[-1] != ""
        if self.header_is_short:
            self.header.insert(0, "")
        self.first_cells = first.cells

    def title_lines(self) -> int:
        """Count the lines above the header, which has a known name or is first to be full."""
        known = folded(self.features[0] if self.features else self.layout.label)
        counts: list[int] = []
        for _, cells in itertools.islice(read_lines(self.path, self.delimiter), HEAD_LINES):
            count = len(cells) - cells.count("")
            if count > 1 and not self.layout.transposed and known in map(folded, cells):
                return len(counts)
            counts.append(count)
        full = max(2, max(counts, default=0) - 1)  # the corner may be blank
        return next((index for index, count in enumerate(counts) if count >= full), 0)

    def location(self, line: int, index: int) -> str:
        return f"{self.path}:{line}, cell {index + 1}"

    def body(self) -> Iterator[Line]:
        """Yield the lines under the header, each as wide as it is."""
        width = len(self.header)
        for line in itertools.islice(read_lines(self.path, self.delimiter), self.titles + 1, None):
            if len(line.cells) < width:
                line.cells.extend([""] * (width - len(line.cells)))
            elif len(line.cells) > width:
                self.check_blank(line, range(width, len(line.cells)))
            yield line

    def check_blank(self, line: Line, indices: range | list[int]) -> None:
        for index in indices:
            if line.cells[index]:
                raise InputError(
                    f"{self.location(line.number, index)}: these values have no name. "
                    "Name them in the header, or delete them."
                )

    def check_not_summary(self, line: Line, index: int) -> None:
        text = line.cells[index]
        if SUMMARY.fullmatch(text):
            location = self.location(line.number, index)
            raise InputError(f"{location}: {text!r} is no sample. Delete that summary.")

    def samples_in_rows(self) -> Sheet:
        names = [normalize("NFC", name) for name in self.header]
        check_names(names, lambda index: self.location(self.header_line, index))
        if self.features is None:
            for name in self.layout.columns:  # before a wrong name makes text pass for a feature
                required_name(name, names, str(self.path))
        numeric, text = columns_to_read(names, self.layout, self.features)
        first_named = next(index for index, name in enumerate(names) if name)
        unnamed = [index for index in range(first_named, len(names)) if not names[index]]
        texts: dict[int, list[str]] = {index: [] for index in text}
        line_numbers: list[int] = []

        def describe(cell: int) -> tuple[str, str]:
            row, column = divmod(cell, len(numeric))
            return self.location(line_numbers[row], numeric[column]), names[numeric[column]]

        def text_column(index: int) -> TextColumn:
            return TextColumn(
                names[index], texts[index], lambda row: self.location(line_numbers[row], index)
            )

        reader = NumberReader(self.path, self.delimiter, self.layout.decimal, describe)
        is_numeric = mask(numeric, len(names))
        for line in self.body():
            line_numbers.append(line.number)
            self.check_blank(line, unnamed)
            for index, cells in texts.items():
                cells.append(line.cells[index])
            reader.add(itertools.compress(line.cells, is_numeric))
        self.check_not_summary(line, first_filled(line.cells))
        if self.header_is_short and len(set(texts[0])) < len(line_numbers):
            raise InputError(
                f"{self.path}:{self.header_line}: the header is one cell short, and the first "
                "column holds no row names. Give each column a name."
            )
        values = reader.finish().reshape(len(line_numbers), len(numeric))
        table = Table([names[index] for index in numeric], values)
        filled = [text_column(index) for index in text if names[index] or any(texts[index])]
        return Sheet(str(self.path), [name for name in names if name], table, filled)

    def samples_in_columns(self) -> Sheet:
        """Read a file whose lines are named by their first cell, and whose header holds the ids."""
        header = Line(self.header_line, self.header)
        start = first_filled(self.first_cells)
        beyond = range(start + 1, len(self.header))
        ignored = {folded(name) for name in self.layout.ignore}
        unnamed = [*range(start), *(index for index in beyond if not self.header[index])]
        samples = [i for i in beyond if self.header[i] and folded(self.header[i]) not in ignored]
        if not samples:
            raise InputError(f"{self.path} has no samples. Give one column a sample.")
        self.check_not_summary(header, samples[-1])

        names, line_numbers = [], []
        for line in itertools.chain([header], self.body()):
            names.append(normalize("NFC", line.cells[start]))
            line_numbers.append(line.number)
            if line is not header and not names[-1]:
                self.check_blank(line, range(len(line.cells)))
        check_names(names, lambda index: self.location(line_numbers[index], start))
        if self.features is None:
            for name in self.layout.columns:
                if folded(name) not in ignored.intersection(map(folded, self.header)):
                    required_name(name, names, str(self.path))
        numeric, text = columns_to_read(names, self.layout, self.features)
        numeric = [index for index in numeric if index > 0]

        def describe(cell: int) -> tuple[str, str]:
            row, column = divmod(cell, len(samples))
            return self.location(line_numbers[numeric[row]], samples[column]), names[numeric[row]]

        def text_column(name: str, line: Line) -> TextColumn:
            cells = [line.cells[index] for index in samples]
            return TextColumn(name, cells, lambda row: self.location(line.number, samples[row]))

        reader = NumberReader(self.path, self.delimiter, self.layout.decimal, describe)
        is_numeric = mask(numeric, len(names))
        is_sample = mask(samples, len(self.header))
        texts = [text_column(names[0], header)]
        for index, line in enumerate(self.body(), 1):
            self.check_blank(line, unnamed)
            if is_numeric[index]:
                reader.add(itertools.compress(line.cells, is_sample))
            elif index in text:
                texts.append(text_column(names[index], line))
        values = reader.finish().reshape(len(numeric), len(samples))
        table = Table([names[index] for index in numeric], values.T)
        return Sheet(str(self.path), [name for name in names if name], table, texts)


def first_filled(cells: list[str]) -> int:
    """Return the index of the first cell that has text."""
    return next(index for index, cell in enumerate(cells) if cell)


def mask(indices: list[int], length: int) -> list[bool]:
    """Return a list that is true at these indices."""
    chosen = set(indices)
    return [index in chosen for index in range(length)]


def read_file(path: Path, layout: Layout, features: list[str] | None) -> Sheet:
    """Read a delimited file's columns."""
    file = TableFile(path, layout, features)
    return file.samples_in_columns() if layout.transposed else file.samples_in_rows()
