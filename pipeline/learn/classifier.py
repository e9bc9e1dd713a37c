"""The SVM and MKL as a scikit-learn estimator."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from pipeline.arrays import Floats, Ints
from pipeline.errors import InputError
from pipeline.learn.margin_methods import AlignmentBased, BlockNorm, RuleBased, SingleKernel
from pipeline.learn.matrices import check_gram, clipped, repair, to_repair
from pipeline.specs import read_spec

MARGIN_METHODS = {m.name: m for m in (SingleKernel, RuleBased, AlignmentBased, BlockNorm)}
REAL = [np.float64, np.float32]


def signed_labels(y: Any) -> tuple[Any, Ints]:
    """The two classes, and the labels as ±1. The class that sorts last is the positive one."""
    kind = type_of_target(y, input_name="y", raise_unknown=True)
    if kind != "binary":
        raise InputError(f"Only binary classification is supported. The target is {kind}.")
    classes, numbers = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise InputError(f"y has one class, {classes[0]}. Give rows of both classes.")
    return classes, 2 * numbers - 1


class MKLClassifier(ClassifierMixin, BaseEstimator):
    """An SVM on a learned or fixed combination of precomputed kernels.

    X has the shape (rows, training rows, kernels), as from `np.dstack`, or is one matrix.
    `method` is "svm", "rbmkl", "abmkl" or "bmkl". Errors on positives cost `j * C`. `rule` is
    rbmkl's; `p`, `gap` and `max_rounds` are bmkl's. `assume_psd` skips the test for indefinite
    kernels, and `repair=False` leaves them as they are.

    Fitted attributes: `weights_`, `dual_coef_` (y·α for each training row), `intercept_`,
    `support_`, `objective_`, `gap_` (bmkl only) and `repaired_` (the numbers of those kernels).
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
    ) -> None:
        self.method, self.C, self.j, self.rule, self.p, self.gap = method, C, j, rule, p, gap
        self.max_rounds, self.max_steps = max_rounds, max_steps
        self.repair, self.assume_psd = repair, assume_psd

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.three_d_array = True
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        own = {"rbmkl": ["rule"], "bmkl": ["p", "gap", "max_rounds"]}.get(self.method, [])
        settings = ",".join(f"{key}={getattr(self, key)}" for key in ("C", "j", "max_steps", *own))
        method = read_spec(f"{self.method}:{settings}", MARGIN_METHODS, "method")
        X, y = validate_data(self, X, y, dtype=REAL, allow_nd=True)
        self.classes_, labels = signed_labels(y)
        stack = np.ascontiguousarray(stacked(X))
        for number, matrix in enumerate(stack):
            check_gram(matrix, f"Kernel {number}", len(y))
        if method.each_kernel and len(stack) > 1:
            raise InputError(f"svm takes one kernel, not {len(stack)}. Choose one, or use rbmkl.")
        self.n_kernels_, names = len(stack), [f"kernel {m}" for m in range(len(stack))]
        self.repaired_ = to_repair(stack, names, [self.assume_psd] * len(stack), self.repair)
        stack, self.directions_ = repair(stack, np.arange(len(y)), self.repaired_)
        fit = next(method.path(method.inputs(stack), labels, [float(self.C)]))
        if not fit.converged:
            message = f"{self.method} did not converge. {method.advice}"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        self.weights_, self.dual_coef_, self.intercept_ = fit.weights, fit.coefficients, fit.bias
        self.objective_, self.gap_ = fit.settings["objective"], fit.settings.get("gap")
        self.support_ = np.flatnonzero(fit.coefficients)
        return self

    def decision_function(self, X: Any) -> Floats:
        check_is_fitted(self)
        blocks = list(stacked(validate_data(self, X, dtype=REAL, allow_nd=True, reset=False)))
        if len(blocks) != self.n_kernels_:
            raise InputError(f"X has {len(blocks)} kernels. Give the {self.n_kernels_} of `fit`.")
        for m, directions in self.directions_.items():
            blocks[m] = clipped(blocks[m], directions)
        if self.weights_ is None:
            return np.prod(blocks, axis=0) @ self.dual_coef_ + self.intercept_
        return self.weights_ @ [block @ self.dual_coef_ for block in blocks] + self.intercept_

    def predict(self, X: Any) -> Any:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]


def stacked(X: Floats) -> Floats:
    if X.ndim > 3 or 0 in X.shape:
        raise InputError(f"X has the shape {X.shape}. Give (rows, training rows, kernels).")
    return np.moveaxis(np.atleast_3d(X), 2, 0)
