"""Lemmas from suffix rules learned on a treebank."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise

Rule = tuple[int, str]  # how many letters to cut from the end, and what to add
Rules = dict[str, Rule]

KEEP = (0, "")


def contexts(word: str, tag: str) -> Iterator[str]:
    """The keys that a word may have a rule under, from the whole word to the tag alone."""
    marked = "^" + word.rpartition("-")[2]
    return (f"{tag} {marked[start:]}" for start in range(max(0, len(marked) - 20), len(marked) + 1))


def lemmatize(rules: Rules, word: str, tag: str) -> str:
    word = word.lower()
    cut, ending = next((rules[key] for key in contexts(word, tag) if key in rules), KEEP)
    return word[: len(word) - cut] + ending if cut < len(word) or ending else word


def learn_rules(lexicon: Mapping[tuple[str, str], str]) -> Rules:
    """From the lemma of each (word, tag). Only rules that overturn a shorter suffix's are kept."""
    votes: defaultdict[str, Counter[Rule]] = defaultdict(Counter)
    shorter: dict[str, str] = {}
    for (word, tag), lemma in lexicon.items():
        shared = next(n for n in range(len(word), -1, -1) if lemma.startswith(word[:n]))
        keys = list(contexts(word, tag))
        shorter.update(pairwise(keys))
        for key in keys:
            votes[key][len(word) - shared, lemma[shared:]] += 1
    best = {key: seen.most_common(1)[0][0] for key, seen in votes.items()}
    inherited = {key: best[shorter[key]] for key in shorter}
    return {key: rule for key, rule in sorted(best.items()) if rule != inherited.get(key, KEEP)}
