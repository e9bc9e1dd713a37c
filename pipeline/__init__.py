"""Kernels and kernel machines for mining protein-protein interactions from papers.

Each verb of the command line is one function here.

Examples
--------
>>> import pipeline
>>> pipeline.load_model("ppi").predict("MDM2 binds p53.")
>>> pipeline.parse()
>>> pipeline.evaluate("sample", preset="fast")
"""

import importlib
from typing import TYPE_CHECKING

from pipeline.errors import InputError, InputWarning
from pipeline.runtime.executor import jobs, scheduler

if TYPE_CHECKING:
    from pipeline.corpus.document import Document as Document
    from pipeline.corpus.document import Relation as Relation
    from pipeline.corpus.document import Section as Section
    from pipeline.corpus.records import Mention as Mention
    from pipeline.data.datasets import load as load
    from pipeline.kernels import load_code as load_code
    from pipeline.kernels.custom import feature_kernel as feature_kernel
    from pipeline.kernels.kernel import Kernel as Kernel
    from pipeline.kernels.pair import ParsedPair as ParsedPair
    from pipeline.model.model import Model as Model
    from pipeline.model.model import load_model as load_model
    from pipeline.workflow.compare import compare as compare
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
    from pipeline.workflow.tag import tag as tag
    from pipeline.workflow.train import train as train

__version__ = "0.2.0"

# Each name is imported on first use, so that a verb pays only for the libraries that it needs.
MODULES = {
    "Document": "corpus.document",
    "Relation": "corpus.document",
    "Section": "corpus.document",
    "Mention": "corpus.records",
    "load": "data.datasets",
    "feature_kernel": "kernels.custom",
    "Kernel": "kernels.kernel",
    "load_code": "kernels",
    "ParsedPair": "kernels.pair",
    "Model": "model.model",
    "load_model": "model.model",
    "compare": "workflow.compare",
    "evaluate": "workflow.evaluate",
    "export": "workflow.export",
    "gram": "workflow.gram",
    "list_cache": "workflow.housekeeping",
    "remove_from_cache": "workflow.housekeeping",
    "verify_cache": "workflow.housekeeping",
    "parse": "workflow.parse",
    "predict": "workflow.predict",
    "show": "workflow.show",
    "table": "workflow.table",
    "tag": "workflow.tag",
    "train": "workflow.train",
}

__all__ = ["InputError", "InputWarning", "jobs", "scheduler", *MODULES]


def __getattr__(name: str) -> object:
    if name not in MODULES:
        raise AttributeError(f"module 'pipeline' has no attribute {name!r}")
    return getattr(importlib.import_module(f"pipeline.{MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
