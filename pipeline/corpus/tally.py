"""The count of what was read, and of all that was left out."""

from collections import Counter
from dataclasses import dataclass, field

from pipeline.corpus.options import Options
from pipeline.errors import InputError, warn

NAMED = 5  # cases of one reason that the closing warning names
LISTED_TYPES = 20
DETAIL_CHARACTERS = 400


class StrictError(InputError):
    """Something would have been skipped, and the user asked for --strict."""


@dataclass
class Tally:
    """Counts for one reading. A worker process can return one, to be merged with the others."""

    strict: bool = False  # the readers also set it from their options
    documents: int = 0
    sentences: int = 0
    pairs: int = 0
    positives: int = 0
    missed: int = 0  # gold relations between mentions that form no pair
    moved: int = 0  # mentions whose offsets were mended
    skipped: Counter[str] = field(default_factory=Counter)  # faulty or past a limit, by reason
    excluded: Counter[str] = field(default_factory=Counter)  # outside the task, by reason
    types: set[str] = field(default_factory=set)  # of all mentions, kept or not
    analyses: set[str] = field(default_factory=set)  # the parsers whose analyses were read
    deleted: list[str] = field(default_factory=list)  # PMIDs, in the order of their deletion
    skip_examples: dict[str, list[str]] = field(default_factory=dict)
    move_examples: list[str] = field(default_factory=list)

    def skip(self, reason: str, location: str, detail: str = "") -> None:
        """Count something that is left out. Under `strict`, raise an error instead."""
        example = f"{location}: {detail[:DETAIL_CHARACTERS]}" if detail else location
        if self.strict:
            raise StrictError(
                f"{example.rstrip('.')} ({reason}). Mend it, or leave out --strict to skip it."
            )
        self.skipped[reason] += 1
        add_examples(self.skip_examples.setdefault(reason, []), [example])

    def move(self, location: str, detail: str) -> None:
        """Count a mention that was moved to where its text is."""
        self.moved += 1
        add_examples(self.move_examples, [f"{location}: {detail[:DETAIL_CHARACTERS]}"])

    def merge(self, other: "Tally") -> None:
        """Add another tally's counts to these."""
        self.documents += other.documents
        self.sentences += other.sentences
        self.pairs += other.pairs
        self.positives += other.positives
        self.missed += other.missed
        self.moved += other.moved
        self.skipped += other.skipped
        self.excluded += other.excluded
        self.types |= other.types
        self.analyses |= other.analyses
        self.deleted += other.deleted
        for reason, examples in other.skip_examples.items():
            add_examples(self.skip_examples.setdefault(reason, []), examples)
        add_examples(self.move_examples, other.move_examples)

    def finish(self, options: Options) -> None:
        """End a run: refuse a choice of types that matched nothing, and name what was skipped."""
        self.check_types(options)
        if self.documents and not self.types:
            warn("No mention was found in the text, so there is nothing to pair.")
        if self.moved:
            heading = f"Moved {self.moved:,} mentions whose offsets just missed their text:"
            warn("\n".join([heading, *indented(self.move_examples, self.moved)]))
        if self.skipped:
            warn(self.skipped_summary())

    def check_types(self, options: Options) -> None:
        found = {name.lower() for name in self.types}
        if not found:
            return
        if not any(map(options.keeps, found)):
            wanted = " or ".join(options.entity_types) or "gene or protein"
            raise InputError(
                f"There are no pairs, as no mention has the type {wanted}. "
                f"Choose --entity-type from the types found ({self.type_list()})."
            )
        pair_types = [set(pair.split(":")) for pair in options.pair_types]
        if pair_types and not any(pair <= found for pair in pair_types):
            raise InputError(
                f"There are no pairs, as no mentions fit {' or '.join(options.pair_types)}. "
                f"Choose --pair-types from the types found ({self.type_list()})."
            )
        absent = set(options.entity_types).union(*pair_types) - found
        if absent:
            names = " or ".join(sorted(absent))
            warn(f"No mention has the type {names}. The types found are: {self.type_list()}.")

    def type_list(self) -> str:
        names = sorted(filter(None, self.types))
        more = ", ..." if len(names) > LISTED_TYPES else ""
        return ", ".join(names[:LISTED_TYPES]) + more if names else "none"

    def skipped_summary(self) -> str:
        lines = []
        for reason, count in self.skipped.items():
            lines.append(f"Skipped {count:,} ({reason}):")
            lines += indented(self.skip_examples.get(reason, []), count)
        return "\n".join(lines)

    def no_pairs(self, subject: str) -> InputError:
        """Make the error for a corpus that gave no pair."""
        message = (
            f"{subject} has no pairs: no sentence holds two mentions to pair. "
            f"Check the file, and --entity-type against its types ({self.type_list()})."
        )
        return InputError(f"{message}\n{self.skipped_summary()}".rstrip())


def add_examples(examples: list[str], more: list[str]) -> None:
    examples += more[: NAMED - len(examples)]


def indented(examples: list[str], count: int) -> list[str]:
    lines = [f"  {example}" for example in examples]
    if count > len(examples):
        lines.append(f"  and {count - len(examples):,} more")
    return lines
