"""Results and pairs in the terminal. Users' text is never read as markup or as control codes."""

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text
from rich.tree import Tree

from pipeline.report.pair import COLOURS, PATH_COLOUR, PairView
from pipeline.runtime.outputs import printable

if TYPE_CHECKING:
    from pipeline.evaluation.experiment import Result

SHOWN_FEATURES = 25
MARKS = {"FIRST": "[1 {}]", "SECOND": "[2 {}]", "BOTH": "[1,2 {}]", "": "{}"}


def text(words: str, style: str = "") -> Text:
    return Text(printable(words), style)


def new_console() -> Console:
    console = Console(markup=False, emoji=False, highlight=False)
    console.width = console.width if console.is_terminal else 120
    return console


def print_table(
    console: Console,
    title: str,
    header: Sequence[str],
    lines: Sequence[Sequence[Text]],
    numbers: bool = True,
) -> None:
    table = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for place, name in enumerate(header):
        table.add_column(
            text(name), justify="right" if place and numbers else "left", overflow="fold"
        )
    for line in lines:
        table.add_row(*line)
    console.print(text(title, "bold"), table, sep="\n")


def print_results(results: Sequence["Result"]) -> None:
    from pipeline.report.tables import tables

    console = new_console()
    for _, own in itertools.groupby(results, lambda result: result.name):
        for title, header, lines, note in tables(list(own)):
            print_table(console, title, header, [list(map(text, line)) for line in lines])
            console.print(text(note, "dim"), end="\n\n" if note else "\n")


def constituency_tree(view: PairView) -> Tree:
    """A POS tag shares a line with its word."""
    root = Tree(text("Tree", "bold"))
    unclosed = [(root, len(view.tree))]
    for place, node in enumerate(view.tree):
        while unclosed[-1][1] <= place:
            unclosed.pop()
        parent = unclosed[-1][0]
        if node.size > 1:
            unclosed.append((parent.add(text(node.label)), place + node.size))
        elif isinstance(parent.label, Text):
            parent.label.append_text(text(f" {node.label}", COLOURS.get(view.role_under(node), "")))
    return root


def print_pair(view: PairView) -> None:
    console = new_console()
    pieces = (
        text(MARKS[role].format(words), COLOURS.get(role, "")) for words, role in view.sentence
    )
    console.print(text(view.heading, "bold"), Text.assemble(*pieces), "", sep="\n")
    if view.tree:
        console.print(constituency_tree(view), "", sep="\n")

    def token(number: int) -> Text:
        return text(f"{view.words[number]}/{number + 1}", COLOURS.get(view.roles[number], ""))

    edges = [
        (
            token(e.governor),
            text(e.label),
            token(e.dependent),
            text("*" * view.on_path(e), PATH_COLOUR),
        )
        for e in view.edges
    ]
    header = ("Governor", "Label", "Dependent", "Shortest path")
    print_table(console, "Dependency graph", header, edges, numbers=False)
    for kernel, features in view.features.items():
        lines = [
            (text(name), text(f"{x:.3g}")) for name, x in view.strongest(kernel, SHOWN_FEATURES)
        ]
        more = f", of which the {len(lines)} largest (--json has all)" * (
            len(features) > len(lines)
        )
        console.print()
        print_table(
            console, f"{kernel}: {len(features)} features{more}", ("Feature", "Value"), lines
        )
