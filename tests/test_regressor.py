import numpy as np
import pytest
from scipy import stats
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils.estimator_checks import parametrize_with_checks
from statsmodels.regression.mixed_linear_model import MixedLM

from pipeline import InputError
from pipeline.learn import KernelMachineRegressor
from pipeline.learn.variance_components import exceeds_zero


@pytest.mark.parametrize("seed", range(3))
def test_equals_a_mixed_model_fit(seed):
    """With K the indicator of one group, h is a random intercept."""
    rng = np.random.default_rng(seed)
    groups, Z = rng.integers(12, size=90), rng.normal(size=(90, 2))
    y = 1 + Z @ [2, -1] + 1.5 * rng.normal(size=12)[groups] + rng.normal(size=90)
    ours = KernelMachineRegressor("precomputed").fit(
        1.0 * (groups[:, None] == groups), y, covariates=Z
    )
    theirs = MixedLM(y, np.column_stack((np.ones(90), Z)), groups).fit(
        reml=True, method="bfgs", gtol=1e-8
    )
    np.testing.assert_allclose(
        [ours.tau_, ours.sigma2_], [theirs.cov_re[0, 0], theirs.scale], rtol=1e-4
    )
    np.testing.assert_allclose([ours.intercept_, *ours.coef_], theirs.fe_params, rtol=1e-4)
    np.testing.assert_allclose([ours.intercept_se_, *ours.coef_se_], theirs.bse_fe, rtol=0.01)
    np.testing.assert_allclose(
        ours.h_, [np.asarray(theirs.random_effects[g])[0] for g in groups], atol=1e-4
    )


def test_equals_hendersons_equations_and_the_penalised_fit():
    rng = np.random.default_rng(0)
    X, new = rng.normal(size=(50, 4)), rng.normal(size=(5, 4))
    y = 3 * X[:, 0] + np.sin(2 * X[:, 1]) + X[:, 2] ** 2 + 0.5 * rng.normal(size=50)
    model = KernelMachineRegressor(theta=3, covariates=[0]).fit(X, y)
    K, W = rbf_kernel(X[:, 1:], gamma=1 / 3), np.column_stack((np.ones(50), X[:, 0], np.eye(50)))
    system = W.T @ W / model.sigma2_
    system[2:, 2:] += np.linalg.inv(model.tau_ * K)
    covariance = np.linalg.inv(system)
    np.testing.assert_allclose(
        [model.intercept_, *model.coef_, *model.h_], covariance @ W.T @ y / model.sigma2_, atol=1e-6
    )
    np.testing.assert_allclose(
        [model.intercept_se_, *model.coef_se_, *model.h_se_],
        np.sqrt(covariance.diagonal()),
        rtol=1e-5,
    )
    ridge = KernelRidge(model.sigma2_ / model.tau_, kernel="rbf", gamma=1 / 3).fit(
        X[:, 1:], y - model.intercept_ - model.coef_ * X[:, 0]
    )
    np.testing.assert_allclose(
        model.predict(new), model.intercept_ + model.coef_ * new[:, 0] + ridge.predict(new[:, 1:])
    )
    assert model.p_value_ < 1e-3


def test_the_score_test_keeps_its_level():
    """Each p-value must be the share of simulated null statistics that are larger."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, 5))
    Z = np.column_stack((np.ones(30), X[:, 0]))
    K = rbf_kernel(X[:, 1:], gamma=1 / 6)
    ys = 2 + X[:, 0] + 3 * rng.normal(size=(100_000, 30))
    residuals = ys - ys @ Z @ np.linalg.pinv(Z)
    statistics = (residuals @ K * residuals).sum(axis=1) / (2 * (residuals**2).sum(axis=1) / 28)
    order = np.argsort(-statistics)
    for level in (0.01, 0.05, 0.3, 0.9):
        chosen = order[int(level * len(ys))]
        model = KernelMachineRegressor(theta=6, covariates=[0]).fit(X, ys[chosen])
        assert model.score_statistic_ == pytest.approx(statistics[chosen])
        error = np.sqrt(level * (1 - level) / len(ys))
        assert model.p_value_ == pytest.approx(level, abs=3 * error)


@pytest.mark.parametrize("statistic", [0.05, 1, 4, 300])
def test_tail_probabilities_equal_the_f_distributions(statistic):
    weights = np.repeat([1 / 3, -statistic / 40], [3, 40])
    assert exceeds_zero(weights) == pytest.approx(stats.f.sf(statistic, 3, 40), rel=1e-5, abs=0)


def test_collinear_covariates_are_refused():
    X = np.random.default_rng(0).normal(size=(20, 3))
    with pytest.raises(InputError, match="collinear"):
        KernelMachineRegressor(covariates=[0]).fit(X, X[:, 1], covariates=2 * X[:, 0])


@parametrize_with_checks([KernelMachineRegressor()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)
