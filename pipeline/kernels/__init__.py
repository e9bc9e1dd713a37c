"""From parsed pairs to blocks of kernel values. A new kernel is one file and one line here."""

from pipeline.kernels.apg import AllPaths
from pipeline.kernels.cosine import PathCosine
from pipeline.kernels.edit import PathEdit
from pipeline.kernels.encoder import Encoder
from pipeline.kernels.kbsps import BandSpectrum
from pipeline.kernels.kernel import Kernel
from pipeline.kernels.numeric import Gaussian, Linear, Polynomial
from pipeline.kernels.pt import PartialTree
from pipeline.kernels.sl import ShallowLinguistic
from pipeline.kernels.spt import SpectrumTree
from pipeline.kernels.sst import SubsetTree
from pipeline.kernels.st import Subtree
from pipeline.specs import read_spec

KERNELS: dict[str, type[Kernel]] = {
    kernel.name: kernel
    for kernel in (
        ShallowLinguistic,
        Subtree,
        BandSpectrum,
        SubsetTree,
        PartialTree,
        SpectrumTree,
        PathCosine,
        PathEdit,
        AllPaths,
        Encoder,
        Linear,
        Gaussian,
        Polynomial,
    )
}


def read_kernel(spec: str) -> Kernel:
    return read_spec(spec, KERNELS, "kernel")
