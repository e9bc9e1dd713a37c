"""Word vectors from a frozen Hugging Face encoder."""

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pipeline.arrays import Floats
from pipeline.corpus.records import Span
from pipeline.errors import InputError
from pipeline.runtime.checksums import folder_digest
from pipeline.runtime.extras import require, torch_device

MAX_PIECES, BATCH_PIECES = 512, 1024
REMEDY = "Name a Hugging Face encoder or its folder. Offline, download it first."


def unloadable(model: str, error: Exception) -> InputError:
    reason = str(error).strip().partition("\n")[0]
    return InputError(f"The encoder {model!r} cannot be loaded ({reason}). {REMEDY}")


@functools.cache
def hub_commit(model: str) -> str:
    hub = require("huggingface_hub", "encoder")
    try:
        return Path(hub.hf_hub_download(model, "config.json")).parent.name
    except (OSError, ValueError) as error:
        raise unloadable(model, error) from None


def revision_of(model: str) -> str:
    """The hub's commit, or the checksum of a folder's files."""
    return folder_digest(Path(model)) if Path(model).is_dir() else hub_commit(model)


class Transformer(NamedTuple):
    tokenizer: Any
    network: Any
    layer: int
    pieces: int  # that it reads at once


@functools.lru_cache(1)
def load(model: str, revision: str, layer: int | None, device: str | None) -> Transformer:
    """Only the layers that are needed. By default those are the first three quarters."""
    device = torch_device(device, "encoder")
    torch, library = require("torch", "encoder"), require("transformers", "encoder")
    library.logging.set_verbosity_error()  # it would list the layers that we leave out
    library.logging.disable_progress_bar()
    options = {"revision": None if Path(model).is_dir() else revision, "trust_remote_code": False}
    try:
        config = library.AutoConfig.from_pretrained(model, **options)
        depth = config.num_hidden_layers
        layer = layer or max(1, round(0.75 * depth))
        if layer > depth:
            raise ValueError(f"it has {depth} layers, not {layer}")
        config.num_hidden_layers = layer
        tokenizer = library.AutoTokenizer.from_pretrained(model, **options)
        if not tokenizer.is_fast:
            raise ValueError("its tokenizer gives no offsets")
        network = library.AutoModel.from_pretrained(
            model, config=config, dtype=torch.float32, **options
        )
    except (OSError, ValueError, AttributeError) as error:
        raise unloadable(model, error) from None
    tokenizer.padding_side = "right"
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    positions = getattr(config, "max_position_embeddings", MAX_PIECES + 2) - 2  # RoBERTa skips two
    network = network.get_encoder() if config.is_encoder_decoder else network
    pieces = min(MAX_PIECES, tokenizer.model_max_length, positions)
    return Transformer(tokenizer, network.to(device).eval(), layer, pieces)


def hidden_states(
    transformer: Transformer, windows: list[list[int]]
) -> Iterator[tuple[int, Floats]]:
    """Each window's number and states. Windows of like length go through together."""
    import torch

    tokenizer, network, layer, _ = transformer
    waiting = sorted(range(len(windows)), key=lambda number: -len(windows[number]))
    while waiting:
        count = max(1, BATCH_PIECES // len(windows[waiting[0]]))
        batch, waiting = waiting[:count], waiting[count:]
        inputs = tokenizer.pad({"input_ids": [windows[n] for n in batch]}, return_tensors="pt")
        with torch.inference_mode():
            outputs = network(**inputs.to(network.device), output_hidden_states=True)
        yield from zip(batch, outputs.hidden_states[layer].cpu().numpy(), strict=True)


def word_vectors(
    transformer: Transformer, texts: list[str], spans: Sequence[list[Span]]
) -> list[Floats]:
    """A word's vector is the mean of its pieces'. A long text is read in overlapping windows."""
    encoded = transformer.tokenizer(
        texts,
        truncation=True,
        max_length=transformer.pieces,
        stride=transformer.pieces // 4,
        return_overflowing_tokens=True,
        return_offsets_mapping=True,
    )
    sums: list[Any] = [0] * len(texts)
    counts: list[Any] = [0] * len(texts)
    for window, states in hidden_states(transformer, encoded["input_ids"]):
        text = encoded["overflow_to_sample_mapping"][window]
        pieces, words = np.array(encoded["offset_mapping"][window]), np.array(spans[text])
        overlaps = (pieces[:, 0] < words[:, 1:]) & (pieces[:, 1] > words[:, :1])
        sums[text] += overlaps.astype(np.float32) @ states[: len(pieces)]
        counts[text] += overlaps.sum(axis=1, keepdims=True)
    return [total / np.float32(count.clip(1)) for total, count in zip(sums, counts, strict=True)]
