"""The tagger's parts, each against a slow and literal version."""

import itertools
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tagger_training.corpora import Abstract, Labelled
from tagger_training.examples import example_of
from tagger_training.fit import Settings, fit, gradients, initial_layers

from pipeline.tagging.abbreviations import definitions
from pipeline.tagging.chain import LEAST_PROBABILITY, likely_spans
from pipeline.tagging.encoding import encode
from pipeline.tagging.features import feature_rows
from pipeline.tagging.hashing import find_all, index_of
from pipeline.tagging.names import Gene, GeneNames
from pipeline.tagging.network import Network
from pipeline.tagging.spelling import origins, respelled

NAMES = GeneNames.of([Gene(1, "AR", ["androgen receptor"], [], [], True)])
LETTERS = "filaoo"  # first, inner, last, alone, and two labels that are outside


def sequence_weights(scores):
    """Weigh every sequence of labels that spells whole names."""
    weights = {}
    for labels in itertools.product(range(scores.shape[1]), repeat=len(scores)):
        if re.fullmatch("(fi*l|a|o)*", "".join(LETTERS[label] for label in labels)):
            weights[labels] = np.exp(scores[range(len(scores)), labels].sum(dtype=float))
    return weights


def test_span_probabilities_are_sums_over_all_sequences():
    scores = np.random.default_rng(0).normal(size=(5, 6)).astype(np.float32)
    weights = sequence_weights(scores)
    total = sum(weights.values())
    expected = {}
    for labels, weight in weights.items():
        for name in re.finditer("fi*l|a", "".join(LETTERS[label] for label in labels)):
            expected[name.span()] = expected.get(name.span(), 0) + weight / total
    found = {
        (start, end): p for start, end, p in likely_spans(scores, np.arange(5), np.arange(1, 6))
    }
    assert len(found) > 5
    assert found == pytest.approx(
        {s: p for s, p in expected.items() if p >= LEAST_PROBABILITY}, 1e-4
    )


def test_gradients_match_finite_differences():
    abstract = Abstract(
        "1", "androgen receptor (AR) AR", [Labelled(0, 17, "Gene"), Labelled(19, 21, "Gene")]
    )
    example = example_of(abstract, 0, NAMES)
    assert example.labels.tolist() == [0, 2, 4, 3, 4, 4]
    generator = np.random.default_rng(0)
    vocabulary = np.unique(example.text.word_features)
    layers = initial_layers(len(vocabulary), 5, Settings(width=6, hidden=5), generator)
    for weights in layers:
        weights[:] = generator.normal(0, 0.2, weights.shape)
    network = Network(vocabulary, layers)
    rows = feature_rows(network.index, example.text.word_features)
    found = gradients(layers, example, rows, np.ones_like)
    by_feature = np.zeros_like(layers.word_vectors)
    np.add.at(by_feature, rows, found.word_vectors[:, None])
    sequences = np.array(list(sequence_weights(np.zeros((6, 5)))))

    def loss():
        scores = network.scores(example.text).astype(float)
        total = np.exp(scores[range(6), sequences].sum(axis=1)).sum()
        return np.log(total) - scores[range(6), example.labels].sum()

    for weights, gradient in zip(layers, found._replace(word_vectors=by_feature), strict=True):
        direction = gradient / np.linalg.norm(gradient) + generator.normal(0, 0.1, weights.shape)
        weights += 1e-3 * direction
        above = loss()
        weights -= 2e-3 * direction
        below = loss()
        weights += 1e-3 * direction
        assert (above - below) / 2e-3 == pytest.approx((gradient * direction).sum(), rel=0.02)


def test_training_learns_a_context_and_survives_saving(tmp_path):
    abstracts = [
        Abstract("", f"the {word} kinase and the {word[::-1]} cell", [Labelled(4, 7, "Gene")])
        for word in map("".join, itertools.permutations("abcdef", 3))
    ]
    examples = [example_of(abstract, 0, NAMES) for abstract in abstracts]
    fit(examples, [1], Settings(width=8, hidden=8, epochs=10, rate=0.02)).save(tmp_path / "n.npz")
    text = encode("the xyz kinase and the uvw cell", NAMES)
    spans = likely_spans(Network.load(tmp_path / "n.npz").scores(text), text.starts, text.ends)
    assert [(start, end) for start, end, probability in spans if probability > 0.5] == [(4, 7)]


@given(st.text("aB3 -.(\n", max_size=40))
def test_tokens_and_words_match_a_regular_expression(text):
    encoded = encode(text, NAMES)
    tokens = list(re.finditer(r"[A-Za-z\d]+|\S", text))
    assert list(zip(encoded.starts, encoded.ends, strict=True)) == [
        token.span() for token in tokens
    ]
    words = list(dict.fromkeys(token[0] for token in tokens))
    assert encoded.words.tolist() == [words.index(token[0]) for token in tokens]


def test_the_hash_index_matches_a_dict():
    generator = np.random.default_rng(0)
    keys = np.unique(generator.integers(2**64, size=50_000, dtype=np.uint64))
    wanted = np.concatenate([keys[::-1], keys + np.uint64(1), keys - np.uint64(1)])
    rows = {key: row for row, key in enumerate(keys.tolist())}
    assert find_all(index_of(keys), wanted).tolist() == [
        rows.get(key, -1) for key in wanted.tolist()
    ]


def test_respelling_keeps_track_of_offsets():
    text = "é\u00adNF‐κB µ"
    assert respelled(text) == "eNF-kappaB mu"
    assert origins(text).tolist() == [0, 2, 3, 4, 5, 5, 5, 5, 5, 6, 7, 8, 8, 9]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We saw that tumor necrosis factor (TNF) rose.", [("TNF", "tumor necrosis factor")]),
        ("It binds heat shock protein 90 (Hsp90; ref. 2).", [("Hsp90", "heat shock protein 90")]),
        ("Then TNF (tumor necrosis factor) rose.", [("TNF", "tumor necrosis factor")]),
        ("It rose in the cells (Fig. 2) and in mice (n = 5) (12).", []),
        ("Tests ran. Necrosis factor (TNF) rose.", []),
    ],
)
def test_definitions(text, expected):
    assert [(text[slice(*s)], text[slice(*long)]) for s, long in definitions(text)] == expected
