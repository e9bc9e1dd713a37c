"""The cosine kernel on shortest paths (Erkan, Özgür and Radev 2007)."""

from dataclasses import dataclass

from pipeline.kernels.engines.feature_map import Extractor, FeatureMap
from pipeline.kernels.engines.path_labels import path_extractor
from pipeline.parsing.parses import Parses


@dataclass(frozen=True, kw_only=True)
class PathCosine(FeatureMap):
    """The cosine of the counts of a shortest path's labels."""

    name = "cosine"

    @property
    def needs(self) -> tuple[str, ...]:
        return ("dependencies",)

    @property
    def unit_groups(self) -> int:
        return 1

    def extractor(self, parses: Parses) -> Extractor:
        return path_extractor(parses)
