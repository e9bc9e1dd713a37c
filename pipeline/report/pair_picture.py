"""Draw a pair: its tree above its words, its dependency graph below, and its features."""

import textwrap
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pipeline.arrays import Floats
from pipeline.errors import InputError
from pipeline.report.pair import COLOURS, PATH_COLOUR, PairView

FORMATS = (".png", ".svg", ".pdf")
MAX_TOKENS = 300
LETTER, LINE = 0.085, 0.3  # inches, the unit of both axes
FEATURES, FEATURE_LETTERS = 12, 52
CLEAR = {"facecolor": "white", "edgecolor": "none", "pad": 1}


def draw_tree(axes: Axes, view: PairView, centres: Floats) -> float:
    """Returns the height of the root."""
    nodes, places = view.tree, dict[int, tuple[float, float]]()
    for place, node in reversed(list(enumerate(nodes))):
        children, child = [], place + 1
        while child < place + node.size:
            children.append(places[child])
            child += nodes[child].size
        if not children:
            places[place] = float(centres[node.start : max(node.end, node.start + 1)].mean()), 0.08
            continue
        x, y = (children[0][0] + children[-1][0]) / 2, max(y for _, y in children) + LINE
        places[place] = x, y
        for child_x, child_y in children:
            axes.plot([x, child_x, child_x], [y, y - LINE / 2, child_y], color="0.65", lw=0.8)
        axes.text(x, y, node.label, ha="center", va="center", size=8, bbox=CLEAR)
    return places[0][1] if places else 0


def draw_graph(axes: Axes, view: PairView, centres: Floats) -> float:
    """Short edges lie nearest the words. Returns the height of the lowest."""
    depths = np.zeros(len(centres))
    for edge in sorted(view.edges, key=lambda edge: abs(edge.governor - edge.dependent)):
        gaps = slice(min(edge[:2]), max(edge[:2]))
        depths[gaps] = depth = depths[gaps].max(initial=0) + 1
        start, end, y = centres[edge.governor], centres[edge.dependent], -0.2 - depth * LINE * 0.8
        start += 0.07 * np.sign(end - start)
        colour, width = (PATH_COLOUR, 2) if view.on_path(edge) else ("0.45", 0.8)
        axes.plot([start, start, end, end], [-0.14, y, y, -0.18], color=colour, lw=width)
        axes.plot(end, -0.18, marker="^", color=colour, markersize=5)
        style: dict[str, Any] = {"size": 7, "color": colour, "bbox": CLEAR}
        axes.text((start + end) / 2, y, edge.label, ha="center", va="center", **style)
    return float(-0.2 - depths.max() * LINE * 0.8)


def draw_features(axes: Axes, view: PairView, top: float) -> None:
    for column, (kernel, features) in enumerate(view.features.items()):
        strongest = view.strongest(kernel, FEATURES)
        lines = [
            f"{x:5.2f}  {textwrap.shorten(name, FEATURE_LETTERS - 9)}" for name, x in strongest
        ]
        left = column * FEATURE_LETTERS * 0.07
        axes.text(left, top, f"{kernel}: {len(lines)} of {len(features)} features", weight="bold")
        axes.text(left, top - 0.1, "\n".join(lines), va="top", family="monospace", size=8)


def draw(view: PairView, path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"A picture's name must end in one of: {', '.join(FORMATS)}.")
    if len(view.words) > MAX_TOKENS:
        raise InputError(f"The limit for a picture is {MAX_TOKENS} tokens. Leave out --picture.")
    widths = np.array([max(len(word), 5) * LETTER + 0.15 for word in view.words])
    centres = widths.cumsum() - widths / 2
    with mpl.rc_context({"text.parse_math": False, "font.size": 10}):
        figure = Figure()
        axes = figure.add_axes((0, 0, 1, 1))
        axes.set_axis_off()
        for centre, word, role in zip(centres, view.words, view.roles, strict=True):
            style: dict[str, Any] = {
                "color": COLOURS.get(role, "black"),
                "weight": "bold" if role else "normal",
            }
            axes.text(centre, -0.04, word, ha="center", **style)
        top, bottom = draw_tree(axes, view, centres) + LINE, draw_graph(axes, view, centres) - 0.5
        axes.text(0, top, view.heading, weight="bold", size=12)
        draw_features(axes, view, bottom)
        axes.set(xlim=(0, widths.sum()), ylim=(bottom, top))
        figure.set_size_inches(widths.sum(), top - bottom)
        figure.savefig(path, dpi=110, bbox_inches="tight", pad_inches=0.2)
