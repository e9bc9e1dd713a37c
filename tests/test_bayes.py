import numpy as np
import pytest
from scipy import integrate, stats
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils.estimator_checks import parametrize_with_checks

import pipeline
from pipeline.learn import BayesianKernelClassifier
from pipeline.learn.bayes.design import Design
from pipeline.learn.bayes.links import log_likelihood, probabilities
from pipeline.learn.bayes.sampler import Prior, Sampler

VARIANTS = [
    (likelihood, shrinkage)
    for likelihood in ("logistic", "svm")
    for shrinkage in ("single", "multiple")
]
every_variant = pytest.mark.parametrize(("likelihood", "shrinkage"), VARIANTS)
PRIOR = Prior(
    noise_shape=3, noise_scale=4, shrinkage_shape=2, shrinkage_rate=3, intercept_precision=2
)


def chance_of_positive(z, likelihood):
    """Straight from the definitions."""
    if likelihood == "logistic":
        return (1 + np.tanh(z / 2)) / 2
    up, down = (np.exp(-np.maximum(0, 1 - u)) for u in (z, -z))
    return up / (up + down)


def geweke(kind, likelihood, shrinkage, rank=None):
    """Chains that start at the prior, and draw y afresh before each sweep, must stay at the prior.

    Returns the least p-value of tests against the exact distributions.
    """
    rng, chains = np.random.default_rng(0), 1500
    X = rng.normal(size=(4, 2))
    designs = [Design(rbf_kernel(X, gamma=gamma), rank) for gamma in (0.1, 0.7, 5)]
    s = kind(designs, np.ones(4), likelihood, shrinkage, chains, rng, PRIOR)
    s.log_steps = dict.fromkeys(s.log_steps, -0.7)
    for _ in range(40):
        s.labels = np.where(rng.random(s.z.shape) < chance_of_positive(s.z, likelihood), 1, -1)
        s.sweep()
    f = np.array([designs[t].matrix @ beta for t, beta in zip(s.theta, s.beta, strict=True)])
    noise, sigma = (s.z - f) / np.sqrt(s.variance), np.sqrt(s.variance[:, 0])
    chance = chance_of_positive(s.z, likelihood)
    surprise = ((s.labels > 0) - chance) * np.sign(s.z)
    p_values = [
        stats.kstest(s.variance[:, 0], stats.invgamma(3, scale=4).cdf).pvalue,
        stats.kstest(s.shrinkage.ravel(), stats.gamma(2, scale=1 / 3).cdf).pvalue,
        stats.kstest(s.beta[:, 0] * np.sqrt(2) / sigma, stats.norm.cdf).pvalue,
        stats.kstest(
            (s.beta[:, 1:] ** 2 * s.shrinkage / s.variance).ravel(), stats.chi2(1).cdf
        ).pvalue,
        stats.kstest((noise**2).ravel(), stats.chi2(1).cdf).pvalue,
        stats.ttest_1samp((noise * np.sign(f)).mean(axis=1), 0).pvalue,
        stats.ttest_1samp(surprise.mean(axis=1), 0).pvalue,
        stats.chisquare(np.bincount(s.theta)).pvalue,
    ]
    return min(p_values)


@every_variant
@pytest.mark.parametrize("rank", [None, 2])
def test_the_joint_distribution(likelihood, shrinkage, rank):
    assert geweke(Sampler, likelihood, shrinkage, rank) > 1e-3


class WrongVariance(Sampler):
    def update_variance(self, factor):
        self.variance = (
            factor.rest[:, None]
            / 2
            / self.rng.gamma(PRIOR.noise_shape + self.rows / 2 + 0.5, size=(self.chains, 1))
        )


class WrongShrinkage(Sampler):
    def update_shrinkage(self):
        super().update_shrinkage()
        self.shrinkage *= 1.1


class WrongLikelihood(Sampler):
    def log_likelihoods(self, z):
        return super().log_likelihoods(1.5 * z)


@pytest.mark.parametrize(
    ("kind", "variant"),
    list(
        zip([WrongVariance, WrongShrinkage, WrongLikelihood, WrongVariance], VARIANTS, strict=True)
    ),
)
def test_the_joint_distribution_test_catches_a_broken_conditional(kind, variant):
    assert geweke(kind, *variant) < 1e-5


@pytest.mark.parametrize("likelihood", ["logistic", "svm"])
def test_links_equal_their_definitions(likelihood):
    z = np.linspace(-4, 4, 17)
    np.testing.assert_allclose(
        np.exp(log_likelihood(z, likelihood)), chance_of_positive(z, likelihood)
    )
    for sigma in (0.3, 2, 6):
        exact = integrate.quad_vec(
            lambda e, s=sigma: stats.norm.pdf(e) * chance_of_positive(z + s * e, likelihood),
            -9,
            9,
            epsabs=1e-6,
        )[0]
        np.testing.assert_allclose(probabilities(z, sigma, likelihood), exact, atol=5e-3)


def noisy_problem(n):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(n, 2))
    return X, (X[:, 0] + rng.normal(size=n) > 0).astype(int)


@pytest.mark.parametrize(("likelihood", "shrinkage"), [VARIANTS[0], VARIANTS[3]])
def test_the_predictive_density_agrees_with_real_refits(likelihood, shrinkage):
    """Row i is left out by dropping its term of the likelihood, so that the model stays the same."""
    X, y = noisy_problem(14)
    K, labels, chains = X @ X.T, 2 * y - 1, 60
    model = BayesianKernelClassifier(
        likelihood, shrinkage, "precomputed", chains=40, thin=4, random_state=0
    ).fit(K, y)
    masks = np.repeat(1 - np.eye(14), chains, axis=0)
    refits = Sampler(
        [Design(K)], labels * masks, likelihood, shrinkage, len(masks), np.random.default_rng(0)
    )
    chances = []
    for _ in range(400):
        refits.sweep()
        chances.append(
            chance_of_positive((labels * refits.z)[masks == 0], likelihood).reshape(14, chains)
        )
    np.testing.assert_allclose(
        np.exp(model.log_cpo_), np.mean(chances[100:], axis=(0, 2)), atol=0.04
    )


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


def test_poor_chains_get_a_warning():
    with pytest.warns(ConvergenceWarning, match="R-hat"):
        BayesianKernelClassifier(warmup=0, draws=10, thin=1, random_state=0).fit(*noisy_problem(30))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@parametrize_with_checks([BayesianKernelClassifier(warmup=50, draws=20, thin=2)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_evaluate_reports_probabilities_and_chains(sample, tmp_path):
    [result] = pipeline.evaluate("sample", "sl", "bayes", splits=3, report="r.html")
    assert result.converged
    assert result.auc > pipeline.evaluate("sample", "sl", "svm", splits=3)[0].auc - 0.05
    page = (tmp_path / "r.html").read_text()
    assert all(words in page for words in ("Calibration", "Traces", "Worst R-hat"))
