"""`train`: from data sets in the cache to one model file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pipeline.data.datasets import TextOrigin, load_all
from pipeline.data.guard import OutputGuard
from pipeline.data.labels import check_label_kind
from pipeline.errors import InputError
from pipeline.evaluation import presets
from pipeline.evaluation.presets import Recipe
from pipeline.evaluation.problems import Problem
from pipeline.evaluation.runs import plan_runs, read_choices
from pipeline.kernels import KernelLike
from pipeline.model.building import train_predictor
from pipeline.model.file import write_model
from pipeline.parsing.choices import weights_to_store
from pipeline.runtime.arguments import Folder, listed
from pipeline.runtime.outputs import whole_file


@dataclass(frozen=True)
class Trained:
    """What `train` did.

    Attributes
    ----------
    model : Path
        The file that it wrote.
    trained_on, helpers : list of str
        The data sets.
    method, kernels, weights
        The method, the kernels, and their weights (None for a product).
    rows, support_vectors : int
        How many rows it learned from, and how many of those shape the model.
    converged : bool
        Whether every solver reached its tolerance.
    settings : dict
        What the inner folds chose.
    labels, classes
        What the classes tell apart, and their names.

    Examples
    --------
    >>> pipeline.train("sample", out="sample.model").settings["C"]
    """

    model: Path
    trained_on: list[str]
    method: str
    kernels: list[str]
    weights: list[float] | None
    rows: int
    support_vectors: int
    converged: bool
    settings: dict[str, object]
    labels: str
    classes: list[str]
    helpers: list[str]


def train(
    names: str | Sequence[str] | None = None,
    kernels: KernelLike | Sequence[KernelLike] | None = None,
    method: str | None = None,
    *,
    out: str | Path,
    preset: str | None = None,
    labels: str = "binary",
    helpers: str | Sequence[str] | None = None,
    seed: int = 0,
    repair: bool = True,
    device: str | None = None,
    cache: Folder = None,
) -> Trained:
    """Train one model on all the named data sets, and write it to a file.

    Parameters
    ----------
    names : str or list of str, optional
        The data sets. By default, all in the cache.
    kernels : spec, Kernel or feature kernel, or a list of them, optional
        By default those of the fast preset, or for a table the linear kernel.
    method : str, optional
        By default that of the fast preset, or for a table svm.
    out : path
        The model file to write.
    preset : {"fast", "best"}, optional
        Takes the place of kernels and method.
    labels : {"binary", "types", "directed"}
        What the classes are to tell apart.
    helpers : str or list of str, optional
        Other corpora that help, as with ``--with``. The model scores as for `names`.
    seed : int
        Fixes the inner folds and all else that is random.
    repair : bool
        Whether to clip the negative eigenvalues of an indefinite kernel.
    device : str, optional
        Where PyTorch models run.
    cache : path, optional
        The cache folder.

    Returns
    -------
    Trained

    Examples
    --------
    >>> pipeline.train("sample", out="sample.model")
    >>> pipeline.load_model("sample.model").predict("MDM2 binds p53.")
    """
    path = OutputGuard([], cache).file(out)
    helping = load_all(helpers, cache) if listed(helpers) else []
    datasets = load_all(names, cache)
    if not listed(names):
        taken = {helper.full_name for helper in helping}
        datasets = [dataset for dataset in datasets if dataset.full_name not in taken] or datasets
    problem = Problem.of_datasets(datasets, helping, check_label_kind(labels))
    given = Recipe(listed(kernels), listed(method))
    fast = presets.preset_recipe("fast", problem, weighted=not given.kernels)
    recipe = presets.choose(given, preset, problem, presets.default_recipe(problem, fast))
    runs = plan_runs(recipe.methods, read_choices(recipe.kernels, problem, device), labels)
    if len(runs) > 1:
        raise InputError(
            f"{runs[0].method} takes one kernel. Name one with --kernel, or use rbmkl."
        )
    origin = datasets[0].origin
    parser_weights = weights_to_store(origin.parser) if isinstance(origin, TextOrigin) else None
    predictor, weights, converged = train_predictor(problem, runs[0], seed, repair)
    with whole_file(path) as draft:
        write_model(predictor, draft, parser_weights)
    description = predictor.description
    return Trained(
        model=path,
        trained_on=description.trained_on,
        method=runs[0].method,
        kernels=runs[0].kernels,
        weights=weights,
        rows=problem.training_rows,
        support_vectors=description.support_vectors,
        converged=converged,
        settings=description.settings,
        labels=labels,
        classes=description.classes,
        helpers=description.helpers,
    )
