import cvxpy as cp
import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

import pipeline
from pipeline import InputError, InputWarning
from pipeline.evaluation import metrics
from pipeline.learn import MKLClassifier
from pipeline.learn.folds import random_folds
from pipeline.learn.logistic import fit_logistic, platt
from pipeline.learn.repair import negative_directions, negative_part
from pipeline.learn.svm.smo import Svm


def problem(seed, n=60):
    """Three views of the same rows, each of which knows a part of the label."""
    rng = np.random.default_rng(seed)
    views = rng.normal(size=(3, n, 4)) / 2
    y = np.where(views[:, :, 0].T @ [1, 0.7, 0.2] + 0.3 * rng.normal(size=n) > 0.2, 1, -1)
    return views, np.dstack([view @ view.T for view in views]), y


@pytest.mark.parametrize("seed", range(4))
def test_smo_reaches_the_objective_of_svc_on_masked_rows_and_warm_starts(seed, monkeypatch):
    monkeypatch.setattr("pipeline.learn.svm.smo.CACHE_VALUES", [1, 400, 4000, 10**6][seed])
    views, _, y = problem(seed, 150)
    K, train = rbf_kernel(np.hstack(views), gamma=0.3), np.arange(150) % 4 > 0
    svm = Svm(K[None], 1.0 * y * train, np.where(y > 0, 2.0, 1.0) * train, max_steps=10**6)
    for C in (0.01, 1, 100, 0.5):
        svm.solve(np.ones(1), C)
        block = K[np.ix_(train, train)]
        svc = SVC(C=C, kernel="precomputed", class_weight={1: 2}, tol=1e-7).fit(block, y[train])
        beta = svc.dual_coef_[0]
        objective = np.abs(beta).sum() - beta @ block[np.ix_(svc.support_, svc.support_)] @ beta / 2
        assert svm.objective == pytest.approx(objective, rel=1e-4)
        np.testing.assert_allclose(svm.scores, svc.decision_function(K[:, train]), atol=5e-3)


@pytest.mark.parametrize("seed", range(4))
def test_abmkl_equals_a_convex_solver(seed):
    _, X, y = problem(seed)
    w = cp.Variable(3, nonneg=True)
    distance = cp.sum_squares(X.reshape(-1, 3) @ w - np.outer(y, y).ravel())
    cp.Problem(cp.Minimize(distance), [cp.sum(w) == 1]).solve()
    np.testing.assert_allclose(
        MKLClassifier("abmkl", scale=False).fit(X, y).weights_, w.value, atol=1e-3
    )


@pytest.mark.parametrize("p", [1, 1.5, 3])
@pytest.mark.parametrize("C", [0.01, 1, 100])
@pytest.mark.parametrize("seed", range(3))
def test_bmkl_equals_a_convex_solver(seed, C, p):
    views, X, y = problem(seed)
    w, b = cp.Variable((3, 4)), cp.Variable()
    margins = cp.multiply(y, sum(views[m] @ w[m] for m in range(3)) + b)
    lengths = cp.Variable(3, nonneg=True)
    penalty = cp.square(cp.norm(lengths, 2 * p / (p + 1))) / 2
    objective = penalty + C * np.where(y > 0, 2, 1) @ cp.pos(1 - margins)
    best = cp.Problem(cp.Minimize(objective), [cp.norm(w, axis=1) <= lengths]).solve()
    model = MKLClassifier("bmkl", C=C, p=p, scale=False).fit(X, y)
    assert model.objective_ == pytest.approx(best, rel=1e-3)
    assert -1e-9 <= model.objective_ / best - 1 + 1e-6 <= model.gap_ * 1.01 + 2e-6 <= 1.1e-3
    assert np.linalg.norm(model.weights_, p) == pytest.approx(1)


@pytest.mark.parametrize("seed", range(3))
def test_bmkl_drops_a_noise_kernel(seed):
    rng = np.random.default_rng(seed)
    signal, noise = rng.normal(size=(2, 200, 5))
    y = np.sign(signal[:, 0] * signal[:, 1] + 0.5 * signal[:, 2])
    noise /= np.linalg.norm(noise, axis=1, keepdims=True)
    assert (
        MKLClassifier().fit(np.dstack((rbf_kernel(signal), noise @ noise.T)), y).weights_[1] < 0.05
    )


def test_bmkl_gives_an_idle_kernel_a_weight_of_exactly_zero():
    _, X, y = problem(0, 200)
    noise = np.random.default_rng(1).normal(size=(200, 20))
    model = MKLClassifier(C=0.05).fit(np.dstack((X[..., 0], noise @ noise.T)), y)
    assert model.weights_.tolist() == [1, 0]
    assert model.gap_ <= 1e-3


@pytest.mark.parametrize(("rule", "combine"), [("mean", np.mean), ("product", np.prod)])
def test_rbmkl_is_an_svm_on_the_combined_kernel(rule, combine):
    _, X, y = problem(0)
    K = combine(X, axis=2)
    svc = SVC(kernel="precomputed", class_weight={1: 2}).fit(K[:40, :40], y[:40])
    model = MKLClassifier("rbmkl", rule=rule, scale=False).fit(X[:40, :40], y[:40])
    np.testing.assert_allclose(
        model.decision_function(X[40:, :40]), svc.decision_function(K[40:, :40]), atol=1e-2
    )


