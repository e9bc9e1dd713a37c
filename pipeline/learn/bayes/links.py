"""From a latent value to a probability, under the two likelihoods of the Bayesian machine."""

import numpy as np
from scipy.special import expit

from pipeline.arrays import Floats

# The trapezoid rule, whose error against a Gaussian falls exponentially with the spacing.
NODES = np.linspace(-6, 6, 49)
WEIGHTS = np.exp(-(NODES**2) / 2) / np.exp(-(NODES**2) / 2).sum()


def logit_of(z: Floats, likelihood: str) -> Floats:
    """Of p(y = 1 | z). For the SVM's h(z) / (h(z) + h(−z)), that is a difference of hinges."""
    return z if likelihood == "logistic" else z + z.clip(-1, 1)


def log_likelihood(margins: Floats, likelihood: str) -> Floats:
    """log p(y | z), from y·z."""
    logits = logit_of(margins, likelihood)
    return np.minimum(logits, 0) - np.log1p(np.exp(-np.abs(logits)))


def probabilities(latent: Floats, noise: Floats, likelihood: str) -> Floats:
    """p(y = 1), averaged over z ~ N(latent, noise²)."""
    total = np.zeros(latent.shape)
    for node, weight in zip(NODES, WEIGHTS, strict=True):
        total += weight * expit(logit_of(latent + node * noise, likelihood))
    return total


def log_odds(latent: Floats, noise: Floats, likelihood: str) -> Floats:
    """Of the posterior predictive probability. The last axis of `latent` runs over draws."""
    unlikely = np.where(latent.mean(axis=-1) > 0, -1, 1)  # whose probability keeps its digits
    p = (
        probabilities(unlikely[..., None] * latent, noise, likelihood)
        .mean(axis=-1)
        .clip(1e-300, 1 - 1e-16)
    )
    return unlikely * (np.log(p) - np.log1p(-p))
