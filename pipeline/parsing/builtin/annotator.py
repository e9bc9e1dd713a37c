"""The builtin parser's model: the network with its labels and lemma rules, and their file."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

import msgspec
import numpy as np

from pipeline.arrays import Array, Floats, Ints
from pipeline.parsing.builtin.decoding import best_heads, best_phrases
from pipeline.parsing.builtin.features import Vocabulary, batches
from pipeline.parsing.builtin.layers import Labeller
from pipeline.parsing.builtin.lemmas import Rules, lemmatize
from pipeline.parsing.builtin.network import Network, arc_items, span_items
from pipeline.parsing.syntax import CACHED_WORDS, Phrase, Syntax

BATCH_TOKENS = 2048
CHAIN = "+"  # joins the labels of phrases that span the same words, as in "S+VP"


class Inventory(msgspec.Struct):
    """The features that the network knows, and the labels that it chooses from."""

    features: list[str]
    tags: list[str]
    relations: list[str]
    chains: list[str]


class Tables(msgspec.Struct):
    """What the file holds besides the weights, as JSON in its array "tables"."""

    inventory: Inventory
    lemmas: Rules


class Annotator:
    """Gives words their tags, lemmas, dependencies and phrases."""

    def __init__(self, network: Network, inventory: Inventory, lemma_rules: Rules) -> None:
        self.network = network
        self.inventory = inventory
        self.lemma_rules = lemma_rules
        self.vocabulary = Vocabulary(inventory.features)
        self.lemma = functools.lru_cache(CACHED_WORDS)(functools.partial(lemmatize, lemma_rules))

    @classmethod
    def load(cls, file: Path | IO[bytes]) -> "Annotator":
        with np.load(file) as archive:
            arrays = dict(archive)
        tables = msgspec.json.decode(arrays.pop("tables").tobytes(), type=Tables)
        weights = {name: array.astype(np.float32) for name, array in arrays.items()}
        return cls(Network(weights), tables.inventory, tables.lemmas)

    def save(self, path: Path) -> None:
        """Write the model in half precision, which halves the file and changes no score."""
        tables = msgspec.json.encode(Tables(self.inventory, self.lemma_rules))
        arrays: dict[str, Array] = {"tables": np.frombuffer(tables, np.uint8)}
        for name, array in self.network.weights.items():
            arrays[name] = array.astype(np.float16)
        np.savez_compressed(path, allow_pickle=False, **arrays)

    def annotate(self, sentences: Sequence[list[str]]) -> list[Syntax]:
        """Annotate sentences of at least one word each."""
        annotated: dict[int, Syntax] = {}
        for numbers in batches([len(words) for words in sentences], BATCH_TOKENS):
            batch = [sentences[number] for number in numbers]
            annotated.update(zip(numbers, self.annotate_batch(batch), strict=True))
        return [annotated[number] for number in range(len(sentences))]

    def annotate_batch(self, sentences: list[list[str]]) -> Iterator[Syntax]:
        network, inventory = self.network, self.inventory
        lengths = [len(words) for words in sentences]
        states = network.encode(self.vocabulary.batch_rows(sentences))
        heads = list(map(best_heads, network.arcs.run(states).scores, lengths))
        # This turns log odds into 2p - 1, so the decoder maximises the expected hits less misses.
        gains = np.tanh(network.spans.run(states).scores / 2)
        spans = list(map(best_phrases, gains, lengths))

        arcs = arc_items(heads)
        all_tags = best_labels(network.tags, states, arcs[:, :2], inventory.tags)
        all_relations = best_labels(network.relations, states, arcs, inventory.relations)
        all_chains = best_labels(network.chains, states, span_items(spans), inventory.chains)
        for number, words in enumerate(sentences):
            tags = list(itertools.islice(all_tags, len(words)))
            yield Syntax(
                words=words,
                tags=tags,
                lemmas=list(map(self.lemma, words, tags)),
                heads=(heads[number] - 1).tolist(),
                relations=list(itertools.islice(all_relations, len(words))),
                phrases=[
                    Phrase(label, first - 1, last)
                    for first, last in spans[number].tolist()
                    for label in next(all_chains).split(CHAIN)
                ],
            )


def best_labels(
    labeller: Labeller, states: Floats, items: Ints, labels: list[str]
) -> Iterator[str]:
    best = labeller.run(states, items).scores.argmax(axis=1)
    return map(labels.__getitem__, best.tolist())
