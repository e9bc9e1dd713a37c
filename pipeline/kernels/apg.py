"""The all-paths graph kernel (Airola et al. 2008), with the maximum of its erratum."""

from dataclasses import dataclass

import numpy as np

from pipeline.arrays import Ints
from pipeline.kernels.blocks import PairError, batches
from pipeline.kernels.engines.all_paths import ZONES, Output, extract
from pipeline.kernels.engines.explicit import ExplicitKernel, OnDemand, Run, Vectorizer
from pipeline.kernels.engines.features import FeatureRows, Vectors
from pipeline.kernels.structure.graphs import (
    graph_of,
)
from pipeline.kernels.structure.symbols import (
    string_hashes,
    symbol_name,
)
from pipeline.limits import APG_TOKENS
from pipeline.parsing.parses import Parses

RUN_COST = 200_000  # in squared tokens, each of which makes about one feature


@dataclass(frozen=True, kw_only=True)
class AllPaths(ExplicitKernel):
    """A feature is two labels, and its value the largest total weight of the paths between them."""

    name = "apg"

    @property
    def needs(self) -> tuple[str, ...]:
        return ("dependencies",)

    def runs(self, parses: Parses) -> list[Ints]:
        return batches(parses.lengths.astype(np.int64) ** 2, RUN_COST)

    def prepare(self, inputs: Parses) -> FeatureRows:
        """Keep no features: they would take 30 kB a pair, and are quick to extract again."""
        return OnDemand(self, inputs)

    def vectorizer(self, parses: Parses) -> Vectorizer:
        columns = parses.columns
        tokens = parses.lengths.astype(np.int64)
        edges = np.diff(columns.edge_starts)[columns.pair_sentence]
        too_long = np.maximum(tokens, edges // 3) > APG_TOKENS
        if too_long.any():
            fault = f"is past this kernel's limit of {APG_TOKENS:,} tokens. Split its sentence."
            raise PairError(int(np.argmax(too_long)), fault)
        most_features = (2 * tokens + edges) ** 2 + (2 * tokens) ** 2
        graphs = graph_of(columns)
        hashes = string_hashes(parses.strings)

        def extracted(pairs: Ints, with_origins: bool) -> tuple[Ints, Output]:
            room = most_features[pairs].sum()  # pages that stay unused take no memory
            origins = np.empty((room if with_origins else 0, 4), np.int32)
            out = Output(np.empty(room, np.uint64), np.empty(room), origins)
            return extract(columns, graphs, pairs, hashes, out), out

        def label_name(zone: int, symbol: int) -> str:
            return ZONES[zone] + symbol_name(symbol, parses.strings)

        def vectorize(pairs: Ints) -> Run:
            def names(entries: Ints) -> list[str]:
                origins = extracted(pairs, with_origins=True)[1].origins[entries].tolist()
                return [f"{label_name(*row[:2])} … {label_name(*row[2:])}" for row in origins]

            starts, out = extracted(pairs, with_origins=False)
            return Run(
                Vectors(starts, out.keys[: starts[-1]].copy(), out.values[: starts[-1]].copy()),
                names,
            )

        return vectorize
