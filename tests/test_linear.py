"""The linear method, against LIBLINEAR and against the kernels' own matrices."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

import pipeline
from pipeline import InputError
from pipeline.data.features import features_of
from pipeline.data.support import Support
from pipeline.kernels import read_kernel
from pipeline.learn.method import Targets
from pipeline.learn.sharing import PRIVATE, PRIVATE_BIAS, SHARED
from pipeline.learn.svm.coordinate_descent import Block
from pipeline.learn.svm.linear import BIAS_SHARE, Features, Linear


def frozen(array, dtype):
    """As a mapped file is, so that no test compiles the solver for another type."""
    return np.frombuffer(np.asarray(array, dtype).tobytes(), dtype)


def random_problem(seed, domains=1, n=300):
    """A sparse block of weight 0.5 and a dense one of weight 2, and the matrix that they make."""
    rng = np.random.default_rng(seed)
    left = sparse.random_array((n, 80), density=0.1, rng=rng, format="csr", dtype=np.float32)
    right = (rng.normal(size=(n, 5)) / 3).astype(np.float32)
    X = np.hstack((left.toarray() * 0.5**0.5, right * 2**0.5)).astype(float)
    positive = X @ rng.normal(size=85) + 0.5 * rng.normal(size=n) > 0.3
    starts = left.indptr.astype(np.int64)
    blocks = (
        Block(starts, frozen(left.indices, np.uint32), frozen(left.data, np.float32), 0, 0.5),
        Block(np.arange(n + 1) * 5, frozen([], np.uint32), frozen(right, np.float32), 80, 2.0),
    )
    return (
        Features(blocks, 85, (X**2).sum(axis=1), np.arange(n) * domains // n, np.ones(2)),
        X,
        positive,
    )


def liblinear(X, positive, weights, C, loss):
    """Its model and its primal objective."""
    name = {"squared": "squared_hinge", "hinge": "hinge"}[loss]
    model = LinearSVC(
        C=C,
        loss=name,
        dual=True,
        tol=1e-7,
        max_iter=10**6,
        random_state=0,
        intercept_scaling=BIAS_SHARE**0.5,
    )
    model.fit(X, positive, sample_weight=weights)
    slack = np.maximum(0, 1 - np.where(positive, 1, -1) * model.decision_function(X))
    penalty = (np.sum(model.coef_**2) + model.intercept_[0] ** 2 / BIAS_SHARE) / 2
    return model, penalty + C * weights @ (slack**2 if loss == "squared" else slack)


@pytest.mark.parametrize("loss", ["squared", "hinge"])
@pytest.mark.parametrize("seed", range(2))
def test_the_solver_reaches_liblinears_objective_along_a_path(seed, loss):
    features, X, positive = random_problem(seed)
    weights = np.random.default_rng(seed).choice([0, 0.5, 1], len(X))
    train, costs = weights > 0, [0.1, 1, 10]
    method = Linear(loss=loss, tolerance=1e-4, max_epochs=10**5)
    fits = method.path(features, Targets(positive, weights), costs, np.arange(len(X)), seed)
    for C, fit in zip(costs, fits, strict=True):
        row_costs = (weights * np.where(positive, 2, 1))[train]
        model, objective = liblinear(X[train], positive[train], row_costs, C, loss)
        assert fit.converged
        assert fit.figures["objective"] == pytest.approx(objective, rel=1e-4)
        np.testing.assert_allclose(fit.scores, model.decision_function(X), atol=5e-3)


def test_the_default_tolerance_is_near_the_optimum():
    features, X, positive = random_problem(0)
    fit = Linear(j=1).fit(features, Targets(positive, np.ones(len(X))), 1, np.arange(0), 0)
    objective = liblinear(X, positive, np.ones(len(X)), 1, "squared")[1]
    assert fit.figures["objective"] == pytest.approx(objective, rel=1e-2)


def test_domains_are_copies_of_the_features():
    features, X, positive = random_problem(0, domains=3)
    private = np.column_stack((X * PRIVATE**0.5, np.full(len(X), PRIVATE_BIAS**0.5)))
    copies = [private * (features.domains == domain)[:, None] for domain in range(3)]
    augmented = np.hstack((X * SHARED**0.5, *copies))
    model, objective = liblinear(augmented, positive, np.ones(len(X)), 1, "squared")
    targets, rows = Targets(positive, np.ones(len(X))), np.arange(len(X))
    fit = Linear(j=1, tolerance=1e-4).fit(features, targets, 1, rows, 0)
    assert fit.figures["objective"] == pytest.approx(objective, rel=1e-4)
    np.testing.assert_allclose(fit.scores, model.decision_function(augmented), atol=2e-3)


@pytest.mark.parametrize("spec", ["sl", "apg", "kbsps:normalize=false", "sst", "pt"])
def test_features_multiply_to_the_gram_matrix(sample, spec):
    """With every row as a landmark, Nyström features are exact too."""
    found = features_of([sample], read_kernel(spec), Support([sample], np.arange(len(sample))))
    if found.keys is None:
        X = sparse.csr_array(found.values.reshape(len(sample), -1))
    else:
        X = sparse.csr_array((found.values, found.columns.astype(int), found.starts))
    K = pipeline.gram("sample", spec)[0].load()
    np.testing.assert_allclose((X @ X.T).toarray(), K, atol=2e-3 * K.max())
    np.testing.assert_allclose(found.squares, K.diagonal(), atol=2e-3 * K.max())


def test_it_agrees_with_the_svm_and_makes_no_matrix(sample, cache):
    [linear] = pipeline.evaluate("sample", ["sl", "sst"], "linear:C=3,loss=hinge")
    assert not list(cache.rglob("matrix.npy"))
    [dense] = pipeline.evaluate("sample", ["sl", "sst"], "rbmkl:C=3")
    assert np.corrcoef(linear.scores, dense.scores)[0, 1] > 0.99


def test_it_says_when_it_stops_early(sample):
    with pytest.warns(ConvergenceWarning, match="max_epochs"):
        assert not pipeline.evaluate("sample", ["sl", "st"], "linear:C=9,max_epochs=1")[0].converged


def test_a_dense_method_that_would_not_fit_names_it(sample, cache, monkeypatch):
    monkeypatch.setattr("pipeline.evaluation.memory.available_bytes", lambda: 100_000)
    with pytest.raises(InputError, match="--method linear"):
        pipeline.evaluate("sample", "sl", "svm")
    assert not list(cache.rglob("matrix.npy"))
