"""The semiparametric kernel machine of Liu, Lin and Ghosh (2007)."""

from typing import Any, Self

import numpy as np
from scipy import integrate, linalg, optimize
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from pipeline.arrays import Floats
from pipeline.errors import InputError
from pipeline.learn.raw_features import KernelInputs, typical_distance

LOG_RATIOS = np.linspace(-16, 16, 65)  # of τ / σ², in units of the mean eigenvalue


def reml(eigenvalues: Floats, contrasts: Floats) -> tuple[float, float]:
    """τ and σ² for independent contrasts with the variances σ² + τ · eigenvalue."""
    unit, squares = eigenvalues.mean() or np.inf, contrasts**2

    def deviance(log_ratio: float) -> float:
        spread = 1 + np.exp(log_ratio) * eigenvalues / unit
        return len(squares) * np.log(np.mean(squares / spread)) + np.log(spread).sum()

    start = min(LOG_RATIOS, key=deviance)  # there may be several minima
    best = optimize.minimize_scalar(
        deviance, bounds=(start - 0.5, start + 0.5), options={"xatol": 1e-8}
    )
    ratio = np.exp(best.x) / unit if best.fun < deviance(-np.inf) - 1e-9 else 0.0
    variance = np.mean(squares / (1 + ratio * eigenvalues))
    return float(ratio * variance), float(variance)


def exceeds_zero(weights: Floats) -> float:
    """P(Σ weight · χ²₁ > 0), by inverting the moment generating function through its saddle point.

    Unlike Imhof's path, that one keeps its relative accuracy far into the tail.
    """
    if weights.max() <= 0 or weights.min() >= 0:
        return float(weights.min() >= 0)
    if weights.sum() > 0:
        return 1 - exceeds_zero(-weights)
    weights = weights / weights.max()

    def log_integrand(s: Any) -> Any:
        return -np.log(1 - 2 * s * weights).sum() / 2 - np.log(s)

    saddle = optimize.minimize_scalar(log_integrand, bounds=(0, 0.5), options={"xatol": 1e-9})
    area, _ = integrate.quad(
        lambda t: np.exp(log_integrand(saddle.x * (1 + 1j * t)) - saddle.fun).real,
        0,
        np.inf,
        epsabs=1e-7,
        epsrel=1e-6,
        limit=200,
    )
    return float(np.exp(saddle.fun) * saddle.x * area / np.pi)


class KernelMachineRegressor(RegressorMixin, BaseEstimator):
    """y = Zβ + h + ε, with h ~ N(0, τK) and ε ~ N(0, σ²I).

    X gives K: `kernel` is "gaussian" (`theta` defaults to the median squared distance), "linear",
    "polynomial" (`degree`) or "precomputed". Z is an intercept, the columns of X that `covariates`
    numbers, which K then leaves out, and any `covariates` array given to `fit` and `predict`.

    Fitted attributes: `tau_` and `sigma2_` by REML; `intercept_` and `coef_` by GLS, with
    `intercept_se_` and `coef_se_`; the BLUP `h_` with `h_se_`; and the score test of τ = 0, as
    `score_statistic_` (rᵀKr / 2σ̂²) and its exact `p_value_`.
    """

    def __init__(
        self,
        kernel: str = "gaussian",
        *,
        theta: float | None = None,
        degree: int = 2,
        covariates: Any = None,
    ) -> None:
        self.kernel, self.theta, self.degree, self.covariates = kernel, theta, degree, covariates

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags

    def split(self, X: Floats, covariates: Any) -> tuple[Floats, Floats]:
        """What goes into K, and Z."""
        columns = [] if self.covariates is None else list(self.covariates)
        if columns and (self.kernel == "precomputed" or not set(columns) < set(range(X.shape[1]))):
            raise InputError("`covariates` must number some, not all, of the raw feature columns.")
        given = X[:, :0] if covariates is None else check_array(covariates, ensure_2d=False)
        if len(given) != len(X):
            raise InputError(f"There are {len(given)} rows of covariates. Give all {len(X)}.")
        return np.delete(X, columns, axis=1), np.column_stack(
            (np.ones(len(X)), X[:, columns], given)
        )

    def fit(self, X: Any, y: Any, covariates: Any = None) -> Self:
        X, y = validate_data(self, X, y, dtype=float, y_numeric=True, ensure_min_samples=3)
        X, Z = self.split(X, covariates)
        if (self.theta is not None and not self.theta > 0) or self.degree != max(
            1, int(self.degree)
        ):
            raise InputError("theta must be positive, and degree a whole number from 1.")
        null_space = linalg.null_space((Z / (np.linalg.norm(Z, axis=0) + 1e-300)).T)
        if null_space.shape[1] != len(y) - Z.shape[1] or null_space.shape[1] < 2:
            raise InputError("The covariates are collinear, constant or too many. Drop some.")
        self.inputs_ = KernelInputs(self.kernel, X)
        self.theta_ = (
            (self.theta or typical_distance(X)) if self.kernel == "gaussian" else self.degree
        )
        K = self.inputs_.against(X, self.theta_)

        eigenvalues, vectors = np.linalg.eigh(null_space.T @ K @ null_space)
        eigenvalues[eigenvalues < 1e-12 * np.trace(K)] = 0
        basis = null_space @ vectors
        contrasts = basis.T @ y
        if np.linalg.norm(contrasts) <= 1e-12 * np.linalg.norm(y):  # Z alone fits y exactly
            self.tau_, self.sigma2_, self.score_statistic_, self.p_value_ = 0.0, 0.0, 0.0, 1.0
        else:
            self.tau_, self.sigma2_ = reml(eigenvalues, contrasts)
            ratio = eigenvalues @ contrasts**2 / (contrasts @ contrasts)
            self.score_statistic_ = float(len(contrasts) * ratio / 2)
            flat = np.ptp(eigenvalues) <= 1e-9 * eigenvalues.max()  # K says nothing that ε does not
            self.p_value_ = 1.0 if flat else exceeds_zero(eigenvalues - ratio)

        # With P = V⁻¹ − V⁻¹Z(ZᵀV⁻¹Z)⁻¹ZᵀV⁻¹, which is diagonal in this basis: y = Zβ̂ + VPy.
        P = basis / ((self.sigma2_ or np.inf) + self.tau_ * eigenvalues) @ basis.T
        G = self.tau_ * K
        V, left_inverse = G + self.sigma2_ * np.eye(len(y)), np.linalg.pinv(Z)
        beta, LV = left_inverse @ (y - V @ (P @ y)), left_inverse @ V
        errors = np.sqrt(np.diag(LV @ left_inverse.T - LV @ P @ LV.T).clip(0))
        self.intercept_, self.coef_ = float(beta[0]), beta[1:]
        self.intercept_se_, self.coef_se_ = float(errors[0]), errors[1:]
        self.dual_coef_ = self.tau_ * (P @ y)
        self.h_ = K @ self.dual_coef_
        self.h_se_ = np.sqrt((G.diagonal() - (G @ P * G).sum(axis=1)).clip(0))
        return self

    def predict(self, X: Any, covariates: Any = None) -> Floats:
        check_is_fitted(self)
        X, Z = self.split(validate_data(self, X, dtype=float, reset=False), covariates)
        if Z.shape[1] != len(self.coef_) + 1:
            raise InputError(f"`fit` had {len(self.coef_)} covariates. Give the same here.")
        return (
            self.intercept_
            + Z[:, 1:] @ self.coef_
            + self.inputs_.against(X, self.theta_) @ self.dual_coef_
        )
