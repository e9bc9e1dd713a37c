"""Our own kernel: a Gaussian on features from a frozen transformer, one pass a sentence."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, Self

import msgspec
import numpy as np
import xxhash
from numpy.typing import DTypeLike

from pipeline.arrays import Array, Floats, Json
from pipeline.corpus.records import Span
from pipeline.errors import InputError
from pipeline.kernels.blocks import Fill, batches
from pipeline.kernels.engines import checkpoint, transformer
from pipeline.kernels.engines.checkpoint import Checkpoint
from pipeline.kernels.kernel import Kernel
from pipeline.kernels.storing import ArrayStore, KernelRecord
from pipeline.kernels.structure.graphs import graph_of, path_tokens
from pipeline.parsing.parses import Parse, Parses
from pipeline.runtime.progress import track
from pipeline.specs import Value, bounded

STAND_IN = "protein"
BLOCKS = 6
RUN_TOKENS = 8_000

# The standardising constants come from these 90 model-written sentences, so that no value depends
# on the user's corpus. They are kept parsed, and must never change. Cache keys name them by the
# checksum of their text and by the parser that read it.
REFERENCE = Path(__file__).with_name("encoder_reference.npz")
REFERENCE_ORIGIN: dict[str, Json] = {
    "content": "96f99f04faf202000158b555fb4257e7",
    "parser": {"name": "builtin", "weights": "02145b3d29c362a58eb7e2025d823eb4", "revision": 1},
}


class Binding(NamedTuple):
    """The state of a bound encoder."""

    checkpoint: Checkpoint
    constants: Floats  # the means of the blocks, then their standard deviations
    precision: str | None  # what `auto` stands for; None leaves it to the device at hand


def spelled_out(parse: Parse, mask: bool) -> tuple[str, list[Span]]:
    """Return the text that the encoder reads, and where each token lies in it."""
    hidden = {token for mention in parse.mentions for token in mention} if mask else set()
    text = ""
    spans = []
    for token, written in enumerate(parse.words):
        word = STAND_IN if token in hidden else written
        follows_space = token > 0 and parse.spans[token][0] > parse.spans[token - 1][1]
        would_merge = text[-1:].isalnum() and word[:1].isalnum()
        if follows_space or would_merge:
            text += " "
        spans.append((len(text), len(text) + len(word)))
        text += word
    return text, spans


def pair_blocks(
    words: Floats, first: list[int], second: list[int], path: list[int]
) -> list[Floats]:
    """Compute a pair's blocks. The candidates stand in for an empty path, or an empty gap."""
    first_vector = words[first].mean(axis=0)
    second_vector = words[second].mean(axis=0)
    on_path = words[path or first + second]
    between = words[list(range(first[-1] + 1, second[0])) or first + second]
    return [
        first_vector,
        second_vector,
        first_vector * second_vector,
        on_path.mean(axis=0),
        on_path.max(axis=0),
        between.mean(axis=0),
    ]