@pytest.mark.parametrize("kernels", [["sl", "kbsps"], ["sl", "edit"]])
@pytest.mark.filterwarnings("ignore::pipeline.InputWarning")
def test_fixed_weights_equal_the_weighted_matrix(sample, kernels):
    a, b = (made.load() for made in pipeline.gram("sample", kernels))
    options = {"splits": 3, "repair": False}
    [mixed] = pipeline.evaluate("sample", kernels, "rbmkl:C=1,weights=1/3", **options)
    matrix = (a + 3 * b) / 4
    [given] = pipeline.evaluate("sample", None, "svm:C=1,scale=false", matrices=matrix, **options)
    assert mixed.weights == pytest.approx([0.25, 0.75])
    np.testing.assert_allclose(mixed.scores, given.scores, atol=5e-3)
    with pytest.raises(InputError, match="weights=1/1"):
        pipeline.evaluate("sample", kernels, "rbmkl:weights=1/2/3")


def test_the_classifier_works_in_model_selection():
    _, X, y = problem(0, 120)
    labels, groups = np.where(y > 0, "yes", "no"), np.arange(120) // 4
    assert cross_val_score(MKLClassifier(), X, labels, scoring="roc_auc").mean() > 0.85
    grid = {"method": ["abmkl", "bmkl"], "C": [1e-4, 1]}
    search = GridSearchCV(MKLClassifier(), grid, cv=GroupKFold(3)).fit(X, labels, groups=groups)
    assert search.best_params_["C"] == 1
    assert set(search.predict(X)) == {"yes", "no"}


