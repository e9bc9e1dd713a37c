"""Whether a pair's interaction is asserted, negated or speculated."""

import tarfile

import pytest
from hypothesis import given
from marked_sentences import marked_sentence
from random_parses import corpora
from score_assertions import confusion, read_records

from pipeline.parsing.assertion import assertions
from pipeline.parsing.builtin import BuiltinParser
from pipeline.parsing.parses import Parses

ASSERTED = [
    "[MDM2] binds [p53].",
    "[MDM2] inhibits [p53].",
    "[MDM2] not only binds [p53] but also degrades it.",
    "[MDM2] binds not only [p53] but also its homologues.",
    "The binding of [MDM2] to [p53] was not affected by zinc.",
    "Zinc did not disrupt the interaction between [MDM2] and [p53].",
    "The binding of [MDM2] to [p53] is independent of zinc.",
    "[MDM2], which is not a kinase, binds [p53].",
    "[MDM2] binds [p53] in cells that do not divide.",
    "[MDM2] binds [p53] in the absence of zinc.",
    "[MDM2] binds [p53] but not DNA.",
    "[MDM2] does not bind DNA but interacts with [p53].",
    "[MDM2] binds [p53], which may explain the arrest.",
    "We tested whether the binding of [MDM2] to [p53] requires zinc.",
    "[MDM2] binds the putative kinase [Plk5].",
    "[eNOS] controls NO signalling through [Src].",
    "[MDM2] binds [LACK].",
    "[MDM2] binds [p53], whereas zinc does not.",
    "But how does [MDM2] bind [p53]?",
    "[MDM2] may act through its binding to the core of [p53].",
]
NEGATED = [
    "[MDM2] does not bind [p53].",
    "[MDM2] doesn't bind [p53].",
    "[MDM2] cannot bind [p53].",
    "[MDM2] no longer binds [p53].",
    "[MDM2] failed to interact with [p53].",
    "[MDM2] was unable to bind [p53].",
    "No interaction between [MDM2] and [p53] was detected.",
    "[MDM2] and [p53] do not interact.",
    "Binding of [MDM2] to [p53] could not be detected.",
    "We failed to detect binding of [MDM2] to [p53].",
    "There is no evidence that [MDM2] binds [p53].",
    "[MDM2] binds DNA but not [p53].",
    "[MDM2] binds to DNA but not to RNA or [p53].",
    "Zinc, but not [MDM2], binds [p53].",
    "Neither zinc nor [MDM2] binds [p53].",
    "[MDM2] binds neither DNA nor [p53].",
    "[MDM2] does not bind DNA or interact with [p53].",
    "[MDM2] binds DNA without affecting [p53].",
    "Zinc binds [p53], whereas [MDM2] does not.",
    "The mutant [MDM2] lost its ability to bind [p53].",
    "[MDM2] Does Not Bind [p53]",
    "[MDM2] does not bind [p53] in cells, but only in vitro.",
]
SPECULATED = [
    "We tested whether [MDM2] binds [p53].",
    "We asked whether or not [MDM2] binds [p53].",
    "To determine whether [MDM2] and [p53] interact, we used yeast.",
    "[MDM2] may bind [p53].",
    "[MDM2] might be able to interact with [p53].",
    "We hypothesized that [MDM2] binds [p53].",
    "It is possible that [MDM2] binds [p53].",
    "We examined the interaction between [MDM2] and [p53].",
    "Does [MDM2] bind [p53]?",
]


def parsed(*marked):
    return BuiltinParser().parse([marked_sentence(text) for text in marked])


@pytest.mark.parametrize(
    ("expected", "sentences"),
    [("asserted", ASSERTED), ("negated", NEGATED), ("speculated", SPECULATED)],
)
def test_only_cues_that_bear_on_the_pair_count(expected, sentences):
    found = dict(zip(sentences, assertions(parsed(*sentences)), strict=True))
    assert found == dict.fromkeys(sentences, expected)


def test_pairs_of_one_sentence_are_judged_apart_and_rows_choose_them():
    parses = parsed("[Ras] may bind [Rho].", "[Ras] binds [Raf] but not [Rho].")
    assert assertions(parses)[:3] == ["speculated", "asserted", "negated"]
    assert assertions(parses, [2, 0, 1, 2]) == ["negated", "speculated", "asserted", "negated"]
    assert assertions(parses, []) == assertions(parsed()) == []


@given(corpora)
def test_any_graph_gets_a_verdict_that_other_sentences_do_not_change(sentences):
    denied = [parse._replace(words=["not", *parse.words[1:]]) for parse in sentences]
    alone = [verdict for parse in denied for verdict in assertions(Parses.pack([parse]))]
    assert assertions(Parses.pack(denied)) == alone


def test_rates_on_the_design_part_of_biorelex(data, tmp_path):
    with tarfile.open(data / "relations" / "biorelex.tar.xz") as archive:
        (tmp_path / "train.json").write_bytes(archive.extractfile("biorelex/train.json").read())
    counts = confusion(read_records(tmp_path / "train.json", held_out=False), proteins_only=True)
    assert counts[-1, "asserted"] <= counts[-1, "negated"] / 3
    assert counts[1, "negated"] + counts[1, "speculated"] <= counts[1, "asserted"] / 19
