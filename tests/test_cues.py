"""The cues kernel, on sentences whose features can be read off."""

import numpy as np
import pytest
from support import corpus_xml, write

import pipeline
from pipeline.kernels import read_kernel
from pipeline.kernels.cues import Cues


def features(marked, row=0):
    pipeline.parse(write("c.xml", corpus_xml(marked)))
    return Cues(normalize=False).explain(pipeline.load("c").inputs, row)


def test_a_negated_verb_reaches_every_item_of_a_list():
    found = features("[A] does not bind [B], [C] or [D].", row=1)
    assert found.keys() >= {
        "negated: 1",
        "path length: 2",
        "mentions between: 1",
        "verbs between: 2",
        "only a list between: 0",
        "core: <-nsubj- -dobj->",
        "top: bind",
        "dependent: -neg-> not",
        "outline: bind OTHER ,",
        "next word: SECOND or",
    }
    assert sum(value**2 for value in found.values()) == pytest.approx(4)  # one for each group


def test_two_items_of_a_list_have_no_core():
    found = features("[A] binds [B] and [b].", row=2)
    expected = {"only a list between: 1", "core: ", "governor: bind", "same words: 1"}
    assert found.keys() >= expected
    assert "negated: 1" not in found


def test_a_pair_inside_another_mention_overlaps():
    assert "overlap: 1" in features("The [[EGF] receptor] is abundant.")


def test_the_matrix_is_the_product_of_the_named_features(sample):
    kernel = read_kernel(Cues())
    rows = [kernel.explain(sample.inputs, row) for row in range(0, len(sample), 5)]
    literal = [[sum(x * b.get(name, 0) for name, x in a.items()) for b in rows] for a in rows]
    np.testing.assert_allclose(kernel.matrix(sample.inputs)[::5, ::5], literal, atol=1e-5)
