"""The earlier names for reading, until their last users have moved."""

from pipeline.corpus.files import CONTROL
from pipeline.corpus.options import Options
from pipeline.corpus.tally import Tally

__all__ = ["CONTROL", "Reading"]


class Reading:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.totals = Tally()
