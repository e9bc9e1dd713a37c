"""The parser that a stored model gets back."""

import zipfile

import pytest

from pipeline.errors import InputError, InputWarning
from pipeline.parsing import parser as parser_module
from pipeline.parsing.builtin import MEMBER, WEIGHTS, BuiltinParser
from pipeline.parsing.choices import parser_of_model, read_parser, weights_to_store
from pipeline.parsing.corpus_parser import CorpusParser

WORDS = [["Ras", "binds", "Raf"]]


@pytest.fixture
def model(tmp_path):
    path = tmp_path / "my.model"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(MEMBER, weights_to_store(BuiltinParser().signature()))
    return path


def test_a_model_keeps_the_settings_that_it_was_trained_with(model):
    today = read_parser("builtin").signature()
    format_1 = {"name": "builtin", "weights": today["weights"], "revision": 1}
    assert parser_of_model("builtin", today, model) == BuiltinParser(model, True, final_stop=True)
    assert parser_of_model("builtin", format_1, None) == BuiltinParser(WEIGHTS, final_stop=False)
    assert parser_of_model("builtin", format_1, model).signature() == format_1


def test_an_older_revision_parses_with_the_stored_weights_and_says_so(model, monkeypatch):
    signature = BuiltinParser().signature()
    monkeypatch.setattr(parser_module, "REVISION", signature["revision"] + 1)
    with pytest.warns(InputWarning, match=r"my\.model was trained with revision"):
        parser = parser_of_model("builtin", signature, model)
    assert parser.weights == model
    assert parser.annotate(WORDS) == BuiltinParser().annotate(WORDS)
    assert weights_to_store(signature) == WEIGHTS.read_bytes()  # its parses still train


def test_other_weights_are_refused(model):
    signature = {**BuiltinParser().signature(), "weights": "0"}
    with pytest.raises(InputError, match="parse and train again"):
        parser_of_model("builtin", signature, model)
    with pytest.raises(InputError, match="Run `parse` again"):
        weights_to_store(signature)


def test_a_model_file_without_the_weights_is_named(model):
    zipfile.ZipFile(model, "w").close()
    with pytest.raises(InputError, match=r"cannot be read from .*my\.model"):
        parser_of_model("builtin", BuiltinParser().signature(), model)


def test_a_corpus_parser_needs_no_weights():
    signature = {**CorpusParser().signature(), "analysis": "Charniak-Lease"}
    assert parser_of_model("corpus", signature, None) == CorpusParser()
    assert weights_to_store(signature) is None
