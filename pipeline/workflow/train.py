"""`train`: from data sets in the cache to one model file."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from pipeline.data.datasets import Dataset, load_all
from pipeline.data.encodings import with_constants
from pipeline.data.grams import check_fit, read_kernels
from pipeline.errors import InputError
from pipeline.evaluation.presets import PRESETS, TABLES, choose
from pipeline.evaluation.problems import cached_problem
from pipeline.learn import matrices
from pipeline.learn.folds import check_classes
from pipeline.learn.methods import read_method
from pipeline.model.distilling import distil
from pipeline.parsing.builtin import BuiltinParser
from pipeline.runtime.arguments import Folder
from pipeline.runtime.outputs import check_output, whole_file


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
    rows = np.arange(len(problem.labels))
    with threadpool_limits(1):  # as in `evaluate`, whose scores the model must give
        stack, removed = matrices.repair(problem.stack, rows, problem.repaired)
        fit = learner.train(learner.inputs(stack), problem.labels, problem.groups, seed, final=True)
    if not fit.converged:
        message = f"{learner} did not converge. {learner.advice}"
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    model = distil(fit, learner, chosen, removed, datasets)
    with whole_file(path) as draft:
        model.save(draft, parser_weights)
    return Trained(
        model=path,
        trained_on=trained_on,
        method=str(learner),
        kernels=problem.kernels,
        weights=None if fit.weights is None else fit.weights.tolist(),
        rows=len(rows),
        support_vectors=model.facts["support_vectors"],
        converged=fit.converged,
        settings=fit.settings,
    )


def weights_of_parser(dataset: Dataset) -> bytes | None:
    """The builtin parser's, if it made these parses or their trees."""
    digest, parser = dataset.parser.get("trees", dataset.parser).get("weights"), BuiltinParser()
    if digest and digest != parser.identity()["weights"]:
        raise InputError(f"{dataset.name} was parsed by another release. Run `parse` on it again.")
    return parser.read_weights() if digest else None
