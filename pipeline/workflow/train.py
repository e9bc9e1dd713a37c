"""`train`: from data sets in the cache to one model file."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from pipeline.arrays import Floats, Ints
from pipeline.errors import InputError
from pipeline.kernels.encoder import Encoder
from pipeline.kernels.feature_map import FeatureMap
from pipeline.kernels.features import Vectors, number_keys
from pipeline.kernels.kernel import Kernel
from pipeline.learn.folds import check_classes
from pipeline.learn.matrices import clipped
from pipeline.learn.matrices import repair as repair_stack
from pipeline.learn.methods import read_method
from pipeline.outputs import check_output, whole_file
from pipeline.parsing.builtin import BuiltinParser
from pipeline.workflow.datasets import Dataset, Folder, load_all
from pipeline.workflow.encodings import vectors_of, with_constants
from pipeline.workflow.gram import check_fit, read_kernels
from pipeline.workflow.model import Model
from pipeline.workflow.presets import PRESETS, TABLES, choose
from pipeline.workflow.problems import cached_problem


@dataclass(frozen=True)
class Trained:
    model: Path
    trained_on: list[str]
    method: str
    kernels: list[str]
    weights: list[float] | None
    rows: int
    support_vectors: int
    converged: bool
    settings: dict[str, Any]


def train(
    names: str | Sequence[str] | None = None,
    kernels: str | Sequence[str] | None = None,
    method: str | None = None,
    *,
    out: str | Path,
    preset: str | None = None,
    seed: int = 0,
    repair: bool = True,
    device: str | None = None,
    cache: Folder = None,
) -> Trained:
    """Train one model on all the named data sets. The default for text is the fast preset."""
    path, datasets = check_output(out), load_all(names, cache)
    recipe = choose(kernels, method, preset, TABLES if datasets[0].is_table else PRESETS["fast"])
    learner, chosen = read_method(recipe.methods[0]), read_kernels(recipe.kernels, device)
    if learner.each_kernel and len(chosen) > 1:
        raise InputError(f"{learner} takes one kernel. Name one with --kernel, or use rbmkl.")
    check_fit(datasets, chosen)
    trained_on, parser_weights = [d.name for d in datasets], weights_of_parser(datasets[0])
    check_classes(np.concatenate([d.rows.labels for d in datasets]), ", ".join(trained_on))
    chosen = [with_constants(kernel, datasets[0].cache) for kernel in chosen]
    problem = cached_problem(datasets, None, chosen, np.zeros(sum(map(len, datasets)), int), repair)
    if learner.multiplies and problem.repaired:
        raise InputError("A product with an indefinite kernel cannot be saved. Use rule=mean.")
    with threadpool_limits(1):  # as in `evaluate`, whose scores the model must give
        stack, removed = repair_stack(
            problem.stack, np.arange(len(problem.labels)), problem.repaired
        )
        fit = learner.train(learner.inputs(stack), problem.labels, problem.groups, seed, final=True)
    if not fit.converged:
        warnings.warn(
            f"{learner} did not converge. {learner.advice}", ConvergenceWarning, stacklevel=2
        )

    shared = fit.coefficients.reshape(len(problem.labels), -1)
    weights = np.ones(len(chosen)) if fit.weights is None else fit.weights
    used = {
        kernel: weight * (clipped(shared.T, removed[m]).T if m in removed else shared)
        for m, (kernel, weight) in enumerate(zip(chosen, weights, strict=True))
        if weight
    }
    support = np.flatnonzero(np.hstack(list(used.values())).any(axis=1))
    arrays = {
        "bias": np.atleast_1d(fit.bias),
        **({} if fit.noise is None else {"noise": fit.noise}),
    }
    inputs = type(datasets[0].inputs).join([d.inputs for d in datasets]).select(support)
    needs_inputs = False
    for m, (kernel, coefficients) in enumerate(used.items()):
        linear = fit.noise is None and not learner.multiplies
        if linear and isinstance(kernel, FeatureMap) and kernel.explicit:
            own = weight_vector(kernel.prepare(inputs), coefficients[support, 0])
        elif isinstance(kernel, Encoder):
            own = {
                "coefficients": coefficients[support],
                **encoder_arrays(kernel, datasets, support),
            }
        else:
            own, needs_inputs = {"coefficients": coefficients[support]}, True
        arrays |= {f"{name}{m}": array for name, array in own.items()}

    manifest = datasets[0].entry.manifest
    facts = {
        "trained_on": trained_on,
        "method": str(learner),
        "settings": fit.settings,
        "kernels": list(map(described, used)),
        "multiplies": learner.multiplies,
        "likelihood": learner.parameters.get("likelihood"),
        "calibration": fit.calibration,
        "support_vectors": len(support),
        "has_support": needs_inputs,
        "has_parser_weights": parser_weights is not None,
        **{key: manifest.get(key) for key in ("parser", "parser_spec", "options", "classes")},
    }
    with whole_file(path) as draft:
        Model(facts, arrays, inputs if needs_inputs else None).save(draft, parser_weights)
    listed_weights = None if fit.weights is None else fit.weights.tolist()
    counts = len(problem.labels), len(support)
    return Trained(
        path,
        trained_on,
        str(learner),
        problem.kernels,
        listed_weights,
        *counts,
        fit.converged,
        fit.settings,
    )


def described(kernel: Kernel) -> dict[str, Any]:
    """With every parameter, so that a new default cannot change an old model."""
    return {"spec": str(kernel), "parameters": kernel.parameters, **kernel.identity}


def weight_vector(vectors: Vectors, coefficients: Floats) -> dict[str, Floats]:
    numbers, keys = number_keys(vectors.keys)
    terms = vectors.values * np.repeat(coefficients, np.diff(vectors.starts))
    return {"keys": keys, "weights": np.bincount(numbers, terms, len(keys))}


def encoder_arrays(
    kernel: Encoder, datasets: Sequence[Dataset], support: Ints
) -> dict[str, Floats]:
    vectors = np.concatenate([vectors_of(kernel, dataset) for dataset in datasets])
    return {"vectors": vectors[support], "constants": kernel.constants}


def weights_of_parser(dataset: Dataset) -> bytes | None:
    """The builtin parser's, if it made these parses or their trees."""
    digest, parser = dataset.parser.get("trees", dataset.parser).get("weights"), BuiltinParser()
    if digest and digest != parser.identity()["weights"]:
        raise InputError(f"{dataset.name} was parsed by another release. Run `parse` on it again.")
    return parser.read_weights() if digest else None
