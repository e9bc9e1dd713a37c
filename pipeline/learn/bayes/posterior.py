"""Run the chains, keep their draws, and judge them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.learn.bayes.design import Design
from pipeline.learn.bayes.sampler import Sampler, problem_of
from pipeline.learn.bayes.state import Prior
from pipeline.specs import Spec, bounded

GOOD_RHAT, GOOD_ESS = 1.05, 100
WATCHED_ROWS = 200  # whose probabilities the diagnostics follow
DENSE_ROWS = 500  # above this, multiple shrinkage has one λ for each singular vector


class Diagnostics(NamedTuple):
    """Says whether the chains have converged.

    Attributes
    ----------
    rhat : float
        The largest rank-normalised split R-hat, which is near 1 if the chains agree.
    ess : float
        The smallest bulk effective sample size.

    Examples
    --------
    >>> from pipeline.learn import BayesianKernelClassifier
    >>> K = pipeline.gram("sample", "sl")[0].load()
    >>> y = pipeline.load("sample").rows.labels
    >>> model = BayesianKernelClassifier(kernel="precomputed", random_state=0).fit(K, y)
    >>> model.diagnose(K).good
    """

    rhat: float
    ess: float

    @property
    def good(self) -> bool:
        return self.rhat < GOOD_RHAT and self.ess >= GOOD_ESS


def diagnose(draws: Floats) -> Diagnostics:
    """Find the worst figures among draws of the shape (quantity, chain, draw)."""
    from arviz_stats.base import array_stats

    moving = draws[np.ptp(draws, axis=(1, 2)) > 0]
    if not len(moving):
        return Diagnostics(1.0, float(draws[0].size))
    with np.errstate(divide="ignore", invalid="ignore"):
        rhat = np.nan_to_num(array_stats.rhat(moving), nan=1, posinf=1e9)
        ess = array_stats.ess(moving)
    return Diagnostics(float(rhat.max()), float(np.nanmin(ess)))


class Draws(NamedTuple):
    """What the chains kept. The first two axes are chain and draw."""

    theta: Ints
    noise: Floats  # σ
    beta: Floats
    fits: Floats  # each training row's log likelihood

    def diagnostics(self) -> Diagnostics:
        """Judge σ, θ, the log likelihood, and that of evenly spaced rows."""
        spacing = math.ceil(self.fits.shape[2] / WATCHED_ROWS)
        rows = np.exp(np.moveaxis(self.fits[:, :, ::spacing], 2, 0))
        return diagnose(np.array([*rows, self.fits.sum(axis=2), self.noise, self.theta]))


@dataclass(frozen=True)
class Posterior:
    """The draws of a Bayesian kernel machine. They lie along the last axis, chain after chain.

    Attributes
    ----------
    chains : int
    theta : ndarray of shape (draws,)
        The index of each draw's kernel parameter in its grid.
    coefficients : ndarray of shape (training rows, draws)
        They apply to plain kernel values.
    bias, noise : ndarray of shape (draws,)
        The intercept, and σ.
    log_cpo : ndarray of shape (training rows,)
        The log of Gelfand's cross-validation predictive density.
    trace : ndarray of shape (chains, draws of one chain)
        The log likelihood.
    diagnostics : Diagnostics

    Examples
    --------
    >>> from pipeline.learn import BayesianKernelClassifier
    >>> K = pipeline.gram("sample", "sl")[0].load()
    >>> y = pipeline.load("sample").rows.labels
    >>> model = BayesianKernelClassifier(kernel="precomputed", random_state=0).fit(K, y)
    >>> latent = K @ model.posterior_.coefficients + model.posterior_.bias
    """

    chains: int
    theta: Ints
    coefficients: Floats
    bias: Floats
    noise: Floats
    log_cpo: Floats
    trace: Floats
    diagnostics: Diagnostics


@dataclass(frozen=True, kw_only=True)
class Sampling(Spec):
    """The model, and how long to sample it. Each chain keeps `draws`, one in `thin` sweeps."""

    name = "bayes"
    likelihood: Literal["logistic", "svm"] = "logistic"
    shrinkage: Literal["single", "multiple"] = "single"
    chains: int = bounded(4, 2, 1e4)
    warmup: int = bounded(100, 0, 1e9)
    draws: int = bounded(250, 4, 1e9)
    thin: int = bounded(2, 1)
    rank: int = bounded(1000, 1)

    def design(self, kernel: Floats) -> Design:
        """Make a kernel's design. Under single shrinkage, singular vectors give the same model."""
        is_dense = self.shrinkage == "multiple" and len(kernel) <= min(self.rank, DENSE_ROWS)
        return Design(kernel, None if is_dense else self.rank)

    def draw(self, designs: Sequence[Design], labels: Ints, rng: np.random.Generator) -> Draws:
        """Warm the chains up, and collect their draws."""
        problem = problem_of(designs, self.likelihood, Prior())
        sampler = Sampler(problem, labels, self.shrinkage, self.chains, rng)
        sampler.warm_up(self.warmup)
        shape = self.chains, self.draws
        chains = sampler.chains
        draws = Draws(
            theta=np.empty(shape, np.int64),
            noise=np.empty(shape),
            beta=np.empty((*shape, chains.beta.shape[1])),
            fits=np.empty((*shape, len(labels))),
        )
        for index in range(self.draws):
            sampler.run(self.thin)
            draws.theta[:, index] = chains.theta
            draws.noise[:, index] = np.sqrt(chains.variance)
            draws.beta[:, index] = chains.beta
            draws.fits[:, index] = chains.fits
        return draws

    def sample(
        self, designs: Sequence[Design], labels: Ints, rng: np.random.Generator
    ) -> Posterior:
        """Sample the posterior, given one design for each value of θ, and labels of ±1."""
        draws = self.draw(designs, labels, rng)
        theta = draws.theta.ravel()
        beta = np.concatenate(draws.beta)
        coefficients = np.empty((len(labels), len(theta)))
        bias = np.empty(len(theta))
        for index in np.unique(theta):
            chosen = theta == index
            coefficients[:, chosen], bias[chosen] = designs[index].on_kernel(beta[chosen])
        # With z integrated out, this harmonic mean has a far smaller variance than the paper's.
        log_cpo = math.log(len(theta)) - np.logaddexp.reduce(-np.concatenate(draws.fits))
        return Posterior(
            chains=self.chains,
            theta=theta,
            coefficients=coefficients,
            bias=bias,
            noise=draws.noise.ravel(),
            log_cpo=log_cpo,
            trace=draws.fits.sum(axis=2),
            diagnostics=draws.diagnostics(),
        )
