"""What `evaluate` and `train` run: the user's choice, a preset, or the default."""

from collections.abc import Sequence
from typing import NamedTuple

from pipeline.errors import InputError
from pipeline.runtime.arguments import listed


class Recipe(NamedTuple):
    kernels: Sequence[str]
    methods: Sequence[str]


REPORT = Recipe(("sl", "st", "kbsps"), ("svm", "rbmkl", "abmkl", "bmkl"))  # Erdoğan 2012
TABLES = Recipe(("linear",), ("svm",))
FAST = ("sl:part=global", "kbsps:q_max=3", "apg")
PRESETS = {
    "fast": Recipe(FAST, ("rbmkl:threshold=search",)),
    "best": Recipe((*FAST, "encoder", "encoder:mask=false"), ("bmkl:p=2,threshold=search",)),
}


def choose(
    kernels: str | Sequence[str] | None,
    methods: str | Sequence[str] | None,
    preset: str | None,
    default: Recipe,
) -> Recipe:
    if preset is None:
        return Recipe(listed(kernels) or default.kernels, listed(methods) or default.methods)
    if preset not in PRESETS:
        raise InputError(f"There is no preset named {preset!r}. Choose from: {', '.join(PRESETS)}.")
    if listed(kernels) or listed(methods):
        raise InputError("A preset fixes the kernels and the method. Give it or them, not both.")
    return PRESETS[preset]
