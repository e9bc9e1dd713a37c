"""The earlier home of `CONTROL`, until its last user has moved."""

from pipeline.corpus.files import CONTROL

__all__ = ["CONTROL"]
