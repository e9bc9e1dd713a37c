"""The subset tree kernel (Collins and Duffy 2002)."""

from dataclasses import dataclass

from pipeline.kernels.engines.convolution import Convolution


@dataclass(frozen=True, kw_only=True)
class SubsetTree(Convolution):
    """Counts the shared fragments that never break a production."""

    name = "sst"
    by_production = True
