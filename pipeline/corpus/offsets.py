"""Compare a mention's offsets with its text, and find out in what unit they count."""

import bisect
import html
import itertools
import re
import unicodedata
from collections.abc import Callable, Sequence

from pipeline import limits
from pipeline.corpus.records import Mention, Span

GREEK = "αβγδεζηθικλμνξοπρστυφχψω"
GREEK_NAMES = (
    *("alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa"),
    *("lambda", "mu", "nu", "xi", "omicron", "pi", "rho", "sigma", "tau", "upsilon", "phi"),
    *("chi", "psi", "omega"),
)
AS_NAMES = str.maketrans(dict(zip(GREEK, GREEK_NAMES, strict=True)))
AS_LETTERS = str.maketrans(GREEK, "abgdezhtiklmnxoprstufcyw")
UNSPOKEN = re.compile("[\\s'\"`‘’‚“”„′\u0300-\u036f\u00ad\u200b]")  # spaces, quotes and accents
ACCENT = re.compile("[\u0300-\u036f]")
DASH = re.compile("[\u2010-\u2015\u2212]")
PUNCTUATION = re.compile(r"[\W_]+")


def text_at(text: str, spans: Sequence[Span]) -> str:
    """Give the text of some spans, with a space for each gap."""
    if len(spans) == 1:
        return text[spans[0][0] : spans[0][1]]
    return " ".join(text[start:end] for start, end in spans)


def extent(spans: Sequence[Span]) -> Span:
    """Give the shortest span that holds all of these."""
    if len(spans) == 1:
        return spans[0]
    return min(start for start, _ in spans), max(end for _, end in spans)


def is_too_long(spans: Sequence[Span]) -> bool:
    start, end = extent(spans)
    return end - start > limits.MENTION_CHARACTERS


def shifted(spans: Sequence[Span], distance: int) -> tuple[Span, ...]:
    return tuple([(start + distance, end + distance) for start, end in spans])


def spellings(text: str) -> set[str]:
    """Give the forms of a text without case, spaces, quotes, accents and Greek letters."""
    plain = unicodedata.normalize("NFKD", html.unescape(text).replace("ß", "β")).casefold()
    plain = DASH.sub("-", UNSPOKEN.sub("", plain))
    return {plain.translate(AS_NAMES), plain.translate(AS_LETTERS)}


def same_spelling(first: str, second: str) -> bool:
    """Tell whether two texts differ in spelling at most."""
    if first == second or spellings(first) & spellings(second):
        return True
    if len(first) != len(second):
        return False
    # Taggers that keep offsets write any one ASCII character for each of the others.
    differing = [(a, b) for a, b in zip(first, second, strict=True) if a != b]
    if any(ACCENT.search(a + b) for a, b in differing):
        return False
    return len(differing) < len(first) and all(a.isascii() != b.isascii() for a, b in differing)


def fits(text: str, mention: Mention) -> bool:
    """Tell whether a mention's spans lie in the text, and hold what the mention says."""
    if not mention.spans or is_too_long(mention.spans):
        return False
    for start, end in mention.spans:
        if not 0 <= start < end <= len(text):
            return False
    covered = text_at(text, mention.spans)
    if not covered.strip():
        return False
    if not mention.text or same_spelling(covered, mention.text):
        return True
    if len(mention.spans) == 1:
        return False
    # A gap is written as nothing, as any punctuation, or with the words that it leaves out.
    start, end = extent(mention.spans)
    if same_spelling(text[start:end], mention.text):
        return True
    return same_spelling(PUNCTUATION.sub("", covered), PUNCTUATION.sub("", mention.text))


def fit_of(text: str, mentions: Sequence[Mention]) -> tuple[int, int]:
    """Count the mentions that fit the text, and those of them that fit it to the letter."""
    fitting = [mention for mention in mentions if fits(text, mention)]
    exact = sum(mention.text in ("", text_at(text, mention.spans)) for mention in fitting)
    return len(fitting), exact


# A unit gives the length of a text as some tool counts it.
Unit = Callable[[str], int]


def utf8_length(text: str) -> int:
    return len(text.encode(errors="surrogatepass"))


def utf16_length(text: str) -> int:
    """Count as Java and JavaScript do."""
    return len(text.encode("utf-16-le", errors="surrogatepass")) // 2


def length_with_lf(text: str) -> int:
    """Count as before the line ends were changed to those of Windows."""
    return len(text) - text.count("\r")


def length_with_crlf(text: str) -> int:
    """Count as before the line ends were changed from those of Windows."""
    return len(text) + text.count("\n")


def composed_length(text: str) -> int:
    """Count as before accents were split from their letters."""
    return len(text) - len(ACCENT.findall(text))


OTHER_UNITS = (utf8_length, utf16_length, length_with_lf, length_with_crlf, composed_length)


def character_counter(text: str, unit: Unit) -> Callable[[int], int]:
    """Make the function that turns an offset in `unit` into one in characters of `text`."""
    if unit(text) == len(text):
        return int
    widths = {character: unit(character) for character in set(text)}
    starts = list(itertools.accumulate(map(widths.__getitem__, text), initial=0))

    def in_characters(offset: int) -> int:
        if offset < 0:
            return offset
        if offset > starts[-1]:
            return len(text) + offset - starts[-1]
        index = bisect.bisect_left(starts, offset)
        while index < len(text) and unicodedata.combining(text[index]):  # it ends its letter
            index += 1
        return index

    return in_characters


def in_best_unit(text: str, mentions: Sequence[Mention]) -> Sequence[Mention]:
    """Read all of a document's offsets in the one unit under which most mentions fit."""
    best = mentions
    best_fit = fit_of(text, mentions)
    for unit in OTHER_UNITS:
        if unit(text) != len(text):
            count = character_counter(text, unit)
            recounted = [
                mention._replace(spans=tuple((count(a), count(b)) for a, b in mention.spans))
                for mention in mentions
            ]
            fit = fit_of(text, recounted)
            if fit > best_fit:
                best = recounted
                best_fit = fit
    return best
