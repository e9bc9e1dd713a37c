"""What every kernel provides.

A kernel is *bound* once, which fixes any state. It then *prepares* each data set, indexes one
prepared set as the columns (`against`), and fills the matrix a block of rows at a time. A model
file holds its `record` and `state`, from which it is `restored`.
"""

import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Self, TypeAlias

import numpy as np
from numpy.typing import DTypeLike
from typing_extensions import TypeVar

from pipeline.arrays import Array, Floats, Hashes, Json
from pipeline.errors import InputError
from pipeline.kernels.blocks import LANES, Fill, PairError
from pipeline.kernels.engines.features import Vectors
from pipeline.kernels.storing import ArrayStore, KernelRecord, NoStore
from pipeline.parsing.parses import Parses
from pipeline.registry import Registry
from pipeline.runtime.executor import on_threads, one_blas_thread
from pipeline.specs import Spec, Value
from pipeline.tables.table import Table

__all__ = ["KERNELS", "ArrayStore", "Fill", "Inputs", "Kernel", "KernelRecord", "PairError"]

Inputs: TypeAlias = Parses | Table

# What a kernel reads, and what it makes of that. Code that takes any kernel leaves both open.
Given = TypeVar("Given", bound=Inputs, default=Any)
Prepared = TypeVar("Prepared", default=Any)

KERNELS: Registry[type["Kernel"]] = Registry("kernel", "ppi_kernels.kernels")
BLOCK_VALUES = 2**19


