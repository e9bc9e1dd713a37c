"""Accuracy against a treebank, in percent."""

from collections import Counter
from itertools import accumulate

from pipeline.parsing.syntax import Syntax

PUNCTUATION = {",", ":", ".", "``", "''"}  # the tags that EVALB deletes
INFLECTED = {"NNS", "NNPS", "VBD", "VBG", "VBN", "VBZ", "JJR", "JJS", "RBR", "RBS"}


def brackets(sentence: Syntax, gold_tags: list[str]) -> Counter[tuple[str, int, int]]:
    """Count the phrases by label and span, with punctuation taken out of the sentence."""
    before = [0, *accumulate(tag not in PUNCTUATION for tag in gold_tags)]
    spans = ((label, before[start], before[end]) for label, start, end in sentence.phrases)
    return Counter(span for span in spans if span[1] < span[2])


def accuracy(gold: list[Syntax], predicted: list[Syntax]) -> dict[str, float]:
    """Score tags (POS), heads (UAS), heads with relations (LAS), phrases and lemmas.

    Tags count all tokens, while heads and phrases leave punctuation out.
    A word is inflected if its gold tag says so, and changed if its gold lemma is another word.
    """
    right: Counter[str] = Counter()
    total: Counter[str] = Counter()

    def count(measure: str, hits: int, tries: int = 1) -> None:
        right[measure] += hits
        total[measure] += tries

    for truth, guess in zip(gold, predicted, strict=True):
        for i, word in enumerate(truth.words):
            count("POS", truth.tags[i] == guess.tags[i])
            if truth.relations[i] != "punct":
                attached = truth.heads[i] == guess.heads[i]
                count("UAS", attached)
                count("LAS", attached and truth.relations[i] == guess.relations[i])
            if guess.lemmas:
                lemma = truth.lemmas[i].lower()
                agrees = lemma == guess.lemmas[i].lower()
                count("lemmas, all", agrees)
                if truth.tags[i] in INFLECTED:
                    count("lemmas, inflected", agrees)
                if lemma != word.lower():
                    count("lemmas, changed", agrees)
        wanted, found = brackets(truth, truth.tags), brackets(guess, truth.tags)
        count("bracket F1", 2 * (wanted & found).total(), wanted.total() + found.total())
    return {measure: round(100 * right[measure] / total[measure], 2) for measure in total}
