"""The Bayesian kernel machine as a scikit-learn estimator."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from pipeline.arrays import Array, Floats
from pipeline.errors import InputError
from pipeline.learn.bayes.links import probabilities
from pipeline.learn.bayes.posterior import Diagnostics, Sampling, diagnose
from pipeline.learn.classifier import signed_labels
from pipeline.learn.raw_features import KernelInputs, typical_distance
from pipeline.runtime.executor import one_blas_thread

WIDTHS = np.linspace(0.2, 4, 20)  # theta's grid, in median squared distances
DEGREES = (1, 2, 3)


def parameter_grid(kernel: str, X: Floats) -> Floats:
    """List the values that the kernel's parameter may take. One without any has a dummy."""
    if kernel == "gaussian":
        return WIDTHS * typical_distance(X)
    return np.array(DEGREES) if kernel == "polynomial" else np.ones(1)


class BayesianKernelClassifier(ClassifierMixin, BaseEstimator):
    """A kernel machine for two classes that gives probabilities, and intervals for them.

    It samples the model of Mallick, Ghosh and Ghosh (2005) by Markov chain Monte Carlo.

    Parameters
    ----------
    likelihood : {"logistic", "svm"}
    shrinkage : {"single", "multiple"}
        Whether the coefficients share one prior precision, or each has its own.
    kernel : {"gaussian", "polynomial", "linear", "precomputed"}
        The Gaussian's theta and the polynomial's degree are sampled too.
    chains, warmup, draws, thin : int
        After `warmup` sweeps, each chain keeps `draws` draws, one in every `thin` sweeps.
    rank : int
        The coefficients are confined to this many singular vectors of the kernel matrix.
    random_state : int, RandomState or None
        An int fixes the result.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The second is the positive class.
    rhat_, ess_ : float
        The worst R-hat and effective sample size, on the training rows.
    log_cpo_ : ndarray of shape (training rows,)
        The log cross-validation predictive densities. Of two models, prefer the larger sum.
    theta_ : ndarray of shape (chains * draws,)
        The draws of the kernel's parameter.
    posterior_ : Posterior

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(40, 2))
    >>> model = BayesianKernelClassifier(random_state=0).fit(X, X[:, 0] > 0)
    >>> [[low, high]] = model.predict_interval([[0.5, 0.0]])
    """

    def __init__(
        self,
        likelihood: str = Sampling.likelihood,
        shrinkage: str = Sampling.shrinkage,
        kernel: str = "gaussian",
        *,
        chains: int = Sampling.chains,
        warmup: int = Sampling.warmup,
        draws: int = Sampling.draws,
        thin: int = Sampling.thin,
        rank: int = Sampling.rank,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.likelihood = likelihood
        self.shrinkage = shrinkage
        self.kernel = kernel
        self.chains = chains
        self.warmup = warmup
        self.draws = draws
        self.thin = thin
        self.rank = rank
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Sample the posterior.

        Parameters
        ----------
        X : array-like of shape (rows, features), or (rows, rows) if the kernel is precomputed
        y : array-like of shape (rows,)
        """
        settings = {name: getattr(self, name) for name in Sampling.fields()}
        sampling = self.method_ = Sampling(**settings).checked()
        rows, targets = validate_data(self, X, y, dtype=float)
        self.classes_, labels = signed_labels(targets)
        self.inputs_ = KernelInputs(self.kernel, rows)
        self.grid_ = parameter_grid(self.kernel, rows)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        with one_blas_thread():  # a seed then fixes the result on any number of cores
            designs = [sampling.design(self.inputs_.against(rows, theta)) for theta in self.grid_]
            self.posterior_ = sampling.sample(designs, labels, rng)
        self.rhat_, self.ess_ = self.posterior_.diagnostics
        self.log_cpo_ = self.posterior_.log_cpo
        self.theta_ = self.grid_[self.posterior_.theta]
        if not self.posterior_.diagnostics.good:
            figures = f"R-hat {self.rhat_:.3f}, effective sample size {self.ess_:.0f}"
            message = f"The chains did not converge ({figures}). Raise thin and warmup."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def predict_draws(self, X: ArrayLike) -> Floats:
        """Return each draw's probability of the positive class, as (row, chain, draw)."""
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=float, reset=False)
        posterior = self.posterior_
        latent = np.empty((len(rows), len(posterior.theta)))
        for index in np.unique(posterior.theta):
            chosen = posterior.theta == index
            kernel = self.inputs_.against(rows, self.grid_[index])
            latent[:, chosen] = kernel @ posterior.coefficients[:, chosen]
        chances = probabilities(latent + posterior.bias, posterior.noise, self.method_.likelihood)
        return chances.clip(0, 1).reshape(len(rows), posterior.chains, -1)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return the posterior predictive probabilities, as (row, class)."""
        positive = self.predict_draws(X).mean(axis=(1, 2))
        return np.column_stack((1 - positive, positive))

    def predict(self, X: ArrayLike) -> Array:
        """Return each row's more probable class."""
        is_positive = self.predict_proba(X)[:, 1] > 0.5
        return self.classes_[is_positive.astype(int)]

    def predict_interval(self, X: ArrayLike, level: float = 0.95) -> Floats:
        """Return the central credible interval of each row's probability, as (row, end)."""
        if not 0 < level < 1:
            raise InputError(f"level is {level}. Give a share between 0 and 1, such as 0.95.")
        ends = [(1 - level) / 2, (1 + level) / 2]
        return np.quantile(self.predict_draws(X), ends, axis=(1, 2)).T

    def diagnose(self, X: ArrayLike) -> Diagnostics:
        """Return the worst R-hat and effective sample size of these rows' probabilities."""
        return diagnose(self.predict_draws(X))
