"""One encoder, shared by a tagger, a dependency parser and a phrase-structure parser.

Arcs and spans are both scored as pairs of tokens (Dozat and Manning 2017), and only the pairs
that the decoders keep are given a label.
"""

from collections.abc import Callable

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.parsing.builtin.layers import BiLstm, Labeller, Linear, Lstm, PairScorer
from pipeline.parsing.builtin.steps import sum_rows

# The names of the layers' weights, in the order of their fields. Model files hold them.
EMBEDDINGS = "2.embedding_sum.E"
LSTMS = (("6.lstm", "7.lstm"), ("17.lstm", "18.lstm"), ("19.lstm", "20.lstm"))
ARCS = ("15.linear", "8.linear", "9.linear", "0.pair_scorer.b")
SPANS = ("16.linear", "10.linear", "11.linear", "1.pair_scorer.b")
TAGS = ("12.linear", "3.linear")
RELATIONS = ("13.linear", "4.linear")
CHAINS = ("14.linear", "5.linear")


def outputs_of(layer: BiLstm, inputs: Floats) -> Floats:
    """Run a layer and free its other values at once. Fresh memory costs a third of the time."""
    return layer.run(inputs).outputs


class Network:
    """The layers, which share their arrays with `weights`."""

    def __init__(self, weights: dict[str, Floats]) -> None:
        def linear(name: str) -> Linear:
            return Linear(weights[f"{name}.W"], weights[f"{name}.b"])

        def lstm(name: str) -> Lstm:
            return Lstm(weights[f"{name}.W"], weights[f"{name}.U"], weights[f"{name}.b"])

        def pair_scorer(left_hidden: str, left: str, right: str, bias: str) -> PairScorer:
            return PairScorer(linear(left_hidden), linear(left), linear(right), weights[bias])

        self.weights = weights
        self.embeddings = weights[EMBEDDINGS]
        self.encoder = [BiLstm(lstm(rightward), lstm(leftward)) for rightward, leftward in LSTMS]
        self.arcs = pair_scorer(*ARCS)
        self.spans = pair_scorer(*SPANS)
        self.tags = Labeller(*map(linear, TAGS))
        self.relations = Labeller(*map(linear, RELATIONS))
        self.chains = Labeller(*map(linear, CHAINS))

    def encode(self, rows: Ints, run: Callable[[BiLstm, Floats], Floats] = outputs_of) -> Floats:
        """Compute a state for each position of a batch from its embedding rows.

        Training gives a `run` that applies dropout and keeps each layer's values.
        """
        positions, sentences, features = rows.shape
        vectors = sum_rows(self.embeddings, rows.reshape(-1, features))
        states = run(self.encoder[0], vectors.reshape(positions, sentences, -1))
        for layer in self.encoder[1:]:
            states += run(layer, states)
        return states


def arc_items(heads: list[Ints]) -> Ints:
    """List a batch's arcs as rows (sentence, word, head), given each sentence's heads."""
    sentence = np.repeat(np.arange(len(heads)), [len(of_sentence) for of_sentence in heads])
    word = np.arange(len(sentence)) - np.searchsorted(sentence, sentence) + 1
    return np.column_stack((sentence, word, np.concatenate(heads)))


def span_items(spans: list[Ints]) -> Ints:
    """List a batch's spans as rows (sentence, first word, last word)."""
    sentence = np.repeat(np.arange(len(spans)), [len(of_sentence) for of_sentence in spans])
    return np.column_stack((sentence, np.concatenate(spans)))
