"""The SVM and multiple kernel learning as a scikit-learn estimator."""

import functools
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from pipeline.arrays import Array, Floats, Ints
from pipeline.errors import InputError
from pipeline.learn.matrices import check_gram
from pipeline.learn.method import Targets, warn_unconverged
from pipeline.learn.stack import GramSource, build_stack
from pipeline.learn.svm.methods import (
    AlignmentBased,
    BlockNorm,
    MatrixMethod,
    RuleBased,
    SingleKernel,
)

MATRIX_METHODS = {m.name: m for m in (SingleKernel, RuleBased, AlignmentBased, BlockNorm)}
REAL = [np.float64, np.float32]


def numbered_classes(y: Array) -> tuple[Array, Ints]:
    """Give the sorted classes, and each row's index among them."""
    check_classification_targets(y)
    classes, numbers = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise InputError(f"y has one class, {classes[0]}. Give rows of two classes or more.")
    return classes, numbers


def signed_labels(y: Array) -> tuple[Array, Ints]:
    """Give the two classes, and the labels as ±1. The class that sorts last is the positive one."""
    kind = type_of_target(y, input_name="y", raise_unknown=True)
    if kind != "binary":
        raise InputError(f"Only binary classification is supported. The target is {kind}.")
    classes, numbers = numbered_classes(y)
    return classes, 2 * numbers - 1


def by_kernel(X: Floats) -> Floats:
    """View X as (kernels, rows, training rows)."""
    if X.ndim > 3 or 0 in X.shape:
        raise InputError(f"X has the shape {X.shape}. Give (rows, training rows, kernels).")
    return np.moveaxis(np.atleast_3d(X), 2, 0)


class MKLClassifier(ClassifierMixin, BaseEstimator):
    """An SVM on a learned or fixed combination of precomputed kernels.

    X has the shape (rows, training rows, kernels), as from `np.dstack`, or is one matrix. With
    more than two classes, each is learned against the rest, and each fitted attribute but
    `support_`, `scales_` and `repaired_` gains a first axis with one entry a class.

    Parameters
    ----------
    method : {"svm", "rbmkl", "abmkl", "bmkl"}
        One kernel alone, or rule-based, alignment-based or block-norm multiple kernel learning.
    C : float
        The cost of an error.
    j : float
        Errors on positives cost `j * C`.
    rule : {"mean", "product"}
        How rbmkl combines the kernels.
    p, gap, max_rounds : float, float, int
        For bmkl: the norm of the kernel weights, the relative duality gap at which it stops, and
        the most rounds that it may take.
    max_steps : int
        The most steps that the SVM's solver may take.
    repair : bool
        Whether to clip the negative eigenvalues of an indefinite kernel.
    assume_psd : bool
        Whether to skip the test for indefinite kernels.
    scale : bool
        Whether to bring the kernels to a common scale. It leaves a normalised kernel as it is.

    Attributes
    ----------
    weights_ : ndarray or None
        The weights of the scaled kernels; None for a product.
    scales_ : ndarray
        The number by which each kernel was divided.
    dual_coef_, intercept_ : ndarray, float
        y·α for each training row, and the bias.
    support_ : ndarray
        The training rows with a coefficient.
    objective_, gap_ : float
        The objective, and for bmkl the duality gap.
    repaired_ : list of int
        The kernels that were repaired.

    Examples
    --------
    >>> X = np.dstack([made.load() for made in pipeline.gram("sample", ["sl", "kbsps"])])
    >>> y = pipeline.load("sample").rows.labels
    >>> model = MKLClassifier("bmkl", C=10).fit(X[:150, :150], y[:150])
    >>> model.predict(X[150:, :150])
    """

    def __init__(
        self,
        method: str = "bmkl",
        *,
        C: float = 1.0,
        j: float = 2.0,
        rule: str = "mean",
        p: float = 1.0,
        gap: float = 1e-3,
        max_rounds: int = 500,
        max_steps: int = 10_000_000,
        repair: bool = True,
        assume_psd: bool = False,
        scale: bool = True,
    ) -> None:
        self.method = method
        self.C = C
        self.j = j
        self.rule = rule
        self.p = p
        self.gap = gap
        self.max_rounds = max_rounds
        self.max_steps = max_steps
        self.repair = repair
        self.assume_psd = assume_psd
        self.scale = scale

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = True
        tags.input_tags.three_d_array = True
        return tags

    def _checked_method(self) -> MatrixMethod:
        method_class = MATRIX_METHODS.get(str(self.method).lower())
        if method_class is None:
            choices = ", ".join(MATRIX_METHODS)
            raise InputError(f"There is no method named {self.method!r}. Choose from: {choices}.")
        parameters = self.get_params()
        shared = parameters.keys() & method_class.fields().keys()
        return method_class(**{name: parameters[name] for name in shared}).checked()

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit on the training rows' Gram matrices X and their classes y."""
        method = self._checked_method()
        values, labels = validate_data(self, X, y, dtype=REAL, allow_nd=True)
        self.classes_, numbers = numbered_classes(labels)
        sources = []
        for m, matrix in enumerate(by_kernel(values)):
            check_gram(matrix, f"Kernel {m}", len(labels))
            fill = functools.partial(np.copyto, src=matrix)
            sources.append(GramSource(f"number {m}", self.assume_psd, fill))
        if method.each_kernel and len(sources) > 1:
            raise InputError(f"svm takes one kernel, not {len(sources)}. Choose one, or use rbmkl.")
        rows = np.arange(len(labels))
        stack = build_stack(
            sources,
            len(rows),
            np.zeros_like(rows),
            method,
            repair=self.repair,
            dtype=values.dtype,
        )
        directions = stack.directions(rows)
        repaired = stack.repaired(directions)
        positives = [1] if len(self.classes_) == 2 else range(len(self.classes_))
        fits = [
            method.fit(repaired, Targets(numbers == k, np.ones(len(rows))), float(self.C), rows, 0)
            for k in positives
        ]
        if not all(fit.converged for fit in fits):
            warn_unconverged(f"{self.method} did not converge", method.advice)

        def by_class(entries: list[object]) -> object:
            return entries[0] if len(entries) == 1 or entries[0] is None else np.array(entries)

        self._expansions = [stack.expansion(fit, directions) for fit in fits]
        self._multiplies = stack.form == "product"
        self.n_kernels_ = len(sources)
        self.scales_ = np.array(stack.scales)
        self.repaired_ = list(stack.indefinite)
        self.weights_ = by_class([stack.kernel_weights(fit) for fit in fits])
        self.dual_coef_ = by_class([fit.coefficients for fit in fits])
        self.intercept_ = by_class([fit.bias.item() for fit in fits])
        self.objective_ = by_class([fit.figures["objective"] for fit in fits])
        self.gap_ = by_class([fit.figures.get("gap") for fit in fits])
        self.support_ = np.flatnonzero(np.any([fit.coefficients for fit in fits], axis=0))
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Score rows from their kernel values against the training rows."""
        check_is_fitted(self)
        blocks = by_kernel(validate_data(self, X, dtype=REAL, allow_nd=True, reset=False))
        if len(blocks) != self.n_kernels_:
            raise InputError(f"X has {len(blocks)} kernels. Give the {self.n_kernels_} of `fit`.")
        scores = np.hstack([e.apply(blocks, self._multiplies) for e in self._expansions])
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> Array:
        """Give each row's class."""
        scores = self.decision_function(X)
        return self.classes_[
            (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
        ]
