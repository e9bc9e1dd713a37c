"""Results on stdout, as JSON or as lines."""

import contextlib
import dataclasses
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from pipeline.runtime.outputs import descriptor_of
from pipeline.runtime.records import fields_of

Result = TypeVar("Result")

STANDARD_OUTPUT = 1


def plain(value: object) -> object:
    """Give JSON a form that it can write: a result's fields, or a path's text."""
    return fields_of(value) if dataclasses.is_dataclass(value) else str(value)


def print_json(results: Sequence[object]) -> None:
    print(json.dumps(results, indent=2, default=plain, allow_nan=False))


def report(
    results: Sequence[Result],
    as_json: bool,
    line: Callable[[Result], str],
    outputs: Sequence[Path | None] = (),
) -> None:
    """Print the results. They go to stderr if one of the run's `outputs` was written to stdout."""
    stdout_is_taken = any(path and descriptor_of(path) == STANDARD_OUTPUT for path in outputs)
    with contextlib.redirect_stdout(sys.stderr if stdout_is_taken else sys.stdout):
        if as_json:
            print_json(results)
        else:
            for result in results:
                print(line(result))


def skipped(counts: dict[str, int]) -> str:
    return "".join(f"; skipped {count:,} ({why})" for why, count in counts.items())
