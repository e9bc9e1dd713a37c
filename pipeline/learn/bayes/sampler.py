"""Markov chains for the model

    y ~ p(y | z),  z ~ N(Aβ, σ²I),  β ~ N(0, σ²D⁻¹),  σ² ~ IG(γ₁, γ₂),  λ ~ Gamma(m, c),

where D = diag(λ₀, λ₁ … λ_n), and A depends on a kernel parameter θ that is uniform on a grid.

The paper's sweep alone crawls, because z and β hold each other in place. So both are overrelaxed
(Adler 1981), which gives them momentum, and further Metropolis moves travel along the posterior's
ridges. Each step leaves the posterior as it is.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import erfcx

from pipeline.arrays import Bools, Floats, Ints
from pipeline.learn.bayes.design import Design, Factor, factorise
from pipeline.learn.bayes.links import log_likelihood

TARGET_ACCEPTANCE = 0.35
REFLECTION = -0.98  # how much of its last deviation an overrelaxed draw keeps
LINK_VARIANCE = {"logistic": 2.9, "svm": 1.0}  # of the probit that is most like each likelihood


class Prior(NamedTuple):
    noise_shape: float = 10.0  # γ₁
    noise_scale: float = 20.0  # γ₂
    shrinkage_shape: float = 1.0  # m
    shrinkage_rate: float = 20.0  # c
    intercept_precision: float = 0.1  # λ₀


class Sampler:
    """All chains at once, one to a row of each array. They start from draws of the prior."""

    def __init__(
        self,
        designs: Sequence[Design],
        labels: Ints,
        likelihood: str,
        shrinkage: str,
        chains: int,
        rng: np.random.Generator,
        prior: Prior = Prior(),  # noqa: B008
    ) -> None:
        self.designs, self.labels, self.likelihood = designs, labels, likelihood
        self.rng, self.prior, self.chains = rng, prior, chains
        self.rows, self.size = designs[0].matrix.shape
        self.log_steps = dict.fromkeys(("noise", "signal", "direction", "shrinkage"), -1.0)
        self.adaptation = 0.0
        self.theta = rng.integers(len(designs), size=chains)
        self.variance = prior.noise_scale / rng.gamma(prior.noise_shape, size=(chains, 1))
        shape = chains, 1 if shrinkage == "single" else self.size - 1
        self.shrinkage = rng.gamma(prior.shrinkage_shape, 1 / prior.shrinkage_rate, shape)
        self.beta = self.prior_coefficients()
        self.f = self.by_design(Design.times, self.beta, self.theta)
        self.z = self.f + np.sqrt(self.variance) * rng.standard_normal(self.f.shape)

    def by_design(
        self, apply: Callable[[Design, Floats], Floats], values: Floats, theta: Ints
    ) -> Floats:
        if len(self.designs) == 1:
            return apply(self.designs[0], values).astype(float)
        return np.array(
            [apply(self.designs[t], row) for t, row in zip(theta, values, strict=True)], float
        )

    def precisions(self, shrinkage: Floats) -> Floats:
        precisions = np.empty((self.chains, self.size))
        precisions[:, 0], precisions[:, 1:] = self.prior.intercept_precision, shrinkage
        return precisions

    def prior_coefficients(self) -> Floats:
        spread = np.sqrt(self.variance / self.precisions(self.shrinkage))
        return spread * self.rng.standard_normal(spread.shape)

    def log_likelihoods(self, z: Floats) -> Floats:
        return log_likelihood(self.labels * z, self.likelihood)

    def shrinkage_log_prior(self, shrinkage: Floats) -> Floats:
        """The density of log λ, as these moves multiply it."""
        m, c = self.prior.shrinkage_shape, self.prior.shrinkage_rate
        return (m * np.log(shrinkage) - c * shrinkage).sum(axis=1)

    def multipliers(self, move: str) -> Floats:
        return np.exp(np.exp(self.log_steps[move]) * self.rng.standard_normal((self.chains, 1)))

    def accepted(self, log_ratios: Floats, move: str | None = None) -> Bools:
        taken = -self.rng.standard_exponential(log_ratios.shape) < log_ratios
        if move and self.adaptation:
            change = self.adaptation * (taken.mean() - TARGET_ACCEPTANCE)
            self.log_steps[move] = min(self.log_steps[move] + change, 0.4)
        return taken

    def propose(self, move: str, log_prior_ratios: Floats | float, **proposal: Floats) -> None:
        """A Metropolis step on a proposal that includes z."""
        fits = self.log_likelihoods(proposal["z"])
        taken = self.accepted((fits - self.fits).sum(axis=1) + log_prior_ratios, move)
        for name, values in {**proposal, "fits": fits}.items():
            getattr(self, name)[taken] = values[taken]

    def reflected(self, deviations: Floats) -> Floats:
        """Standard normal values, as those given are, but mostly on the other side of 0."""
        fresh = self.rng.standard_normal(deviations.shape)
        return REFLECTION * deviations + np.sqrt(1 - REFLECTION**2) * fresh

    def update_latents(self) -> None:
        """Metropolis on each z_i. Proposals keep N(f, σ²), so only the likelihood judges them."""
        sigma = np.sqrt(self.variance)
        z = self.f + sigma * self.reflected((self.z - self.f) / sigma)
        old, new = self.log_likelihoods(self.z), self.log_likelihoods(z)
        taken = self.accepted(new - old)
        self.z, self.fits = np.where(taken, z, self.z), np.where(taken, new, old)

    def nearby_theta(self) -> Ints:
        reach = max(1, len(self.designs) // 4)
        return (self.theta + self.rng.integers(-reach, reach + 1, self.chains)) % len(self.designs)

    def swap_kernel(self) -> None:
        """Change θ under the same β, and carry z along."""
        theta = self.nearby_theta()
        f = self.by_design(Design.times, self.beta, theta)
        self.propose("", 0, theta=theta, f=f, z=self.z - self.f + f)

    def turn_coefficients(self) -> None:
        """Mix β with a draw from its prior, and carry z along."""
        angle = np.exp(self.log_steps["direction"])
        beta = np.cos(angle) * self.beta + np.sin(angle) * self.prior_coefficients()
        f = self.by_design(Design.times, beta, self.theta)
        self.propose("direction", 0, beta=beta, f=f, z=self.z - self.f + f)

    def scale_signal(self) -> None:
        """Stretch the kernel's term, and z with it, while λ shrinks to match."""
        g, intercept = self.multipliers("signal"), self.beta[:, :1]
        f, shrinkage = intercept + g * (self.f - intercept), self.shrinkage / g**2
        ratios = self.shrinkage_log_prior(shrinkage) - self.shrinkage_log_prior(self.shrinkage)
        beta = np.hstack((intercept, g * self.beta[:, 1:]))
        self.propose("signal", ratios, beta=beta, f=f, z=self.z - self.f + f, shrinkage=shrinkage)

    def latent_moments(self, f: Floats, variance: Floats) -> tuple[Floats, Floats]:
        """The mean and deviation of z given y, were the likelihood a probit."""
        total = variance + LINK_VARIANCE[self.likelihood]
        margin = (self.labels * f / np.sqrt(total)).clip(-30, 30)
        hazard = np.sqrt(2 / np.pi) / erfcx(-margin / np.sqrt(2))
        narrowing = variance / total * hazard * (margin + hazard)
        return f + self.labels * hazard * variance / np.sqrt(total), np.sqrt(
            variance * (1 - narrowing)
        )

    def scale_noise(self) -> None:
        """Stretch σ by g and f by h, which keeps p(y | f, σ) and z's quantiles nearly the same."""
        g, prior, link = self.multipliers("noise"), self.prior, LINK_VARIANCE[self.likelihood]
        variance = g**2 * self.variance
        h = np.sqrt((variance + link) / (self.variance + link))
        f, shrinkage = h * self.f, self.shrinkage * (g / h) ** 2
        old_mean, old_spread = self.latent_moments(self.f, self.variance)
        mean, spread = self.latent_moments(f, variance)
        z = mean + (self.z - old_mean) * spread / old_spread
        squares = (self.z - self.f) ** 2 / self.variance - (z - f) ** 2 / variance
        latents = np.log(spread / old_spread / g) + squares / 2
        noise = -2 * prior.noise_shape * np.log(g) - prior.noise_scale * (
            1 / variance - 1 / self.variance
        )
        intercept = prior.intercept_precision * self.beta[:, :1] ** 2 / self.variance
        intercept = np.log(h / g) - intercept * ((h / g) ** 2 - 1) / 2
        ratios = latents.sum(axis=1) + (noise + intercept)[:, 0]
        ratios += self.shrinkage_log_prior(shrinkage) - self.shrinkage_log_prior(self.shrinkage)
        self.propose(
            "noise", ratios, beta=h * self.beta, f=f, z=z, variance=variance, shrinkage=shrinkage
        )

    def marginal(self, theta: Ints, shrinkage: Floats, projected: Floats) -> tuple[Factor, Floats]:
        """log p(z, log λ | θ), up to a constant: |D|^½ |V|^½ (γ₂ + S/2)^−(γ₁ + n/2) p(log λ)."""
        precisions, prior = self.precisions(shrinkage), self.prior
        grams = np.array([self.designs[t].gram for t in (theta if len(self.designs) > 1 else [0])])
        factor = factorise(
            grams, precisions, projected, (self.z**2).sum(axis=1) + 2 * prior.noise_scale
        )
        density = np.log(precisions).sum(axis=1) / 2 - factor.log_determinant
        density -= (prior.noise_shape + self.rows / 2) * np.log(factor.rest)
        return factor, density + self.shrinkage_log_prior(shrinkage)

    def update_kernel(self) -> tuple[Factor, Floats]:
        """Metropolis on a single λ, then on θ, with β and σ² integrated out.

        Also returns β in standard units, in which it is independent of all the rest.
        """
        projected = self.by_design(Design.project, self.z, self.theta)
        factor, density = self.marginal(self.theta, self.shrinkage, projected)
        deviations = factor.noise_of(self.beta) / np.sqrt(self.variance)

        def consider(move: str, theta: Ints, shrinkage: Floats, projected: Floats) -> None:
            proposed, new_density = self.marginal(theta, shrinkage, projected)
            taken = self.accepted(new_density - density, move)
            old = (*factor, density, self.theta, self.shrinkage)
            for own, new in zip(old, (*proposed, new_density, theta, shrinkage), strict=True):
                own[taken] = new[taken]

        if self.shrinkage.shape[1] == 1:
            consider(
                "shrinkage", self.theta, self.shrinkage * self.multipliers("shrinkage"), projected
            )
        if len(self.designs) > 1:
            theta = self.nearby_theta()
            consider("", theta, self.shrinkage, self.by_design(Design.project, self.z, theta))
        return factor, deviations

    def update_variance(self, factor: Factor) -> None:
        shape = self.prior.noise_shape + self.rows / 2
        self.variance = factor.rest[:, None] / 2 / self.rng.gamma(shape, size=(self.chains, 1))

    def update_coefficients(self, factor: Factor, deviations: Floats) -> None:
        self.beta = factor.draw(np.sqrt(self.variance) * self.reflected(deviations))
        self.f = self.by_design(Design.times, self.beta, self.theta)

    def update_shrinkage(self) -> None:
        squares = (self.beta[:, 1:] ** 2 / self.variance).reshape(*self.shrinkage.shape, -1)
        shape = self.prior.shrinkage_shape + squares.shape[2] / 2
        self.shrinkage = self.rng.gamma(
            shape, 1 / (self.prior.shrinkage_rate + squares.sum(axis=2) / 2)
        )

    def sweep(self) -> None:
        self.update_latents()
        self.turn_coefficients()
        self.scale_signal()
        self.scale_noise()
        if len(self.designs) > 1:
            self.swap_kernel()
        factor, deviations = self.update_kernel()
        self.update_variance(factor)
        self.update_coefficients(factor, deviations)
        self.update_shrinkage()
