"""Results on stdout, as JSON or as lines."""

import dataclasses
import json
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

Result = TypeVar("Result")


def plain(value: Any) -> Any:
    """Fields that a result leaves out of its repr, such as every pair's score, stay out."""
    if dataclasses.is_dataclass(value):
        return {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.repr}
    return str(value)


def print_json(results: Sequence[Any]) -> None:
    print(json.dumps(results, indent=2, default=plain, allow_nan=False))


def report(results: Sequence[Result], as_json: bool, line: Callable[[Result], str]) -> None:
    if as_json:
        print_json(results)
    else:
        for result in results:
            print(line(result))


def skipped(counts: dict[str, int]) -> str:
    return "".join(f"; skipped {count:,} ({why})" for why, count in counts.items())
