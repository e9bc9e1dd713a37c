"""From parsed pairs to blocks of kernel values. A new kernel is one file and one line here."""

from pipeline.kernels.apg import AllPaths
from pipeline.kernels.cosine import PathCosine
from pipeline.kernels.cues import Cues
from pipeline.kernels.custom import feature_kernel
from pipeline.kernels.edit import PathEdit
from pipeline.kernels.encoder import Encoder
from pipeline.kernels.kbsps import BandSpectrum
from pipeline.kernels.kernel import KERNELS, ArrayStore, Inputs, Kernel, KernelRecord, PairError
from pipeline.kernels.lookup import KernelLike, load_code, read_kernel, read_kernels, restore_kernel
from pipeline.kernels.mentions import Mentions
from pipeline.kernels.numeric import Gaussian, Linear, Polynomial
from pipeline.kernels.pt import PartialTree
from pipeline.kernels.sl import ShallowLinguistic
from pipeline.kernels.spt import SpectrumTree
from pipeline.kernels.sst import SubsetTree
from pipeline.kernels.st import Subtree
from pipeline.kernels.subword import Subword

__all__ = [
    "KERNELS",
    "ArrayStore",
    "Inputs",
    "Kernel",
    "KernelLike",
    "KernelRecord",
    "PairError",
    "feature_kernel",
    "load_code",
    "read_kernel",
    "read_kernels",
    "restore_kernel",
]

BUILT_IN: tuple[type[Kernel], ...] = (
    ShallowLinguistic,
    Subtree,
    BandSpectrum,
    SubsetTree,
    PartialTree,
    SpectrumTree,
    PathCosine,
    PathEdit,
    AllPaths,
    Cues,
    Subword,
    Encoder,
    Mentions,
    Linear,
    Gaussian,
    Polynomial,
)
KERNELS.built_in.update({kernel.name: kernel for kernel in BUILT_IN})
