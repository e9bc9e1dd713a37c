"""Word vectors from a frozen Hugging Face encoder."""

import functools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from pipeline.arrays import Floats
from pipeline.corpus.records import Span
from pipeline.errors import InputError
from pipeline.kernels.engines.checkpoint import Checkpoint, loading
from pipeline.runtime.extras import require, torch_device

MAX_PIECES = 512
BATCH_PIECES = 1024
PROBE = "the protein binds to a receptor"  # any English tokenizer can spell this


class Transformer(NamedTuple):
    tokenizer: Any
    network: Any
    layer: int
    pieces: int  # that it reads at once


@functools.cache
def best_precision(device: str | None) -> str:
    """Choose bfloat16 on a CPU that has instructions for it. Emulating it is far slower."""
    # Asking PyTorch would cost a run that finds its matrix in the cache seconds of importing.
    from llvmlite.binding import get_host_cpu_features

    try:
        has_instructions = get_host_cpu_features().get("avx512bf16", False)
    except RuntimeError:  # LLVM cannot tell on this system
        has_instructions = False
    if has_instructions and torch_device(device, "encoder").startswith("cpu"):
        return "bfloat16"
    return "float32"


@contextmanager
def quietly(library: Any) -> Iterator[None]:
    """Within the block, keep `transformers` from listing the layers that we leave out."""
    verbosity = library.logging.get_verbosity()
    had_progress_bars = library.logging.is_progress_bar_enabled()
    library.logging.set_verbosity_error()
    library.logging.disable_progress_bar()
    try:
        yield
    finally:
        library.logging.set_verbosity(verbosity)
        if had_progress_bars:
            library.logging.enable_progress_bar()


def load_tokenizer(library: Any, files: Checkpoint, config: Any, options: dict[str, Any]) -> Any:
    """Load the tokenizer. Without its files the library makes one that knows no word."""
    case = {"do_lower_case": False} if files.keeps_case else {}
    tokenizer = library.AutoTokenizer.from_pretrained(files.model, config=config, **case, **options)
    if not tokenizer.is_fast:
        raise ValueError("its tokenizer gives no offsets")
    pieces = tokenizer(PROBE, add_special_tokens=False)["input_ids"]
    if not pieces or pieces.count(tokenizer.unk_token_id) > len(pieces) / 2:
        raise ValueError("its tokenizer has no vocabulary, so every word would be unknown")
    if tokenizer.vocab_size > config.vocab_size:
        raise ValueError(
            f"its tokenizer has {tokenizer.vocab_size:,} pieces, "
            f"but its weights are for {config.vocab_size:,}"
        )
    tokenizer.padding_side = "right"
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return tokenizer


def load_network(library: Any, files: Checkpoint, config: Any, options: dict[str, Any]) -> Any:
    """Load the weights. The library gives random values to those that it does not find."""
    network, report = library.AutoModel.from_pretrained(
        files.model, config=config, output_loading_info=True, **options
    )
    unused = ("pooler.", "decoder.")
    missing = sorted(key for key in report["missing_keys"] if not key.startswith(unused))
    if missing:
        reason = f"{len(missing)} of its weights are missing, such as {missing[0]}"
        if report["unexpected_keys"]:
            reason += f"; it has names such as {min(report['unexpected_keys'])}"
        raise InputError(
            f"The encoder {files.model!r} cannot be loaded ({reason}). "
            "Save the model itself with `save_pretrained`, without a wrapper around it."
        )
    return network.get_encoder() if config.is_encoder_decoder else network


@functools.lru_cache(1)
def load(files: Checkpoint, layer: int | None, device: str | None, precision: str) -> Transformer:
    """Load only the layers that are needed. By default those are the first three quarters."""
    device = torch_device(device, "encoder")
    torch = require("torch", "encoder")
    library = require("transformers", "encoder")
    options = {"revision": None if files.is_folder else files.revision, "trust_remote_code": False}
    with loading(files.model), quietly(library):
        config_class = library.BertConfig if files.is_bert else library.AutoConfig
        config = config_class.from_pretrained(files.model, **options)
        depth = config.num_hidden_layers
        layer = layer or max(1, round(0.75 * depth))
        if layer > depth:
            raise InputError(
                f"The encoder {files.model!r} cannot be loaded (it has {depth} layers, "
                f"not {layer}). Give a lower layer."
            )
        config.num_hidden_layers = layer
        tokenizer = load_tokenizer(library, files, config, options)
        dtype = getattr(torch, precision)
        network = load_network(library, files, config, {**options, "dtype": dtype})
    positions = getattr(config, "max_position_embeddings", MAX_PIECES + 2) - 2  # RoBERTa skips two
    pieces = min(MAX_PIECES, tokenizer.model_max_length, positions)
    return Transformer(tokenizer, network.to(device).eval(), layer, pieces)


def hidden_states(
    transformer: Transformer, windows: list[list[int]]
) -> Iterator[tuple[int, Floats]]:
    """Yield each window's number and states. Windows of like length go through together."""
    import torch

    network = transformer.network
    waiting = sorted(range(len(windows)), key=lambda number: -len(windows[number]))
    while waiting:
        count = max(1, BATCH_PIECES // len(windows[waiting[0]]))
        batch = waiting[:count]
        del waiting[:count]
        pieces = {"input_ids": [windows[number] for number in batch]}
        inputs = transformer.tokenizer.pad(pieces, return_tensors="pt").to(network.device)
        with torch.inference_mode():
            states = network(**inputs, output_hidden_states=True).hidden_states[transformer.layer]
        if not states.isfinite().all():
            raise InputError("The encoder gives values that are not finite. Check its weights.")
        yield from zip(batch, states.float().cpu().numpy(), strict=True)


def word_vectors(
    transformer: Transformer, texts: Sequence[str], spans: Sequence[list[Span]]
) -> list[Floats]:
    """Give each word the mean of its pieces' states. A long text is read in overlapping windows."""
    encoded = transformer.tokenizer(
        list(texts),
        truncation=True,
        max_length=transformer.pieces,
        stride=transformer.pieces // 4,
        return_overflowing_tokens=True,
        return_offsets_mapping=True,
    )
    sums: dict[int, Floats] = {}
    counts = [np.zeros((len(words), 1), np.float32) for words in spans]
    for window, states in hidden_states(transformer, encoded["input_ids"]):
        text = encoded["overflow_to_sample_mapping"][window]
        pieces = np.array(encoded["offset_mapping"][window])
        words = np.array(spans[text])
        overlaps = (pieces[:, 0] < words[:, 1:]) & (pieces[:, 1] > words[:, :1])
        sums[text] = sums.get(text, 0) + overlaps.astype(np.float32) @ states[: len(pieces)]
        counts[text] += overlaps.sum(axis=1, keepdims=True)
    return [sums[text] / count.clip(1) for text, count in enumerate(counts)]
