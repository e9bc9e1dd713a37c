"""Many trees as one forest, in which each distinct subtree stands once.

Subtrees are sorted into classes, such that a tree kernel's Δ is 0 between two classes.
"""

from typing import NamedTuple

import numpy as np

from pipeline.arrays import Hashes, Ints
from pipeline.kernels.engines.keys import number_keys
from pipeline.kernels.structure.symbols import mix, symbol_hashes
from pipeline.kernels.structure.trees import tree_of
from pipeline.parsing.parses import Columns
from pipeline.runtime.jit import compiled


class Trees(NamedTuple):
    """Every pair's nodes in pre-order. Pair p has those from `starts[p]` to `starts[p + 1]`."""

    starts: Ints
    sizes: Ints
    arities: Ints
    keys: Hashes  # of the whole subtree
    classes: Hashes  # of the label, or of the production

    def part(self, first: int, stop: int) -> "Trees":
        """Return the trees from `first` up to `stop`."""
        starts = self.starts[first : stop + 1]
        nodes = slice(starts[0], starts[-1])
        return Trees(
            starts - starts[0],
            self.sizes[nodes],
            self.arities[nodes],
            self.keys[nodes],
            self.classes[nodes],
        )


class Forest(NamedTuple):
    """Subtrees are numbered by class, and within a class by falling number of children.

    Level j of a class lists the j-th children of its subtrees, so it lines up with the class's
    start however many of them have such a child.
    """

    class_starts: Ints
    class_levels: Ints  # class c has the levels from class_levels[c] to class_levels[c + 1]
    level_starts: Ints
    children: Ints
    links: Ints  # rows of (parent, child); a child's links come before its parent's
    roots: Ints  # of each column; -1 without a tree


@compiled
def hash_trees(c: Columns, hashes: Hashes, starts: Ints, by_production: bool) -> Trees:
    """Hash every subtree of every pair, from the leaves up."""
    sizes = np.empty(starts[-1], np.int32)
    arities = np.zeros(starts[-1], np.int32)
    keys = np.empty(starts[-1], np.uint64)
    classes = np.empty(starts[-1], np.uint64)
    for pair in range(len(starts) - 1):
        symbols, tree_sizes = tree_of(c, pair)
        labels = symbol_hashes(symbols, hashes)
        origin = starts[pair]
        for node in range(len(labels) - 1, -1, -1):
            key = class_key = mix(np.uint64(0), labels[node])
            child = node + 1
            while child < node + tree_sizes[node]:
                key = mix(key, keys[origin + child])
                if by_production:
                    class_key = mix(class_key, labels[child])
                arities[origin + node] += 1
                child += tree_sizes[child]
            sizes[origin + node] = tree_sizes[node]
            keys[origin + node] = key
            classes[origin + node] = class_key
    return Trees(starts, sizes, arities, keys, classes)


@compiled
def children_of(sizes: Ints, parents: Ints, count: int) -> Ints:
    """List the children of each of these nodes in turn. There are `count` in all."""
    children = np.empty(count, np.int64)
    n = 0
    for parent in parents:
        child = parent + 1
        while child < parent + sizes[parent]:
            children[n] = child
            n += 1
            child += sizes[child]
    return children


def forest_of(trees: Trees) -> tuple[Forest, Hashes]:
    """Build the forest of these trees. Also return the key of each of its classes."""
    # Take one node as the example of each distinct subtree, and sort those.
    unsorted_subtree, subtree_keys = number_keys(trees.keys)
    examples = np.empty(len(subtree_keys), np.int64)
    examples[unsorted_subtree] = np.arange(len(unsorted_subtree))
    classes, class_keys = number_keys(trees.classes[examples])
    order = np.lexsort((-trees.arities[examples], classes))
    examples = examples[order]
    classes = classes[order]
    subtree_of_node = np.argsort(order)[unsorted_subtree]
    class_starts = np.searchsorted(classes, range(len(class_keys) + 1))

    # List the links from parents to children, and sort them into levels.
    arities = trees.arities[examples]
    class_levels = np.append(0, arities[class_starts[:-1]].cumsum())
    parents = np.repeat(np.arange(len(examples)), arities)
    children = subtree_of_node[children_of(trees.sizes, examples, len(parents))]
    birth_order = np.arange(len(parents)) - np.searchsorted(parents, parents)
    levels = class_levels[classes[parents]] + birth_order
    by_level = np.argsort(levels, kind="stable")
    level_starts = np.searchsorted(levels[by_level], range(class_levels[-1] + 1))

    small_first = np.argsort(trees.sizes[examples[parents]], kind="stable")
    links = np.column_stack((parents, children))[small_first].astype(np.uint32)
    has_tree = np.diff(trees.starts) > 0
    roots = np.where(has_tree, np.append(subtree_of_node, -1)[trees.starts[:-1]], -1)
    children = children[by_level].astype(np.int32)
    return Forest(class_starts, class_levels, level_starts, children, links, roots), class_keys
