"""`--method bayes`."""

from dataclasses import dataclass

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.learn.bayes.links import log_odds
from pipeline.learn.bayes.posterior import Sampling
from pipeline.learn.method import Fit, Method


@dataclass(frozen=True, kw_only=True)
class Bayes(Sampling, Method):
    name = "bayes"
    gives_log_odds = True
    advice = "Its R-hat or effective sample size is poor. Raise thin and warmup."

    def train(self, stack: Floats, labels: Ints, groups: Ints, seed: int, final: bool) -> Fit:
        training, held_out = np.flatnonzero(labels), np.flatnonzero(labels == 0)
        rows = np.zeros((len(training), len(labels)), stack.dtype)
        for matrix in stack:
            rows += matrix[training] / len(stack)
        own, others = rows[:, training], rows[:, held_out]
        posterior = self.sample([self.design(own)], labels[training], np.random.default_rng(seed))
        coefficients, scores = (
            np.zeros((len(labels), len(posterior.bias))),
            np.full(len(labels), np.nan),
        )
        coefficients[training] = posterior.coefficients
        latent = others.T @ posterior.coefficients + posterior.bias
        scores[held_out] = log_odds(latent, posterior.noise, self.likelihood)
        return Fit(
            weights=np.full(len(stack), 1 / len(stack)),
            coefficients=coefficients if final else coefficients[:0].copy(),
            bias=posterior.bias,
            scores=scores,
            converged=posterior.diagnostics.good,
            settings={
                **posterior.diagnostics._asdict(),
                "log_cpo": float(posterior.log_cpo.mean()),
            },
            noise=posterior.noise,
            trace=posterior.trace,
        )