@dataclass(frozen=True, kw_only=True)
class Encoder(Kernel[Parses, Floats]):
    """k = exp(gamma · (cosine − 1)), over six blocks of a frozen transformer's word vectors."""

    name = "encoder"
    block_rows = 512
    keeps_vectors = True
    forks = False

    model: str = "FacebookAI/roberta-base"
    layer: int | Literal["auto"] = bounded("auto", 1, 1000)
    mask: bool = True
    gamma: float = bounded(2.0, 1e-6, 1e3)
    normalize: bool = True  # k(x, x) is 1 either way
    precision: Literal["auto", "float32", "bfloat16"] = "auto"

    device: str | None = field(default=None, repr=False, compare=False)
    binding: Binding | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        folder = Path(self.model).expanduser()
        if folder.is_dir():  # a saved model may run in another working folder
            object.__setattr__(self, "model", str(folder.absolute()))

    @property
    def psd(self) -> bool:
        return True

    @property
    def fixed(self) -> Binding:
        """The state, which the kernel must have by now."""
        if self.binding is None:
            raise RuntimeError(f"The kernel {self} must be bound before it is used.")
        return self.binding

    @property
    def resolved_precision(self) -> str:
        """The precision in which the model runs here."""
        if self.precision != "auto":
            return self.precision
        return (self.binding and self.binding.precision) or transformer.best_precision(self.device)

    @property
    def key_parameters(self) -> dict[str, Value]:
        parameters = self.parameters
        del parameters["precision"]  # `identity` has what it resolves to
        return parameters

    @property
    def identity(self) -> dict[str, Json]:
        identity = super().identity | self.fixed.checkpoint.identity
        identity["constants"] = xxhash.xxh3_64_hexdigest(self.fixed.constants.tobytes())
        if self.resolved_precision != "float32":
            identity["precision"] = self.resolved_precision
        return identity

    @property
    def vectors_spec(self) -> str:
        """The spec without what `identity` holds, and without what only applies to the vectors."""
        return str(dataclasses.replace(self, gamma=Encoder.gamma, normalize=True, precision="auto"))

    @property
    def vectors_identity(self) -> dict[str, Json]:
        return {"spec": self.vectors_spec, "kernel": self.identity}

    def on_device(self, device: str | None) -> Self:
        return dataclasses.replace(self, device=device or self.device)

    def bound(self, store: ArrayStore, reference: Parses | None) -> Self:
        if self.binding is not None:
            return self
        files = checkpoint.find(self.model)

        def compute() -> Floats:
            """Use float32 whatever the precision, so that the constants are the same."""
            raw = np.concatenate(list(self.raw_blocks(Parses.load(REFERENCE), files, "float32")))
            return np.array([raw.mean(axis=0), raw.std(axis=0) + 1e-6])

        identity: dict[str, Json] = {
            "spec": self.vectors_spec,
            "kernel": {"name": self.name, "revision": self.revision},
            **files.identity,
            **REFERENCE_ORIGIN,
        }
        constants = np.array(store.array("constants", identity, compute))
        precision = "float32" if store.format1 else self.resolved_precision
        return dataclasses.replace(self, binding=Binding(files, constants, precision))

    def record(self) -> KernelRecord:
        revision = self.fixed.checkpoint.revision
        return msgspec.structs.replace(super().record(), model_revision=revision)

    def state(self) -> dict[str, Array]:
        keeps_case = np.array(self.fixed.checkpoint.keeps_case)
        return {"constants": self.fixed.constants, "keeps_case": keeps_case}

    def restored(self, record: KernelRecord, state: Mapping[str, Array]) -> Self:
        files = Checkpoint(self.model, record.model_revision, bool(state.get("keeps_case", False)))
        if not files.is_unchanged():
            raise InputError(
                f"The encoder in {self.model} has gone or changed. Restore it, or train again."
            )
        # A model file from before there was a choice was trained in float32.
        precision = self.precision if "precision" in record.parameters else "float32"
        binding = Binding(files, state["constants"], precision=None)
        return dataclasses.replace(self, precision=precision, binding=binding)

    def raw_blocks(self, parses: Parses, files: Checkpoint, precision: str) -> Iterator[Floats]:
        """Yield arrays of (pair, block, unit), for runs of sentences in order."""
        layer = None if self.layer == "auto" else self.layer
        model = transformer.load(files, layer, self.device, precision)
        graphs = graph_of(parses.columns)
        runs = batches(np.diff(parses.columns.token_starts), RUN_TOKENS)
        row = 0
        for run in track(runs, "Encoding", len(runs)):
            sentences = [parse for parse in map(parses.sentence, run.tolist()) if parse.pairs]
            if not sentences:
                continue
            texts, spans = zip(*(spelled_out(parse, self.mask) for parse in sentences), strict=True)
            vectors = transformer.word_vectors(model, texts, spans)
            blocks = []
            for parse, words in zip(sentences, vectors, strict=True):
                for first, second in parse.pairs:
                    path = list(path_tokens(parses.columns, graphs, row))
                    mentions = parse.mentions[first], parse.mentions[second]
                    blocks.append(pair_blocks(words, *mentions, path))
                    row += 1
            yield np.array(blocks)

    def prepare(self, inputs: Parses) -> Floats:
        mean, deviation = self.fixed.constants
        vectors = np.empty((len(inputs), *mean.shape), np.float32)
        row = 0
        for raw in self.raw_blocks(inputs, self.fixed.checkpoint, self.resolved_precision):
            standard = (raw - mean) / deviation
            lengths = np.linalg.norm(standard, axis=2, keepdims=True).clip(1e-12)
            vectors[row : row + len(raw)] = standard / (lengths * BLOCKS**0.5)
            row += len(raw)
        return vectors.reshape(len(inputs), mean.size)

    def against(self, columns: Floats, dtype: DTypeLike) -> Callable[[Floats], Fill]:
        transposed = columns.astype(dtype, copy=False).T

        def fill_of(rows: Floats) -> Fill:
            def fill(first: int, out: Floats) -> None:
                block = rows[first : first + len(out)].astype(dtype, copy=False)
                np.matmul(block, transposed, out=out)
                out -= 1
                out *= self.gamma
                np.exp(out, out=out)

            return fill

        return fill_of

    def explain(self, inputs: Parses, row: int) -> dict[str, float]:
        text, _ = spelled_out(inputs.sentence(inputs.columns.pair_sentence[row]), self.mask)
        return {text: 1.0}
