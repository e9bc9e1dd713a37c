"""Bring corpora that label different things to the two classes `binding` and `other`.

BioNLP labels both classes on pairs of mentions. BioRelEx labels only binding, BioRED labels genes
and not their mentions, and the five corpora give no types. Machines that are trained on the sure
labels fill these gaps, and a pair that stays in doubt is not trained on.
"""

from typing import NamedTuple

import numpy as np

from pipeline.arrays import Bools, Floats
from pipeline.evaluation.context import peers_of
from ppi_training.pairs import Pairs

# Margins of the first machines, whose own threshold is 0.
LIKELY = -0.3
POSSIBLE = -0.6


class Labels(NamedTuple):
    """One class's labels. A pair that is not known is left out of that class's training."""

    positive: Bools
    known: Bools


class Guesses(NamedTuple):
    """The margins of machines that learned from sure labels alone."""

    binding: Floats  # against all other pairs
    other: Floats
    binding_if_related: Floats  # against the other related pairs


def guess(pairs: Pairs, unrelated: Bools) -> Guesses:
    biorelex, bionlp = pairs.of("biorelex"), pairs.of("genia", "pathways")
    entities = pairs.neighbours.entities
    is_only_pair = np.bincount(entities)[entities] == 1
    binding = (biorelex & pairs.related & is_only_pair) | (bionlp & pairs.typed("Binding"))
    other = bionlp & pairs.related & ~binding
    return Guesses(
        binding=pairs.fit(binding, binding | other | (unrelated & (biorelex | bionlp))).scores,
        other=pairs.fit(other, binding | other | (unrelated & bionlp)).scores,
        binding_if_related=pairs.fit(binding, binding | other).scores,
    )


def stating_pairs(pairs: Pairs, guesses: Guesses) -> Bools:
    """Select the related pairs whose own sentence speaks of their interaction."""
    biorelex = pairs.of("biorelex")
    margins = np.where(biorelex, guesses.binding, np.maximum(guesses.binding, guesses.other))
    is_best = margins == peers_of(pairs.neighbours.entities, margins).best
    # Where two genes are related, the likeliest pair of their mentions is taken to state it.
    # BioInfer also relates a protein to its family, its parts, and proteins that resemble it.
    states = np.select(
        [biorelex, pairs.of("biored"), pairs.of("bioinfer")],
        [is_best | (margins > LIKELY), is_best | (margins > POSSIBLE), margins > POSSIBLE],
        default=True,
    )
    return pairs.related & states


def is_binding_in_biored(pairs: Pairs, guesses: Guesses) -> Bools:
    """Weigh BioRED's type Bind, which is about the whole abstract, against the sentence."""
    least = np.where(pairs.typed("Bind"), LIKELY, -LIKELY)
    return (guesses.binding_if_related > least) & (guesses.binding > POSSIBLE)


def class_labels(pairs: Pairs) -> tuple[Labels, Labels]:
    """Give the labels of `binding` and of `other`.

    The model is to find what a sentence is about, and the assertion rules then say whether it is
    denied. So BioRelEx's denied and unsure bindings are positive. The other corpora may call such
    pairs negative, so their negatives count only where the rules find no denial and no hedge.
    """
    biorelex = pairs.of("biorelex")
    unrelated = ~pairs.related & (pairs.asserted | biorelex)
    guesses = guess(pairs, unrelated)
    positive = stating_pairs(pairs, guesses)
    is_binding = np.select(
        [biorelex, pairs.of("genia", "pathways", "written"), pairs.of("biored")],
        [True, pairs.typed("Binding"), is_binding_in_biored(pairs, guesses)],
        default=guesses.binding_if_related > 0,
    )
    known = positive | unrelated
    may_be_other = biorelex & unrelated & (guesses.other > POSSIBLE)
    return (
        Labels(positive & is_binding, known),
        Labels(positive & ~is_binding, known & ~may_be_other),
    )
