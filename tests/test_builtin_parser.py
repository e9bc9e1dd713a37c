"""The parser that ships with the package, and its training."""

import itertools
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from marked_sentences import marked_sentence
from nltk import Tree
from parser_training import untrained
from parser_training.augment import disguise
from parser_training.fit import fit, gradient_of
from parser_training.gradients import Tape
from parser_training.lemma_rules import learn_rules
from parser_training.scores import accuracy
from parser_training.treebanks import phrases_of, read_genia
from scipy.special import log_softmax

from pipeline.parsing.builtin import WEIGHTS, BuiltinParser, with_final_stop, without_last_word
from pipeline.parsing.builtin.annotator import Annotator
from pipeline.parsing.builtin.decoding import best_heads, best_phrases
from pipeline.parsing.builtin.lemmas import lemmatize
from pipeline.parsing.syntax import Syntax
from pipeline.parsing.views import penn_brackets


def parsed(marked, **settings):
    return BuiltinParser(**settings).parse([marked_sentence(marked)]).sentence(0)


def test_known_parse():
    parse = parsed("The [IL-2]-induced kinases were phosphorylated by [Jak 1] and [Syk].")
    assert penn_brackets(parse) == (
        "(ROOT (S (NP (DT The) (ADJP (NN IL-2) (HYPH -) (JJ induced)) (NNS kinases)) (VP (VBD were) "
        "(VP (VBN phosphorylated) (PP (IN by) (NP (NP (NN Jak_1)) (CC and) (NP (NN Syk)))))) (. .)))"
    )
    assert parse.lemmas[4:9] == ["kinase", "be", "phosphorylate", "by", "Jak 1"]
    assert {f"{label}({parse.words[g]},{parse.words[d]})" for g, d, label in parse.edges} == {
        "det(kinases,The)",
        "npadvmod(induced,IL-2)",
        "amod(kinases,induced)",
        "nsubjpass(phosphorylated,kinases)",
        "auxpass(phosphorylated,were)",
        "conj_and(Jak 1,Syk)",
        "prep_by(phosphorylated,Jak 1)",
        "prep_by(phosphorylated,Syk)",
    }


