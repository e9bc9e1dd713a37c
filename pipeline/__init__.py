"""Kernels and kernel machines for protein-protein interactions. Each verb is one call here."""

import importlib
from typing import TYPE_CHECKING, Any

from pipeline.errors import InputError, InputWarning
from pipeline.runtime.executor import jobs, scheduler

if TYPE_CHECKING:
    from pipeline.data.datasets import load as load
    from pipeline.workflow.evaluate import evaluate as evaluate
    from pipeline.workflow.export import export as export
    from pipeline.workflow.gram import gram as gram
    from pipeline.workflow.housekeeping import list_cache as list_cache
    from pipeline.workflow.housekeeping import remove_from_cache as remove_from_cache
    from pipeline.workflow.housekeeping import verify_cache as verify_cache
    from pipeline.workflow.parse import parse as parse
    from pipeline.workflow.predict import predict as predict
    from pipeline.workflow.show import show as show
    from pipeline.workflow.table import table as table
    from pipeline.workflow.train import train as train

# Each is imported on first use, so that a verb pays only for its own libraries.
MODULES = {
    "parse": "workflow.parse",
    "gram": "workflow.gram",
    "evaluate": "workflow.evaluate",
    "export": "workflow.export",
    "show": "workflow.show",
    "table": "workflow.table",
    "train": "workflow.train",
    "predict": "workflow.predict",
    "load": "data.datasets",
    "list_cache": "workflow.housekeeping",
    "verify_cache": "workflow.housekeeping",
    "remove_from_cache": "workflow.housekeeping",
}

__all__ = ["InputError", "InputWarning", "jobs", "scheduler", *MODULES]


def __getattr__(name: str) -> Any:
    if name not in MODULES:
        raise AttributeError(f"module 'pipeline' has no attribute {name!r}")
    return getattr(importlib.import_module(f"pipeline.{MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
