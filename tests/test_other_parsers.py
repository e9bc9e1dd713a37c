"""spaCy and Stanza, on real models."""

import json
import re
import sys
from unittest import mock

import numpy as np
import pytest
import spacy
from marked_sentences import marked_sentence
from spacy.tokens import Doc
from spacy.training import Example

from pipeline.errors import InputError
from pipeline.parsing.builtin import BuiltinParser
from pipeline.parsing.choices import parser_of_model, read_parser
from pipeline.parsing.stanza_parser import load_models
from pipeline.parsing.views import tree_view

TEXT = "The [Jak 1]-dependent kinase binds to [Syk] (in cells)."
WORDS = "The|Jak 1|-|dependent|kinase|binds|to|Syk|(|in|cells|)|."


def checked_parse(parser):
    """Parse a sentence, and check what must hold under any model."""
    np.random.seed(0)
    parse = parser.parse([marked_sentence(TEXT)]).sentence(0)
    assert np.random.random() == np.random.RandomState(0).random()
    assert parse.words == tree_view(parse).leaves() == WORDS.split("|")
    assert parse.heads.count(-1) == 1
    return parse


def test_a_spacy_pipeline_in_a_folder():
    words = ["Prot1", "binds", "to", "Prot1"]
    nlp = spacy.blank("en")
    nlp.add_pipe("tagger")
    gold = Doc(
        nlp.vocab,
        words,
        tags=["NN", "VBZ", "IN", "NN"],
        heads=[1, 1, 1, 2],
        deps=["nsubj", "ROOT", "prep", "pobj"],
    )
    examples = [Example(Doc(nlp.vocab, words), gold)]
    nlp.initialize(lambda: examples)
    nlp.to_disk("my model")
    without_parser = read_parser("spacy:my model")
    with pytest.raises(InputError, match="a tagger and a parser"):
        checked_parse(without_parser)

    nlp.add_pipe("parser", config={"min_action_freq": 1})
    nlp.initialize(lambda: examples)
    nlp.to_disk("my model")
    parser = read_parser("spacy:my model")
    assert set(checked_parse(parser).tags) <= {"NN", "VBZ", "IN"}
    assert parser.label == "spacy-my model"
    assert parser.signature()["trees"] == BuiltinParser().identity()
    assert parser_of_model(parser.spec, parser.signature(), None) == parser
    with pytest.raises(InputError, match="Install that one"):
        parser_of_model(parser.spec, without_parser.signature(), None)
    with pytest.raises(InputError, match="neither an installed"):
        read_parser("spacy:absent")


def test_en_core_web_sm():
    pytest.importorskip("en_core_web_sm")
    parse = checked_parse(read_parser("spacy:en_core_web_sm"))
    assert (5, 7, "prep_to") in parse.edges
    assert parse.lemmas[5] == "bind"


@pytest.fixture
def one_torch_thread():
    """Keep PyTorch on one thread: on tiny models, its threads only wait for each other."""
    torch = pytest.importorskip("torch")
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def test_stanza(tmp_path, monkeypatch, one_torch_thread):
    folder = tmp_path / "models"
    monkeypatch.setenv("STANZA_RESOURCES_DIR", str(folder))  # Stanza reads it as it is imported
    pytest.importorskip("stanza")
    from tiny_stanza import build_resources

    no_download = mock.Mock(side_effect=AssertionError("Stanza tried to download"))
    monkeypatch.setattr("stanza.resources.common.download_file", no_download)
    build_resources(folder)
    parser = read_parser("stanza", "cpu")
    assert (parser.label, parser.signature()["package"]) == ("stanza", "genia")
    assert len(checked_parse(parser).nodes) > 2 * len(WORDS.split("|")) + 1
    learned = parser.parse([marked_sentence("[A] binds to [B]")]).sentence(0)
    assert (learned.tags, learned.lemmas[1]) == (["NN", "VBZ", "IN", "NN"], "bind")
    assert learned.edges == [(1, 0, "nsubj"), (1, 3, "prep_to")]

    # A model keeps its package, even if the default was another when it was trained.
    assert parser_of_model("stanza:craft", parser.signature(), None, "cpu") == parser
    with pytest.raises(InputError, match="cannot be used"):
        read_parser("stanza", "abacus")
    resources = json.loads((folder / "resources.json").read_text())
    resources["en"]["packages"]["default"] = {}
    (folder / "resources.json").write_text(json.dumps(resources))
    load_models.cache_clear()
    with pytest.raises(InputError, match="has no constituency"):
        parser.signature()


def test_a_missing_extra_names_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "stanza", None)
    with pytest.raises(InputError, match=re.escape('pip install ".[stanza]"')):
        read_parser("stanza")
