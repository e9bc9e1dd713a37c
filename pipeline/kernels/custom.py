"""`@feature_kernel`, which turns a user's function of a pair into a kernel."""

import functools
import numbers
import reprlib
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar, SupportsFloat, TypeAlias, TypeVar, overload

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.errors import InputError
from pipeline.kernels.blocks import PairError
from pipeline.kernels.engines.explicit import ExplicitKernel, Run, Vectorizer
from pipeline.kernels.engines.features import Vectors
from pipeline.kernels.engines.named import run_of
from pipeline.kernels.pair import PairMaker, ParsedPair
from pipeline.kernels.structure.symbols import string_hashes
from pipeline.parsing.parses import Parses
from pipeline.runtime.arguments import listed

FeatureFunction: TypeAlias = Callable[[ParsedPair], object]
Function = TypeVar("Function", bound=FeatureFunction)
Result = TypeVar("Result")

LARGEST = 1e15  # a sum of products of such values still fits in float32
FORMS = "Return a dict from features to numbers, or a one-dimensional array of numbers."


class BadFeatures(Exception):
    """The function's result for a pair cannot be used. The message follows the pair's name."""


def plain_feature(feature: object) -> object:
    """Reduce a feature to built-in values, whose spelling is the same in every process."""
    if isinstance(feature, tuple):
        return tuple(map(plain_feature, feature))
    if isinstance(feature, np.generic):
        return feature.item()
    if feature is None or isinstance(feature, str | int | float):
        return feature
    raise BadFeatures(f"has the feature {feature!r}. Use a string, a number or a tuple of those.")


def feature_name(feature: object) -> str:
    """Spell a feature so that no other has the same name: `"1"` stays `1`, and `1` is `<1>`."""
    if isinstance(feature, str) and not feature.startswith("<"):
        return str(feature)
    return f"<{plain_feature(feature)!r}>"


def is_usable(value: object) -> bool:
    """Tell whether a value is a number of a size that the product can handle. NaN is not."""
    try:
        return isinstance(value, float | numbers.Real | np.bool_) and abs(float(value)) <= LARGEST
    except OverflowError:
        return False


def sparse_features(result: Mapping[object, SupportsFloat]) -> dict[str, float]:
    """Check a dict of features, and name each."""
    features = {}
    for feature, value in result.items():
        if not is_usable(value):
            raise BadFeatures(
                f"has the value {reprlib.repr(value)} for the feature {feature!r}. "
                f"Use a finite number of at most {LARGEST:g}."
            )
        if value:
            features[feature_name(feature)] = float(value)
    return features


def dense_features(result: object) -> Floats:
    """Check a vector of features."""
    try:
        vector = np.array(result)  # a copy, as the function may fill the same array again
    except (TypeError, ValueError, RuntimeError):
        raise BadFeatures(f"gives a {type(result).__name__} that is no vector. {FORMS}") from None
    if vector.dtype.kind not in "biuf":
        raise BadFeatures(f"gives {reprlib.repr(result)}. {FORMS}")
    if vector.ndim != 1 or not vector.size:
        raise BadFeatures(f"gives numbers in the shape {vector.shape}. {FORMS}")
    vector = vector.astype(np.float64)
    usable = np.abs(vector) <= LARGEST
    if not usable.all():
        index = int(np.argmin(usable))
        raise BadFeatures(
            f"has the value {vector[index]} at index {index}. "
            f"Use a finite number of at most {LARGEST:g}."
        )
    return vector


def dense_run(vectors: list[Floats]) -> Run:
    """Pack vectors of one length. A feature is named by its index."""
    width = len(vectors[0])
    names = [feature_name(index) for index in range(width)]
    starts = np.arange(len(vectors) + 1) * width
    keys = np.tile(string_hashes(names), len(vectors))
    packed = Vectors(starts, keys, np.concatenate(vectors))
    return Run(packed, lambda entries: [names[entry % width] for entry in entries.tolist()])


