"""`gram`: from data sets and kernels to Gram matrices in the cache."""

from collections.abc import Sequence

from pipeline.data.datasets import load, load_all
from pipeline.data.grams import Gram, check_dtype, check_fit, gram_of, read_kernels
from pipeline.runtime.arguments import Folder


def gram(
    names: str | Sequence[str] | None = None,
    kernels: str | Sequence[str] | None = None,
    *,
    against: str | None = None,
    dtype: str = "float32",
    device: str | None = None,
    cache: Folder = None,
) -> list[Gram]:
    """Each kernel's matrix on each named data set, or on all. Cached ones are not computed again.

    With `against`, the columns are those of that data set: test × train.
    """
    chosen = read_kernels(kernels, device)
    check_dtype(dtype)
    datasets = load_all(names, cache)
    other = None if against is None else load(against, cache=cache)
    for dataset in datasets:
        check_fit([dataset, other or dataset], chosen)
    return [gram_of(one, kernel, other, dtype) for one in datasets for kernel in chosen]
