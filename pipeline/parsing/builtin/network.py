"""One encoder, shared by a tagger, a dependency parser and a phrase-structure parser.

Arcs and spans are both scored as pairs of tokens (Dozat and Manning 2017), and only the pairs
that the decoders keep are given a label.
"""

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from spacy.lang.lex_attrs import word_shape
from thinc.api import Linear, Model, NumpyOps, chain, glorot_uniform_init, residual, zero_init

from pipeline.arrays import Floats, Ints
from pipeline.parsing.builtin import layers
from pipeline.parsing.builtin.decoding import best_heads, best_phrases
from pipeline.parsing.builtin.layers import Layer
from pipeline.parsing.syntax import Phrase, Syntax
from pipeline.parsing.tokens import KEPT_WORDS

EMBEDDING_WIDTH, WIDTH, PAIR_WIDTH, LABEL_WIDTH, DEPTH = 96, 224, 96, 96, 3
DROPOUT = 0.3
BATCH_TOKENS = 2048
CHAIN = "+"  # joins the labels of phrases that span the same words

UNKNOWN, ROOT, PADDING = range(3)
FEATURES = 10


def word_features(word: str) -> list[str]:
    lower = re.sub(r"\d", "0", word.lower())
    parts = re.split("[-/]", lower)
    return [
        f"word {lower}",
        f"word {parts[-1]}" if len(parts) > 1 else "whole",
        f"shape {word_shape(word)}",
        *(f"suffix{n} {lower[-n:]}" for n in (1, 2, 3, 4)),
        *(f"prefix{n} {lower[:n]}" for n in (2, 4, 6)),
    ]


def padded_length(words: int) -> int:
    """Room for the root and an end mark, rounded up so that sentences can share a batch.

    The network reads the padding. It depends on the sentence alone, so neighbours cannot change
    a parse.
    """
    return (words + 5) // 4 * 4


