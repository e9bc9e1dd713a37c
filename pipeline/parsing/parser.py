"""What all parsers have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from pipeline import limits
from pipeline.arrays import Json
from pipeline.corpus.records import Sentence
from pipeline.errors import InputError
from pipeline.parsing.parses import Parses

REVISION = 1  # of the code around the models; raise it when any parse changes
TOO_LONG = f"is past the limit of {limits.SENTENCE_TOKENS:,} tokens"


class Parser(ABC):
    """Turns sentences into parses.

    Instances are small and hashable, and load their models on first use in each process.
    """

    @abstractmethod
    def parse(self, sentences: Sequence[Sentence]) -> Parses:
        """Parse the sentences, or raise an `InputError` if one of them has a `fault`."""

    @abstractmethod
    def fault(self, sentence: Sentence) -> str | None:
        """Say why `parse` would refuse this sentence, so that a caller can leave it out.

        The answer, such as "has no tokens", follows the sentence's name in a message. It is None
        for a sentence that can be parsed.
        """

    @abstractmethod
    def identity(self) -> dict[str, Json]:
        """Describe all that the parses depend on, besides the corpus and our own code."""

    def signature(self) -> dict[str, Json]:
        """Describe the parser for cache keys and model files."""
        return {**self.identity(), "revision": REVISION}

    @property
    @abstractmethod
    def label(self) -> str:
        """The text that follows the @ in the name of a parsed corpus."""

    @property
    def spec(self) -> str:
        """The value of `--parser` that gives this parser."""
        return self.label.replace("-", ":", 1)

    @property
    def analysis(self) -> str | None:
        """The name of the file's own analysis that the reader must supply, if there is one."""
        return None

    @property
    def forks(self) -> bool:
        """Whether one process a core is the way to use all cores."""
        return True


def refusal(sentence: Sentence, fault: str, remedy: str) -> InputError:
    return InputError(f"{sentence.location}: sentence {sentence.id!r} {fault}. {remedy}")


def pairs_in_reading_order(sentence: Sentence, mentions: list[list[int]]) -> list[tuple[int, int]]:
    """Order each pair's mentions by their tokens. The file's own order can give the label away."""
    pairs = []
    for pair in sentence.pairs:
        if (mentions[pair.e1], pair.e1) < (mentions[pair.e2], pair.e2):
            pairs.append((pair.e1, pair.e2))
        else:
            pairs.append((pair.e2, pair.e1))
    return pairs
