import itertools
import random

import networkx as nx
import numpy as np
import pytest
from nltk import Tree
from parser_training.augment import disguise
from parser_training.fit import fit, frequent_features, inventory_of
from parser_training.scores import score
from parser_training.treebanks import phrases_of, read_genia
from support import corpus_xml, write

import pipeline
from pipeline.parsing.builtin import WEIGHTS, BuiltinParser, layers
from pipeline.parsing.builtin.component import SyntaxComponent
from pipeline.parsing.builtin.decoding import best_heads, best_phrases
from pipeline.parsing.builtin.lemmas import learn_rules, lemmatize
from pipeline.parsing.builtin.network import Network, scorer
from pipeline.parsing.syntax import Syntax
from pipeline.parsing.views import penn_brackets


def test_known_parse():
    """Guards an upgrade of spaCy, Thinc or NumPy."""
    text = "The [IL-2]-induced kinases were phosphorylated by [Jak 1] and [Syk]."
    pipeline.parse(write("c.xml", corpus_xml(text)))
    parse = pipeline.load("c").inputs.sentence(0)
    assert penn_brackets(parse) == (
        "(ROOT (S (NP (DT The) (ADJP (NN IL-2) (HYPH -) (JJ induced)) (NNS kinases)) (VP (VBD were) "
        "(VP (VBN phosphorylated) (PP (IN by) (NP (NP (NN Jak_1)) (CC and) (NP (NN Syk)))))) (. .)))"
    )
    assert parse.lemmas[4:9] == ["kinase", "be", "phosphorylate", "by", "Jak 1"]
    assert {f"{label}({parse.words[g]},{parse.words[d]})" for g, d, label in parse.edges} == {
        *("det(kinases,The)", "npadvmod(induced,IL-2)", "amod(kinases,induced)"),
        *(
            "nsubjpass(phosphorylated,kinases)",
            "auxpass(phosphorylated,were)",
            "conj_and(Jak 1,Syk)",
        ),
        *("prep_by(phosphorylated,Jak 1)", "prep_by(phosphorylated,Syk)"),
    }


def test_accuracy_on_genia(data):
    gold = read_genia(data / "treebanks", "test")
    scores = score(gold, BuiltinParser().annotate([sentence.words for sentence in gold]))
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


@pytest.mark.parametrize("make", [lambda: layers.bidirectional_lstm(224, 8), scorer])
def test_gradients_equal_finite_differences(make):
    np.random.seed(0)
    layer = make().initialize()
    for node in layer.walk():
        if node.name == "linear":
            node.initialize()
        for name in node.param_names:
            node.set_param(name, layers.noise(0.1, *node.get_param(name).shape))
    inputs = layers.noise(1, 5, 3, 224)
    outputs, backward = layer.begin_update(inputs)
    weights = layers.noise(1, *outputs.shape)
    gradients = [(inputs, backward(weights))]
    gradients += [(n.get_param(p), n.get_grad(p)) for n in layer.walk() for p in n.param_names]
    for values, gradient in gradients:
        step = 0.01 * gradient / np.linalg.norm(gradient)
        losses = []
        for change in (step, -2 * step):
            values += change
            losses.append((layer.predict(inputs) * weights).sum(dtype=float))
        values += step
        assert (losses[0] - losses[1]) / 0.02 == pytest.approx(np.linalg.norm(gradient), rel=0.03)


def test_training_learns_a_sentence_and_the_file_keeps_it(tmp_path):
    tree = Tree.fromstring(
        "(ROOT (S (NP-SBJ (NN Ras)) (VP (VBZ binds) (NP (-NONE- *)) (NP (JJ IL2-like) (NN Raf)))))"
    )
    words, tags = map(list, zip(*(pair for pair in tree.pos() if pair[0] != "*"), strict=True))
    lemmas = ["ras", "bind", "il2-like", "raf"]
    gold = Syntax(
        words, tags, lemmas, [1, -1, 3, 1], ["nsubj", "root", "amod", "dobj"], phrases_of(tree)[0]
    )
    assert gold.phrases == [("S", 0, 4), ("NP", 0, 1), ("VP", 1, 4), ("NP", 2, 4)]
    rng = random.Random(0)
    np.random.seed(0)
    sentences = [disguise(gold, rng) for _ in range(40)]
    assert any(
        sentence.tags[3] == "HYPH" and sentence.heads == [1, -1, 4, 4, 5, 1]
        for sentence in sentences
    )
    network = Network(inventory_of(sentences, frequent_features(sentences)))
    assert list(fit(network, sentences.copy, 30, rng))[-1] == 30
    SyntaxComponent(network, learn_rules({("finds", "VBZ"): "find"})).save(tmp_path / "w.npz")
    assert BuiltinParser(tmp_path / "w.npz").annotate([words]) == [gold]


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
    scores = score([gold], [guess])
    assert (scores["UAS"], scores["LAS"], scores["bracket F1"], scores["lemmas, inflected"]) == (
        100,
        50,
        66.67,
        0,
    )
