"""Turn labelled abstracts into a label for each token."""

import numpy as np

from pipeline.tagging.chain import FIRST, INNER, LAST, ONLY, OUTSIDE
from pipeline.tagging.encoding import encode
from pipeline.tagging.names import GeneNames
from pipeline.tagging.spelling import origins, respelled
from tagger_training.corpora import GENE_TYPES, Abstract
from tagger_training.fit import Example

# Learning what else a name can be helps the network to tell genes from it.
OTHER_LABELS = {
    "DiseaseOrPhenotypicFeature": OUTSIDE + 1,
    "ChemicalEntity": OUTSIDE + 2,
    "CHEMICAL": OUTSIDE + 2,
    "Simple_chemical": OUTSIDE + 2,
    "SequenceVariant": OUTSIDE + 3,
    "CellLine": OUTSIDE + 4,
    "Cell": OUTSIDE + 4,
}


def example_of(abstract: Abstract, corpus: int, names: GeneNames) -> Example:
    """Widen each mention to whole tokens. Of genes that overlap, the longer is kept."""
    text = encode(respelled(abstract.text), names)
    offsets = origins(abstract.text)
    starts, ends = offsets[text.starts], offsets[text.ends]
    labels = np.full(len(starts), OUTSIDE)
    for mention in sorted(abstract.mentions, key=lambda mention: mention.start - mention.end):
        tokens = labels[
            ends.searchsorted(mention.start, "right") : starts.searchsorted(mention.end)
        ]
        if not len(tokens) or tokens.min() < OUTSIDE:
            continue
        if mention.type not in GENE_TYPES:
            tokens[:] = OTHER_LABELS.get(mention.type, OUTSIDE)
        elif len(tokens) == 1:
            tokens[0] = ONLY
        else:
            tokens[:] = [FIRST, *[INNER] * (len(tokens) - 2), LAST]
    return Example(text, labels, corpus)
