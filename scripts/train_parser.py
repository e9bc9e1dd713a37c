"""Train the builtin parser, or score it.

    python scripts/train_parser.py train TREEBANKS --out weights.npz
    python scripts/train_parser.py score TREEBANKS --split test

TREEBANKS is a folder with genia.tar.xz and craft.tar.xz: see docs/parsers.md.
"""

import gc
from pathlib import Path

import numpy as np
import typer
from parser_training.augment import disguise
from parser_training.fit import fit
from parser_training.lemma_rules import learn_rules, lexicon_of
from parser_training.scores import accuracy
from parser_training.treebanks import read_craft, read_genia
from parser_training.untrained import (
    copy_encoder,
    frequent_features,
    inventory_of,
    untrained_annotator,
)

from pipeline.parsing.builtin import WEIGHTS, BuiltinParser, without_last_word
from pipeline.parsing.builtin.annotator import Annotator
from pipeline.parsing.syntax import Syntax
from pipeline.runtime.executor import one_blas_thread

app = typer.Typer(help=__doc__, add_completion=False, rich_markup_mode=None)


@app.command()
def train(
    treebanks: Path,
    out: Path = WEIGHTS,
    craft_epochs: int = 6,
    genia_epochs: int = 22,
    seed: int = 0,
) -> None:
    """Train the encoder on CRAFT, then everything on GENIA, whose conventions prevail."""
    rng = np.random.default_rng(seed)
    craft = read_craft(treebanks)
    genia = read_genia(treebanks, "train", "future_use")
    dev = read_genia(treebanks, "dev")
    gc.freeze()  # or the collector would scan the treebanks again and again

    def draw_genia() -> list[Syntax]:
        return [disguise(sentence, rng) for sentence in genia]

    disguised = draw_genia()
    features = frequent_features(disguised + craft)
    on_craft = untrained_annotator(inventory_of(craft, features), rng)
    on_genia = untrained_annotator(inventory_of(disguised + genia, features), rng)
    prose = [sentence for sentence in craft if 5 <= len(sentence.words) <= 80]
    with one_blas_thread():
        for epoch in fit(on_craft, prose.copy, craft_epochs, rng):
            print(f"CRAFT epoch {epoch}", flush=True)
        copy_encoder(on_craft.network, on_genia.network)
        for epoch in fit(on_genia, draw_genia, genia_epochs, rng):
            scores = accuracy(dev, on_genia.annotate([sentence.words for sentence in dev]))
            print(f"GENIA epoch {epoch}, dev: {scores}", flush=True)
    lemma_rules = learn_rules(lexicon_of(craft) | lexicon_of(genia))
    Annotator(on_genia.network, on_genia.inventory, lemma_rules).save(out)


@app.command()
def score(
    treebanks: Path,
    split: str = "dev",
    weights: Path = WEIGHTS,
    strip_stops: bool = False,
    add_stops: bool = True,
) -> None:
    """Score the parser on a split of GENIA, with gold tokens.

    --strip-stops removes the treebank's final stops. --no-add-stops keeps the parser from showing
    the network a stop where a sentence has none.
    """
    gold = read_genia(treebanks, split)
    if strip_stops:
        gold = [without_last_word(tree) if tree.words[-1] == "." else tree for tree in gold]
    parser = BuiltinParser(weights, final_stop=add_stops)
    predicted = parser.annotate([sentence.words for sentence in gold])
    for measure, value in accuracy(gold, predicted).items():
        print(f"{measure:24}{value:6.2f}")


if __name__ == "__main__":
    app()