@dataclass(frozen=True, kw_only=True)
class Kernel(Spec, Generic[Given, Prepared]):
    """The base class of all kernels.

    A subclass has a `name`, and defines `between`; or `against`, if it gains from indexing the
    columns. Its dataclass fields are its parameters. Defining it makes its name a valid spec.

    Attributes
    ----------
    name : str
        The kernel's name in specs.
    revision : int
        A part of the cache key. Raise it when the values change for a reason outside the code.
    ignore : tuple of str
        Variables that a user's code reads, but whose values are no part of the cache key.

    Examples
    --------
    >>> @dataclass(frozen=True, kw_only=True)
    ... class Gap(Kernel):
    ...     name = "gap"
    ...     gamma: float = 0.1
    ...
    ...     def between(self, rows, columns):
    ...         x, y = ([p.second[0] - p.first[-1] for p in pairs] for pairs in (rows, columns))
    ...         return np.exp(-self.gamma * np.subtract.outer(x, y) ** 2)
    >>> print(Gap(gamma=0.5))
    gap:gamma=0.5
    """

    revision: ClassVar[int] = 1
    ignore: ClassVar[tuple[str, ...]] = ()
    block_rows: ClassVar[int] = LANES  # the fewest rows that it fills efficiently
    keeps_vectors: ClassVar[bool] = False  # `prepare` is costly, and gives one row for each pair
    forks: ClassVar[bool] = True  # whether one process a core is the way to use all cores

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "name" in vars(cls) and not cls.is_built_in():
            KERNELS.add(cls.name, cls)

    @classmethod
    def is_built_in(cls) -> bool:
        """Tell the package's own kernels from those of users."""
        return str(cls.__module__).startswith("pipeline.kernels.")

    # What the kernel is

    @property
    def psd(self) -> bool:
        """Whether every Gram matrix is known to be positive semi-definite. If not, it is tested."""
        return False

    @property
    def needs(self) -> tuple[str, ...]:
        """What the inputs must have, such as "trees"."""
        return ("sentences",)

    @property
    def explicit(self) -> bool:
        """Whether it is the dot product of sparse features that it can list."""
        return False

    @functools.cached_property
    def code(self) -> str:
        """The digest of a user's code and of all that it uses. A built-in kernel has none."""
        if self.is_built_in():
            return ""
        from pipeline.kernels.plugins.shipping import digest_of_class

        return digest_of_class(type(self), self.ignore)

    @property
    def identity(self) -> dict[str, Json]:
        """What the values depend on, besides the parameters and the inputs."""
        identity: dict[str, Json] = {"name": self.name, "revision": self.revision, "psd": self.psd}
        if self.code:
            identity["code"] = self.code
        return identity

    @property
    def key_parameters(self) -> dict[str, Value]:
        """The parameters as cache keys hold them. One that is added later counts only if used."""
        return self.parameters

    @property
    def vectors_identity(self) -> dict[str, Json]:
        """What the result of `prepare` depends on, besides the inputs."""
        return {"spec": str(self), "kernel": self.identity}

    # Its state

    @property
    def needs_reference(self) -> bool:
        """Whether `bound` reads the training data."""
        return False

    def on_device(self, device: str | None) -> Self:
        """Return the kernel that runs on this PyTorch device, if it uses one."""
        return self

    def bound(self, store: ArrayStore, reference: Given | None) -> Self:
        """Return the kernel with its state fixed. One that is bound already returns itself."""
        return self

    def record(self) -> KernelRecord:
        """Describe the kernel for a model file."""
        return KernelRecord(
            str(self), self.parameters, self.name, self.revision, self.psd, code=self.code
        )

    def state(self) -> dict[str, Array]:
        """Return the arrays that `bound` fixed, for a model file."""
        return {}

    def restored(self, record: KernelRecord, state: Mapping[str, Array]) -> Self:
        """Return the kernel bound as it was when a model was trained."""
        return self

    def __reduce_ex__(self, protocol: Any) -> str | tuple[Any, ...]:
        """Send a user's class along with its instance, as a worker may be unable to import it."""
        if self.is_built_in():
            return super().__reduce_ex__(protocol)
        from pipeline.kernels.plugins.shipping import receive, shipment_of

        return receive, (shipment_of(type(self), self.code),), vars(self)

    # Its values

    def prepare(self, inputs: Given) -> Prepared:
        """Do all that depends on one data set alone. By default, list its pairs."""
        from pipeline.kernels.pair import pairs_of

        prepared: Any = list(pairs_of(inputs)) if isinstance(inputs, Parses) else inputs.values
        return prepared

    def between(self, rows: Prepared, columns: Prepared) -> Floats:
        """Return the kernel values of a slice of the prepared rows against all the columns."""
        raise InputError(f"The kernel {self.name} must define `between(self, rows, columns)`.")

    def against(self, columns: Prepared, dtype: DTypeLike) -> Callable[[Prepared], Fill]:
        """Index the columns once. Return a function that takes rows and gives their `Fill`."""

        def fill(rows: Any, first: int, out: Floats) -> None:
            values = np.asarray(self.between(rows[first : first + len(out)], columns))
            if values.shape != out.shape or values.dtype.kind not in "biuf":
                raise InputError(
                    f"`between` of the kernel {self} must give numbers in the shape {out.shape}, "
                    f"but gave {values.dtype} in the shape {values.shape}."
                )
            usable = (np.abs(values) <= np.finfo(np.float32).max).all(axis=1)
            if not usable.all():
                row = first + int(np.argmin(usable))
                raise PairError(row, "has a value that is NaN or too large. Check `between`.")
            out[:] = values

        return lambda rows: functools.partial(fill, rows)

    def compare(self, rows: Prepared, columns: Prepared, dtype: DTypeLike) -> Fill:
        """Return the `Fill` of one set of prepared rows against prepared columns."""
        return self.against(columns, dtype)(rows)

    def explain(self, inputs: Given, row: int) -> dict[str, float]:
        """Say what the kernel sees of one row, by readable name."""
        return {}

    def matrix(
        self, rows: Given, columns: Given | None = None, dtype: DTypeLike = np.float32
    ) -> Floats:
        """Compute a whole Gram matrix in memory, without the cache.

        Parameters
        ----------
        rows, columns : Parses or Table
            The `inputs` of data sets. Without `columns`, the matrix is square.
        dtype : float32 or float64
        """
        columns = rows if columns is None else columns
        kernel = self.bound(NoStore(), columns)
        prepared_columns = kernel.prepare(columns)
        prepared_rows = prepared_columns if rows is columns else kernel.prepare(rows)
        fill = kernel.compare(prepared_rows, prepared_columns, dtype)
        return np.concatenate(list(kernel.blocks(fill, (len(rows), len(columns)), dtype)))

    def block_starts(self, shape: tuple[int, int], first: int = 0) -> range:
        """Return the first row of each block of a matrix, from row `first` on."""
        height = BLOCK_VALUES // max(shape[1], 1) // LANES * LANES
        return range(first, shape[0], max(self.block_rows, height))

    def blocks(
        self, fill: Fill, shape: tuple[int, int], dtype: DTypeLike, starts: range | None = None
    ) -> Iterator[Floats]:
        """Yield whole rows in order, using all cores. No value depends on the number of threads."""
        starts = self.block_starts(shape) if starts is None else starts

        def block(first: int) -> Floats:
            out = np.empty((min(starts.step, shape[0] - first), shape[1]), dtype)
            # Not around the loop: a caller that stops early would keep BLAS limited.
            with one_blas_thread():
                fill(first, out)
            return out

        return on_threads(block, starts)

    # Its features, if it is explicit

    def feature_runs(self, inputs: Given) -> Iterator[Vectors]:
        """Yield the features of consecutive rows, in chunks of a bounded size."""
        raise self.not_explicit()

    def projector(self, keys: Hashes, weights: Floats) -> Callable[[Given], Floats]:
        """Return a function that multiplies rows' features by `weights[key, output]`."""
        raise self.not_explicit()

    def named_features(self, inputs: Given) -> tuple[Vectors, dict[int, str]]:
        """Return the features of all rows, and the readable name of each key."""
        raise self.not_explicit()

    def not_explicit(self) -> InputError:
        """Make the error for a kernel that is asked for features that it does not have."""
        return InputError(f"The kernel {self} has no sparse features.")
