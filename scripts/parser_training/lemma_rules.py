"""Learn the suffix rules that give lemmas."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import pairwise

from pipeline.parsing.builtin.lemmas import KEEP, Rule, Rules, rule_keys
from pipeline.parsing.syntax import Syntax

INFLECTED = re.compile(r"VB[DN] \w{3,}[^e]ed|VBG \w{3,}ing|NNS \w{3,}[^i][^isu]s")


def lexicon_of(sentences: list[Syntax]) -> dict[tuple[str, str], str]:
    """Return the usual lemma of each word and tag.

    The treebanks mangle digits, numerals and brackets, and leave some rare words inflected. Those
    lemmas are left out.
    """
    counts: Counter[tuple[str, str, str]] = Counter()
    for sentence in sentences:
        for word, tag, lemma in zip(sentence.words, sentence.tags, sentence.lemmas, strict=True):
            left_inflected = lemma.lower() == word.lower() and INFLECTED.fullmatch(f"{tag} {word}")
            if word.isalpha() and lemma.isalpha() and not left_inflected:
                counts[word.lower(), tag, lemma.lower()] += 1
    return {(word, tag): lemma for (word, tag, lemma), _ in reversed(counts.most_common())}


def learn_rules(lexicon: Mapping[tuple[str, str], str]) -> Rules:
    """Find each suffix's commonest rule, and keep those that overturn the next shorter one's."""
    votes: defaultdict[str, Counter[Rule]] = defaultdict(Counter)
    shorter_key: dict[str, str] = {}
    for (word, tag), lemma in lexicon.items():
        shared = max(length for length in range(len(word) + 1) if lemma.startswith(word[:length]))
        keys = list(rule_keys(word, tag))
        shorter_key.update(pairwise(keys))
        for key in keys:
            votes[key][Rule(len(word) - shared, lemma[shared:])] += 1
    best = {key: counts.most_common(1)[0][0] for key, counts in votes.items()}
    inherited = {key: best[shorter] for key, shorter in shorter_key.items()}
    return {key: rule for key, rule in sorted(best.items()) if rule != inherited.get(key, KEEP)}
