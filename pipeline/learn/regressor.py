"""The semiparametric kernel machine of Liu, Lin and Ghosh (2007)."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from pipeline.arrays import Floats
from pipeline.errors import InputError
from pipeline.learn.raw_features import KernelInputs, typical_distance
from pipeline.learn.variance_components import Contrasts, reml, score_test


def contrast_basis(Z: Floats, K: Floats) -> tuple[Floats, Floats]:
    """Return the eigenvalues and eigenvectors of K within the space that Z does not reach."""
    null_space = linalg.null_space((Z / (np.linalg.norm(Z, axis=0) + 1e-300)).T)
    if null_space.shape[1] != len(Z) - Z.shape[1] or null_space.shape[1] < 2:
        raise InputError("The covariates are collinear, constant or too many. Drop some.")
    eigenvalues, vectors = np.linalg.eigh(null_space.T @ K @ null_space)
    eigenvalues[eigenvalues < 1e-12 * np.trace(K)] = 0
    return eigenvalues, null_space @ vectors


class KernelMachineRegressor(RegressorMixin, BaseEstimator):
    """A regression that is linear in some covariates, and a kernel machine in the features.

    The model is y = Zβ + h + ε, with h ~ N(0, τK) and ε ~ N(0, σ²I). Z holds an intercept and the
    covariates, and the other columns of X give K.

    Parameters
    ----------
    kernel : {"gaussian", "linear", "polynomial", "precomputed"}
    theta : float, optional
        The Gaussian kernel's width. By default the median squared distance between rows.
    degree : int
        The polynomial kernel's degree.
    covariates : list of int, optional
        The indices of the columns of X that belong to Z. `fit` and `predict` also take an array.

    Attributes
    ----------
    tau_, sigma2_ : float
        τ and σ², by restricted maximum likelihood.
    intercept_, intercept_se_ : float
        The intercept by generalised least squares, and its standard error.
    coef_, coef_se_ : ndarray of shape (covariates,)
        The same for the covariates.
    h_, h_se_ : ndarray of shape (training rows,)
        The best linear unbiased prediction of h, and its standard error.
    score_statistic_, p_value_ : float
        The score test of τ = 0: rᵀKr / 2σ̂² for the residuals r without h, and its exact p-value.

    Examples
    --------
    >>> age, gene = np.random.default_rng(0).normal(size=(2, 80))
    >>> model = KernelMachineRegressor().fit(gene[:, None], 2 * age + np.sin(gene), covariates=age)
    >>> round(float(model.coef_[0]), 1)
    2.0
    """

    def __init__(
        self,
        kernel: str = "gaussian",
        *,
        theta: float | None = None,
        degree: int = 2,
        covariates: Sequence[int] | None = None,
    ) -> None:
        self.kernel = kernel
        self.theta = theta
        self.degree = degree
        self.covariates = covariates

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, covariates: ArrayLike | None = None) -> Self:
        """Estimate the variances and the effects, and test whether h is needed.

        Parameters
        ----------
        X : array-like of shape (rows, features), or (rows, rows) if the kernel is precomputed
        y : array-like of shape (rows,)
        covariates : array-like of shape (rows,) or (rows, covariates), optional
        """
        rows, target = validate_data(self, X, y, dtype=float, y_numeric=True, ensure_min_samples=3)
        features, Z = self._split(rows, covariates)
        if self.theta is not None and not self.theta > 0:
            raise InputError(f"theta is {self.theta}. It must be positive.")
        if self.degree < 1 or self.degree != int(self.degree):
            raise InputError(f"degree is {self.degree}. It must be a whole number from 1.")
        self.inputs_ = KernelInputs(self.kernel, features)
        self.theta_: float = self.degree
        if self.kernel == "gaussian":
            self.theta_ = self.theta or typical_distance(features)
        K = self.inputs_.against(features, self.theta_)

        eigenvalues, basis = contrast_basis(Z, K)
        contrasts = Contrasts(basis.T @ target, eigenvalues)
        if np.linalg.norm(contrasts.values) <= 1e-12 * np.linalg.norm(target):  # Z fits y exactly
            self.tau_ = self.sigma2_ = self.score_statistic_ = 0.0
            self.p_value_ = 1.0
        else:
            self.tau_, self.sigma2_ = reml(contrasts)
            self.score_statistic_, self.p_value_ = score_test(contrasts)
        variances = (self.sigma2_ or np.inf) + self.tau_ * eigenvalues
        self._fit_effects(target, Z, K, basis / variances @ basis.T)
        return self

    def predict(self, X: ArrayLike, covariates: ArrayLike | None = None) -> Floats:
        """Return Zβ + h for new rows. Give `covariates` if `fit` had them."""
        check_is_fitted(self)
        features, Z = self._split(validate_data(self, X, dtype=float, reset=False), covariates)
        if Z.shape[1] != len(self.coef_) + 1:
            raise InputError(f"`fit` had {len(self.coef_)} covariates. Give the same here.")
        h = self.inputs_.against(features, self.theta_) @ self.dual_coef_
        return self.intercept_ + Z[:, 1:] @ self.coef_ + h

    def _split(self, X: Floats, covariates: ArrayLike | None) -> tuple[Floats, Floats]:
        """Return the columns that give K, and Z."""
        columns = [] if self.covariates is None else list(self.covariates)
        if columns and (self.kernel == "precomputed" or not set(columns) < set(range(X.shape[1]))):
            raise InputError("`covariates` must number some, not all, of the raw feature columns.")
        given = X[:, :0] if covariates is None else check_array(covariates, ensure_2d=False)
        if len(given) != len(X):
            raise InputError(f"There are {len(given)} rows of covariates. Give all {len(X)}.")
        Z = np.column_stack((np.ones(len(X)), X[:, columns], given))
        return np.delete(X, columns, axis=1), Z

    def _fit_effects(self, y: Floats, Z: Floats, K: Floats, P: Floats) -> None:
        """Estimate β and h, with their standard errors.

        With V the covariance of y, P is V⁻¹ − V⁻¹Z(ZᵀV⁻¹Z)⁻¹ZᵀV⁻¹, so that y = Zβ̂ + VPy.
        """
        G = self.tau_ * K  # the covariance of h
        V = G + self.sigma2_ * np.eye(len(y))
        L = np.linalg.pinv(Z)
        LV = L @ V
        beta = L @ y - LV @ (P @ y)
        errors = np.sqrt(np.diag(LV @ L.T - LV @ P @ LV.T).clip(0))
        self.intercept_ = float(beta[0])
        self.intercept_se_ = float(errors[0])
        self.coef_ = beta[1:]
        self.coef_se_ = errors[1:]
        self.dual_coef_ = self.tau_ * (P @ y)
        self.h_ = K @ self.dual_coef_
        self.h_se_ = np.sqrt((G.diagonal() - (G @ P * G).sum(axis=1)).clip(0))
