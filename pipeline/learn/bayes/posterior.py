"""Run the chains, keep their draws, and judge them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.learn.bayes.design import Design
from pipeline.learn.bayes.links import probabilities
from pipeline.learn.bayes.sampler import Sampler
from pipeline.specs import Spec, bounded

GOOD_RHAT, GOOD_ESS = 1.05, 100
WATCHED_ROWS = 200  # whose probabilities the diagnostics follow
DENSE_ROWS = 500  # above this, a Cholesky factorisation a sweep is too slow


class Diagnostics(NamedTuple):
    rhat: float  # the largest rank-normalised split R-hat
    ess: float  # the smallest bulk effective sample size

    @property
    def good(self) -> bool:
        return self.rhat < GOOD_RHAT and self.ess >= GOOD_ESS


def diagnose(draws: Floats) -> Diagnostics:
    """From (quantity, chain, draw)."""
    from arviz_stats.base import array_stats

    moving = draws[np.ptp(draws, axis=(1, 2)) > 0]
    if not len(moving):
        return Diagnostics(1.0, float(draws[0].size))
    with np.errstate(divide="ignore", invalid="ignore"):
        rhat, ess = array_stats.rhat(moving), array_stats.ess(moving)
    return Diagnostics(float(np.nan_to_num(rhat, nan=1, posinf=1e9).max()), float(np.nanmin(ess)))


@dataclass(frozen=True)
class Posterior:
    """Draws lie along the last axis, chain after chain."""

    chains: int
    theta: Ints  # the number of each draw's design
    coefficients: Floats  # (training row, draw), to apply to plain kernel values
    bias: Floats
    noise: Floats  # σ
    log_cpo: Floats  # of each training row: Gelfand's cross-validation predictive density
    trace: Floats  # the log likelihood, by chain and draw
    diagnostics: Diagnostics


@dataclass(frozen=True, kw_only=True)
class Sampling(Spec):
    """Several kernels are averaged. `draws` a chain are kept, one in every `thin` sweeps."""

    likelihood: Literal["logistic", "svm"] = "logistic"
    shrinkage: Literal["single", "multiple"] = "single"
    chains: int = bounded(4, 2, 1e4)
    warmup: int = bounded(500, 0, 1e9)
    draws: int = bounded(250, 4, 1e9)
    thin: int = bounded(16, 1)
    rank: int = bounded(1000, 1)

    def design(self, kernel: Floats) -> Design:
        """Under single shrinkage a full basis is the same model, and needs no factorisation."""
        dense = self.shrinkage == "multiple" and len(kernel) <= min(self.rank, DENSE_ROWS)
        return Design(kernel, None if dense else self.rank)

    def sample(
        self, designs: Sequence[Design], labels: Ints, rng: np.random.Generator
    ) -> Posterior:
        sampler = Sampler(designs, labels, self.likelihood, self.shrinkage, self.chains, rng)
        for sweep in range(self.warmup):
            sampler.adaptation = 0.3 * (1 - sweep / self.warmup)
            sampler.sweep()
        sampler.adaptation, kept = 0.0, []
        for _ in range(self.draws):
            for _ in range(self.thin):
                sampler.sweep()
            kept.append(
                [
                    own.copy()
                    for own in (sampler.theta, sampler.beta, sampler.f, sampler.variance[:, 0])
                ]
            )
        theta, beta, f, variance = (
            np.concatenate(np.stack(own, axis=1)) for own in zip(*kept, strict=True)
        )
        coefficients, bias = np.empty((len(labels), len(theta))), np.empty(len(theta))
        for t in np.unique(theta):
            coefficients[:, theta == t], bias[theta == t] = designs[t].on_kernel(beta[theta == t])
        noise = np.sqrt(variance)
        # z is integrated out, which gives the harmonic mean a far smaller variance.
        fits = probabilities(labels[:, None] * f.T, noise, self.likelihood).clip(1e-300)
        trace = np.log(fits).sum(axis=0)
        watched = np.vstack((fits[:: -(-len(fits) // WATCHED_ROWS)], trace, noise, theta))
        diagnostics = diagnose(watched.reshape(len(watched), self.chains, -1))
        log_cpo = -np.log((1 / fits).mean(axis=1))
        return Posterior(
            self.chains,
            theta,
            coefficients,
            bias,
            noise,
            log_cpo,
            trace.reshape(self.chains, -1),
            diagnostics,
        )
