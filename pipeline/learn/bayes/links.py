"""From a latent value to a probability, under the two likelihoods of the Bayesian machine."""

import numpy as np

from pipeline.arrays import Floats

# The trapezoid rule, whose error against a Gaussian falls exponentially with the spacing.
NODES = np.linspace(-6, 6, 49)
WEIGHTS = np.exp(-(NODES**2) / 2) / np.exp(-(NODES**2) / 2).sum()
BLOCK = 2**14  # values at a time, which then stay in the processor's cache


def chance_of_positive(z: Floats, likelihood: str) -> Floats:
    """Return p(y = 1 | z). The log odds of the SVM's h(z) / (h(z) + h(−z)) are z + clip(z)."""
    logits = z if likelihood == "logistic" else z + np.clip(z, -1, 1)
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-logits))


def probabilities(latent: Floats, noise: Floats | float, likelihood: str) -> Floats:
    """Return p(y = 1), averaged over z ~ N(latent, noise²). Draws lie along the last axis."""
    rows = latent.reshape(-1, latent.shape[-1])
    total = np.zeros(rows.shape)
    step = max(1, BLOCK // rows.shape[1])
    for start in range(0, len(rows), step):
        block = slice(start, start + step)
        for node, weight in zip(NODES, WEIGHTS, strict=True):
            total[block] += weight * chance_of_positive(rows[block] + node * noise, likelihood)
    return total.reshape(latent.shape)


def log_odds(latent: Floats, noise: Floats, likelihood: str) -> Floats:
    """Return the log odds of the posterior predictive probability, the mean over the draws."""
    # The smaller of the two probabilities is the one that keeps its digits.
    unlikely = np.where(latent.mean(axis=-1) > 0, -1, 1)
    chance = probabilities(unlikely[..., None] * latent, noise, likelihood).mean(axis=-1)
    chance = chance.clip(1e-300, 1 - 1e-16)
    return unlikely * (np.log(chance) - np.log1p(-chance))