def test_a_parse_imports_no_language_library_and_draws_no_random_number():
    script = """
import sys
import numpy as np
from pipeline.corpus.records import Sentence
from pipeline.parsing.choices import read_parser
np.random.seed(0)
parses = read_parser("builtin").parse([Sentence("s", "d", "d", "Ras (e.g. here) binds.", 0, [], [], "")])
assert parses.sentence(0).stems == ["ra", "(", "e.g.", "here", ")", "bind", "."]
assert np.random.random() == np.random.RandomState(0).random()
assert not {"spacy", "thinc", "nltk", "networkx", "torch"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_sentence_without_a_final_stop_is_parsed_as_if_it_had_one():
    text = "[Oxytocin] stimulates [IP3] production in dose-dependent fashion as well"
    with_stop, without_stop = parsed(text + "."), parsed(text)
    assert penn_brackets(without_stop) == penn_brackets(with_stop).replace(" (. .)", "")
    assert without_stop.edges == with_stop.edges
    assert "(VP" in penn_brackets(without_stop)
    assert penn_brackets(parsed(text, final_stop=False)) != penn_brackets(without_stop)


@pytest.mark.parametrize(
    ("words", "expected"),
    [("a", "a ."), ("a ( b )", "a ( b ) ."), ("( a . )", "( a . )"), ("a ?", "a ?"), (")", ") .")],
)
def test_which_sentences_get_a_stop(words, expected):
    assert with_final_stop(words.split()) == expected.split()


def test_a_stop_that_was_the_root_hands_over():
    syntax = Syntax(
        ["a", "."], ["NN", "."], ["a", "."], [1, -1], ["dep", "root"], [("S", 0, 2), ("X", 1, 2)]
    )
    assert without_last_word(syntax) == (["a"], ["NN"], ["a"], [-1], ["root"], [("S", 0, 1)])


def test_accuracy_on_genia(data):
    gold = read_genia(data / "treebanks", "test")
    scores = accuracy(gold, BuiltinParser().annotate([sentence.words for sentence in gold]))
    assert scores["POS"] >= 98.3
    assert scores["LAS"] >= 88.5
    assert scores["bracket F1"] >= 86
    assert min(scores["lemmas, inflected"], scores["lemmas, changed"]) >= 97


def test_the_weights_are_small():
    assert WEIGHTS.stat().st_size < 15e6


def crossing(a, b):
    return a[0] < b[0] < a[1] < b[1] or b[0] < a[0] < b[1] < a[1]


@pytest.mark.parametrize("n", range(1, 6))
def test_decoders_equal_exhaustive_search(n):
    words = range(1, n + 1)
    trees = [
        heads
        for heads in itertools.product(range(n + 1), repeat=n)
        if heads.count(0) == 1
        and not any(
            crossing(*two)
            for two in itertools.combinations(map(sorted, zip(heads, words, strict=True)), 2)
        )
        and nx.is_arborescence(nx.DiGraph(list(zip(heads, words, strict=True))))
    ]
    for seed in range(10):
        scores = np.random.default_rng(seed).normal(size=(n + 2, n + 2)).astype(np.float32)
        assert tuple(best_heads(scores, n)) == max(
            trees, key=lambda heads: scores[words, heads].sum()
        )
        good = [(i, j + 1) for i in words for j in words if i <= j and scores[i, j] > 0]
        compatible = nx.complement(
            nx.Graph([t for t in itertools.combinations(good, 2) if crossing(*t)])
        )
        free = set(good) - set(compatible)
        cliques = list(nx.find_cliques(compatible)) or [[]]
        best = max(cliques, key=lambda clique: sum(scores[i, j - 1] for i, j in clique))
        assert {(i, j + 1) for i, j in best_phrases(scores, n)} == {*best, *free, (1, n + 1)}


def gold_sentence():
    tree = Tree.fromstring(
        "(ROOT (S (NP-SBJ (NN Ras)) (VP (VBZ binds) (NP (-NONE- *)) (NP (JJ IL2-like) (NN Raf)))))"
    )
    return Syntax(
        words=["Ras", "binds", "IL2-like", "Raf"],
        tags=["NN", "VBZ", "JJ", "NN"],
        lemmas=["ras", "bind", "il2-like", "raf"],
        heads=[1, -1, 3, 1],
        relations=["nsubj", "root", "amod", "dobj"],
        phrases=phrases_of(tree)[0],
    )


@pytest.fixture
def new_annotator(monkeypatch):
    """Make small untrained models."""
    for width in ("EMBEDDING_WIDTH", "STATE_WIDTH", "HIDDEN_WIDTH"):
        monkeypatch.setattr(untrained, width, 48)

    def make(sentences, rng):
        inventory = untrained.inventory_of(sentences, untrained.frequent_features(sentences))
        return untrained.untrained_annotator(inventory, rng)

    return make


def literal_loss(annotator, batch, rows):
    """Add up the training loss, one decision at a time."""
    network, inventory = annotator.network, annotator.inventory
    tape = Tape(0.3, np.random.default_rng(1))
    states = tape.dropout(network.encode(rows, tape.run))
    arcs, spans = (
        scorer.run(states).scores.astype(float) for scorer in (network.arcs, network.spans)
    )

    def label_loss(labeller, item, choices, truth):
        scores = labeller.run(states, np.array([item])).scores[0].astype(float)
        return -log_softmax(scores)[choices.index(truth)]

    loss = 0.0
    for s, gold in enumerate(batch):
        chains = untrained.chains_of(gold)
        for word, (tag, head, relation) in enumerate(
            zip(gold.tags, gold.heads, gold.relations, strict=True), 1
        ):
            loss -= log_softmax(arcs[s, word])[head + 1]
            loss += label_loss(network.tags, (s, word), inventory.tags, tag)
            loss += label_loss(
                network.relations, (s, word, head + 1), inventory.relations, relation
            )
            for last in range(word, len(gold.words) + 1):
                sign = -1 if (word, last) in chains else 1
                loss += np.logaddexp(0, sign * spans[s, word, last])
        for span, chain in chains.items():
            loss += label_loss(network.chains, (s, *span), inventory.chains, chain)
    return loss


def test_the_gradient_of_every_array_equals_finite_differences(new_annotator):
    rng = np.random.default_rng(0)
    batch = [gold_sentence(), without_last_word(gold_sentence())]
    annotator = new_annotator(batch * 5, rng)
    for weights in annotator.network.weights.values():
        weights += rng.normal(0, 0.1, weights.shape)
    rows = annotator.vocabulary.batch_rows([gold.words for gold in batch])
    gradients = gradient_of(annotator, batch, rows, Tape(0.3, np.random.default_rng(1))).weights
    for name, weights in annotator.network.weights.items():
        slope = np.linalg.norm(gradients[name])
        step = 0.003 * gradients[name] / slope
        weights += step
        higher = literal_loss(annotator, batch, rows)
        weights -= 2 * step
        lower = literal_loss(annotator, batch, rows)
        weights += step
        assert (higher - lower) / 0.006 == pytest.approx(slope, rel=0.03), name


def test_training_learns_a_sentence_and_the_file_keeps_it(tmp_path, new_annotator):
    gold = gold_sentence()
    assert gold.phrases == [("S", 0, 4), ("NP", 0, 1), ("VP", 1, 4), ("NP", 2, 4)]
    rng = np.random.default_rng(0)
    sentences = [disguise(gold, rng) for _ in range(40)]
    assert any(
        sentence.tags[3] == "HYPH" and sentence.heads == [1, -1, 4, 4, 5, 1]
        for sentence in sentences
    )
    trained = new_annotator(sentences, rng)
    assert list(fit(trained, sentences.copy, 80, rng))[-1] == 80
    rules = learn_rules({("finds", "VBZ"): "find"})
    Annotator(trained.network, trained.inventory, rules).save(tmp_path / "w.npz")
    assert BuiltinParser(tmp_path / "w.npz", final_stop=False).annotate([gold.words]) == [gold]


def test_lemma_rules_generalise_by_suffix():
    lexicon = {"cells": "cell", "genes": "gene", "studies": "study", "mice": "mouse", "rats": "rat"}
    rules = learn_rules({(word, "NNS"): lemma for word, lemma in lexicon.items()})
    words = ["Kinases", "bodies", "nude-mice"]
    assert [lemmatize(rules, word, "NNS") for word in words] == ["kinase", "body", "nude-mouse"]


def test_scores_leave_out_punctuation():
    gold = Syntax(
        ["a", "b", "."],
        ["NN", "NNS", "."],
        ["a", "x", "."],
        [1, -1, 1],
        ["nn", "root", "punct"],
        [("NP", 0, 3), ("X", 0, 1)],
    )
    guess = gold._replace(
        heads=[1, -1, 0],
        relations=["amod", "root", "punct"],
        phrases=[("NP", 0, 2)],
        lemmas=gold.words,
    )
    scores = accuracy([gold], [guess])
    assert (scores["UAS"], scores["LAS"], scores["bracket F1"], scores["lemmas, inflected"]) == (
        100,
        50,
        66.67,
        0,
    )
