"""Kernel machines on Gram matrices. Nothing here knows about text."""

from pipeline.learn.bayes.classifier import BayesianKernelClassifier
from pipeline.learn.classifier import MKLClassifier
from pipeline.learn.regressor import KernelMachineRegressor

__all__ = ["BayesianKernelClassifier", "KernelMachineRegressor", "MKLClassifier"]
