"""The constituency tree as the tree kernels see it."""

import numpy as np

from pipeline.arrays import Ints
from pipeline.kernels.structure.symbols import NO_ROLE, joint_role, roles_of
from pipeline.parsing.parses import Columns
from pipeline.runtime.jit import compiled


@compiled
def tree_of(c: Columns, pair: int) -> tuple[Ints, Ints]:
    """Return the labels and subtree sizes of the pair's tree in pre-order. Mentions are roles."""
    sentence = c.pair_sentence[pair]
    first, last = c.node_starts[sentence], c.node_starts[sentence + 1]
    roles = roles_of(c, pair)
    labels = np.empty(last - first, np.int64)
    for node in range(first, last):
        role = NO_ROLE
        if c.node_size[node] == 1:
            for token in range(c.node_start[node], c.node_end[node]):
                role = joint_role(role, roles[token])
        labels[node - first] = role or c.node_label[node]
    return labels, c.node_size[first:last]
