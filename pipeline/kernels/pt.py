"""The partial tree kernel (Moschitti 2006)."""

from dataclasses import dataclass

from pipeline.kernels.engines.convolution import Convolution
from pipeline.specs import bounded


@dataclass(frozen=True, kw_only=True)
class PartialTree(Convolution):
    """Counts the shared fragments in which a node keeps any subsequence of its children."""

    name = "pt"
    by_production = False
    mu: float = bounded(0.4, 1e-6, 1)
