"""Markov chains for the model

    y ~ p(y | z),  z ~ N(Aβ, σ²I),  β ~ N(0, σ²D⁻¹),  σ² ~ IG(γ₁, γ₂),  λ ~ Gamma(m, c),

where D = diag(λ₀, λ₁ … λ_n), and A depends on a kernel parameter θ that is uniform on a grid.

The paper's sweep alone crawls, because z and β hold each other in place. Four further Metropolis
moves, each of which leaves the posterior as it is, travel along those ridges.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Bools, Floats, Ints
from pipeline.learn.bayes.design import Design, Factor, factorise
from pipeline.links import log_likelihood

TARGET_ACCEPTANCE = 0.35


class Prior(NamedTuple):
    noise_shape: float = 3.0  # γ₁
    noise_scale: float = 6.0  # γ₂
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
        self.log_steps = dict.fromkeys(("all", "signal", "direction", "shrinkage"), -1.0)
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

    def update_latents(self) -> None:
        """Metropolis on each z_i. Proposals keep N(f, σ²), so only the likelihood judges them."""
        self.fits = self.log_likelihoods(self.z)
        for memory in (0.0, 0.7):
            noise = np.sqrt((1 - memory**2) * self.variance) * self.rng.standard_normal(
                self.z.shape
            )
            z = self.f + memory * (self.z - self.f) + noise
            fits = self.log_likelihoods(z)
            taken = self.accepted(fits - self.fits)
            self.z, self.fits = np.where(taken, z, self.z), np.where(taken, fits, self.fits)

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

    def scale_all(self) -> None:
        """Stretch z, β and σ together."""
        g, prior = self.multipliers("all"), self.prior
        ratios = -2 * prior.noise_shape * np.log(g) - prior.noise_scale / self.variance * (
            g**-2 - 1
        )
        self.propose(
            "all",
            ratios[:, 0],
            beta=g * self.beta,
            f=g * self.f,
            z=g * self.z,
            variance=g**2 * self.variance,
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

    def update_kernel(self) -> Factor:
        """Metropolis on the common scale of λ, then on θ, with β and σ² integrated out."""
        projected = self.by_design(Design.project, self.z, self.theta)
        factor, density = self.marginal(self.theta, self.shrinkage, projected)
        for move in ["shrinkage"] * (self.shrinkage.shape[1] == 1) + [""] * (len(self.designs) > 1):
            theta, shrinkage = self.theta, self.shrinkage * (self.multipliers(move) if move else 1)
            if not move:
                reach = max(1, len(self.designs) // 4)
                theta = (theta + self.rng.integers(-reach, reach + 1, self.chains)) % len(
                    self.designs
                )
                projected = self.by_design(Design.project, self.z, theta)
            proposed, new_density = self.marginal(theta, shrinkage, projected)
            taken = self.accepted(new_density - density, move)
            old = (*factor, density, self.theta, self.shrinkage)
            for own, new in zip(old, (*proposed, new_density, theta, shrinkage), strict=True):
                own[taken] = new[taken]
        return factor

    def update_variance(self, factor: Factor) -> None:
        shape = self.prior.noise_shape + self.rows / 2
        self.variance = factor.rest[:, None] / 2 / self.rng.gamma(shape, size=(self.chains, 1))

    def update_coefficients(self, factor: Factor) -> None:
        self.beta = factor.draw(np.sqrt(self.variance) * self.rng.standard_normal(self.beta.shape))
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
        self.scale_all()
        factor = self.update_kernel()
        self.update_variance(factor)
        self.update_coefficients(factor)
        self.update_shrinkage()
