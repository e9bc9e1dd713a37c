"""Train the model `ppi`, and replace the packaged one.

    python scripts/train_ppi.py DATA

DATA is a folder with the files that docs/ppi.md lists. The constants here were chosen on the data
that `score_ppi.py --development` scores.
"""

import math
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer
from ppi_training.corpora import BINDING, OTHER, Corpora
from ppi_training.labels import Labels, class_labels
from ppi_training.pairs import COST, Pairs

from pipeline.arrays import Floats
from pipeline.evaluation.context import context_columns
from pipeline.evaluation.decision import Decision
from pipeline.evaluation.training import CONTEXT_PENALTY
from pipeline.learn.logistic import fit_logistic, softened
from pipeline.learn.method import Fit
from pipeline.model.file import write_model
from pipeline.model.loading import PACKAGED
from pipeline.model.predictor import Description, Predictor
from pipeline.model.scorers import WeightScorer
from pipeline.runtime.executor import one_blas_thread
from pipeline.runtime.outputs import whole_file


class Weights(NamedTuple):
    """How much an error in one corpus counts, in each of the three fits."""

    binding: float = 1
    other: float = 1
    second_stage: float = 1


CORPUS_WEIGHTS = {
    "biorelex": Weights(binding=2),
    "biored": Weights(other=2, second_stage=4),  # whole abstracts, with the tagger's conventions
    "genia": Weights(0.5, 0.5, 0.5),
    "pathways": Weights(0.5, 0.5, 0.5),
    "bioinfer": Weights(0.3, 0.3, 0.3),
}
# Added to each class's margin. The corpora leave many regulations unlabelled, and so a machine
# for `other` that takes them at their word is too cautious.
OFFSETS = np.array([0, 0.35])
LEAST_PROBABILITY = 0.4  # of a positive decision
FEATURES = 250_000  # those with the largest weights are kept, at 16 bytes each


def error_weights(pairs: Pairs, labels: Sequence[Labels]) -> Floats:
    """Weigh each pair's errors, with a column for each class and one for the second stage."""
    known = [of_class.known & pairs.trainable for of_class in labels]
    weights = np.column_stack([*known, np.all(known, axis=0)]).astype(float)
    for corpus, by_fit in CORPUS_WEIGHTS.items():
        weights[pairs.of(corpus)] *= by_fit
    return weights


def second_stage(pairs: Pairs, labels: Sequence[Labels], weights: Floats) -> Decision:
    """Fit the log odds of an interaction to held-out margins."""
    margins = [
        pairs.held_out_margins(of_class.positive, weights[:, column])
        for column, of_class in enumerate(labels)
    ]
    columns = context_columns((np.column_stack(margins) + OFFSETS).max(axis=1), pairs.neighbours)
    positive = np.any([of_class.positive for of_class in labels], axis=0)
    penalties = np.full(columns.shape[1], CONTEXT_PENALTY)
    penalties[0] = 0
    line = fit_logistic(columns, softened(positive), weights[:, -1], penalties)
    threshold = math.log(LEAST_PROBABILITY / (1 - LEAST_PROBABILITY))
    return Decision(line.tolist(), threshold, calibration=(1.0, threshold))


def pruned_scorers(pairs: Pairs, fits: Sequence[Fit]) -> list[WeightScorer]:
    weights = np.column_stack([fit.coefficients for fit in fits])
    sizes = np.abs(weights).max(axis=1)
    is_kept = sizes >= np.sort(sizes)[-FEATURES:].min()
    scorers = []
    source = pairs.source
    for kernel, found, block in zip(
        pairs.kernels, source.by_kernel, source.features.blocks, strict=True
    ):
        assert found.keys is not None
        kept = np.flatnonzero(is_kept[block.offset : block.offset + found.width])
        scorers.append(WeightScorer(kernel, found.keys[kept], weights[block.offset + kept]))
    return scorers


def trained(pairs: Pairs) -> Predictor:
    labels = class_labels(pairs)
    for corpus in pairs.names:
        used = pairs.of(corpus) & pairs.trainable & labels[0].known
        binding, other = (np.sum(of_class.positive & used) for of_class in labels)
        print(f"{corpus:10}{used.sum():7,} pairs{binding:7,} binding{other:7,} other")
    weights = error_weights(pairs, labels)
    fits = [
        pairs.fit(of_class.positive, weights[:, column]) for column, of_class in enumerate(labels)
    ]
    description = Description(
        trained_on=pairs.names,
        helpers=[],
        method=f"linear:C={COST:g},context=true",
        settings={"C": COST},
        multiplies=False,
        likelihood=None,
        support_vectors=int(max(fit.figures["support_vectors"] for fit in fits)),
        origin=pairs.origin,
        labels="types",
        classes=[BINDING, OTHER],
        decision=second_stage(pairs, labels, weights),
    )
    bias = np.concatenate([fit.bias for fit in fits]) + OFFSETS
    return Predictor(description, pruned_scorers(pairs, fits), bias)


def main(data: Path, out: Path = PACKAGED / "ppi.model") -> None:
    """Train the model, and write it without the parser's weights, which the package has."""
    with tempfile.TemporaryDirectory() as scratch, one_blas_thread():
        corpora = Corpora(data, Path(scratch))
        pairs = Pairs(corpora.for_training(), corpora.never_trained_on(), Path(scratch, "cache"))
        predictor = trained(pairs)
        with whole_file(out) as draft:
            write_model(predictor, draft, None)


if __name__ == "__main__":
    typer.run(main)
