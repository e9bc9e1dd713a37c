"""From the machines' margins to a score, a class and a probability for each row."""

import msgspec
import numpy as np

from pipeline.arrays import Floats
from pipeline.evaluation.context import Neighbours, context_columns
from pipeline.evaluation.items import Calls
from pipeline.learn.logistic import sigmoid


class Decision(msgspec.Struct, frozen=True):
    """What the inner folds chose. Evaluations and saved models both score through it."""

    second_stage: list[float] | None = None  # a slope for each context column, then an intercept
    threshold: float = 0.0
    calibration: tuple[float, float] = (1.0, 0.0)  # the slope and intercept of Platt's sigmoid

    def calls(self, margins: Floats, neighbours: Neighbours | None) -> Calls:
        """Judge rows by their (row, class) margins. The rows must make up whole documents."""
        scores = margins.max(axis=1)
        if self.second_stage and neighbours is not None and len(scores):
            *slopes, intercept = self.second_stage
            scores = (context_columns(scores, neighbours) * np.array(slopes)).sum(
                axis=1
            ) + intercept
        return Calls(scores - self.threshold, margins.argmax(axis=1))

    def probabilities(self, scores: Floats) -> Floats:
        slope, intercept = self.calibration
        return sigmoid(slope * scores + intercept)
