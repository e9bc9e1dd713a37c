"""Choose a text's mentions from the spans that the network finds likely."""

from collections import defaultdict
from collections.abc import Iterable

from pipeline.corpus.records import Span

THRESHOLD = 0.45  # F1 is best a little below even odds
AGREEMENT = 0.7  # the weight of a name's mean probability in the text, against the span's own


def chosen_spans(text: str, likely: Iterable[tuple[int, int, float]]) -> list[Span]:
    """Keep the spans that are probable enough and, of those that overlap, the most probable."""
    by_name = defaultdict(list)
    for start, end, probability in likely:
        by_name[text[start:end]].append((start, end, probability))
    ranked = []
    for uses in by_name.values():
        mean = sum([probability for _, _, probability in uses]) / len(uses)
        for start, end, probability in uses:
            score = AGREEMENT * mean + (1 - AGREEMENT) * probability
            if score > THRESHOLD:
                ranked.append((score, start, end))
    taken = bytearray(len(text))
    chosen = []
    for _, start, end in sorted(ranked, reverse=True):
        if 1 not in taken[start:end]:
            taken[start:end] = b"\1" * (end - start)
            chosen.append((start, end))
    return sorted(chosen)
