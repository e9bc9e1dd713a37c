"""From specs to runs: each method on its kernels, with every combination of searched values."""

import dataclasses
import itertools
from collections.abc import Sequence
from typing import NamedTuple

from pipeline.data.datasets import check_fit
from pipeline.errors import InputError
from pipeline.evaluation.given import GivenMatrix
from pipeline.evaluation.problems import AnyKernel, Problem
from pipeline.kernels import KernelLike, read_kernels
from pipeline.learn.method import Tuning
from pipeline.learn.methods import AnyMethod, read_method
from pipeline.specs import search_specs

MAX_VARIANTS = 1000


class KernelChoice(NamedTuple):
    """A kernel as the user named it, and what it stands for: several, if a value is searched."""

    name: str
    alternatives: tuple[AnyKernel, ...]


class Variant(NamedTuple):
    """One combination of searched values. The values of C stay together, as one path."""

    method: AnyMethod
    tuning: Tuning
    kernels: tuple[AnyKernel, ...]

    def method_at(self, cost: float) -> str:
        """Write the method's spec, with the value that a search among listed ones gave C."""
        if self.tuning == self.method.tuning:
            return str(self.method)
        return str(dataclasses.replace(self.method, C=cost))  # type: ignore[call-arg]


class Run(NamedTuple):
    """What one result is about."""

    method: str
    kernels: list[str]
    variants: list[Variant]


def read_choice(given: KernelLike, device: str | None) -> KernelChoice:
    specs = search_specs(given) if isinstance(given, str) else [given]
    kernels = tuple(read_kernels(specs, device))
    return KernelChoice(str(kernels[0] if len(kernels) == 1 else given).strip(), kernels)


def read_choices(
    kernels: Sequence[KernelLike], problem: Problem, device: str | None
) -> list[KernelChoice]:
    """Read the kernels, and check that the problem's data sets have what they need."""
    choices = list(dict.fromkeys(read_choice(given, device) for given in kernels))
    if problem.datasets:
        every = [kernel for choice in choices for kernel in choice.alternatives]
        check_fit(problem.datasets, [k for k in every if not isinstance(k, GivenMatrix)])
    return choices


def read_search(spec: str) -> dict[AnyMethod, Tuning]:
    """Expand a method's searched values, and gather the methods that differ only in C."""
    gathered: dict[str, list[AnyMethod]] = {}
    for method in map(read_method, search_specs(spec)):
        others = {name: value for name, value in method.parameters.items() if name != "C"}
        gathered.setdefault(str(others), []).append(method)
    tunings = {}
    for methods in gathered.values():
        costs = sorted({cost for method in methods for cost in method.tuning.costs})
        tunings[methods[0]] = methods[0].tuning._replace(costs=tuple(costs))
    return tunings


def plan_runs(methods: Sequence[str], choices: Sequence[KernelChoice], labels: str) -> list[Run]:
    runs: dict[tuple[str, ...], Run] = {}
    for spec in methods:
        tunings = read_search(spec)
        first = next(iter(tunings))
        name = spec.strip() if "|" in spec else str(first)
        if labels != "binary" and not first.takes_classes:
            raise InputError(f"{first.name} learns two classes only. Use svm, rbmkl or linear.")
        for used in [[choice] for choice in choices] if first.each_kernel else [choices]:
            combinations = itertools.product(*(choice.alternatives for choice in used))
            variants = (Variant(*entry, ks) for ks in combinations for entry in tunings.items())
            listed = list(itertools.islice(variants, MAX_VARIANTS + 1))
            if len(listed) > MAX_VARIANTS:
                raise InputError(
                    f"A search is limited to {MAX_VARIANTS:,} combinations. List fewer."
                )
            names = [choice.name for choice in used]
            runs[name, *names] = Run(name, names, listed)
    return list(runs.values())
