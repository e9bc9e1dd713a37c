"""Draw a pair: its tree above its words, its dependency graph below, and its features."""

import base64
import html
import io
import textwrap
from pathlib import Path
from typing import IO

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pipeline.arrays import Floats
from pipeline.errors import InputError
from pipeline.report.pair import COLOURS, PATH_COLOUR, PairView
from pipeline.runtime.outputs import printable

FORMATS = (".png", ".svg", ".pdf")
MAX_TOKENS = 300
# Lengths are in inches, the unit of both axes. The words stand at the height 0.
LETTER_WIDTH = 0.085
TREE_LEVEL = 0.3
EDGE_LEVEL = 0.24
FEATURE_COLUMN = 3.64
SHOWN_FEATURES = 12
FEATURE_LETTERS = 43
WHITE_BOX = {"facecolor": "white", "edgecolor": "none", "pad": 1}


def draw_label(axes: Axes, x: float, y: float, label: str, size: int, colour: str) -> None:
    """Write a label over the lines that pass through its place."""
    axes.text(
        x, y, printable(label), ha="center", va="center", size=size, color=colour, bbox=WHITE_BOX
    )


def draw_words(axes: Axes, view: PairView, centres: Floats) -> None:
    for centre, word, role in zip(centres, view.words, view.roles, strict=True):
        colour = COLOURS.get(role, "black")
        weight = "bold" if role else "normal"
        axes.text(centre, -0.04, printable(word), ha="center", color=colour, weight=weight)


def draw_tree(axes: Axes, view: PairView, centres: Floats) -> float:
    """Draw the tree from its leaves up, and return the height of its root."""
    positions: dict[int, tuple[float, float]] = {}
    for index, node in reversed(list(enumerate(view.tree))):
        children = []
        child = index + 1
        while child < index + node.size:
            children.append(positions[child])
            child += view.tree[child].size
        if not children:
            tokens = slice(node.start, max(node.end, node.start + 1))
            positions[index] = float(centres[tokens].mean()), 0.08
            continue
        x = (children[0][0] + children[-1][0]) / 2
        y = max(child_y for _, child_y in children) + TREE_LEVEL
        positions[index] = x, y
        for child_x, child_y in children:
            axes.plot([x, child_x, child_x], [y, y - TREE_LEVEL / 2, child_y], color="0.65", lw=0.8)
        draw_label(axes, x, y, node.label, 8, "black")
    return positions[0][1] if positions else 0


def draw_graph(axes: Axes, view: PairView, centres: Floats) -> float:
    """Draw the edges, the shortest nearest the words, and return the height of the lowest."""
    levels = np.zeros(len(centres))  # of the lowest edge so far under the gap after each word
    for edge in sorted(view.edges, key=lambda edge: abs(edge.governor - edge.dependent)):
        gaps = slice(*sorted((edge.governor, edge.dependent)))
        level = levels[gaps].max(initial=0) + 1
        levels[gaps] = level
        y = -0.2 - level * EDGE_LEVEL
        end = centres[edge.dependent]
        start = centres[edge.governor] + 0.07 * np.sign(edge.dependent - edge.governor)
        colour, width = (PATH_COLOUR, 2) if view.on_path(edge) else ("0.45", 0.8)
        axes.plot([start, start, end, end], [-0.14, y, y, -0.18], color=colour, lw=width)
        axes.plot(end, -0.18, marker="^", color=colour, markersize=5)
        draw_label(axes, (start + end) / 2, y, edge.label, 7, colour)
    return float(-0.2 - levels.max() * EDGE_LEVEL)


def draw_features(axes: Axes, view: PairView, top: float) -> None:
    for column, (kernel, features) in enumerate(view.features.items()):
        lines = [
            f"{value:5.2f}  {textwrap.shorten(printable(name), FEATURE_LETTERS)}"
            for name, value in view.strongest(kernel, SHOWN_FEATURES)
        ]
        left = column * FEATURE_COLUMN
        axes.text(left, top, f"{kernel}: {len(lines)} of {len(features)} features", weight="bold")
        axes.text(left, top - 0.1, "\n".join(lines), va="top", family="monospace", size=8)


def save_picture(view: PairView, file: Path | IO[bytes], format: str) -> None:
    widths = np.array([max(len(word), 5) * LETTER_WIDTH + 0.15 for word in view.words])
    centres = widths.cumsum() - widths / 2
    with mpl.rc_context({"text.parse_math": False, "font.size": 10}):
        figure = Figure()
        axes = figure.add_axes((0, 0, 1, 1))
        axes.set_axis_off()
        draw_words(axes, view, centres)
        top = draw_tree(axes, view, centres) + TREE_LEVEL
        bottom = draw_graph(axes, view, centres) - 0.5
        axes.text(0, top, view.heading, weight="bold", size=12)
        draw_features(axes, view, bottom)
        axes.set(xlim=(0, widths.sum()), ylim=(bottom, top))
        figure.set_size_inches(widths.sum(), top - bottom)
        figure.savefig(file, format=format, dpi=110, bbox_inches="tight", pad_inches=0.2)


def draw(view: PairView, path: Path) -> None:
    """Draw the pair in a file, whose ending gives the format."""
    ending = path.suffix.lower()
    if ending not in FORMATS:
        raise InputError(f"A picture's name must end in one of: {', '.join(FORMATS)}.")
    if len(view.words) > MAX_TOKENS:
        raise InputError(f"The limit for a picture is {MAX_TOKENS} tokens. Leave out --picture.")
    save_picture(view, path, ending[1:])


def notebook_html(view: PairView) -> str:
    """Return the sentence with its mentions marked, and the picture unless it is too long."""
    sentence = "".join(
        f'<b style="color: {COLOURS[role]}">{html.escape(words)}</b>'
        if role
        else html.escape(words)
        for words, role in view.sentence
    )
    # These classes keep a notebook from reading dollar signs as mathematics.
    page = f'<p class="tex2jax_ignore mathjax_ignore">{sentence}</p>'
    if len(view.words) > MAX_TOKENS:
        return page
    picture = io.BytesIO()
    save_picture(view, picture, "png")
    source = f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
    return f'{page}<img alt="{html.escape(view.heading)}" src="{source}">'
