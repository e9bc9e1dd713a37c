"""Find the places where a sentence may end, and describe each one to the model."""

import bisect
import functools
import re
from collections.abc import Iterator

# Words that are capitalised at the start of a sentence, and hardly anywhere else.
OPENERS = """
    According After All Although An As Because Both Briefly By Despite During Each For Given Having
    Here However In It Many Most One Our Previous Recent Recently Several Since The There These This
    To Two Using We When While
"""
NUMBERS = r"\d{1,3} (?: (?: ,[ ]? | [-–−] ) \d{1,3} ){0,20}"
CANDIDATE = re.compile(
    rf"""
    (?P<stop> [.!?] ["'”’)\]]{{0,3}} )
    (?P<citation>
        {NUMBERS} | [⁰¹²³⁴-⁹] [⁰¹²³⁴-⁹,˒⁻–-]{{0,40}} | (?: [ ,–-]? [\[(] {NUMBERS} [\])] ){{1,20}}
    )?
    (?: \s+ | (?<=[a-z\d)]{{2}}\.) (?=[A-Z][a-z]) )
    | [\n\r\f\u2029] \s*
    | [ ] (?=[A-Z]) (?<=[\w)\]][ ]) (?= (?:{"|".join(OPENERS.split())}) ,?[ ][a-z]{{2}} )
    """,
    re.VERBOSE,
)
LINE_BREAK = re.compile(r"\r\n|[\n\r\f\u2029]")
OPENING = "([\"'“‘"
REACH = 60  # characters that are read on each side of a candidate

# These lists are features, not rules: the model learns how far to trust each.
LEADING_ABBREVIATIONS = """
    acc approx ca cat cf ch chap chr conc cv dept dr drs e.g eg eq eqn eqs exp fig figs i.e ie incl
    mol mr mrs mt no nos nr p pp prof pv ref refs resp sect ser ssp st subsp supp suppl syn tab univ
    v var ver viz vol vs
"""
TRAILING_ABBREVIATIONS = "al bros co corp etc inc jr ltd nov sp spp wt"
ABBREVIATIONS = {
    **dict.fromkeys(LEADING_ABBREVIATIONS.split(), "leading"),
    **dict.fromkeys(TRAILING_ABBREVIATIONS.split(), "trailing"),
}
DOTTED = re.compile(r"(?:[A-Za-z]{1,2}\.)+[A-Za-z]")
SHAPE_RUNS = re.compile(r"(.)\1+")


@functools.lru_cache(maxsize=2**14)
def shape(word: str) -> str:
    """Write `p53` as `x0` and `Results:` as `Xx:`. A long shape keeps its two ends."""
    classes = (
        "X"
        if letter.isupper()
        else "x"
        if letter.isalpha()
        else "0"
        if letter.isdigit()
        else letter
        for letter in word
    )
    runs = SHAPE_RUNS.sub(r"\1", "".join(classes))
    return runs if len(runs) <= 4 else f"{runs[:2]}~{runs[-2:]}"


def kind_before(word: str, common_words: frozenset[str]) -> str:
    """Classify the word that a stop follows."""
    lower = word.lower()
    # NO is a gas and CA a state, but FIG is still a figure.
    if lower in ABBREVIATIONS and (not word.isupper() or lower in ("fig", "figs")):
        return ABBREVIATIONS[lower]
    if DOTTED.fullmatch(word):
        return "dotted"
    if len(word) == 1 and word.isalpha():
        return "capital" if word.isupper() else "letter"
    if lower in common_words and not word.isupper():
        return "common" if word == lower else "Common"
    if word.isalpha() and not word.isupper():
        return ("short" if len(word) < 5 else "long") + shape(word[0])
    return "number" if word.replace(".", "").isdigit() else "other"


def kind_after(word: str, common_words: frozenset[str]) -> str:
    """Classify the word that would start the sentence."""
    bare = word.lstrip(OPENING).rstrip(",;:")
    bracket = "(" if word[0] in "([" else ""
    first = bare[:1]
    if first.isupper():
        if len(bare) == 2 and bare[1] == ".":
            return bracket + "initial"
        is_common = bare.lower() in common_words and (len(bare) == 1 or not bare.isupper())
        return bracket + ("Common" if is_common else "Name")
    if first.islower():
        bare = bare.rstrip(".)")
        if bare in common_words:
            return bracket + "common"
        head = bare.partition("-")[0]
        # Gene names such as p53, mTOR, c-Myc and β-catenin keep their case at a sentence's start.
        if not bare.isascii() or not head.isalpha() or not bare.islower():
            return bracket + "symbol"
        return bracket + ("word" if head == bare else "compound")
    if first.isdigit():
        return bracket + ("digit-name" if any(map(str.isalpha, bare)) else "number")
    return bracket + "mark"


