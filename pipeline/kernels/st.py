"""The subtree kernel (Vishwanathan and Smola 2003)."""

from dataclasses import dataclass

from pipeline.arrays import Ints
from pipeline.kernels.engines.feature_map import Extractor, FeatureMap
from pipeline.kernels.engines.features import Features, new_lists, packed
from pipeline.kernels.structure.symbols import CLOSE, OPEN
from pipeline.kernels.structure.trees import tree_of
from pipeline.parsing.parses import Columns, Parses
from pipeline.runtime.jit import compiled
from pipeline.specs import bounded


@compiled
def extract(c: Columns, pairs: Ints, decay: float) -> Features:
    """Write each tree in brackets. A subtree is then one stretch of that text."""
    starts, symbols, emitted = new_lists()
    for pair in pairs:
        labels, sizes = tree_of(c, pair)
        # For each open subtree: its last node, where its text starts, and `opened` before it.
        unclosed = [(0, 0, 0)][:0]
        opened = 0
        for node in range(len(labels)):
            if sizes[node] > 1:
                unclosed.append((node + sizes[node] - 1, len(symbols), opened))
                opened += 1
                symbols.append(labels[node] + OPEN)
            else:
                symbols.append(labels[node])
            while unclosed and unclosed[-1][0] == node:
                _, start, opened_before = unclosed.pop()
                symbols.append(CLOSE)
                weight = decay ** ((opened - opened_before) / 2)
                emitted.append((0, 0, start, len(symbols), weight))
        starts.append(len(emitted))
    return packed(starts, symbols, emitted)


@dataclass(frozen=True, kw_only=True)
class Subtree(FeatureMap):
    """k = Σ count_x(t) count_y(t) decay^m(t), over complete subtrees t with m inner nodes."""

    name = "st"
    decay: float = bounded(0.4, 1e-6, 1)

    @property
    def needs(self) -> tuple[str, ...]:
        return ("trees",)

    def extractor(self, parses: Parses) -> Extractor:
        return lambda pairs: extract(parses.columns, pairs, float(self.decay))

    def feature_name(self, group: int, detail: int, symbols: list[str]) -> str:
        return " ".join(symbols).replace(" )", ")")
