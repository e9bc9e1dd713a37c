"""All pairs of the training corpora, with their features, and the machines fitted to them."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

import pipeline
from pipeline.arrays import Bools, Floats
from pipeline.corpus.document import Document
from pipeline.corpus.identities import text_digest
from pipeline.corpus.splitting import sentence_starts
from pipeline.evaluation.context import Neighbours
from pipeline.evaluation.problems import Problem
from pipeline.kernels import read_kernel
from pipeline.learn.folds import random_folds
from pipeline.learn.method import Fit, Targets
from pipeline.learn.svm.linear import Linear
from pipeline.parsing.assertion import ASSERTED, assertions

KERNELS = ("sl:part=global", "kbsps:q_max=3", "cues")
METHOD = Linear()
COST = 1.0
FOLDS = 5
SEED = 0


class Pairs:
    """The corpora's pairs, one corpus after another. Every array has one entry for each."""

    def __init__(
        self, corpora: Mapping[str, list[Document]], held_out: Iterable[Document], cache: Path
    ) -> None:
        for name, documents in corpora.items():
            pipeline.parse(documents, name=name, replace=True, cache=cache)
        self.names = list(corpora)
        datasets = [pipeline.load(name, cache=cache) for name in self.names]
        problem = Problem.of_datasets(datasets, [], "types")
        self.task = problem.task
        self.origin = datasets[0].origin
        self.kernels = [problem.bound(read_kernel(spec)) for spec in KERNELS]
        self.source = problem.features(self.kernels, METHOD)
        documents = [document for dataset in datasets for document in dataset.documents]
        self.neighbours = Neighbours.of(documents)
        self.related: Bools = self.task.targets.any(axis=1)
        verdicts = [verdict for dataset in datasets for verdict in assertions(dataset.inputs)]
        self.asserted: Bools = np.array(verdicts) == ASSERTED

        # Corpora share papers under different ids, so a shared sentence gives a copy away.
        forbidden = {digest for document in held_out for digest in sentence_digests(document)}
        is_copy = [any(text_digest(s.text) in forbidden for s in d.sentences) for d in documents]
        sizes = [sum(len(sentence.pairs) for sentence in d.sentences) for d in documents]
        self.trainable: Bools = ~np.repeat(is_copy, sizes)

    def of(self, *corpora: str) -> Bools:
        """Select the pairs of these corpora."""
        return np.isin(self.task.datasets, [self.names.index(name) for name in corpora])

    def typed(self, relation_type: str) -> Bools:
        """Select the pairs that their corpus gives this type."""
        return self.task.targets[:, self.task.classes.index(relation_type)]

    def fit(self, positive: Bools, weights: Floats | Bools) -> Fit:
        """Fit one machine to the pairs that have weight, and score all pairs."""
        targets = Targets(positive, (weights * self.trainable).astype(float))
        return METHOD.fit(self.source.features, targets, COST, np.arange(len(positive)), SEED)

    def held_out_margins(self, positive: Bools, weights: Floats) -> Floats:
        """Score each pair by a machine that saw neither its document nor its sentence."""
        folds = random_folds(self.task.groups, FOLDS, SEED)
        margins = np.zeros(len(folds))
        for fold in np.unique(folds):
            tested = folds == fold
            training = self.task.apart_from(~tested, tested)
            margins[tested] = self.fit(positive, weights * training).scores[tested]
        return margins


def sentence_digests(document: Document) -> list[str]:
    """Digest each sentence, and the whole text, which may be one sentence that splits wrongly."""
    starts = sentence_starts(document.text)
    ends = [*starts[1:], len(document.text)]
    sentences = [document.text[start:end] for start, end in zip(starts, ends, strict=True)]
    return [text_digest(text) for text in (document.text, *sentences)]
