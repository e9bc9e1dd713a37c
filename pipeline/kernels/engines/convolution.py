"""The engine of the tree kernels that sum a recursive Δ over pairs of nodes: sst and pt.

The columns' trees become one forest in which each distinct subtree stands once, sorted into
classes such that Δ is 0 across classes. A row's node then gets its Δ against a whole class as one
vector. The next pair of the same sentence reuses every vector whose subtree did not change.
"""

import functools
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from pipeline.arrays import Floats, Hashes, Ints
from pipeline.kernels.blocks import LANES, Fill, PairError
from pipeline.kernels.engines.features import reciprocal
from pipeline.kernels.engines.keys import look_up, number_keys
from pipeline.kernels.kernel import Kernel
from pipeline.kernels.structure.symbols import mix, string_hashes, symbol_hashes, symbol_name
from pipeline.kernels.structure.trees import tree_of
from pipeline.parsing.parses import Columns, Parses
from pipeline.runtime.executor import on_threads
from pipeline.runtime.jit import compiled
from pipeline.specs import bounded


class Trees(NamedTuple):
    """Every pair's nodes in pre-order. Pair p has those from `starts[p]` to `starts[p + 1]`."""

    starts: Ints
    sizes: Ints
    arities: Ints
    keys: Hashes  # of the whole subtree
    classes: Hashes  # of the label, or of the production

    def part(self, first: int, stop: int) -> "Trees":
        starts = self.starts[first : stop + 1]
        return Trees(starts - starts[0], *(column[starts[0] : starts[-1]] for column in self[1:]))


class Forest(NamedTuple):
    """Subtrees are numbered by class, and within a class by falling number of children.

    Level j of a class lists the j-th children of its subtrees, so it lines up with the class's
    start however many of them have such a child.
    """

    class_starts: Ints
    class_levels: Ints  # class c has the levels from class_levels[c] to class_levels[c + 1]
    level_starts: Ints
    children: Ints
    links: Ints  # rows of (parent, child), children's own links first
    roots: Ints  # of each column; -1 without a tree


@compiled
def hash_trees(c: Columns, hashes: Hashes, starts: Ints, by_production: bool) -> Trees:
    sizes, arities = np.empty(starts[-1], np.int32), np.zeros(starts[-1], np.int32)
    keys, classes = np.empty(starts[-1], np.uint64), np.empty(starts[-1], np.uint64)
    for pair in range(len(starts) - 1):
        symbols, own = tree_of(c, pair)
        labels, origin = symbol_hashes(symbols, hashes), starts[pair]
        for node in range(len(own) - 1, -1, -1):
            key = kind = mix(np.uint64(0), labels[node])
            child = node + 1
            while child < node + own[node]:
                key = mix(key, keys[origin + child])
                kind = mix(kind, labels[child]) if by_production else kind
                arities[origin + node] += 1
                child += own[child]
            sizes[origin + node], keys[origin + node], classes[origin + node] = own[node], key, kind
    return Trees(starts, sizes, arities, keys, classes)


@compiled
def child_places(sizes: Ints, parents: Ints, count: int) -> Ints:
    places, n = np.empty(count, np.int64), 0
    for parent in parents:
        child = parent + 1
        while child < parent + sizes[parent]:
            places[n], n = child, n + 1
            child += sizes[child]
    return places


def plant(trees: Trees) -> tuple[Forest, Hashes]:
    """The forest of these trees, and the key of each of its classes."""
    distinct, keys = number_keys(trees.keys)
    examples = np.empty(len(keys), np.int64)  # a place where each distinct subtree stands
    examples[distinct] = np.arange(len(distinct))
    classes, class_keys = number_keys(trees.classes[examples])
    order = np.lexsort((-trees.arities[examples], classes))
    examples, classes, numbers = examples[order], classes[order], np.argsort(order)[distinct]
    arities, class_starts = (
        trees.arities[examples],
        np.searchsorted(classes, range(len(class_keys) + 1)),
    )
    class_levels = np.append(0, arities[class_starts[:-1]].cumsum())
    parents = np.repeat(np.arange(len(keys)), arities)
    children = numbers[child_places(trees.sizes, examples, len(parents))]
    levels = (
        class_levels[classes[parents]] + np.arange(len(parents)) - np.searchsorted(parents, parents)
    )
    by_level = np.argsort(levels, kind="stable")
    level_starts = np.searchsorted(levels[by_level], range(class_levels[-1] + 1))
    small_first = np.argsort(trees.sizes[examples[parents]], kind="stable")
    links = np.column_stack((parents, children))[small_first].astype(np.uint32)
    roots = np.where(np.diff(trees.starts) > 0, np.append(numbers, -1)[trees.starts[:-1]], -1)
    forest = Forest(
        class_starts, class_levels, level_starts, children[by_level].astype(np.int32), links, roots
    )
    return forest, class_keys


@compiled
def gather(deltas: Floats, start: int, children: Ints, out: Floats) -> None:
    """Δ against each of these subtrees. `deltas` covers one class, and ends in a 0 for the rest."""
    last = np.uint32(len(deltas) - 1)
    for n in range(len(children)):
        out[n] = deltas[min(np.uint32(children[n] - start), last)]


@compiled
def level_of(forest: Forest, level: int) -> Ints:
    return forest.children[forest.level_starts[level] : forest.level_starts[level + 1]]


@compiled
def subset_deltas(
    forest: Forest, kind: int, below: list[tuple[Floats, int]], decay: float, out: Floats
) -> None:
    """Δ = decay · Π (1 + Δ(children)), and 0 on leaves."""
    found = np.empty(len(out))
    out[:] = decay if below else 0
    for j, (deltas, start) in enumerate(below):
        gather(deltas, start, level_of(forest, forest.class_levels[kind] + j), found)
        for n in range(len(out)):
            out[n] *= 1 + found[n]


