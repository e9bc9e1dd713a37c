"""Print a pair in the terminal."""

from rich.console import Console
from rich.text import Text
from rich.tree import Tree

from pipeline.report.pair import COLOURS, PATH_COLOUR, PairView
from pipeline.report.terminal import new_console, print_table, text

SHOWN_FEATURES = 25
MARKS = {"FIRST": "[1 {}]", "SECOND": "[2 {}]", "BOTH": "[1,2 {}]", "": "{}"}


def print_pair(view: PairView) -> None:
    """Print the sentence, the tree, the dependency graph and each kernel's features."""
    console = new_console()
    pieces = [
        text(MARKS[role].format(words), COLOURS.get(role, "")) for words, role in view.sentence
    ]
    console.print(text(view.heading, "bold"), Text.assemble(*pieces), "", sep="\n")
    if view.tree:
        console.print(constituency_tree(view), "", sep="\n")
    print_graph(console, view)
    for kernel in view.features:
        console.print()
        print_features(console, view, kernel)


def constituency_tree(view: PairView) -> Tree:
    """Build the tree, in which a part of speech shares a line with its word."""
    root = Tree(text("Tree", "bold"))
    unclosed = [(root, len(view.tree))]  # each with the index of the first node that is not in it
    for index, node in enumerate(view.tree):
        while unclosed[-1][1] <= index:
            unclosed.pop()
        parent = unclosed[-1][0]
        if node.size > 1:
            unclosed.append((parent.add(text(node.label)), index + node.size))
        elif isinstance(parent.label, Text):
            parent.label.append_text(text(f" {node.label}", COLOURS.get(view.role_under(node), "")))
    return root


def print_graph(console: Console, view: PairView) -> None:
    def token(index: int) -> Text:
        return text(f"{view.words[index]}/{index + 1}", COLOURS.get(view.roles[index], ""))

    lines = []
    for edge in view.edges:
        mark = text("*" if view.on_path(edge) else "", PATH_COLOUR)
        lines.append((token(edge.governor), text(edge.label), token(edge.dependent), mark))
    header = ("Governor", "Label", "Dependent", "Shortest path")
    print_table(console, "Dependency graph", header, lines, numbers=False)


def print_features(console: Console, view: PairView, kernel: str) -> None:
    strongest = view.strongest(kernel, SHOWN_FEATURES)
    title = f"{kernel}: {len(view.features[kernel])} features"
    if len(view.features[kernel]) > len(strongest):
        title += f", of which the {len(strongest)} largest (--json has all)"
    lines = [(text(name), text(f"{value:.3g}")) for name, value in strongest]
    print_table(console, title, ("Feature", "Value"), lines)
