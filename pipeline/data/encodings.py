"""What the encoder kernel keeps in the cache besides matrices: its constants and its vectors."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from pipeline.arrays import Floats
from pipeline.cache.entry import key_of
from pipeline.cache.store import Cache, Draft
from pipeline.corpus.sources import SAMPLE
from pipeline.data.datasets import Dataset
from pipeline.kernels.encoder import Encoder
from pipeline.kernels.engines.transformer import revision_of
from pipeline.kernels.kernel import Kernel
from pipeline.runtime.checksums import digest_of

CONSTANTS_FOLDER = "encoder@constants"


def cached_array(
    store: Cache, folder: str, facts: dict[str, Any], compute: Callable[[], Floats]
) -> Floats:
    kind = facts["kind"]

    def fill(draft: Draft) -> None:
        np.save(draft.folder / f"{kind}.npy", compute())
        draft.facts = facts

    name = f"{kind}-{key_of(facts)}"
    entry = store.find(folder, name, thorough=True) or store.build(
        folder, name, fill, thorough=True
    )
    return np.load(entry.path / f"{kind}.npy", mmap_mode="r")


def without_gamma(kernel: Encoder) -> str:
    return str(dataclasses.replace(kernel, gamma=Encoder.gamma, normalize=True))


def with_constants(kernel: Kernel, store: Cache) -> Kernel:
    """They come from the packaged sample, so that no value depends on the user's corpus."""
    if not isinstance(kernel, Encoder) or kernel.constants is not None:
        return kernel
    from pipeline.parsing.builtin import BuiltinParser

    encoder, parser = (
        dataclasses.replace(kernel, model_revision=revision_of(kernel.model)),
        BuiltinParser(),
    )

    def compute() -> Floats:
        from pipeline.corpus.reader import read_corpus
        from pipeline.corpus.reading import Reading
        from pipeline.corpus.records import Options

        return encoder.constants_from(parser.parse(list(read_corpus([SAMPLE], Reading(Options())))))

    facts = {
        "kind": "constants",
        "spec": without_gamma(encoder),
        "kernel": {"name": encoder.name, "revision": encoder.revision},
        "model_revision": encoder.model_revision,
        "content": digest_of([SAMPLE]),
        "parser": parser.signature(),
    }
    constants = np.array(cached_array(store, CONSTANTS_FOLDER, facts, compute))
    return dataclasses.replace(encoder, constants=constants)


def vectors_of(kernel: Encoder, dataset: Dataset) -> Floats:
    facts = {
        "kind": "vectors",
        "spec": without_gamma(kernel),
        "kernel": kernel.identity,
        "rows": dataset.address,
    }
    return cached_array(
        dataset.cache, dataset.full_name, facts, lambda: kernel.prepare(dataset.inputs)
    )
