"""A trained system, apart from its training data: it scores the rows of parses or of a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from pipeline.arrays import Floats
from pipeline.corpus.records import Candidates
from pipeline.data.datasets import TableOrigin, TextOrigin
from pipeline.evaluation.context import Neighbours
from pipeline.evaluation.decision import Decision
from pipeline.kernels.kernel import Inputs, Kernel
from pipeline.learn.bayes.links import log_odds
from pipeline.model.scorers import KernelScorer, SupportScorer, product_sums
from pipeline.runtime.executor import one_blas_thread


class Description(msgspec.Struct, frozen=True, kw_only=True):
    """What a model is, apart from its kernels and arrays."""

    trained_on: list[str]
    helpers: list[str]
    method: str
    settings: dict[str, object]
    multiplies: bool  # whether the kernels are multiplied, and not added
    likelihood: str | None  # of a Bayesian model, whose outputs are draws and not classes
    support_vectors: int
    origin: TextOrigin | TableOrigin
    labels: str
    classes: list[str]
    decision: Decision


class Verdicts(NamedTuple):
    scores: Floats  # above 0 is a yes
    probabilities: Floats
    types: list[str]  # empty strings under binary labels


@dataclass(frozen=True, eq=False)
class Predictor:
    description: Description
    scorers: Sequence[KernelScorer]
    bias: Floats  # of each output
    noise: Floats | None = None  # a Bayesian model's σ, for each draw
    parser_file: Path | None = None  # the model's file, if that holds the parser's weights

    @property
    def origin(self) -> TextOrigin | TableOrigin:
        return self.description.origin

    @property
    def kernels(self) -> list[Kernel]:
        return [scorer.kernel for scorer in self.scorers]

    @property
    def classes(self) -> list[str]:
        return self.description.classes

    @property
    def labels(self) -> str:
        return self.description.labels

    def margins(self, inputs: Inputs) -> Floats:
        """Compute each row's margin for each class. No row's depends on another row."""
        if not len(inputs):
            return np.zeros((0, len(self.classes)))
        outputs: Floats
        with one_blas_thread():
            if self.description.multiplies:
                factors = [scorer for scorer in self.scorers if isinstance(scorer, SupportScorer)]
                outputs = self.bias + product_sums(factors, inputs)
            else:
                outputs = self.bias + sum(scorer.sums(inputs) for scorer in self.scorers)
        if self.description.likelihood and self.noise is not None:
            return log_odds(outputs, self.noise, self.description.likelihood)[:, None]
        return outputs

    def decide(self, margins: Floats, documents: Sequence[Candidates] = ()) -> Verdicts:
        """Judge the rows of whole documents, or of a table, from their margins."""
        decision = self.description.decision
        neighbours = Neighbours.of(documents) if decision.second_stage else None
        scores, classes = decision.calls(margins, neighbours)
        names = [""] if self.labels == "binary" else self.classes
        return Verdicts(
            scores, decision.probabilities(scores), [names[n] for n in classes.tolist()]
        )
