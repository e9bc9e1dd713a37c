"""`--method bayes`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.learn.bayes.links import log_odds
from pipeline.learn.bayes.posterior import Sampling
from pipeline.learn.method import Fit, Method, Targets


@dataclass(frozen=True, kw_only=True)
class Bayes(Sampling, Method[Floats]):
    """A Bayesian kernel machine on the mean of the kernels, whose scores are log odds."""

    name = "bayes"
    takes_classes = False
    advice = "Its R-hat or effective sample size is poor. Raise thin and warmup."

    @property
    def link(self) -> str:
        return self.likelihood

    def path(
        self, data: Floats, targets: Targets, costs: Sequence[float], scored: Ints, seed: int
    ) -> Iterator[Fit]:
        training = targets.training_rows

        def mean_kernel(columns: Ints) -> Floats:
            total = np.zeros((len(training), len(columns)), data.dtype)
            for matrix in data:
                total += matrix[np.ix_(training, columns)] / len(data)
            return total

        signs = targets.signs[training].astype(np.int64)
        design = self.design(mean_kernel(training))
        posterior = self.sample([design], signs, np.random.default_rng(seed))
        coefficients = np.zeros((data.shape[1], len(posterior.bias)))
        coefficients[training] = posterior.coefficients
        latent = mean_kernel(scored).T @ posterior.coefficients + posterior.bias
        diagnostics = posterior.diagnostics
        yield Fit(
            kernel_weights=np.full(len(data), 1 / len(data)),
            coefficients=coefficients,
            bias=posterior.bias,
            scores=log_odds(latent, posterior.noise, self.likelihood),
            converged=diagnostics.good,
            figures={
                "rhat": diagnostics.rhat,
                "ess": diagnostics.ess,
                "log_cpo": float(posterior.log_cpo.mean()),
            },
            noise=posterior.noise,
            trace=posterior.trace,
        )
