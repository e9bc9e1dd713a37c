import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils.estimator_checks import parametrize_with_checks

import pipeline
from pipeline import InputError
from pipeline.learn import BayesianKernelClassifier
from pipeline.learn.bayes.design import Design
from pipeline.learn.bayes.likelihood import curve_at, likelihood_table, log_likelihoods
from pipeline.learn.bayes.links import probabilities
from pipeline.learn.bayes.sampler import Sampler, problem_of
from pipeline.learn.bayes.state import Prior

VARIANTS = [
    (likelihood, shrinkage)
    for likelihood in ("logistic", "svm")
    for shrinkage in ("single", "multiple")
]
every_variant = pytest.mark.parametrize(("likelihood", "shrinkage"), VARIANTS)
PRIOR = Prior(3.0, 4.0, 2.0, 3.0, 2.0)


def chance_of_positive(z, likelihood):
    """Straight from the definitions."""
    if likelihood == "logistic":
        return (1 + np.tanh(z / 2)) / 2
    up, down = (np.exp(-np.maximum(0, 1 - u)) for u in (z, -z))
    return up / (up + down)


def small_designs(rank, count):
    X = np.random.default_rng(0).normal(size=(5, 2))
    return [Design(rbf_kernel(X, gamma=gamma), rank) for gamma in (0.7, 0.1, 5)[:count]]


def geweke(problem, likelihood, shrinkage, kind=Sampler):
    """Chains that start at the prior, and draw y afresh before each sweep, must stay at the prior.

    Returns the least p-value of tests against the exact distributions.
    """
    rng = np.random.default_rng(0)
    sampler = kind(problem, np.ones(5), shrinkage, 2400, rng)
    theta, variance, lambdas, beta, _, tuning = sampler.chains
    tuning[:, 0] = 0.6  # a long step, so that Metropolis's rule has work to do

    def means():
        return np.einsum("cij,cj->ci", problem.matrices[theta], beta)

    for _ in range(12):
        z = means() + np.sqrt(variance[:, None]) * rng.standard_normal(sampler.labels.shape)
        sampler.labels[:] = np.where(rng.random(z.shape) < chance_of_positive(z, likelihood), 1, -1)
        sampler.run(1)
    f = means()
    z = f[..., None] + np.sqrt(variance[:, None, None]) * stats.norm.ppf(np.arange(0.5, 50) / 50)
    surprise = (sampler.labels > 0) - chance_of_positive(z, likelihood).mean(axis=2)
    standard_squares = beta[:, 1:] ** 2 * lambdas / variance[:, None]
    p_values = [
        stats.kstest(variance, stats.invgamma(3, scale=4).cdf).pvalue,
        stats.kstest(lambdas.ravel(), stats.gamma(2, scale=1 / 3).cdf).pvalue,
        stats.kstest(2 * beta[:, 0] ** 2 / variance, stats.chi2(1).cdf).pvalue,
        stats.kstest(standard_squares.ravel(), stats.chi2(1).cdf).pvalue,
        stats.ttest_1samp((surprise * np.sign(f)).mean(axis=1), 0).pvalue,
        stats.chisquare(np.bincount(theta)).pvalue if theta.any() else 1,
    ]
    return min(p_values)


@every_variant
@pytest.mark.parametrize(("rank", "count"), [(None, 3), (2, 3), (None, 1)])
def test_the_joint_distribution(likelihood, shrinkage, rank, count):
    """With one design no move draws β anew, which could hide a fault in the Hamiltonian paths."""
    problem = problem_of(small_designs(rank, count), likelihood, PRIOR)
    assert geweke(problem, likelihood, shrinkage) > 1e-3


class WrongShrinkage(Sampler):
    def run(self, sweeps):
        super().run(sweeps)
        self.chains.shrinkage[:] *= 1.15


def sampler_with(**changes):
    """Its chains start rightly, and then move by a problem that is wrong in one part."""

    class Wrong(Sampler):
        def run(self, sweeps):
            self.problem = self.problem._replace(**changes)
            super().run(sweeps)

    return Wrong


@pytest.mark.parametrize(
    "fault", ["variance", "shrinkage", "intercept", "likelihood", "latents", "evidence"]
)
def test_the_joint_distribution_test_catches_a_broken_conditional(fault):
    count = 3 if fault in ("latents", "evidence") else 1
    problem = problem_of(small_designs(None, count), "logistic", PRIOR)
    kind = {
        "variance": sampler_with(prior=PRIOR._replace(noise_shape=3.5)),
        "shrinkage": WrongShrinkage,
        "intercept": sampler_with(prior=PRIOR._replace(intercept_precision=3.0)),
        "likelihood": sampler_with(table=2 * problem.table),
        "latents": sampler_with(is_svm=True),
        "evidence": sampler_with(grams=1.2 * problem.grams),
    }[fault]
    assert geweke(problem, "logistic", "multiple", kind) < 1e-4


@pytest.mark.parametrize("likelihood", ["logistic", "svm"])
@pytest.mark.parametrize("sigma", [0.3, 1.4, 6])
def test_integrated_likelihoods_equal_their_definitions(likelihood, sigma):
    f = np.linspace(-9.7, 30, 23)
    z = np.linspace(-80, 90, 34_001)
    integrands = stats.norm.pdf(z, f[:, None], sigma) * chance_of_positive(z, likelihood)
    exact = integrate.trapezoid(integrands, z)
    np.testing.assert_allclose(probabilities(f, sigma, likelihood), exact, atol=5e-3)
    curve = curve_at(likelihood_table(likelihood), float(sigma**2))
    np.testing.assert_allclose(log_likelihoods(curve, np.ones(23), f), np.log(exact), atol=3e-4)


