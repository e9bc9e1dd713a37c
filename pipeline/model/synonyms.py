"""Find the names that a document gives to one thing, as in "glycoprotein Ib (GPIb)".

Without this, a long form and its abbreviation are two nodes unless both have an id.
"""

import itertools

from pipeline.corpus.records import Candidates, Mention
from pipeline.tagging.abbreviations import could_be_short_form, long_form_start
from pipeline.tagging.spelling import respelled


def stand_ins(document: Candidates) -> dict[str, Mention]:
    """Map a name without an id, in lower case, to the mention whose node it shares.

    That is the other form of the name if it has an id, and otherwise the abbreviation.
    """
    found: dict[str, Mention] = {}
    for sentence in document.sentences:
        mentions = sorted(sentence.mentions, key=lambda mention: mention.spans)
        for first, second in itertools.pairwise(mentions):
            if first.type != second.type or not is_in_brackets_after(first, second, sentence.text):
                continue
            short, long = sorted((first, second), key=lambda mention: len(mention.text))
            if not abbreviates(respelled(short.text), respelled(long.text)):
                continue
            if not long.concepts:
                found.setdefault(long.text.casefold(), short)
            elif not short.concepts:
                found.setdefault(short.text.casefold(), long)
    return found


def is_in_brackets_after(first: Mention, second: Mention, text: str) -> bool:
    """Tell whether either mention stands alone in brackets right after the other."""
    earlier, later = sorted((first.spans, second.spans))
    between = text[earlier[-1][1] : later[0][0]]
    return between.strip() == "(" and text[later[-1][1] :].lstrip().startswith(")")


def abbreviates(short: str, long: str) -> bool:
    return could_be_short_form(short) and long_form_start(short, long) is not None