class FunctionCaller:
    """Calls a user's function on the pairs of one data set, and checks what it gives."""

    def __init__(self, function: FeatureFunction, parses: Parses) -> None:
        self.function = function
        self.pair_of = PairMaker(parses)
        self.form: str | None = None  # of the first result, which all others must share

    def features_of(self, row: int) -> dict[str, float] | Floats:
        pair = self.pair_of(row)
        try:
            result = self.function(pair)
        except Exception as error:  # the user's code may raise anything
            frames = traceback.extract_tb(error.__traceback__)
            frame = frames[min(1, len(frames) - 1)]  # the function's own line
            fault = f"{type(error).__name__} at {frame.filename}:{frame.lineno}: {error}"
            raise PairError(row, f"raises {fault}") from error
        try:
            features = (
                sparse_features(result) if isinstance(result, Mapping) else dense_features(result)
            )
        except BadFeatures as error:
            raise PairError(row, str(error)) from None
        form = "a dict" if isinstance(features, dict) else f"a vector of length {len(features)}"
        self.form = self.form or form
        if form != self.form:
            raise PairError(row, f"gives {form}, but an earlier pair {self.form}. Keep to one.")
        return features

    def __call__(self, pairs: Ints) -> Run:
        results = [self.features_of(row) for row in pairs.tolist()]
        vectors = [result for result in results if isinstance(result, np.ndarray)]
        if vectors:
            return dense_run(vectors)
        return run_of([result for result in results if isinstance(result, dict)])


@dataclass(frozen=True, kw_only=True)
class FunctionKernel(ExplicitKernel):
    """The dot product of what a function gives. `feature_kernel` makes a subclass for each."""

    function: ClassVar[FeatureFunction]

    def vectorizer(self, parses: Parses) -> Vectorizer:
        return FunctionCaller(type(self).function, parses)

    def map_runs(self, work: Callable[[Ints], Result], runs: list[Ints]) -> Iterator[Result]:
        """Stay on one thread: Python code gains nothing from more, and may not be safe on them."""
        return map(work, runs)


@overload
def feature_kernel(function: Function, /) -> Function: ...
@overload
def feature_kernel(
    *,
    name: str | None = None,
    normalize: bool = True,
    revision: int = 1,
    ignore: Iterable[str] = (),
) -> Callable[[Function], Function]: ...
def feature_kernel(
    function: FeatureFunction | None = None,
    /,
    *,
    name: str | None = None,
    normalize: bool = True,
    revision: int = 1,
    ignore: Iterable[str] = (),
) -> Callable[..., object]:
    """Turn a function of a pair into a kernel: the dot product of the features that it returns.

    The function itself, or its name as a spec, then works wherever a built-in kernel does.
    Editing it, or a helper or constant that it uses, gives its matrices new cache entries.

    Parameters
    ----------
    function : callable
        It takes a `ParsedPair`, and returns a dict from features to numbers, or a vector.
    name : str, optional
        The kernel's name in specs. The default is the function's name.
    normalize : bool, default True
        Whether each pair's features are scaled to length 1, unless the spec says otherwise.
    revision : int, default 1
        Raise it when the values change for a reason outside the code, such as a file's content.
    ignore : list of str
        Variables that the function reads, but whose values are no part of the cache key.

    Returns
    -------
    callable
        The same function. Its attribute `kernel` is the `Kernel` class that was made for it.

    Examples
    --------
    >>> @feature_kernel
    ... def between(pair):
    ...     return {word: 1.0 for word in pair.words[pair.first[-1] + 1 : pair.second[0]]}
    >>> print(between.kernel(normalize=False))
    between:normalize=false
    """
    if function is None:
        return functools.partial(
            feature_kernel, name=name, normalize=normalize, revision=revision, ignore=ignore
        )
    if not callable(function):
        raise InputError("Put @feature_kernel above a function, and give any options by keyword.")
    name = name or getattr(function, "__name__", "")
    members = {
        "__module__": getattr(function, "__module__", None) or "__main__",
        "__doc__": function.__doc__ or "The dot product of a user's features.",
        "__annotations__": {"normalize": bool},
        "name": name,
        "function": staticmethod(function),
        "normalize": bool(normalize),
        "revision": revision,
        "ignore": tuple(listed(ignore)),
    }
    kernel_class = type(str(name), (FunctionKernel,), members)
    function.kernel = dataclass(frozen=True, kw_only=True)(kernel_class)  # type: ignore[attr-defined]
    return function
