"""Score the model `ppi` on data that it was neither trained nor tuned on.

    python scripts/score_ppi.py DATA

DATA is a folder with the files that docs/ppi.md lists. `--development` scores the data on which
the model's settings were chosen.
"""

import tempfile
from pathlib import Path

import typer
from ppi_training.corpora import BINDING, DENIED, Corpora, as_raw_text
from ppi_training.scores import (
    Counts,
    asserted,
    by_gold_mentions,
    doubted_items,
    gold_items,
    items_of,
)

import pipeline
from pipeline.corpus.document import Document
from pipeline.model.model import Model
from pipeline.model.prediction import Predictions

PROBABILITIES = (0.6, 0.8, 0.9)
LOW_PROBABILITY = 0.2


def predicted(model: Model, documents: list[Document], least: float | None = None) -> Predictions:
    predictions = model.predict(documents, min_probability=least)
    assert isinstance(predictions, Predictions)
    return predictions


def score_biorelex(model: Model, corpora: Corpora) -> None:
    documents = corpora.biorelex(held_out=True)
    predictions = predicted(model, documents)
    true, denied = gold_items(documents, BINDING), gold_items(documents, DENIED)
    bindings = list(asserted(predictions, BINDING))
    print(f"BioRelEx, {len(documents)} sentences with gold proteins")
    print("  asserted binding:", Counts.of(items_of(bindings), true))
    for least in PROBABILITIES:
        found = items_of(binding for binding in bindings if binding.probability >= least)
        print(f"    from probability {least}:", Counts.of(found, true))
    edges = items_of(asserted(predictions))
    print(f"  denied bindings that make an edge: {len(edges & denied)} of {len(denied)}")
    doubted = doubted_items(predictions)
    print(f"  true bindings called negated or speculated: {len(doubted & true)} of {len(true)}")


def score_biocreative(model: Model, corpora: Corpora, held_out: bool) -> None:
    documents = corpora.only_human(corpora.biocreative_half(held_out))
    predictions = predicted(model, [as_raw_text(document) for document in documents])
    found = items_of(asserted(predictions, BINDING))
    print(f"BioCreative VI, {len(documents)} raw abstracts whose interacting genes are human")
    print("  asserted binding, by id:", Counts.of(found, gold_items(documents)))


def score_biored(model: Model, corpora: Corpora, split: str) -> None:
    documents = corpora.biored(split)
    raw = [as_raw_text(document) for document in documents]
    gold, identify = gold_items(documents), by_gold_mentions(documents)
    edges = list(asserted(predicted(model, raw)))
    print(f"BioRED {split}, {len(documents)} raw abstracts")
    print("  any type, by id:", Counts.of(items_of(edges), gold))
    human = corpora.only_human(documents)
    ids = {document.id for document in human}
    found = items_of(edge for edge in edges if edge.document in ids)
    print(f"  the {len(human)} whose related genes are human:", Counts.of(found, gold_items(human)))
    print("  by the gold mention's id:", Counts.of(items_of(edges, identify), gold))
    found = items_of(asserted(predicted(model, raw, LOW_PROBABILITY)), identify)
    print(f"    from probability {LOW_PROBABILITY}:", Counts.of(found, gold))


def main(data: Path, model: str = "ppi", development: bool = False) -> None:
    """Print the precision, recall and F1 of the model's edges."""
    loaded = pipeline.load_model(model)
    with tempfile.TemporaryDirectory() as scratch:
        corpora = Corpora(data, Path(scratch))
        if not development:  # the model has learned from the rest of BioRelEx
            score_biorelex(loaded, corpora)
        score_biocreative(loaded, corpora, held_out=not development)
        score_biored(loaded, corpora, "Dev" if development else "Test")


if __name__ == "__main__":
    typer.run(main)
