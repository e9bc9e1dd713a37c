"""Our own kernel: a Gaussian on features from a frozen transformer, one pass a sentence."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
import xxhash

from pipeline.arrays import Floats
from pipeline.corpus.records import Span
from pipeline.errors import InputError
from pipeline.kernels.engines import transformer
from pipeline.kernels.kernel import Fill, Kernel, batches
from pipeline.kernels.structure.graphs import graph_of, path_tokens
from pipeline.parsing.parses import Parse, Parses
from pipeline.runtime.progress import track
from pipeline.specs import bounded

STAND_IN = "protein"
BLOCKS = 6
RUN_TOKENS = 8_000


def spelled_out(parse: Parse, mask: bool) -> tuple[str, list[Span]]:
    """The text that the encoder reads, and where each token lies in it."""
    hidden = {token for mention in parse.mentions for token in mention} if mask else ()
    text, spans = "", []
    for token, word in enumerate(parse.words):
        word = STAND_IN if token in hidden else word
        apart = token and parse.spans[token][0] > parse.spans[token - 1][1]
        text += " " if apart or (text[-1:].isalnum() and word[:1].isalnum()) else ""
        spans.append((len(text), len(text) + len(word)))
        text += word
    return text, spans


def pair_blocks(
    words: Floats, first: list[int], second: list[int], path: list[int]
) -> list[Floats]:
    """Without a path, or with nothing between them, the candidates themselves stand in."""
    a, b = words[first].mean(axis=0), words[second].mean(axis=0)
    on_path = words[path or first + second]
    between = words[list(range(first[-1] + 1, second[0])) or first + second]
    return [a, b, a * b, on_path.mean(axis=0), on_path.max(axis=0), between.mean(axis=0)]


@dataclass(frozen=True, kw_only=True)
class Encoder(Kernel):
    """k = exp(gamma · (cosine − 1)), over six standardised blocks of unit length."""

    name = "encoder"
    block_rows = 512
    model: str = "FacebookAI/roberta-base"
    layer: int | Literal["auto"] = bounded("auto", 1, 1000)
    mask: bool = True
    gamma: float = bounded(2.0, 1e-6, 1e3)
    normalize: bool = True  # k(x, x) is 1 either way

    # Not parameters: the workflow or a model file supplies these.
    device: str | None = field(default=None, repr=False, compare=False)
    model_revision: str = field(default="", repr=False, compare=False)
    constants: Any = field(default=None, repr=False, compare=False)  # means, then deviations

    def __post_init__(self) -> None:
        if (folder := Path(self.model).expanduser()).is_dir():  # a saved model may run elsewhere
            object.__setattr__(self, "model", str(folder.absolute()))

    @property
    def identity(self) -> dict[str, Any]:
        constants = xxhash.xxh3_64_hexdigest(self.constants.tobytes())
        return {**super().identity, "model_revision": self.model_revision, "constants": constants}

    def check_revision(self) -> None:
        """The hub serves any commit, but a folder may have changed."""
        gone = Path(self.model).is_absolute() and not Path(self.model).is_dir()
        if gone or (
            Path(self.model).is_dir() and transformer.revision_of(self.model) != self.model_revision
        ):
            raise InputError(
                f"The encoder in {self.model} has gone or changed. Restore it, or train again."
            )

    def raw_blocks(self, parses: Parses) -> Iterator[Floats]:
        """Arrays of (pair, block, unit), for runs of sentences in order."""
        layer = None if self.layer == "auto" else self.layer
        model = transformer.load(self.model, self.model_revision, layer, self.device)
        c, graphs, row = parses.columns, graph_of(parses.columns), 0
        runs = batches(np.diff(c.token_starts), RUN_TOKENS)
        for run in track(runs, "Encoding", len(runs)):
            sentences, found = [parses.sentence(number) for number in run], []
            texts, spans = zip(*(spelled_out(parse, self.mask) for parse in sentences), strict=True)
            vectors = transformer.word_vectors(model, list(texts), spans)
            for parse, words in zip(sentences, vectors, strict=True):
                for a, b in parse.pairs:
                    path = list(path_tokens(c, graphs, row))
                    found.append(pair_blocks(words, parse.mentions[a], parse.mentions[b], path))
                    row += 1
            yield np.array(found)

    def constants_from(self, parses: Parses) -> Floats:
        raw = np.concatenate(list(self.raw_blocks(parses)))
        return np.array([raw.mean(axis=0), raw.std(axis=0) + 1e-6])

    def prepare(self, inputs: Parses) -> Floats:
        mean, deviation = self.constants
        vectors, row = np.empty((len(inputs), *mean.shape), np.float32), 0
        for raw in self.raw_blocks(inputs):
            standard = (raw - mean) / deviation
            lengths = np.linalg.norm(standard, axis=2, keepdims=True).clip(1e-12)
            vectors[row : row + len(raw)] = standard / (lengths * BLOCKS**0.5)
            row += len(raw)
        return vectors.reshape(len(inputs), -1)

    def compare(self, rows: Floats, columns: Floats, dtype: Any) -> Fill:
        left, right = rows.astype(dtype, copy=False), columns.astype(dtype, copy=False)

        def fill(first: int, out: Floats) -> None:
            np.matmul(left[first : first + len(out)], right.T, out=out)
            out -= 1
            out *= self.gamma
            np.exp(out, out=out)

        return fill

    def explain(self, inputs: Parses, row: int) -> dict[str, float]:
        parse = inputs.sentence(inputs.columns.pair_sentence[row])
        return {spelled_out(parse, self.mask)[0]: 1.0}
