"""Results on stdout, as JSON or as lines."""

import dataclasses
import json
from collections.abc import Callable, Sequence
from typing import TypeVar

from pipeline.runtime.records import fields_of

Result = TypeVar("Result")


def plain(value: object) -> object:
    """Give JSON a form that it can write: a result's fields, or a path's text."""
    return fields_of(value) if dataclasses.is_dataclass(value) else str(value)


def print_json(results: Sequence[object]) -> None:
    print(json.dumps(results, indent=2, default=plain, allow_nan=False))


def report(results: Sequence[Result], as_json: bool, line: Callable[[Result], str]) -> None:
    if as_json:
        print_json(results)
    else:
        for result in results:
            print(line(result))


def skipped(counts: dict[str, int]) -> str:
    return "".join(f"; skipped {count:,} ({why})" for why, count in counts.items())