@pytest.mark.filterwarnings("ignore::pipeline.InputWarning")
@parametrize_with_checks([MKLClassifier()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_an_indefinite_kernel_is_announced_and_clipped():
    _, X, y = problem(0)
    K = X[..., 0] + X[..., 1] - 0.5 * X[..., 2] + 0.01 * np.eye(60)
    values, vectors = np.linalg.eigh(K[:40, :40])
    mended = K[:, :40] @ vectors[:, values > 0] @ vectors[:, values > 0].T
    with pytest.warns(InputWarning, match="clipped"):
        model = MKLClassifier("svm", scale=False).fit(K[:40, :40], y[:40])
    expected = (
        MKLClassifier("svm", scale=False).fit(mended[:40], y[:40]).decision_function(mended[40:])
    )
    np.testing.assert_allclose(model.decision_function(K[40:, :40]), expected, atol=1e-2)
    with pytest.warns(InputWarning, match="used as it is"):
        assert MKLClassifier("svm", repair=False).fit(K, y).repaired_ == []


@pytest.mark.parametrize("n", [20, 600])
@pytest.mark.parametrize(("least", "expected"), [(-2e-5, True), (-0.5e-5, False)])
def test_the_bound_on_negative_eigenvalues(n, least, expected):
    basis = np.linalg.qr(np.random.default_rng(0).normal(size=(n, n)))[0]
    found = negative_part(basis * (7 * np.linspace(least, 1, n)) @ basis.T)
    assert (found and found.least) == (pytest.approx(7 * least) if expected else None)


@pytest.mark.parametrize(("dtype", "error"), [(np.float64, 1e-9), (np.float32, 2e-5)])
@pytest.mark.parametrize("share", [1, 0.9, 0.6])
def test_iterating_finds_the_directions_of_a_whole_decomposition(share, dtype, error):
    """The smaller blocks have fewer negative eigenvalues than the whole."""
    rng = np.random.default_rng(0)
    X, bad = rng.normal(size=(600, 6)), rng.normal(size=(600, 4)) * [0.1, 0.06, 0.04, 0.03]
    K = (rbf_kernel(X) + 0.3 * np.eye(600) - bad @ bad.T).astype(dtype)
    training = np.flatnonzero(rng.random(600) < share)
    values, vectors = np.linalg.eigh(K[np.ix_(training, training)].astype(float))
    expected = vectors[:, values < 0]
    found = negative_directions(K, training, negative_part(K))[training]
    np.testing.assert_allclose(found @ found.T, expected @ expected.T, atol=error)


def test_repair_on_distinct_rows_equals_that_on_all():
    _, X, _ = problem(0)
    rng = np.random.default_rng(0)
    repeated = rng.integers(0, 60, 150)
    K = (X[..., 0] - 0.5 * X[..., 2] + 0.1 * np.eye(60))[np.ix_(repeated, repeated)]
    training = np.flatnonzero(rng.random(150) < 0.8)
    values, vectors = np.linalg.eigh(K[np.ix_(training, training)])
    expected = vectors[:, values < -1e-9]
    found = negative_directions(K, training)
    np.testing.assert_allclose(
        found[training] @ found[training].T, expected @ expected.T, atol=1e-9
    )
    assert not np.delete(found, training, axis=0).any()


@pytest.mark.parametrize("method", ["rbmkl", "abmkl", "bmkl"])
@pytest.mark.parametrize("factor", [1e-3, 1e3])
def test_the_scale_of_one_kernel_changes_nothing(method, factor):
    _, X, y = problem(0)
    scaled = X * [1, factor, 1]
    before, after = (MKLClassifier(method, gap=1e-7).fit(data, y) for data in (X, scaled))
    np.testing.assert_allclose(after.weights_, before.weights_, atol=1e-3)
    np.testing.assert_allclose(
        after.decision_function(scaled), before.decision_function(X), atol=1e-3
    )


def test_a_method_in_capitals_keeps_its_parameters():
    _, X, y = problem(0)
    assert np.linalg.norm(MKLClassifier("BMKL", p=2).fit(X, y).weights_) == pytest.approx(1)


def test_several_classes_are_each_learned_against_the_rest():
    views, _, _ = problem(0, 90)
    K, y = rbf_kernel(views[0]), np.array(list("abc"))[views[0, :, :3].argmax(axis=1)]
    model = MKLClassifier("svm", j=1).fit(K[:60, :60], y[:60])
    expected = OneVsRestClassifier(SVC(kernel="precomputed")).fit(K[:60, :60], y[:60])
    block = K[60:, :60]
    np.testing.assert_allclose(
        model.decision_function(block), expected.decision_function(block), atol=1e-2
    )
    assert np.mean(model.predict(block) == y[60:]) > 0.8


@pytest.mark.parametrize("seed", range(3))
def test_folds_are_scikit_learns(seed):
    groups = np.random.default_rng(seed).integers(0, 23, 100)
    splitter = GroupKFold(5, shuffle=True, random_state=seed)
    for fold, (_, test) in enumerate(splitter.split(groups, groups=groups), 1):
        np.testing.assert_array_equal(np.flatnonzero(random_folds(groups, 5, seed) == fold), test)


def test_logistic_regression_equals_scikit_learns():
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(200, 3)), rng.random(200)
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    y = rng.logistic(size=200) < X @ [2, -1, 0]
    expected = LogisticRegression(C=0.5, tol=1e-10).fit(X, y, sample_weight=weights)
    line = fit_logistic(X, 1.0 * y, weights, np.full(3, 2.0))
    np.testing.assert_allclose(line, [*expected.coef_[0], *expected.intercept_], atol=1e-5)


def test_bad_matrices_are_refused():
    _, X, y = problem(0)
    for bad, message in (
        (X[:, :50], "must be square"),
        (np.triu(X[..., 0]), "not symmetric"),
        (X * np.nan, "NaN"),
    ):
        with pytest.raises(ValueError, match=message):
            MKLClassifier().fit(bad, y)
    with pytest.raises(InputError, match="Give the 3"):
        MKLClassifier().fit(X, y).predict(X[..., :2])


@pytest.mark.parametrize("limit", [{"max_steps": 3}, {"max_rounds": 1}])
def test_a_solver_that_stops_early_says_so(limit):
    with pytest.warns(ConvergenceWarning, match="did not converge"):
        MKLClassifier(**limit).fit(*problem(0)[1:])


def test_metrics_equal_scikit_learns():
    rng = np.random.default_rng(0)
    y, counts = rng.choice([-1, 1], 200), rng.integers(0, 3, (4, 200)).astype(float)
    scores = (0.5 * y + rng.normal(size=200)).round(1)
    expected = [
        (roc_auc_score(y, scores, sample_weight=c), f1_score(y > 0, scores > 0, sample_weight=c))
        for c in counts
    ]
    outcomes, one_fold = metrics.Outcomes(scores, y > 0, (y > 0).astype(int)), np.zeros(200, int)
    found = metrics.mean_auc(outcomes, one_fold, counts), metrics.f1(outcomes, counts)
    np.testing.assert_allclose(np.transpose(found), expected)
    threshold = metrics.best_threshold(outcomes, one_fold)
    best = metrics.mean_f1(outcomes, one_fold, threshold)
    assert best == pytest.approx(f1_score(y > 0, scores > threshold))
    assert best == pytest.approx(max(f1_score(y > 0, scores >= cut) for cut in set(scores)))


def test_the_bootstrap_draws_whole_groups():
    groups = np.repeat(np.arange(20), 3)
    counts = np.concatenate(list(metrics.resampled_counts(groups, 0)))
    assert (counts[:, ::3] == counts[:, 2::3]).all()
    assert (counts.sum(axis=1) == 60).all()
    assert counts.std() == pytest.approx(np.sqrt(0.95), rel=0.05)


def test_platts_sigmoid_recovers_a_known_one():
    rng = np.random.default_rng(0)
    scores = 3 * rng.normal(size=50_000)
    labels = np.where(rng.logistic(size=len(scores)) < 0.8 * scores - 1, 1, -1)
    assert platt(labels > 0, scores) == pytest.approx((0.8, -1), abs=0.04)
    assert np.isfinite(platt(scores > 0, scores)).all()
