"""Character offsets: their notation, their convention, and their repair."""

import re
from dataclasses import dataclass

from pipeline.corpus.records import Span
from pipeline.errors import InputError

SPAN = re.compile(r"\s*(\d{1,12})\s*-\s*(\d{1,12})\s*")


def read_spans(notation: str, extra: int) -> tuple[Span, ...]:
    """Read "3-7,12-15", adding `extra` to each end. Bad notation gives no spans."""
    matches = [SPAN.fullmatch(part) for part in notation.replace(";", ",").split(",")]
    spans = tuple((int(match[1]), int(match[2]) + extra) for match in matches if match)
    return spans if len(spans) == len(matches) else ()


def text_at(text: str, spans: tuple[Span, ...]) -> str:
    return " ".join(text[start:end] for start, end in spans)


@dataclass
class Votes:
    """How many `text` attributes fit one convention and not the other."""

    inclusive: int = 0
    exclusive: int = 0
    silent: int = 0  # no text, or text that fits neither

    def count(self, sentence: str, notation: str, text: str | None) -> None:
        inclusive, exclusive = (text_at(sentence, read_spans(notation, n)) == text for n in (1, 0))
        self.inclusive += inclusive and not exclusive
        self.exclusive += exclusive and not inclusive
        self.silent += not (inclusive or exclusive)

    def extra(self, fallback: str | None, subject: str) -> int:
        """What to add to an end to make it exclusive."""
        if self.inclusive != self.exclusive:
            return int(self.inclusive > self.exclusive)
        if fallback is None and (self.inclusive or self.silent):
            raise InputError(
                f"{subject}: the text attributes do not show whether offsets include their end. "
                "Pass --offsets inclusive or --offsets exclusive."
            )
        return int(fallback == "inclusive")


def locate(sentence: str, spans: tuple[Span, ...], text: str) -> tuple[Span, ...]:
    """The spans nearest to these that hold `text`, or none if it does not occur."""
    if len(spans) > 1:
        # Where one span ends is known only from its length.
        found: list[Span] = []
        for number, (start, end) in enumerate(spans, 1):
            gaps = [gap.start() for gap in re.finditer(" ", text)] if number < len(spans) else []
            cut = min(gaps, key=lambda gap: abs(gap - (end - start)), default=len(text))
            found += locate(sentence, ((start, end),), text[:cut])
            text = text[cut + 1 :]
        return tuple(found) if len(found) == len(spans) else ()
    wanted = spans[0][0]
    around = sentence.rfind(text, 0, wanted + len(text)), sentence.find(text, wanted)
    starts = [start for start in around if start >= 0 and text]
    if not starts:
        return ()
    start = min(starts, key=lambda start: abs(start - wanted))
    return ((start, start + len(text)),)