@compiled
def partial_deltas(
    forest: Forest, kind: int, below: list[tuple[Floats, int]], decay: float, mu: float, out: Floats
) -> None:
    """Δ = mu · (decay² + Σ over pairs of child subsequences), by dynamic programming.

    `ending` sums the pairs of subsequences that end just at children i and j. `earlier` sums those
    that end there or before, each decayed by its distance from (i, j).
    """
    first, stop = forest.class_levels[kind], forest.class_levels[kind + 1]
    origin = forest.level_starts[first]
    table = np.zeros(forest.level_starts[stop] - origin if below else 0)
    found, diagonal, in_row = np.empty(len(out)), np.empty(len(out)), np.empty(len(out))
    out[:] = mu * decay**2
    for deltas, start in below:
        diagonal[:], in_row[:] = 0, 0
        for level in range(first, stop):
            children, earlier = (
                level_of(forest, level),
                table[forest.level_starts[level] - origin :],
            )
            gather(deltas, start, children, found)
            for n in range(len(children)):
                ending = found[n] * (1 + diagonal[n])
                diagonal[n], in_row[n] = earlier[n], ending + decay * in_row[n]
                earlier[n] = in_row[n] + decay * diagonal[n]
                out[n] += mu * ending


@compiled
def fill_rows(
    rows: Trees, kinds: Ints, forest: Forest, decay: float, mu: float, out: Floats
) -> None:
    """`kinds` holds the forest's class for each node of the rows, or -1. mu = 0 stands for sst."""
    nothing = (np.zeros(1), np.int64(0))
    known, keys = [nothing for _ in range(len(rows.keys))], np.zeros(len(rows.keys), np.uint64)
    totals = np.empty(forest.class_starts[-1] + 1)  # the last stays 0, for a column without a tree
    for row in range(len(out)):
        origin = rows.starts[row]
        totals[:] = 0
        for node in range(rows.starts[row + 1] - origin - 1, -1, -1):
            kind = kinds[origin + node]
            if kind < 0:
                known[node], keys[node] = nothing, 0
                continue
            start, stop = forest.class_starts[kind], forest.class_starts[kind + 1]
            if keys[node] != rows.keys[origin + node]:
                deltas, below, child = np.zeros(stop - start + 1), known[:0], node + 1
                for _ in range(rows.arities[origin + node]):
                    below.append(known[child])
                    child += rows.sizes[origin + child]
                if mu:
                    partial_deltas(forest, kind, below, decay, mu, deltas[:-1])  # type: ignore[arg-type]
                else:
                    subset_deltas(forest, kind, below, decay, deltas[:-1])  # type: ignore[arg-type]
                known[node], keys[node] = (deltas, start), rows.keys[origin + node]
            deltas, own = known[node][0], totals[start:stop]
            for n in range(len(own)):
                own[n] += deltas[n]
        for link in range(len(forest.links)):
            totals[forest.links[link, 0]] += totals[forest.links[link, 1]]
        for column in range(out.shape[1]):
            out[row, column] = totals[forest.roots[column]]


@dataclass(frozen=True, kw_only=True)
class Convolution(Kernel):
    by_production: ClassVar[bool]
    decay: float = bounded(0.4, 1e-6, 1)
    normalize: bool = True

    @property
    def psd(self) -> bool:
        return True

    @property
    def needs(self) -> tuple[str, ...]:
        return ("trees",)

    def values(self, rows: Trees, forest: Forest, class_keys: Hashes) -> Floats:
        out = np.empty((len(rows.starts) - 1, len(forest.roots)))
        mu = float(self.parameters.get("mu", 0))
        fill_rows(rows, look_up(rows.classes, class_keys), forest, float(self.decay), mu, out)
        return out

    def prepare(self, inputs: Parses) -> tuple[Trees, Floats]:
        """The trees, and the kernel of each with itself."""
        c = inputs.columns
        starts = np.append(0, np.diff(c.node_starts)[c.pair_sentence].cumsum())
        trees = hash_trees(c, string_hashes(inputs.strings), starts, self.by_production)
        parts = (trees.part(first, first + LANES) for first in range(0, len(inputs), LANES))
        own = np.concatenate([*on_threads(lambda p: self.values(p, *plant(p)).diagonal(), parts)])
        for pair in np.flatnonzero(~(own < (1e300 if self.normalize else 3e38)))[:1]:
            raise PairError(int(pair), "overflows. Lower the decay, or split its sentence.")
        return trees, own

    def against(
        self, columns: tuple[Trees, Floats], dtype: DTypeLike
    ) -> Callable[[tuple[Trees, Floats]], Fill]:
        forest, class_keys = plant(columns[0])

        def fill(rows: tuple[Trees, Floats], first: int, out: Floats) -> None:
            values = self.values(rows[0].part(first, first + len(out)), forest, class_keys)
            left = reciprocal(np.sqrt(rows[1][first : first + len(out)]))
            right = reciprocal(np.sqrt(columns[1]))
            out[:] = values * (left[:, None] * right) if self.normalize else values

        return lambda rows: functools.partial(fill, rows)

    def explain(self, inputs: Parses, row: int) -> dict[str, float]:
        """The productions, with their counts: every fragment is made of these."""
        symbols, sizes = tree_of(inputs.columns, row)
        labels = [symbol_name(symbol, inputs.strings) for symbol in symbols.tolist()]

        def children(node: int) -> Iterator[str]:
            child = node + 1
            while child < node + sizes[node]:
                yield labels[child]
                child += sizes[child]

        return dict(
            Counter(
                f"{labels[n]} -> {' '.join(children(n))}"
                for n in np.flatnonzero(sizes > 1).tolist()
            )
        )
