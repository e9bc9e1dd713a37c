"""Train the model `ppi`, and replace the packaged one.

    python scripts/train_ppi.py DATA

DATA is a folder with the files that docs/ppi.md lists. The constants here were chosen on the data
that `score_ppi.py --development` scores.
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path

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

# How much an error counts, for `binding` and for `other`. It is 1 in all other corpora.
CORPUS_WEIGHTS = {
    "biorelex": (2, 1),
    "genia": (0.5, 1),
    "pathways": (0.5, 1),
    "bioinfer": (0.3, 0.3),
}
# Added to each class's margin. The corpora leave many regulations unlabelled, and so a machine
# for `other` that takes them at their word is too cautious.
OFFSETS = np.array([0, 0.35])
FEATURES = 250_000  # those with the largest weights are kept, at 16 bytes each


def error_weights(pairs: Pairs, labels: Sequence[Labels]) -> Floats:
    """Make the (pair, class) table of how much each error counts."""
    weights = np.column_stack([of_class.known for of_class in labels]).astype(float)
    for corpus, by_class in CORPUS_WEIGHTS.items():
        weights[pairs.of(corpus)] *= by_class
    return weights


def second_stage(pairs: Pairs, labels: Sequence[Labels], weights: Floats) -> Decision:
    """Fit the log odds of an interaction to held-out margins. The threshold is even odds."""
    margins = [
        pairs.held_out_margins(of_class.positive, weights[:, column])
        for column, of_class in enumerate(labels)
    ]
    columns = context_columns((np.column_stack(margins) + OFFSETS).max(axis=1), pairs.neighbours)
    positive = np.any([of_class.positive for of_class in labels], axis=0)
    pair_weights = weights.min(axis=1) * pairs.trainable
    penalties = np.full(columns.shape[1], CONTEXT_PENALTY)
    penalties[0] = 0
    return Decision(fit_logistic(columns, softened(positive), pair_weights, penalties).tolist())


def pruned_scorers(pairs: Pairs, fits: Sequence[Fit]) -> list[WeightScorer]:
    weights = np.column_stack([fit.coefficients for fit in fits])
    sizes = np.abs(weights).max(axis=1)
    is_kept = sizes >= np.sort(sizes)[-FEATURES]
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
