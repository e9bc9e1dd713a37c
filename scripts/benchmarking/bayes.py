"""Compare the Bayesian sampler with NumPyro's No-U-Turn Sampler (NUTS) on the same model.

    PYTHONPATH=scripts python -m benchmarking.bayes LLL-learning-format.xml golub_train.csv

It needs `numpyro`. Both get the same design matrix and are judged on the same quantities, by CPU
time. Compilation is left out for both. Our time includes the warm-up, and that of NUTS does not.
"""

import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.feature_selection import SelectKBest
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import scale

import pipeline
from pipeline.arrays import Floats, Ints
from pipeline.learn.bayes.links import probabilities
from pipeline.learn.bayes.posterior import Draws, Sampling
from pipeline.learn.bayes.state import Prior
from pipeline.learn.raw_features import typical_distance
from pipeline.runtime.executor import one_blas_thread

NUTS_WARMUP = 300
SEEDS = (0, 1, 2)


class Run(NamedTuple):
    seconds: float
    draws: Draws

    @property
    def rate(self) -> float:
        """Return the least effective sample size a second."""
        return self.draws.diagnostics().ess / self.seconds

    @property
    def chances(self) -> Floats:
        """Return the posterior mean of each training row's likelihood."""
        return np.exp(self.draws.fits).mean(axis=(0, 1))


def lll_problem(corpus: Path) -> tuple[Floats, Ints]:
    """Return the shallow linguistic kernel on LLL, and the labels."""
    with tempfile.TemporaryDirectory() as cache:
        pipeline.parse(corpus, name="lll", cache=cache)
        [gram] = pipeline.gram("lll", "sl", cache=cache)
        return np.array(gram.load()), pipeline.load("lll", cache=cache).rows.labels


def golub_problem(table: Path) -> tuple[Floats, Ints]:
    """Return a Gaussian kernel on the manual's 50 probes. NUTS cannot sample θ, so it is fixed."""
    frame = pd.read_csv(table, index_col="sample")
    labels = frame.pop("label")
    clipped = frame.clip(100, 16_000)
    varies = (clipped.max() > 5 * clipped.min()) & (clipped.max() - clipped.min() > 500)
    X = SelectKBest(k=50).fit_transform(scale(np.log10(clipped.loc[:, varies]), axis=1), labels)
    return rbf_kernel(X, gamma=1 / typical_distance(X)), np.where(labels == labels.max(), 1, -1)


def run_ours(sampling: Sampling, kernel: Floats, labels: Ints, seed: int) -> Run:
    designs = [sampling.design(kernel)]
    Sampling(warmup=1, draws=4).draw(designs, labels, np.random.default_rng(seed))  # compiles
    start = time.process_time()
    draws = sampling.draw(designs, labels, np.random.default_rng(seed))
    return Run(time.process_time() - start, draws)


def numpyro_model(matrix: Any, labels: Any, lambdas: int) -> None:
    """State the model in the non-centred form, which suits NUTS best."""
    import jax.numpy as jnp
    import numpyro
    from numpyro import distributions as d

    prior = Prior()
    rows, size = matrix.shape
    variance = numpyro.sample("variance", d.InverseGamma(prior.noise_shape, prior.noise_scale))
    shrinkage = numpyro.sample(
        "shrinkage", d.Gamma(prior.shrinkage_shape, prior.shrinkage_rate).expand([lambdas])
    )
    precisions = jnp.append(prior.intercept_precision, jnp.broadcast_to(shrinkage, size - 1))
    standard = numpyro.sample("standard", d.Normal().expand([size]))
    beta = numpyro.deterministic("beta", standard * jnp.sqrt(variance / precisions))
    z = matrix @ beta + jnp.sqrt(variance) * numpyro.sample("noise", d.Normal().expand([rows]))
    numpyro.sample("y", d.Bernoulli(logits=z), obs=labels > 0)


def run_nuts(sampling: Sampling, kernel: Floats, labels: Ints) -> list[Run]:
    """Make a run for each seed. A chain is one compiled loop, so no time goes on Python."""
    import jax
    from numpyro.infer import NUTS

    matrix = sampling.design(kernel).matrix
    lambdas = 1 if sampling.shrinkage == "single" else matrix.shape[1] - 1
    nuts = NUTS(lambda: numpyro_model(jax.numpy.asarray(matrix), labels, lambdas))
    first = nuts.init(jax.random.PRNGKey(0), NUTS_WARMUP, None, (), {})
    constrain = jax.jit(jax.vmap(nuts.postprocess_fn((), {})))

    def step(state: Any, _: None) -> tuple[Any, Any]:
        state = nuts.sample(state, (), {})
        return state, state.z

    warm_up = jax.jit(lambda state: jax.lax.scan(step, state, length=NUTS_WARMUP)[0])
    sample = jax.jit(lambda state: jax.lax.scan(step, state, length=sampling.draws)[1])
    runs = []
    for seed in SEEDS:
        keys = jax.random.split(jax.random.PRNGKey(seed), sampling.chains)
        warm = jax.block_until_ready([warm_up(first._replace(rng_key=key)) for key in keys])
        compiled = sample.lower(warm[0]).compile()
        start = time.process_time()
        unconstrained = jax.block_until_ready([compiled(state) for state in warm])
        seconds = time.process_time() - start
        chains = [constrain(chain) for chain in unconstrained]
        beta = np.array([chain["beta"] for chain in chains], float)
        noise = np.sqrt(np.array([chain["variance"] for chain in chains], float))
        margins = labels[:, None] * (matrix @ np.concatenate(beta).T)
        fits = np.log(probabilities(margins, noise.ravel(), "logistic")).T.reshape(*noise.shape, -1)
        runs.append(Run(seconds, Draws(np.zeros(noise.shape, int), noise, beta, fits)))
    return runs


def main(lll: Path, golub: Path) -> None:
    """Print a Markdown table of effective samples a CPU second, as medians over the seeds."""
    print("| Data | Shrinkage | Ours | NUTS | Ratio | Largest difference in a probability |")
    print("|---|---|---|---|---|---|")
    for name, (kernel, labels) in {"Golub": golub_problem(golub), "LLL": lll_problem(lll)}.items():
        for sampling in (Sampling(shrinkage="single"), Sampling(shrinkage="multiple")):
            with one_blas_thread():
                ours = [run_ours(sampling, kernel, labels, seed) for seed in SEEDS]
                nuts = run_nuts(sampling, kernel, labels)
            our_rate, nuts_rate = (np.median([run.rate for run in runs]) for runs in (ours, nuts))
            differences = [a.chances - b.chances for a, b in zip(ours, nuts, strict=True)]
            difference = np.abs(np.mean(differences, axis=0)).max()
            figures = f"{our_rate:,.0f} | {nuts_rate:,.0f} | {our_rate / nuts_rate:.1f}"
            print(f"| {name} | {sampling.shrinkage} | {figures} | {difference:.3f} |", flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