def bracket_state(before: str, after: str) -> str:
    """Say whether a bracket is open before the candidate, and whether one closes after it."""
    is_open = before.rfind("(") > before.rfind(")") or before.rfind("[") > before.rfind("]")
    closes = ")" in after.partition("(")[0] or "]" in after.partition("[")[0]
    return f"{is_open:d}{closes:d}"


class Lines:
    """The lengths of a text's lines, which tell hard-wrapped prose from headings."""

    def __init__(self, text: str) -> None:
        self.ends = [found.start() for found in LINE_BREAK.finditer(text)] + [len(text)]
        starts = [-1, *self.ends]
        self.lengths = [end - start - 1 for start, end in zip(starts, self.ends, strict=False)]

    def fullness(self, position: int, next_word: str) -> str:
        """Say whether the line at `position` ended because `next_word` did not fit on it."""
        line = bisect.bisect_left(self.ends, position)
        width = max(self.lengths[max(line - 3, 0) : line + 4])
        if width > 140:
            return "unwrapped"
        needed = self.lengths[line] + 1 + len(next_word)
        return "full" if needed > 0.85 * width else "half" if needed > 0.6 * width else "short"


def candidates(text: str, common_words: frozenset[str]) -> Iterator[tuple[int, list[str] | None]]:
    """Yield each offset at which a sentence may start, with its features.

    After a blank line a sentence always starts, and the features are None.
    """
    lines = Lines(text)
    text_start = len(text) - len(text.lstrip())
    for found in CANDIDATE.finditer(text):
        position, start = found.span()
        if position <= text_start or start == len(text):
            continue
        line_breaks = len(LINE_BREAK.findall(found[0]))
        if line_breaks > 1:
            yield start, None
            continue
        before = text[max(position - REACH, 0) : position]
        after = text[start : start + REACH]
        second_last, last = ["", "", *before.rsplit(None, 2)][-2:]
        last = last.lstrip(OPENING)
        first, second = [*after.split(None, 2), ""][:2]
        left = kind_before(last, common_words)
        right = kind_after(first, common_words)
        if not text[start - 1].isspace() and right != "Common":
            continue
        stop = found["stop"]
        brackets = bracket_state(before + (stop or ""), after)
        if stop is None:
            if right in ("common", "word", "compound"):
                continue
            if line_breaks:
                layout = lines.fullness(position, first)
                yield start, line_features(layout, last, first, right, brackets)
            else:  # perhaps a heading that runs into its paragraph
                yield start, ["run-in", f"run-in-first {first}", f"run-in-last {last}"]
            continue
        features = [
            "bias",
            f"stop {stop}",
            f"stop {stop} {right}",
            f"left {left}",
            f"right {right}",
            f"kinds {left} {right}",
            f"brackets {brackets}",
            f"last {last}",
            f"last {last} {right}",
            f"last-shape {shape(last)}",
            f"second-last {second_last.lower()} {left}",
            f"second-last-shape {shape(second_last)} {left}",
            f"first {first}",
            f"first-shape {shape(first)}",
            f"second-shape {shape(second)} {right}",
            f"second {second} {right}",
        ]
        if not second_last or second_last[-1] in ".:":
            features.append(f"alone {left}")
        if citation := found["citation"]:
            features = citation_features(citation, last, left, first, right)
        if line_breaks:
            features.append(f"line {lines.fullness(position, first)}")
        yield start, features


def line_features(layout: str, last: str, first: str, right: str, brackets: str) -> list[str]:
    """Describe a line break that follows no stop."""
    return [
        f"break {layout}",
        f"break {layout} {right}",
        f"break-right {right}",
        f"break-brackets {brackets}",
        f"break-last {last.lower()}",
        f"break-last-mark {shape(last[-1:])}",
        f"break-last-shape {shape(last)} {right}",
        f"break-first {first}",
    ]


def citation_features(citation: str, last: str, left: str, first: str, right: str) -> list[str]:
    """Describe a stop with numbers after it, which cite papers or are the decimals of `E12.5`."""
    form = "citation"
    if citation.isdecimal() and shape(last[-1:]) not in ("x", "X", ")", "]"):
        form = "decimals" if any(map(str.isalpha, last)) else "number"
    return [
        form,
        f"{form}-left {left}",
        f"{form}-right {right}",
        f"{form}-last-shape {shape(last)}",
        f"cited-first {first}",
    ]
