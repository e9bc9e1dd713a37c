"""`kernels` and `methods`, which list what a spec can name."""

import inspect
from collections.abc import Iterable
from typing import NamedTuple

from pipeline.cli import options
from pipeline.cli.output import print_json
from pipeline.specs import Spec


class Listed(NamedTuple):
    name: str
    summary: str
    parameters: list[str]


def print_specs(specs: Iterable[type[Spec]], as_json: bool) -> None:
    entries = [
        Listed(
            spec.name,
            (inspect.getdoc(spec) or "").partition("\n")[0],
            list(map(str, spec.describe())),
        )
        for spec in specs
    ]
    if as_json:
        print_json([entry._asdict() for entry in entries])
        return
    for entry in entries:
        print(f"{entry.name}: {entry.summary}")
        for parameter in entry.parameters:
            print(f"    {parameter}")


def kernels(code: options.Code = None, as_json: options.Json = False) -> None:
    """List the kernels, with their parameters."""
    from pipeline.kernels import KERNELS

    print_specs(KERNELS.values(), as_json)


def methods(as_json: options.Json = False) -> None:
    """List the learning methods, with their parameters."""
    from pipeline.learn.methods import METHODS

    print_specs(METHODS.values(), as_json)
