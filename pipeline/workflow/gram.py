"""`gram`: from data sets and kernels to Gram matrices in the cache."""

from collections.abc import Sequence

from pipeline.data.datasets import check_fit, load, load_all
from pipeline.data.grams import Gram, check_dtype, gram_of
from pipeline.kernels import KernelLike, read_kernels
from pipeline.runtime.arguments import Folder
from pipeline.runtime.records import Records


def gram(
    names: str | Sequence[str] | None = None,
    kernels: KernelLike | Sequence[KernelLike] | None = None,
    *,
    against: str | None = None,
    dtype: str = "float32",
    device: str | None = None,
    cache: Folder = None,
) -> Records[Gram]:
    """Compute each kernel's Gram matrix on each data set, unless the cache holds it intact.

    Parameters
    ----------
    names : str or list of str, optional
        The data sets. By default all in the cache.
    kernels : str, Kernel, function or a list of them
        Specs such as "kbsps:q_max=3", kernel objects, or functions under `@feature_kernel`.
    against : str, optional
        The data set of the columns, for a matrix of test rows and training columns.
    dtype : {"float32", "float64"}
        The precision of the values.
    device : str, optional
        For a kernel that runs on PyTorch, such as "cuda".
    cache : str or Path, optional
        The cache folder. By default $PIPELINE_CACHE, or else ./cache.

    Returns
    -------
    list of Gram
        One for each data set and kernel, which says where its files are.

    Examples
    --------
    >>> [made] = pipeline.gram("sample", "kbsps:q_max=3")
    >>> matrix = made.load()
    """
    chosen = read_kernels(kernels, device)
    check_dtype(dtype)
    datasets = load_all(names, cache)
    columns = None if against is None else load(against, cache=cache)
    for rows in datasets:
        check_fit([rows] if columns is None else [rows, columns], chosen)
    return Records(gram_of(rows, kernel, columns, dtype) for rows in datasets for kernel in chosen)
