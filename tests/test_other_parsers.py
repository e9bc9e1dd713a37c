"""spaCy and Stanza, on real models."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example
from support import corpus_xml, run, run_json, write

import pipeline
from pipeline import InputError
from pipeline.parsing.views import tree_view

TEXT = "The [Jak 1]-dependent kinase binds to [Syk] (in cells)."
WORDS = [
    "The",
    "Jak 1",
    "-",
    "dependent",
    "kinase",
    "binds",
    "to",
    "Syk",
    "(",
    "in",
    "cells",
    ")",
    ".",
]


def checked_parse(name):
    dataset = pipeline.load(name)
    parse = dataset.inputs.sentence(0)
    assert parse.words == tree_view(parse).leaves() == WORDS
    assert parse.heads.count(-1) == 1
    for made in pipeline.gram(name, ["sl", "st", "kbsps"]):
        assert made.load()[0, 0] == pytest.approx(1)
    return parse, dataset.parser


def test_a_spacy_pipeline_in_a_folder():
    words, heads = ["Prot1", "binds", "to", "Prot1"], [1, 1, 1, 2]
    nlp = spacy.blank("en")
    nlp.add_pipe("tagger")
    gold = Doc(
        nlp.vocab,
        words,
        tags=["NN", "VBZ", "IN", "NN"],
        heads=heads,
        deps=["nsubj", "ROOT", "prep", "pobj"],
    )
    examples = [Example(Doc(nlp.vocab, words), gold)]
    nlp.initialize(lambda: examples)
    nlp.to_disk("my model")
    path = write("c.xml", corpus_xml(TEXT))
    with pytest.raises(InputError, match="a tagger and a parser"):
        pipeline.parse(path, parser="spacy:my model")
    nlp.add_pipe("parser", config={"min_action_freq": 1})
    nlp.initialize(lambda: examples)
    for _ in range(2):
        nlp.update(examples)
        nlp.to_disk("my model")
        assert not pipeline.parse(path, parser="spacy:my model")[0].cached
    parse, identity = checked_parse("c@spacy-my model")
    assert set(parse.tags) <= {"NN", "VBZ", "IN"}
    assert identity["trees"]["name"] == "builtin"
    with pytest.raises(InputError, match="neither an installed"):
        pipeline.parse(path, parser="spacy:absent")


def test_en_core_web_sm():
    pytest.importorskip("en_core_web_sm")
    pipeline.parse(write("c.xml", corpus_xml(TEXT)), parser="spacy:en_core_web_sm")
    parse, _ = checked_parse("c")
    assert (5, 7, "prep_to") in parse.edges
    assert parse.lemmas[5] == "bind"


def test_stanza(sample):
    pytest.importorskip("stanza")
    lines = pipeline.export("sample", format="conllu", out="train.conllu")[0].read_text()
    lines = re.sub(
        r"^((?:[^\t\n]+\t){3})_(\t[^\t]+\t_\t\d+\t\w+)\t.*", r"\1X\2\t_\t_", lines, flags=re.M
    )
    write("train.conllu", lines)
    pipeline.export("sample", format="penn", out="train.mrg")
    build = [
        sys.executable,
        Path(__file__).with_name("tiny_stanza.py"),
        "train.conllu",
        "train.mrg",
        "models",
    ]
    subprocess.run(build, check=True)
    offline = {"env": {**os.environ, "STANZA_RESOURCES_DIR": str(Path("models").absolute())}}
    path = write("c.xml", corpus_xml(TEXT))
    assert (
        run_json("parse", path, "--parser=stanza", "--device=cpu", **offline)[0]["parser"]
        == "stanza"
    )
    parse, identity = checked_parse("c@stanza")
    assert (parse.tags[0], parse.lemmas[5], identity["package"]) == ("DT", "bind", "craft")
    assert len(parse.nodes) > 2 * len(WORDS) + 1
    assert (
        "cannot be used"
        in run("parse", path, "--parser=stanza", "--device=abacus", **offline).stderr
    )
    resources = json.loads(Path("models/resources.json").read_text())
    resources["en"]["packages"]["default"] = {}
    write("models/resources.json", json.dumps(resources))
    done = run("parse", path, "--parser=stanza", **offline)
    assert (done.returncode, "has no constituency" in done.stderr) == (2, True)


def test_a_missing_extra_names_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "stanza", None)
    with pytest.raises(InputError, match=re.escape('pip install ".[stanza]"')):
        pipeline.parse(parser="stanza")
