"""What `evaluate` and `train` run: the user's choice, a preset, or the default."""

from collections.abc import Sequence
from typing import NamedTuple

from pipeline.data.datasets import TableDataset
from pipeline.errors import InputError
from pipeline.evaluation.problems import Problem
from pipeline.kernels import KernelLike


class Recipe(NamedTuple):
    kernels: Sequence[KernelLike]
    methods: Sequence[str]


class Preset(NamedTuple):
    kernels: dict[str, float]  # each spec, with its weight in the mean
    typed_kernels: dict[str, float]  # for types, directions, and relations between concepts
    dense_rows: int  # past this many training rows, it learns without Gram matrices


REPORT = Recipe(("sl", "st", "kbsps"), ("svm", "rbmkl", "abmkl", "bmkl"))  # Erdoğan 2012
TABLES = Recipe(("linear:normalize=false,center=true",), ("svm",))

SYNTAX = {"sl:part=global": 1.0, "kbsps:q_max=3": 1.0, "apg": 1.0, "cues": 1.0, "subword": 1.0}
TYPED = {
    **SYNTAX,
    "apg": 2.0,
    # A relation's type often hangs on one word.
    "sl:n=1,binary=true,part=global": 2.0,
    "subword": 1.5,
    "cosine": 1.0,
    # These read the mentions' types, which can give a binary label away, as they do in LLL.
    "mentions": 1.0,
    "sl:typed=true,part=global": 1.0,
    "kbsps:typed=true,q_max=3": 0.5,
}
PRESETS = {
    "fast": Preset(SYNTAX, TYPED, 10_000),
    "best": Preset(
        {**SYNTAX, "encoder": 3.0, "encoder:mask=false": 3.0},
        {**TYPED, "encoder": 3.0, "encoder:mask=false": 4.0},
        20_000,
    ),
}
TUNING = "threshold=search,context=true"


def preset_method(is_dense: bool, is_typed: bool, corpora: int) -> str:
    """Write the presets' method. The linear method's squared loss wants about half the C."""
    if corpora > 1:
        name_and_costs = "rbmkl:C=0.3|1|3" if is_dense else "linear:C=0.1|0.3|1"
        return f"{name_and_costs},j=1,{TUNING},balance=true"
    if is_typed:
        return f"{'rbmkl:C=0.5|2|6' if is_dense else 'linear:C=0.3|1|3'},{TUNING}"
    return f"{'rbmkl:C=4' if is_dense else 'linear:C=2'},{TUNING}"


def preset_recipe(name: str, problem: Problem, weighted: bool = True) -> Recipe:
    """Fit a preset to a problem. A method that is not `weighted` suits any kernels."""
    if name not in PRESETS:
        raise InputError(f"There is no preset named {name!r}. Choose from: {', '.join(PRESETS)}.")
    preset = PRESETS[name]
    is_typed = problem.task.labels != "binary" or problem.learns_concepts
    is_dense = problem.training_rows <= preset.dense_rows
    method = preset_method(is_dense, is_typed, len(problem.main))
    kernels = preset.typed_kernels if is_typed else preset.kernels
    if weighted and len(set(kernels.values())) > 1:
        method += ",weights=" + "/".join(f"{weight:g}" for weight in kernels.values())
    return Recipe(list(kernels), [method])


def default_recipe(problem: Problem, for_text: Recipe) -> Recipe:
    return TABLES if problem.main and isinstance(problem.main[0], TableDataset) else for_text


def choose(given: Recipe, preset: str | None, problem: Problem, default: Recipe) -> Recipe:
    """Take the preset, or else what the user gave, with the default for what is missing."""
    if preset is None:
        return Recipe(given.kernels or default.kernels, given.methods or default.methods)
    if given.kernels or given.methods:
        raise InputError("A preset fixes the kernels and the method. Give it or them, not both.")
    return preset_recipe(preset, problem)
