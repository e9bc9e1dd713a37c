"""The parser that ships with the package. Its network is loaded on first use."""

import functools
import io
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import xxhash

from pipeline.arrays import Json
from pipeline.errors import InputError
from pipeline.parsing.builtin.annotator import Annotator
from pipeline.parsing.model_parser import ModelParser
from pipeline.parsing.syntax import NO_HEAD, Phrase, Syntax
from pipeline.runtime.executor import one_blas_thread

WEIGHTS = Path(__file__).with_name("weights.npz")
MEMBER = "parser.npz"  # the name of the weights inside a model file

CLOSING_MARKS = {")", "]", '"', "”", "'", "’"}
FINAL_PUNCTUATION = {".", "?", "!", "...", ":", ";", ","}


@dataclass(frozen=True)
class BuiltinParser(ModelParser):
    """Runs the network in the file `weights`, which is a model file if `in_model` is set.

    Nearly all sentences that the network learned from end in a full stop, and it parses worse
    without one. With `final_stop`, it is shown a stop where a sentence has none.
    """

    weights: Path = WEIGHTS
    in_model: bool = False
    final_stop: bool = True

    @property
    def label(self) -> str:
        return "builtin"

    def read_weights(self) -> bytes:
        if not self.in_model:
            return self.weights.read_bytes()
        try:
            with zipfile.ZipFile(self.weights) as model:
                return model.read(MEMBER)
        except (OSError, KeyError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(
                f"The parser's weights cannot be read from {self.weights} ({error}). "
                "Copy the model file again, or train again."
            ) from None

    @functools.cached_property
    def digest(self) -> str:
        """The checksum of the weights, as they were when this parser first read them."""
        return xxhash.xxh3_128_hexdigest(self.read_weights())

    def identity(self) -> dict[str, Json]:
        identity: dict[str, Json] = {"name": "builtin", "weights": self.digest}
        if self.final_stop:  # stored signatures without this key mean that it was off
            identity["final_stop"] = True
        return identity

    def annotate(self, sentences: list[list[str]]) -> list[Syntax]:
        annotator = load_annotator(self, self.digest)
        shown = [with_final_stop(words) for words in sentences] if self.final_stop else sentences
        with one_blas_thread():  # the products are small, and threads could change a rounding
            annotated = annotator.annotate(shown)
        return [
            syntax if len(syntax.words) == len(words) else without_last_word(syntax)
            for words, syntax in zip(sentences, annotated, strict=True)
        ]


@functools.lru_cache(2)
def load_annotator(parser: BuiltinParser, digest: str) -> Annotator:
    """Load the weights with this digest, once in each process."""
    weights = parser.read_weights()
    if xxhash.xxh3_128_hexdigest(weights) != digest:
        raise InputError(f"{parser.weights} changed while it was in use. Run the command again.")
    return Annotator.load(io.BytesIO(weights))


def with_final_stop(words: list[str]) -> list[str]:
    """Add a full stop, unless punctuation ends the sentence, inside brackets or quotes or not."""
    last = next((word for word in reversed(words) if word not in CLOSING_MARKS), "")
    return words if last in FINAL_PUNCTUATION else [*words, "."]


def without_last_word(syntax: Syntax) -> Syntax:
    """Remove the last word from both trees. Any word that hung from it takes over its head."""
    last = len(syntax.words) - 1
    heads = [syntax.heads[last] if head == last else head for head in syntax.heads[:last]]
    relations = [
        "root" if head == NO_HEAD else relation
        for head, relation in zip(heads, syntax.relations[:last], strict=True)
    ]
    phrases = [
        Phrase(label, start, min(end, last)) for label, start, end in syntax.phrases if start < last
    ]
    return Syntax(
        syntax.words[:last], syntax.tags[:last], syntax.lemmas[:last], heads, relations, phrases
    )
