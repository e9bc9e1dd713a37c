"""The engine of the tree kernels that sum a recursive Δ over pairs of nodes: sst and pt.

The columns' trees become one forest. A row's node then gets its Δ against a whole class of the
forest as one vector. The next pair of the same sentence reuses every vector whose subtree did not
change.
"""

import functools
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from pipeline.arrays import Floats, Hashes, Ints
from pipeline.kernels.blocks import LANES, Fill, PairError
from pipeline.kernels.engines.features import reciprocal
from pipeline.kernels.engines.forest import Forest, Trees, forest_of, hash_trees
from pipeline.kernels.engines.keys import look_up
from pipeline.kernels.kernel import Kernel
from pipeline.kernels.structure.symbols import string_hashes, symbol_name
from pipeline.kernels.structure.trees import tree_of
from pipeline.parsing.parses import Parses
from pipeline.runtime.executor import on_threads
from pipeline.runtime.jit import compiled
from pipeline.specs import bounded

# A node's Δ against each subtree of one class, then a 0 for all others; and the class's start.
Deltas: TypeAlias = tuple[Floats, int]

LARGEST_FLOAT32, LARGEST_FLOAT64 = 3e38, 1e300


class ScaledTrees(NamedTuple):
    trees: Trees
    scales: Floats  # by which each tree's values are multiplied


@compiled
def gather(deltas: Floats, start: int, subtrees: Ints, out: Floats) -> None:
    """Look up a node's Δ against each of these subtrees."""
    last = np.uint32(len(deltas) - 1)
    for n in range(len(subtrees)):
        out[n] = deltas[min(np.uint32(subtrees[n] - start), last)]


@compiled
def level_of(forest: Forest, level: int) -> Ints:
    return forest.children[forest.level_starts[level] : forest.level_starts[level + 1]]


@compiled
def subset_deltas(
    forest: Forest, node_class: int, below: list[Deltas], decay: float, out: Floats
) -> None:
    """Compute Δ = decay · Π (1 + Δ(children)), and 0 on leaves. `below` is by child."""
    gathered = np.empty(len(out))
    out[:] = decay if below else 0
    for j, (deltas, start) in enumerate(below):
        gather(deltas, start, level_of(forest, forest.class_levels[node_class] + j), gathered)
        for n in range(len(out)):
            out[n] *= 1 + gathered[n]


@compiled
def partial_deltas(
    forest: Forest, node_class: int, below: list[Deltas], decay: float, mu: float, out: Floats
) -> None:
    """Compute Δ = mu · (decay² + Σ over pairs of child subsequences), by dynamic programming.

    `ending` sums the pairs of subsequences that end just at children i and j. `earlier` sums those
    that end there or before, each decayed by its distance from (i, j).
    """
    levels = range(forest.class_levels[node_class], forest.class_levels[node_class + 1])
    origin = forest.level_starts[levels.start]
    table = np.zeros(forest.level_starts[levels.stop] - origin if below else 0)
    gathered = np.empty(len(out))
    diagonal = np.empty(len(out))
    in_row = np.empty(len(out))
    out[:] = mu * decay**2
    for deltas, start in below:
        diagonal[:] = 0
        in_row[:] = 0
        for level in levels:
            children = level_of(forest, level)
            earlier = table[forest.level_starts[level] - origin :]
            gather(deltas, start, children, gathered)
            for n in range(len(children)):
                ending = gathered[n] * (1 + diagonal[n])
                diagonal[n] = earlier[n]
                in_row[n] = ending + decay * in_row[n]
                earlier[n] = in_row[n] + decay * diagonal[n]
                out[n] += mu * ending


