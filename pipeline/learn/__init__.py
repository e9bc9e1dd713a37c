"""Kernel machines on Gram matrices or sparse features. Nothing here knows about text."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pipeline.learn.bayes.classifier import BayesianKernelClassifier
    from pipeline.learn.classifier import MKLClassifier
    from pipeline.learn.regressor import KernelMachineRegressor

__all__ = ["BayesianKernelClassifier", "KernelMachineRegressor", "MKLClassifier"]

# The estimators are imported on first use, because only they need scikit-learn.
MODULES = {
    "BayesianKernelClassifier": "pipeline.learn.bayes.classifier",
    "KernelMachineRegressor": "pipeline.learn.regressor",
    "MKLClassifier": "pipeline.learn.classifier",
}


def __getattr__(name: str) -> object:
    if name not in MODULES:
        raise AttributeError(f"module 'pipeline.learn' has no attribute {name!r}")
    return getattr(importlib.import_module(MODULES[name]), name)
