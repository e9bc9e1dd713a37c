"""Train the sentence splitter, or score the packaged one beside NLTK's Punkt.

    python scripts/train_splitter.py train TREEBANKS
    python scripts/train_splitter.py score TREEBANKS

TREEBANKS is a folder with genia.tar.xz and craft.tar.xz, which docs/tagging.md describes.
"""

import argparse
import re
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import msgspec
from splitter_training.texts import (
    Paragraph,
    Text,
    craft,
    genia,
    joined,
    on_lines,
    training_texts,
    without_headings,
)

from pipeline.corpus.splitting import WEIGHTS, Splitter, sentence_starts
from pipeline.corpus.splitting.candidates import candidates

PUNKT_ABBREVIATIONS = """
    al approx ca cf cv dr e.g eq fig figs i.c.v i.e i.m i.p i.v inc no p.o ref refs s.c sp spp st
    subsp u.s var viz vs
"""


def common_words(paragraphs: list[Paragraph]) -> frozenset[str]:
    """Collect the words that many paragraphs write in lower case, with no stop after them."""
    counts: Counter[str] = Counter()
    for paragraph in paragraphs:
        counts.update(set(re.findall(r"(?<= )[a-z]+(?=,? )", " ".join(paragraph))))
    words = {word for word, count in counts.items() if count >= 6 and len(word) > 1}
    # Some adverbs, such as "Furthermore,", are hardly ever written in lower case.
    openers = Counter(sentence.split()[0] for paragraph in paragraphs for sentence in paragraph)
    for word, count in openers.items():
        if count >= 4 and re.fullmatch(r"[A-Z][a-z]{4,},", word):
            words.add(word[:-1].lower())
    return frozenset({"a", *words})


def train(paragraphs: list[Paragraph]) -> Splitter:
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression

    words = common_words(paragraphs)
    examples = []
    labels = []
    for text, starts in training_texts(paragraphs):
        for start, features in candidates(text, words):
            if features is not None:
                examples.append(features)
                labels.append(start in starts)
    vectorizer = CountVectorizer(analyzer=list, min_df=3)
    model = LogisticRegression(C=1.0, solver="liblinear", fit_intercept=False, random_state=0)
    model.fit(vectorizer.fit_transform(examples), labels)
    weights = zip(vectorizer.get_feature_names_out(), model.coef_[0].tolist(), strict=True)
    return Splitter({name: round(value, 2) for name, value in weights if abs(value) > 0.1}, words)


def punkt() -> Callable[[str], list[int]]:
    from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

    parameters = PunktParameters()
    parameters.abbrev_types = set(PUNKT_ABBREVIATIONS.split())
    tokenizer = PunktSentenceTokenizer(parameters)
    return lambda text: [start for start, _ in tokenizer.span_tokenize(text)]


def errors(split: Callable[[str], list[int]], texts: list[Text]) -> tuple[int, int]:
    """Count the false breaks and the missed ones."""
    false = missed = 0
    for text, starts in texts:
        found = set(split(text))
        false += len(found - starts)
        missed += len(starts - found)
    return false, missed


def layouts(paragraphs: list[Paragraph]) -> dict[str, list[Text]]:
    prose = without_headings(paragraphs)
    return {
        "paragraph by paragraph": [joined(paragraph) for paragraph in prose],
        "a line for each heading or paragraph": [on_lines(prose)],
        "wrapped at 80 columns": [on_lines(prose, 80)],
        "all on one line": [joined([sentence for paragraph in prose for sentence in paragraph])],
    }


def score(folder: Path) -> None:
    held_out = {"CRAFT dev": craft(folder, "dev"), "GENIA test": genia(folder, "test")}
    for corpus, paragraphs in held_out.items():
        for layout, texts in layouts(paragraphs).items():
            breaks = sum(len(text.starts) - 1 for text in texts)
            words = sum(len(text.text.split()) for text in texts)
            print(f"{corpus}, {layout}: {breaks:,} breaks")
            for name, split in (("Punkt", punkt()), ("packaged", sentence_starts)):
                split("Load the model.")
                began = time.process_time()
                false, missed = errors(split, texts)
                rate = words / (time.process_time() - began)
                print(f"  {name}: {false} false, {missed} missed, {rate:,.0f} words a second")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("action", choices=["train", "score"])
    parser.add_argument("treebanks", type=Path)
    arguments = parser.parse_args()
    if arguments.action == "score":
        score(arguments.treebanks)
    else:
        splitter = train(craft(arguments.treebanks, "train") + genia(arguments.treebanks, "train"))
        WEIGHTS.write_bytes(msgspec.json.encode(splitter, order="deterministic"))


if __name__ == "__main__":
    main()
