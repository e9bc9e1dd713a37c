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
    kernels: tuple[str, ...]
    dense_rows: int  # past this many training rows, it learns without Gram matrices


REPORT = Recipe(("sl", "st", "kbsps"), ("svm", "rbmkl", "abmkl", "bmkl"))  # Erdoğan 2012
TABLES = Recipe(("linear:normalize=false,center=true",), ("svm",))

FAST = ("sl:part=global", "kbsps:q_max=3", "apg", "cues")
PRESETS = {
    "fast": Preset(FAST, 8_000),
    "best": Preset((*FAST, "encoder", "encoder:mask=false"), 20_000),
}
# These read the mentions' types, which can give a binary label away, as they do in LLL.
MENTION_KERNELS = ("mentions", "sl:typed=true,part=global", "kbsps:typed=true,q_max=3")
TUNING = "threshold=search,context=true,balance=true"
DENSE_METHOD = f"rbmkl:C=0.3|1|4,{TUNING}"
LINEAR_METHOD = f"linear:C=0.3|1|3,{TUNING}"


def preset_recipe(name: str, problem: Problem) -> Recipe:
    if name not in PRESETS:
        raise InputError(f"There is no preset named {name!r}. Choose from: {', '.join(PRESETS)}.")
    kernels, dense_rows = PRESETS[name]
    if problem.task.labels != "binary" or problem.tested.unit == "concepts":
        kernels += MENTION_KERNELS
    return Recipe(kernels, [DENSE_METHOD if problem.training_rows <= dense_rows else LINEAR_METHOD])


def default_recipe(problem: Problem, for_text: Recipe) -> Recipe:
    return TABLES if problem.main and isinstance(problem.main[0], TableDataset) else for_text


def choose(given: Recipe, preset: str | None, problem: Problem, default: Recipe) -> Recipe:
    """Take the preset, or else what the user gave, with the default for what is missing."""
    if preset is None:
        return Recipe(given.kernels or default.kernels, given.methods or default.methods)
    if given.kernels or given.methods:
        raise InputError("A preset fixes the kernels and the method. Give it or them, not both.")
    return preset_recipe(preset, problem)
