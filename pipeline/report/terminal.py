"""Tables in the terminal. Users' text is never read as markup or as control codes."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from pipeline.runtime.outputs import printable

if TYPE_CHECKING:
    from pipeline.report.tables import TextTable

WIDTH = 120  # where the output is not a terminal


def text(words: str, style: str = "") -> Text:
    return Text(printable(words), style)


def new_console() -> Console:
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = WIDTH
    return console


def print_table(
    console: Console,
    title: str,
    header: Sequence[str],
    lines: Sequence[Sequence[Text]],
    numbers: bool = True,
) -> None:
    """Print a table. With `numbers`, every column but the first is aligned to the right."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for index, name in enumerate(header):
        to_right = numbers and index > 0
        table.add_column(text(name), justify="right" if to_right else "left", overflow="fold")
    for line in lines:
        table.add_row(*line)
    console.print(text(title, "bold"), table, sep="\n")


def print_tables(tables: Iterable["TextTable"]) -> None:
    console = new_console()
    for title, header, lines, note in tables:
        print_table(console, title, header, [list(map(text, line)) for line in lines])
        console.print(text(note, "dim"), end="\n\n" if note else "\n")
