"""The `charOffset` attributes of PPI XML, whose ends are inclusive in some files only."""

import re
from dataclasses import dataclass

from pipeline.corpus.files import UnreadableFileError
from pipeline.corpus.offsets import fits, is_too_long, text_at
from pipeline.corpus.records import Mention, Span

SPAN = re.compile(r"\s*(\d{1,12})\s*-\s*(\d{1,12})\s*")


def read_spans(notation: str) -> tuple[Span, ...]:
    """Read "3-7,12-15" with the ends as they are written. Bad notation gives no spans."""
    spans = []
    for part in notation.replace(";", ",").split(","):
        match = SPAN.fullmatch(part)
        if match is None:
            return ()
        spans.append((int(match[1]), int(match[2])))
    return tuple(spans)


def exclusive(spans: tuple[Span, ...], inclusive: bool) -> tuple[Span, ...]:
    return tuple([(start, end + 1) for start, end in spans]) if inclusive else spans


@dataclass
class Votes:
    """How many `text` attributes fit one convention and not the other."""

    inclusive: int = 0
    exclusive: int = 0
    without_text: int = 0

    def count(self, sentence: str, spans: tuple[Span, ...], text: str) -> None:
        if not text:
            self.without_text += 1
            return
        if not spans or is_too_long(spans):
            return
        longer = exclusive(spans, inclusive=True)
        fits_inclusive = text_at(sentence, longer) == text
        fits_exclusive = text_at(sentence, spans) == text
        if not fits_inclusive and not fits_exclusive:  # the text may be spelled another way
            fits_inclusive = fits(sentence, Mention("", text, longer))
            fits_exclusive = fits(sentence, Mention("", text, spans))
        if fits_inclusive and not fits_exclusive:
            self.inclusive += 1
        elif fits_exclusive and not fits_inclusive:
            self.exclusive += 1

    def are_inclusive(self, stated: str | None, subject: str) -> bool:
        """Decide by the majority, or failing one by what the user `stated`."""
        if self.inclusive != self.exclusive:
            return self.inclusive > self.exclusive
        if stated is None and (self.inclusive or self.without_text):
            raise UnreadableFileError(
                f"{subject}: the text attributes do not show whether offsets include their end. "
                "Pass --offsets inclusive or --offsets exclusive."
            )
        return stated == "inclusive"
