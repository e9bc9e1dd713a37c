"""What each release stored must open, whole. Never regenerate a folder: add one.

The folders hold what the release wrote, with three exceptions. Sources lie in /project, as if the
folder had been moved from there. Models lack their copy of the parser's weights. And the encoder's
entries were made from random numbers in place of a transformer's output.
"""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xxhash
from support import snapshot, write

import pipeline
from pipeline import InputError
from pipeline.data.grams import bind, prepared
from pipeline.kernels import read_kernel
from pipeline.kernels.engines import checkpoint
from pipeline.parsing.builtin import MEMBER, WEIGHTS

STORED = Path(__file__).with_name("stored")
MATRICES = [
    ("format-1", "corpus", ["kbsps", "sst"], None),
    ("format-1-builtin", "corpus", ["sl", "sl:part=global", "kbsps:q_max=3", "apg", "sst"], None),
    ("format-1-builtin", "new", ["sl"], "corpus"),
    ("format-1-builtin", "table", ["gaussian:theta=6"], None),
    ("format-2", "corpus", ["sl", "sst"], None),
    ("format-2", "new", ["sl"], "corpus"),
    ("format-2", "table", ["gaussian:theta=6"], None),
]


def unpack(name):
    shutil.copytree(STORED / name, ".", dirs_exist_ok=True)


def assert_same_scores(stored, fresh):
    then, now = pd.read_csv(stored, sep="\t"), pd.read_csv(fresh, sep="\t")
    assert list(now.columns[: len(then.columns)]) == list(then.columns)
    pd.testing.assert_frame_equal(now[then.columns], then, atol=1e-5)


@pytest.mark.parametrize(("folder", "name", "kernels", "against"), MATRICES)
def test_stored_matrices_are_served_untouched(folder, name, kernels, against, cache):
    unpack(folder)
    before = snapshot(cache)
    assert {stored.state for stored in pipeline.verify_cache()} == {"ok"}
    matrices = pipeline.gram(name, kernels, against=against)
    assert all(made.cached for made in matrices)
    assert pipeline.remove_from_cache(stale=True) == []
    assert snapshot(cache) == before
    again = pipeline.gram(name, kernels, against=against, dtype="float64")
    for stored, fresh in zip(matrices, again, strict=True):
        np.testing.assert_allclose(stored.load(), fresh.load(), atol=1e-6)
        assert stored.rows.read_bytes() == fresh.rows.read_bytes()
    assert {stored.state for stored in pipeline.verify_cache()} == {"ok"}


def test_format_1_encoder_entries_are_served(cache, monkeypatch):
    unpack("format-1-builtin")
    before = snapshot(cache)
    monkeypatch.setattr(checkpoint, "find", lambda model: checkpoint.Checkpoint(model, "0" * 40))
    [made] = pipeline.gram("new", "encoder")
    dataset = pipeline.load("new")
    vectors = prepared(bind(read_kernel("encoder"), dataset), dataset)
    np.testing.assert_allclose(made.load(), np.exp(2 * (vectors @ vectors.T - 1)), atol=1e-6)
    assert made.cached
    assert snapshot(cache) == before
    assert len(pipeline.remove_from_cache("encoder@constants")) == 1


def test_a_format_1_data_set_equals_a_fresh_one_until_it_is_parsed_again():
    unpack("format-1-builtin")
    old = pipeline.load("corpus")
    old_rows, old_sentences, old_fingerprints = old.rows, old.sentences, old.fingerprints
    assert not pipeline.parse("corpus.xml")[0].cached
    new = pipeline.load("corpus")
    np.testing.assert_equal(vars(old_rows), vars(new.rows))
    np.testing.assert_array_equal(old_fingerprints, new.fingerprints)
    for then, now in zip(old_sentences, new.sentences, strict=True):
        assert [pair[:4] for pair in then.pairs] == [pair[:4] for pair in now.pairs]
        assert [m[:3] for m in then.mentions] == [m[:3] for m in now.mentions]
    states = {(s.state, s.entry.split("-")[0]) for s in pipeline.list_cache("corpus")}
    assert {kind for state, kind in states if state == "ok"} == {"labels", "parse"}


def test_a_format_1_table_knows_how_it_was_read():
    unpack("format-1-builtin")
    origin = pipeline.load("table").origin
    assert (origin.layout.label, origin.layout.id) == ("class", "sample")
    assert (origin.classes, origin.columns) == ({"normal": -1, "tumour": 1}, ["G1", "G2", "G3"])


@pytest.mark.parametrize(("name", "source"), [("corpus", "corpus.xml"), ("table", "table.csv")])
def test_a_moved_format_1_project_notices_an_edited_source(name, source):
    unpack("format-1-builtin")
    write(source, Path(source).read_bytes() + b"\n")
    with pytest.raises(InputError, match="has changed"):
        pipeline.load(name)


def test_format_2_documents_keep_their_types_concepts_and_relations():
    unpack("format-2")
    dataset = pipeline.load("concepts")
    [document] = dataset.documents
    [sentence] = document.sentences
    aspirin = sentence.mentions[0]
    assert (aspirin.text, aspirin.type, aspirin.concept) == ("Aspirin", "Chemical", "D001241")
    assert [[r.type for r in pair.relations] for pair in sentence.pairs] == [["Bind"], []]
    assert {r.target for r in document.concept_relations} == {"5742", "99"}
    assert (sentence.section, dataset.origin.pair_types) == ("title", ("chemical:gene",))


def test_a_model_on_a_files_own_analyses_gives_its_scores():
    unpack("format-1")
    pipeline.predict("model.zip", "corpus.xml", out="again.tsv")
    assert_same_scores("scores.tsv", "again.tsv")


@pytest.mark.parametrize(
    "model", sorted(STORED.glob("*/models/*.zip")), ids=lambda path: f"{path.parts[-3]}-{path.stem}"
)
def test_a_stored_model_gives_its_scores(model):
    folder = model.parent.parent
    shutil.copy(model, "model.zip")
    if model.stem != "table":
        weights = WEIGHTS.read_bytes()
        with zipfile.ZipFile("model.zip", "a") as archive:
            description = json.dumps(json.loads(archive.read("model.json")))
            assert xxhash.xxh3_128_hexdigest(weights) in description, "store the old weights here"
            archive.writestr(MEMBER, weights)
    source = folder / ("new-table.csv" if model.stem == "table" else "new.xml")
    pipeline.predict("model.zip", source, out="again.tsv")
    assert_same_scores(model.with_suffix(".tsv"), "again.tsv")
