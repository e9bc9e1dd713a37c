"""Train the builtin parser, or score it.

    python scripts/train_parser.py train TREEBANKS --out weights.npz
    python scripts/train_parser.py score TREEBANKS --split test

TREEBANKS is a folder with genia.tar.xz and craft.tar.xz: see docs/parsers.md.
"""

import gc
import random
import re
from collections import Counter
from pathlib import Path

import numpy as np
import typer
from parser_training.augment import disguise
from parser_training.fit import fit, frequent_features, inventory_of
from parser_training.scores import score as accuracy
from parser_training.treebanks import read_craft, read_genia
from threadpoolctl import threadpool_limits

from pipeline.parsing.builtin import WEIGHTS, BuiltinParser
from pipeline.parsing.builtin.component import SyntaxComponent
from pipeline.parsing.builtin.lemmas import learn_rules
from pipeline.parsing.builtin.network import Network
from pipeline.parsing.syntax import Syntax

UNSTRIPPED = re.compile(r"VB[DN] \w{3,}[^e]ed|VBG \w{3,}ing|NNS \w{3,}[^i][^isu]s")

app = typer.Typer(help=__doc__, add_completion=False, rich_markup_mode=None)


def lexicon(sentences: list[Syntax]) -> dict[tuple[str, str], str]:
    """The usual lemma of each word and tag.

    The treebanks mangle digits, numerals and brackets, and leave some rare words inflected.
    """
    counts = Counter(
        (word.lower(), tag, lemma.lower())
        for sentence in sentences
        for word, tag, lemma in zip(sentence.words, sentence.tags, sentence.lemmas, strict=True)
        if word.isalpha() and lemma.isalpha()
        if not (lemma.lower() == word.lower() and UNSTRIPPED.fullmatch(f"{tag} {word}"))
    )
    return {(word, tag): lemma for (word, tag, lemma), _ in reversed(counts.most_common())}


@app.command()
def train(
    treebanks: Path,
    out: Path = WEIGHTS,
    craft_epochs: int = 6,
    genia_epochs: int = 22,
    seed: int = 0,
) -> None:
    """Train the encoder on CRAFT, then everything on GENIA, whose conventions prevail."""
    rng = random.Random(seed)
    np.random.seed(seed)
    craft, dev = read_craft(treebanks), read_genia(treebanks, "dev")
    genia = read_genia(treebanks, "train", "future_use")
    gc.freeze()

    def draw() -> list[Syntax]:
        return [disguise(sentence, rng) for sentence in genia]

    disguised = draw()
    features = frequent_features(disguised + craft)
    teacher, network = (Network(inventory_of(own, features)) for own in (craft, disguised + genia))
    prose = [sentence for sentence in craft if 5 <= len(sentence.words) <= 80]
    with threadpool_limits(1):
        for epoch in fit(teacher, prose.copy, craft_epochs, rng):
            print(f"CRAFT epoch {epoch}", flush=True)
        network.encoder.from_bytes(teacher.encoder.to_bytes())
        for epoch in fit(network, draw, genia_epochs, rng):
            scores = accuracy(dev, network.predict([sentence.words for sentence in dev]))
            print(f"GENIA epoch {epoch}, dev: {scores}", flush=True)
    SyntaxComponent(network, learn_rules(lexicon(craft) | lexicon(genia))).save(out)


@app.command()
def score(treebanks: Path, split: str = "dev", weights: Path = WEIGHTS) -> None:
    """Score the parser on a split of GENIA, with gold tokens."""
    gold = read_genia(treebanks, split)
    predicted = BuiltinParser(weights).annotate([sentence.words for sentence in gold])
    for measure, value in accuracy(gold, predicted).items():
        print(f"{measure:24}{value:6.2f}")


if __name__ == "__main__":
    app()