def noisy_problem(n):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(n, 2))
    return X, (X[:, 0] + rng.normal(size=n) > 0).astype(int)


@pytest.mark.parametrize(("likelihood", "shrinkage"), [VARIANTS[0], VARIANTS[3]])
def test_the_predictive_density_agrees_with_real_refits(likelihood, shrinkage):
    """Row i is left out by dropping its term of the likelihood, so that the model stays the same."""
    X, y = noisy_problem(14)
    K, labels, chains = X @ X.T, 2 * y - 1, 4
    model = BayesianKernelClassifier(
        likelihood, shrinkage, "precomputed", chains=16, thin=1, random_state=0
    ).fit(K, y)
    masks = np.repeat(1 - np.eye(14), chains, axis=0)
    design = Design(K)
    problem = problem_of([design], likelihood, Prior())
    rng = np.random.default_rng(0)
    refits = Sampler(problem, labels * masks, shrinkage, len(masks), rng)
    refits.run(30, adaptation=0.1)
    chances = []
    for _ in range(300):
        refits.run(1)
        margins = (labels * (refits.chains.beta @ design.matrix.T))[masks == 0]
        z = margins + np.sqrt(refits.chains.variance) * rng.standard_normal(len(masks))
        chances.append(chance_of_positive(z, likelihood).reshape(14, chains))
    np.testing.assert_allclose(np.exp(model.log_cpo_), np.mean(chances, axis=(0, 2)), atol=0.04)


def test_the_predictive_density_prefers_the_right_kernel_and_agrees_with_fits_on_fewer_rows():
    X, _ = noisy_problem(40)
    y = np.hypot(*X.T) + 0.3 * np.random.default_rng(0).normal(size=40) > 1.1
    ring, line = (
        BayesianKernelClassifier(kernel=k, random_state=0).fit(X, y) for k in ("gaussian", "linear")
    )
    assert ring.log_cpo_.sum() > line.log_cpo_.sum() + 3
    for row in range(4):
        refit = BayesianKernelClassifier(random_state=0).fit(
            np.delete(X, row, 0), np.delete(y, row)
        )
        assert np.exp(ring.log_cpo_[row]) == pytest.approx(
            refit.predict_proba(X[[row]])[0, int(y[row])], abs=0.06
        )


def test_a_low_rank_basis_that_spans_the_kernel_is_the_same_model():
    X, y = noisy_problem(80)
    full, low = (
        BayesianKernelClassifier(kernel="linear", rank=r, random_state=0).fit(X, y) for r in (80, 3)
    )
    np.testing.assert_allclose(low.predict_proba(X), full.predict_proba(X), atol=0.02)


@pytest.mark.parametrize("kernel", ["gaussian", "polynomial"])
def test_intervals_the_sampled_parameter_and_the_seed(kernel):
    X, y = noisy_problem(30)
    a, b, c = (
        BayesianKernelClassifier(kernel=kernel, random_state=seed).fit(X, y) for seed in (0, 0, 1)
    )
    np.testing.assert_array_equal(a.predict_proba(X), b.predict_proba(X))
    assert 0 < np.abs(a.predict_proba(X) - c.predict_proba(X)).max() < 0.05
    (low, high), (inner_low, inner_high) = a.predict_interval(X).T, a.predict_interval(X, 0.5).T
    assert ((low < inner_low) & (inner_low < inner_high) & (inner_high < high)).all()
    assert len(set(a.theta_)) > 2


def test_parameters_are_checked_as_a_spec_is():
    for wrong in ({"thin": 0}, {"draws": 10.5}, {"likelihood": "svm,chains=3"}):
        with pytest.raises(InputError, match=f"{next(iter(wrong))} is"):
            BayesianKernelClassifier(**wrong).fit(*noisy_problem(10))


@pytest.mark.parametrize("method", ["svm", "bayes:thin=1,rank=10"])
def test_probabilities_are_calibrated(method):
    """The true chances are known, and range too widely for any constant to come near them."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(700, 2)), columns=["a", "b"])
    chances = chance_of_positive(2 * frame.a - 1, "logistic")
    frame["y"] = rng.random(700) < chances
    pipeline.table(frame[:500], "y", name="known")
    pipeline.train("known", method=method, out="model")
    frame[500:].to_csv("new.csv")
    pipeline.predict("model", "new.csv", out="scores.tsv")
    found = pd.read_csv("scores.tsv", sep="\t").probability.to_numpy()
    assert np.abs(found - chances[500:]).mean() < 0.04
    assert np.abs(chances[500:].median() - chances[500:]).mean() > 0.2


def test_poor_chains_get_a_warning():
    with pytest.warns(ConvergenceWarning, match="R-hat"):
        BayesianKernelClassifier(warmup=0, draws=10, thin=1, random_state=0).fit(*noisy_problem(30))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@parametrize_with_checks([BayesianKernelClassifier(warmup=20, draws=20, thin=1)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_evaluate_reports_probabilities_and_chains(sample, tmp_path):
    [result] = pipeline.evaluate("sample", "sl", "bayes", splits=3, report="r.html")
    assert result.converged
    assert result.auc > pipeline.evaluate("sample", "sl", "svm", splits=3)[0].auc - 0.05
    page = (tmp_path / "r.html").read_text()
    assert all(words in page for words in ("Calibration", "Traces", "Worst R-hat"))
