"""The Bayesian kernel machine as a scikit-learn estimator."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from pipeline.arrays import Floats
from pipeline.learn.bayes.links import probabilities
from pipeline.learn.bayes.method import Bayes
from pipeline.learn.bayes.posterior import Diagnostics, diagnose
from pipeline.learn.classifier import signed_labels
from pipeline.learn.raw_features import KernelInputs, typical_distance
from pipeline.specs import read_spec

WIDTHS = np.linspace(0.2, 4, 20)  # theta's grid, in median squared distances
DEGREES = (1, 2, 3)
SETTINGS = ("likelihood", "shrinkage", "chains", "warmup", "draws", "thin", "rank")


class BayesianKernelClassifier(ClassifierMixin, BaseEstimator):
    """Posterior predictive probabilities from a kernel machine.

    `likelihood` is "logistic" or "svm", and `shrinkage` "single" or "multiple". `kernel` is
    "precomputed", "linear", or "gaussian" or "polynomial", whose parameter is sampled too.

    Fitted attributes: `rhat_` and `ess_` (the worst, on the training rows), `log_cpo_` (each
    training row's log cross-validation predictive density; of two models, prefer the larger sum),
    `theta_` (the kernel parameter's draws) and `posterior_`.
    """

    def __init__(
        self,
        likelihood: str = Bayes.likelihood,
        shrinkage: str = Bayes.shrinkage,
        kernel: str = "gaussian",
        *,
        chains: int = Bayes.chains,
        warmup: int = Bayes.warmup,
        draws: int = Bayes.draws,
        thin: int = Bayes.thin,
        rank: int = Bayes.rank,
        random_state: Any = None,
    ) -> None:
        self.likelihood, self.shrinkage, self.kernel = likelihood, shrinkage, kernel
        self.chains, self.warmup, self.draws, self.thin, self.rank = (
            chains,
            warmup,
            draws,
            thin,
            rank,
        )
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        spec = "bayes:" + ",".join(f"{key}={getattr(self, key)}" for key in SETTINGS)
        method = self.method_ = read_spec(spec, {"bayes": Bayes}, "method")
        X, y = validate_data(self, X, y, dtype=float)
        self.classes_, labels = signed_labels(y)
        self.inputs_ = KernelInputs(self.kernel, X)
        grids = {
            "gaussian": lambda: WIDTHS * typical_distance(X),
            "polynomial": lambda: np.array(DEGREES),
        }
        self.grid_ = grids.get(self.kernel, lambda: np.ones(1))()
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        with threadpool_limits(1):  # a seed then fixes the result on any number of cores
            designs = [method.design(self.inputs_.against(X, theta)) for theta in self.grid_]
            self.posterior_ = method.sample(designs, labels, rng)
        self.rhat_, self.ess_ = self.posterior_.diagnostics
        self.log_cpo_, self.theta_ = self.posterior_.log_cpo, self.grid_[self.posterior_.theta]
        if not self.posterior_.diagnostics.good:
            figures = f"R-hat {self.rhat_:.3f}, effective sample size {self.ess_:.0f}"
            message = f"The chains did not converge ({figures}). Raise thin and warmup."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def predict_draws(self, X: Any) -> Floats:
        """The probability of the positive class, as (row, chain, draw)."""
        check_is_fitted(self)
        X, posterior = validate_data(self, X, dtype=float, reset=False), self.posterior_
        latent = np.empty((len(X), len(posterior.theta)))
        for t in np.unique(posterior.theta):
            own = posterior.theta == t
            latent[:, own] = self.inputs_.against(X, self.grid_[t]) @ posterior.coefficients[:, own]
        found = probabilities(latent + posterior.bias, posterior.noise, self.method_.likelihood)
        return found.clip(0, 1).reshape(len(X), posterior.chains, -1)

    def predict_proba(self, X: Any) -> Floats:
        positive = self.predict_draws(X).mean(axis=(1, 2))
        return np.column_stack((1 - positive, positive))

    def predict(self, X: Any) -> Any:
        positive = self.predict_proba(X)[:, 1] > 0.5
        return self.classes_[positive.astype(int)]

    def predict_interval(self, X: Any, level: float = 0.95) -> Floats:
        """The central credible interval of each row's probability, as (row, low and high)."""
        return np.quantile(self.predict_draws(X), [(1 - level) / 2, (1 + level) / 2], axis=(1, 2)).T

    def diagnose(self, X: Any) -> Diagnostics:
        """The worst R-hat and effective sample size of these rows' probabilities."""
        return diagnose(self.predict_draws(X))