def batches(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Group the numbers of sentences of one padded length, about `tokens` tokens at a time."""
    sizes = [padded_length(length) for length in lengths]
    order = sorted(range(len(sizes)), key=sizes.__getitem__)
    for size, group in itertools.groupby(order, sizes.__getitem__):
        members = list(group)
        parts = -(-len(members) // max(1, tokens // size))
        yield from (members[part::parts] for part in range(parts))


@dataclass
class Inventory:
    """The features that the network knows and the labels that it chooses from."""

    features: list[str]
    tags: list[str]
    relations: list[str]
    chains: list[str]


def dense(inputs: int, outputs: int) -> Layer:
    return chain(Linear(outputs, inputs, init_W=glorot_uniform_init), layers.rectifier())


def scorer() -> Layer:
    left = chain(dense(WIDTH, PAIR_WIDTH), Linear(PAIR_WIDTH, PAIR_WIDTH, init_W=zero_init))
    return layers.pair_scorer(left, dense(WIDTH, PAIR_WIDTH))


def labeller(tokens: int, labels: int) -> Layer:
    hidden = dense(tokens * WIDTH, LABEL_WIDTH)
    return chain(layers.token_tuples(), hidden, Linear(labels, LABEL_WIDTH, init_W=zero_init))


class Network:
    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory
        self.rows = {feature: row for row, feature in enumerate(inventory.features, PADDING + 1)}
        self.feature_rows = functools.lru_cache(KEPT_WORDS)(self.look_up)
        drop = functools.partial(layers.sequence_dropout, DROPOUT)
        deeper = [chain(drop(), layers.bidirectional_lstm(WIDTH, WIDTH)) for _ in range(DEPTH - 1)]
        self.encoder: Layer = chain(
            layers.embedding_sum(len(self.rows) + PADDING + 1, EMBEDDING_WIDTH),
            drop(),
            layers.bidirectional_lstm(EMBEDDING_WIDTH, WIDTH),
            *map(residual, deeper),
            drop(),
        )
        self.arcs, self.spans = scorer(), scorer()
        self.tagger = labeller(1, len(inventory.tags))
        self.relations = labeller(2, len(inventory.relations))
        self.chains = labeller(2, len(inventory.chains))
        parts = [self.encoder, self.arcs, self.spans, self.tagger, self.relations, self.chains]
        self.model: Layer = Model("parser", self.encoder, layers=parts)
        ops = NumpyOps(use_blis=False)  # NumPy's BLAS is three times as fast
        for node in self.model.walk():
            node.ops = ops
            if node.name == "linear":
                node.initialize()

    def parameters(self) -> Iterator[tuple[str, Layer, str]]:
        """A stable key for each weight array, with its layer and its name there."""
        for number, node in enumerate(node for node in self.model.walk() if node.param_names):
            for name in node.param_names:
                yield f"{number}.{node.name}.{name}", node, name

    def look_up(self, word: str) -> bytes:
        rows = [self.rows.get(feature, UNKNOWN) for feature in word_features(word)]
        return np.array(rows, np.int32).tobytes()

    def features(self, sentences: Sequence[Sequence[str]]) -> Ints:
        """Embedding rows of shape (tokens, sentences, features) for one batch."""
        rows = np.full((padded_length(len(sentences[0])), len(sentences), FEATURES), PADDING, "i")
        rows[0] = ROOT
        for number, words in enumerate(sentences):
            known = np.frombuffer(b"".join(map(self.feature_rows, words)), np.int32)
            rows[1 : len(words) + 1, number] = known.reshape(-1, FEATURES)
        return rows

    def predict(self, sentences: Sequence[list[str]]) -> list[Syntax]:
        """Parse sentences of at least one word each. Lemmas are left empty."""
        found: dict[int, Syntax] = {}
        for batch in batches([len(words) for words in sentences], BATCH_TOKENS):
            found.update(zip(batch, self.predict_batch([sentences[n] for n in batch]), strict=True))
        return [found[number] for number in range(len(sentences))]

    def predict_batch(self, sentences: list[list[str]]) -> Iterator[Syntax]:
        states = self.encoder.predict(self.features(sentences))
        lengths = [len(words) for words in sentences]
        heads = list(map(best_heads, self.arcs.predict(states), lengths))
        # Odds to probabilities about one half: the decoder then maximises expected hits.
        spans = list(map(best_phrases, np.tanh(self.spans.predict(states) / 2), lengths))
        arc_places, span_places = places(heads, spans)
        tags = best_labels(self.tagger, states, arc_places[:, :2], self.inventory.tags)
        relations = best_labels(self.relations, states, arc_places, self.inventory.relations)
        chains = best_labels(self.chains, states, span_places, self.inventory.chains)
        for words, own_heads, own_spans in zip(sentences, heads, spans, strict=True):
            phrases = [
                Phrase(label, first - 1, last)
                for first, last in own_spans.tolist()
                for label in next(chains).split(CHAIN)
            ]
            own_tags, own_relations = (
                list(itertools.islice(x, len(words))) for x in (tags, relations)
            )
            yield Syntax(words, own_tags, [], (own_heads - 1).tolist(), own_relations, phrases)


def places(heads: list[Ints], spans: list[Ints]) -> tuple[Ints, Ints]:
    """Rows (sentence, word, head) and rows (sentence, first word, last word) of a batch."""
    numbers = np.arange(len(heads))
    owners = [np.repeat(numbers, [len(own) for own in kind]) for kind in (heads, spans)]
    words = np.arange(len(owners[0])) - np.searchsorted(owners[0], owners[0]) + 1
    arcs = np.column_stack((owners[0], words, np.concatenate(heads)))
    return arcs, np.column_stack((owners[1], np.concatenate(spans)))


def best_labels(layer: Layer, states: Floats, chosen: Ints, labels: list[str]) -> Iterator[str]:
    return map(labels.__getitem__, layer.predict((states, chosen)).argmax(axis=1).tolist())
