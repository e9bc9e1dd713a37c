"""Benchmarks of `evaluate` and `train`."""

from unittest import mock

import numpy as np
from scipy import sparse
from sklearn.svm import LinearSVC

import pipeline
from benchmarking import peers
from benchmarking.inputs import Inputs
from benchmarking.matrices import CORE_OPTIONS
from benchmarking.measure import call, line, verb
from pipeline.arrays import Bools, Floats
from pipeline.evaluation.presets import PRESETS
from pipeline.evaluation.problems import Problem
from pipeline.kernels import read_kernels
from pipeline.learn.method import Fit, Targets
from pipeline.learn.svm.linear import BIAS_SHARE, Features, Linear
from pipeline.runtime.executor import on_threads


def evaluate(inputs: Inputs) -> None:
    """`evaluate` on AIMed, from cached matrices."""
    inputs.parsed("aimed", "lll")
    verb("gram", "aimed", *CORE_OPTIONS, "--kernel=edit")
    pipeline.evaluate("lll")  # compiles the solver
    released = None
    if inputs.released:
        inputs.released_verb("parse", inputs.corpus("aimed"), inputs.corpus("lll"))
        inputs.released_verb("gram", "aimed", *CORE_OPTIONS)
        inputs.released_verb("evaluate", "lll")
        released = inputs.released_verb("evaluate", "aimed")
    line("the default six methods", verb("evaluate", "aimed"), {"the last release": released})
    ours = call(pipeline.evaluate, "aimed", "sl")
    with mock.patch("pipeline.learn.svm.methods.Svm", peers.LibSvm):
        line("svm on sl", ours, {"the same on SVC": call(pipeline.evaluate, "aimed", "sl")})
    definite = verb("evaluate", "aimed", "--kernel=sl")
    line("svm on edit, repaired", verb("evaluate", "aimed", "--kernel=edit"), {"sl": definite})


def train(inputs: Inputs) -> None:
    """`train` with the fast preset, from parses."""
    inputs.parsed("aimed", "bioinfer", "lll")
    pipeline.train("lll", method="linear:C=1", out="model")  # compiles the kernels and the solver
    released = None
    if inputs.released:
        inputs.released_verb("parse", *map(inputs.corpus, ("aimed", "bioinfer", "lll")))
        inputs.released_verb("train", "lll", "--out=released.model")
        inputs.released_verb("cache", "remove", "aimed", *CORE_OPTIONS)
        released = inputs.released_verb("train", "aimed", "bioinfer", "--out=released.model")
    ours = verb("train", "aimed", "bioinfer", "--out=model")
    line("AIMed and BioInfer", ours, {"the last release": released})
    for pairs in (20_000, 200_000):
        name = inputs.generated(pairs)
        cost = verb("train", name, "--out=model")
        line(
            f"{pairs:,} generated pairs", cost, note=f"{cost.unmapped:,.0f} MB besides mapped files"
        )
        pipeline.remove_from_cache(name)


def as_csr(features: Features) -> sparse.csr_array:
    blocks = []
    for block in features.blocks:
        parts = block.values * np.sqrt(block.weight), block.columns, block.starts
        blocks.append(sparse.csr_array(parts))
    X = sparse.hstack(blocks, "csr", dtype=float)
    X.indices, X.indptr = sparse.safely_cast_index_arrays(X)
    return X


def primal(X: sparse.csr_array, positive: Bools, weights: Floats, bias: float) -> float:
    """Compute the objective for C = 1, j = 1 and the squared loss."""
    slack = np.maximum(0, 1 - np.where(positive, 1, -1) * (X @ weights + bias))
    return float((weights @ weights + bias**2 / BIAS_SHARE) / 2 + slack @ slack)


def linear(inputs: Inputs) -> None:
    """The fast preset on DDI 2013 with types, and its four fits beside scikit-learn's."""
    folder = inputs.unpacked("relations/ddi2013.tar.xz") / "ddi2013"
    for part in ("train", "test"):
        pipeline.parse(folder / part, name=f"ddi-{part}")
    inputs.parsed("lll")
    pipeline.evaluate(
        "lll", list(PRESETS["fast"].typed_kernels), "linear:C=1", splits=2
    )  # compiles
    options = "--test=ddi-test", "--preset=fast", "--labels=types"
    line("`evaluate`, from parses", verb("evaluate", "ddi-train", *options))

    problem = Problem.of_datasets([pipeline.load("ddi-train")], [], "types")
    features = problem.features(
        read_kernels(list(PRESETS["fast"].typed_kernels)), Linear()
    ).features
    X = as_csr(features)
    widths = np.diff([block.offset for block in features.blocks] + [features.width])
    roots = np.repeat([np.sqrt(block.weight) for block in features.blocks], widths)
    classes = problem.task.targets.T[problem.task.targets.sum(axis=0) > 1]
    method = Linear(j=1, tolerance=0.05)  # LIBLINEAR's 0.1 bounds the range of the gradients
    peers_fits = [
        LinearSVC(dual=True, tol=0.1, intercept_scaling=BIAS_SHARE**0.5, random_state=0)
        for _ in classes
    ]
    theirs = call(list, map(LinearSVC.fit, peers_fits, [X] * len(classes), classes))

    def fit(positive: Bools) -> Fit:
        return method.fit(features, Targets(positive, np.ones(len(positive))), 1, np.arange(0), 0)

    worst = max(
        primal(X, positive, ours.coefficients / roots, ours.bias.item())
        / primal(X, positive, peer.coef_[0], peer.intercept_[0])
        for positive, ours, peer in zip(classes, map(fit, classes), peers_fits, strict=True)
    )
    note = f"our objective is at most {worst:.4f} times its"
    line("four fits, one core", call(list, map(fit, classes)), {"LinearSVC": theirs}, note)
    line("four fits, all cores", call(list, on_threads(fit, classes)), {"LinearSVC": theirs})


SECTIONS = (evaluate, train, linear)
