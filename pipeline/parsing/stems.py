"""Porter's stemmer (1980), with the changes that he made in his own later programs.

It gives the stems of NLTK's `PorterStemmer` in `MARTIN_EXTENSIONS` mode, without the seconds that
NLTK takes to import. Snowball's "porter" lacks those changes.
"""

import functools
from collections.abc import Iterable

from pipeline.parsing.syntax import CACHED_WORDS

# In each table, an ending comes before any shorter one that it ends with.
PLURALS = {"sses": "ss", "ies": "i", "ss": "ss", "s": ""}
DOUBLE_SUFFIXES = {
    "ational": "ate",
    "tional": "tion",
    "enci": "ence",
    "anci": "ance",
    "izer": "ize",
    "bli": "ble",
    "alli": "al",
    "entli": "ent",
    "eli": "e",
    "ousli": "ous",
    "ization": "ize",
    "ation": "ate",
    "ator": "ate",
    "alism": "al",
    "iveness": "ive",
    "fulness": "ful",
    "ousness": "ous",
    "aliti": "al",
    "iviti": "ive",
    "biliti": "ble",
    "logi": "log",
}
OUTER_SUFFIXES = {
    "icate": "ic",
    "ative": "",
    "alize": "al",
    "iciti": "ic",
    "ical": "ic",
    "ful": "",
    "ness": "",
}
INNER_SUFFIXES = (
    *("al", "ance", "ence", "er", "ic", "able", "ible", "ant", "ement", "ment"),
    *("ent", "ion", "ou", "ism", "ate", "iti", "ous", "ive", "ize"),
)


def letter_kinds(word: str) -> str:
    """Write v for each vowel and c for any other character. After a consonant, y is a vowel."""
    kinds: list[str] = []
    for letter in word:
        is_vowel = letter in "aeiou" or (letter == "y" and kinds[-1:] == ["c"])
        kinds.append("v" if is_vowel else "c")
    return "".join(kinds)


def measure(word: str) -> int:
    """Count the vowels that a consonant follows, which is roughly the number of syllables."""
    return letter_kinds(word).count("vc")


def is_one_short_syllable(word: str) -> bool:
    """Tell whether a word is like "hop" or "fil", where a final e is part of the stem."""
    return measure(word) == 1 and letter_kinds(word).endswith("cvc") and word[-1] not in "wxy"


def split_ending(word: str, endings: Iterable[str]) -> tuple[str, str]:
    """Split off the first of these endings that the word has, or else an empty one."""
    for ending in endings:
        if word.endswith(ending):
            return word.removesuffix(ending), ending
    return word, ""


def strip_participle(word: str) -> str:
    """Remove -ed or -ing, and mend what is left: "hoping" gives "hope" and "hopping" "hop"."""
    base, ending = split_ending(word, ("eed", "ed", "ing"))
    if ending == "eed":
        return base + "ee" if measure(base) > 0 else word
    if not ending or "v" not in letter_kinds(base):
        return word
    if base.endswith(("at", "bl", "iz")):
        return base + "e"
    if base[-2:] == 2 * base[-1] and letter_kinds(base).endswith("c"):
        return base if base[-1] in "lsz" else base[:-1]
    return base + "e" if is_one_short_syllable(base) else base


@functools.lru_cache(CACHED_WORDS)
def stem(word: str) -> str:
    """Return the stem of the word in lower case."""
    word = word.lower()
    if len(word) <= 2:
        return word
    base, ending = split_ending(word, PLURALS)
    word = strip_participle(base + PLURALS.get(ending, ""))
    if word.endswith("y") and "v" in letter_kinds(word[:-1]):
        word = word[:-1] + "i"
    for replacements in (DOUBLE_SUFFIXES, OUTER_SUFFIXES):
        base, ending = split_ending(word, replacements)
        if ending and measure(base) > 0:
            word = base + replacements[ending]
    base, ending = split_ending(word, INNER_SUFFIXES)
    if ending and measure(base) > 1 and (ending != "ion" or base.endswith(("s", "t"))):
        word = base
    if word.endswith("e") and measure(word[:-1]) > 0 and not is_one_short_syllable(word[:-1]):
        word = word[:-1]
    if word.endswith("ll") and measure(word[:-1]) > 1:
        word = word[:-1]
    return word
