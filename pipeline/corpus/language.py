"""Spot text in another language, whose ordinary words the tagger would take for genes.

It knows six languages that are written in Latin letters, by their commonest words.
"""

from collections import Counter

SAMPLE_CHARACTERS = 5_000
LEAST_FOREIGN_WORDS = 3  # fewer may be names, as in "von Willebrand"

ENGLISH = "the of and with that is are was were for by from to in this which"
# Common words of German, Dutch, French, Spanish, Portuguese and Italian. Case counts, so the
# gene DES is none of them.
FOREIGN = (
    "der das und ist wurde wurden bei von mit eine nicht het een van zijn werd "
    "le les des du été ont dans une est sont avec chez pour el los las del que con por una fueron "
    "uma não foram com em dos della che sono di è"
)


def is_foreign(text: str) -> bool:
    """Tell whether a text starts with more common words of those languages than of English."""
    counts = Counter(text[:SAMPLE_CHARACTERS].split())
    foreign = sum(counts[word] for word in FOREIGN.split())
    english = sum(counts[word] for word in ENGLISH.split())
    return foreign >= LEAST_FOREIGN_WORDS and foreign > english
