"""Sentences for parsers, built in memory."""

import itertools

from support import unmark

from pipeline.corpus.records import Mention, Pair, Sentence


def marked_sentence(marked, analysis=None):
    """Turn "[A] binds [B]" into a sentence in which all mentions are paired."""
    text, spans = unmark(marked)
    mentions = [Mention(f"m{n}", text[a:b], ((a, b),)) for n, (a, b) in enumerate(spans)]
    pairs = [Pair(f"p{a}-{b}", a, b, None) for a, b in itertools.combinations(range(len(spans)), 2)]
    return Sentence("s", "d", "d", text, 0, mentions, pairs, "here", analysis)