@compiled
def fill_rows(
    rows: Trees, classes: Ints, forest: Forest, decay: float, mu: float, out: Floats
) -> None:
    """Compute the kernel: pt, or sst if mu is 0. `classes` is by node, with -1 for a new class."""
    nothing = (np.zeros(1), 0)
    known = [nothing for _ in range(len(rows.keys))]  # by node, from the latest tree that had one
    known_keys = np.zeros(len(rows.keys), np.uint64)
    totals = np.empty(forest.class_starts[-1] + 1)  # the last stays 0, for a column without a tree
    for row in range(len(out)):
        origin = rows.starts[row]
        totals[:] = 0
        for node in range(rows.starts[row + 1] - origin - 1, -1, -1):
            node_class = classes[origin + node]
            if node_class < 0:
                known[node] = nothing
                known_keys[node] = 0
                continue
            start, stop = forest.class_starts[node_class], forest.class_starts[node_class + 1]
            if known_keys[node] != rows.keys[origin + node]:
                below: list[Deltas] = []
                child = node + 1
                for _ in range(rows.arities[origin + node]):
                    below.append(known[child])
                    child += rows.sizes[origin + child]
                deltas = np.zeros(stop - start + 1)
                if mu:
                    partial_deltas(forest, node_class, below, decay, mu, deltas[:-1])
                else:
                    subset_deltas(forest, node_class, below, decay, deltas[:-1])
                known[node] = (deltas, start)
                known_keys[node] = rows.keys[origin + node]
            deltas = known[node][0]
            class_totals = totals[start:stop]
            for n in range(len(class_totals)):
                class_totals[n] += deltas[n]
        for link in range(len(forest.links)):
            totals[forest.links[link, 0]] += totals[forest.links[link, 1]]
        for column in range(out.shape[1]):
            out[row, column] = totals[forest.roots[column]]


@dataclass(frozen=True, kw_only=True)
class Convolution(Kernel[Parses, ScaledTrees]):
    """The sum of Δ over all pairs of nodes. A subclass with the parameter `mu` has pt's Δ."""

    by_production: ClassVar[bool]  # whether nodes must agree in their children's labels too
    decay: float = bounded(0.4, 1e-6, 1)
    normalize: bool = True

    @property
    def psd(self) -> bool:
        return True

    @property
    def needs(self) -> tuple[str, ...]:
        return ("trees",)

    def raw_values(self, rows: Trees, forest: Forest, class_keys: Hashes) -> Floats:
        """Compare trees with a forest, without normalising."""
        out = np.empty((len(rows.starts) - 1, len(forest.roots)))
        mu = float(getattr(self, "mu", 0))
        fill_rows(rows, look_up(rows.classes, class_keys), forest, float(self.decay), mu, out)
        return out

    def prepare(self, inputs: Parses) -> ScaledTrees:
        columns = inputs.columns
        starts = np.append(0, np.diff(columns.node_starts)[columns.pair_sentence].cumsum())
        trees = hash_trees(columns, string_hashes(inputs.strings), starts, self.by_production)

        def self_values(first: int) -> Floats:
            part = trees.part(first, first + LANES)
            return self.raw_values(part, *forest_of(part)).diagonal()

        diagonal = np.concatenate([[], *on_threads(self_values, range(0, len(inputs), LANES))])
        fits = diagonal < (LARGEST_FLOAT64 if self.normalize else LARGEST_FLOAT32)
        if not fits.all():
            fault = "overflows. Lower the decay, or split its sentence."
            raise PairError(int(np.argmin(fits)), fault)
        scales = reciprocal(np.sqrt(diagonal)) if self.normalize else np.ones(len(inputs))
        return ScaledTrees(trees, scales)

    def against(self, columns: ScaledTrees, dtype: DTypeLike) -> Callable[[ScaledTrees], Fill]:
        forest, class_keys = forest_of(columns.trees)

        def fill(rows: ScaledTrees, first: int, out: Floats) -> None:
            stop = first + len(out)
            values = self.raw_values(rows.trees.part(first, stop), forest, class_keys)
            out[:] = values * np.outer(rows.scales[first:stop], columns.scales)

        return lambda rows: functools.partial(fill, rows)

    def explain(self, inputs: Parses, row: int) -> dict[str, float]:
        """Count the productions, of which every fragment is made."""
        symbols, sizes = tree_of(inputs.columns, row)
        labels = [symbol_name(symbol, inputs.strings) for symbol in symbols.tolist()]
        productions = []
        for node in np.flatnonzero(sizes > 1).tolist():
            children = []
            child = node + 1
            while child < node + sizes[node]:
                children.append(labels[child])
                child += sizes[child]
            productions.append(f"{labels[node]} -> {' '.join(children)}")
        return dict(Counter(productions))
