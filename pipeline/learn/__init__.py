"""Kernel machines on precomputed Gram matrices. Nothing here knows about text."""

from pipeline.learn.classifier import MKLClassifier

__all__ = ["MKLClassifier"]
