import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import corpus_xml, sentence_xml, snapshot, write
from typer.testing import CliRunner

import pipeline
from pipeline import InputError, InputWarning
from pipeline.cache.rows import merged_groups
from pipeline.cli import app
from pipeline.corpus.document import Document, Relation
from pipeline.corpus.options import reading_options
from pipeline.corpus.reader import read_candidates
from pipeline.corpus.records import Candidates, Mention
from pipeline.corpus.tally import Tally
from pipeline.data.chunks import sentence_chunks
from pipeline.data.derived import derived_entry
from pipeline.data.grams import rows_of_cached_matrix, verified_matrix
from pipeline.kernels import ShallowLinguistic, feature_kernel, read_kernel

TEXTS = ("[A] binds [B] and [C].", "[D] is found near [E].")


@pytest.fixture
def corpus():
    path = write("c.xml", corpus_xml(*TEXTS))
    pipeline.parse(path)
    return path


def states():
    found = pipeline.verify_cache()
    return sorted((stored.kernel or stored.entry.split("-")[0], stored.state) for stored in found)


def command(*arguments):
    return CliRunner().invoke(app, arguments)


def flip_a_bit(path, position):
    content = bytearray(path.read_bytes())
    content[position] ^= 1
    write(path, bytes(content))


def labels_in(path):
    return pd.read_csv(path, sep="\t")["label"].tolist()


def relabel(path):
    """Move the first sentence's interaction from A and B to C and A."""
    write(
        path,
        Path(path)
        .read_text()
        .replace('e1="d0.s0.e0" e2="d0.s0.e1"', 'e1="d0.s0.e2" e2="d0.s0.e0"'),
    )


def test_other_tools_can_read_an_entry(corpus):
    [made] = pipeline.gram("c", "sl:n=2")
    matrix = np.load(made.matrix, mmap_mode="r")
    assert (matrix.shape, matrix.dtype, matrix.flags.c_contiguous) == ((4, 4), np.float32, True)
    assert made.rows.read_text().splitlines()[:3] == [
        "id\tgroup\tlabel\tdocument\tsentence\te1\te2",
        "d0.s0.p0\td0\t1\td0\td0.s0\td0.s0.e0\td0.s0.e1",
        "d0.s0.p1\td0\t-1\td0\td0.s0\td0.s0.e0\td0.s0.e2",
    ]
    manifest = json.loads(made.matrix.with_name("manifest.json").read_text())
    assert (manifest["format"], manifest["parameters"]["window"], manifest["parser"]["name"]) == (
        2,
        2,
        "builtin",
    )
    assert [made.cached, pipeline.gram("c", "sl:n=2,window=2")[0].cached] == [False, True]
    assert pipeline.gram("c", "sl:n=2", dtype="float64")[0].load().dtype == np.float64


def test_against_is_a_slice_of_the_joint_matrix(corpus):
    other = write("o.xml", corpus_xml("Only [F] binds [G].").replace("d0", "x"))
    pipeline.parse(other)
    pipeline.parse([other, corpus], name="joint")
    [block], [joint] = pipeline.gram("o", "sl", against="c"), pipeline.gram("joint", "sl")
    np.testing.assert_allclose(block.load(), joint.load()[:1, 1:], atol=1e-6)
    assert block.columns.read_bytes() == pipeline.gram("c", "sl")[0].rows.read_bytes()


def test_an_edited_corpus_never_gets_an_old_matrix(corpus):
    [old] = pipeline.gram("c", "sl")
    write(corpus, corpus_xml(TEXTS[0], "[D] binds [E]."))
    with pytest.raises(InputError, match=r"c\.xml has changed"):
        pipeline.gram("c", "sl")
    pipeline.parse(corpus)
    [new] = pipeline.gram("c", "sl")
    assert not new.cached
    assert new.load()[0, 3] > old.load()[0, 3]
    kinds = ("labels", "parse", "sl")
    assert states() == [(kind, state) for kind in kinds for state in ("ok", "stale")]
    assert len(pipeline.remove_from_cache(stale=True)) == 3
    assert states() == [(kind, "ok") for kind in kinds]


def test_a_changed_label_recomputes_nothing_and_reaches_every_matrix(corpus):
    pipeline.parse(write("o.xml", corpus_xml("Only [F] binds [G].")))
    [square], [block] = pipeline.gram("c", "sl"), pipeline.gram("o", "sl", against="c")
    assert labels_in(square.rows) == labels_in(block.columns) == [1, -1, -1, 1]
    inodes = {path: path.stat().st_ino for path in Path("cache").rglob("*.np[yz]")}
    relabel(corpus)
    assert pipeline.parse(corpus)[0].cached
    assert labels_in(square.rows) == labels_in(block.columns) == [-1, 1, -1, 1]
    assert pipeline.load("c").rows.labels.tolist() == [-1, 1, -1, 1]
    assert pipeline.gram("c", "sl")[0].cached
    assert [stored.entry[:6] for stored in pipeline.remove_from_cache(stale=True)] == ["labels"]
    assert {path: path.stat().st_ino for path in Path("cache").rglob("*.np[yz]")} == inodes
    assert {state for _, state in states()} == {"ok"}


def test_a_tables_changed_labels_recompute_nothing():
    text = "class,G1,G2\nyes,1.5,2\nno,3,-1\nyes,0.2,8\n"
    pipeline.table(write("t.csv", text), "class")
    [made] = pipeline.gram("t", "linear")
    write("t.csv", text.replace("yes,0.2", "no,0.2"))
    with pytest.raises(InputError, match="Run `table` on it again"):
        pipeline.load("t")
    assert pipeline.table("t.csv", "class").cached
    assert labels_in(made.rows) == [1, -1, -1]
    assert pipeline.gram("t", "linear")[0].cached
    with pytest.raises(InputError, match="--replace"):
        pipeline.table(write("other/t.csv", text), "class")
    pipeline.table("other/t.csv", "class", replace=True)
    assert labels_in(made.rows) == [1, -1, 1]


@pytest.mark.parametrize("transfer", [shutil.copytree, shutil.move])
def test_a_copied_or_moved_project_follows_its_own_corpus(transfer):
    pipeline.parse(write("old/data/c.xml", corpus_xml(*TEXTS)), cache="old/cache")
    transfer("old", "new")
    assert len(pipeline.load("c", cache="new/cache")) == 4
    relabel("new/data/c.xml")
    with pytest.raises(InputError, match=r"new/data/c\.xml has changed"):
        pipeline.load("c", cache="new/cache")
    assert [stored.state for stored in pipeline.verify_cache(cache="new/cache")] == [
        "changed",
        "ok",
    ]
    assert pipeline.remove_from_cache(stale=True, cache="new/cache") == []
    assert pipeline.parse("new/data/c.xml", cache="new/cache")[0].cached


def test_a_folder_changes_with_its_corpus_files_only():
    pipeline.parse(write("papers/a.xml", corpus_xml(*TEXTS)).parent)
    write("papers/scores.tsv", "id\tscore\n")
    assert len(pipeline.load("papers")) == 4
    write("papers/b.pubtator", PUBTATOR)
    with pytest.raises(InputError, match="has changed"):
        pipeline.load("papers")


def test_a_cache_that_is_moved_alone_still_follows_its_corpus(corpus, cache):
    shutil.move(cache, "far/away")
    relabel(corpus)
    with pytest.raises(InputError, match="has changed"):
        pipeline.load("c", cache="far/away")


def test_a_name_keeps_its_source_unless_it_is_replaced(corpus, cache):
    other = write("b/c.xml", corpus_xml(TEXTS[1]))
    before = snapshot(cache)
    with pytest.raises(InputError, match=r"'c' already stands for .*c\.xml.*--replace"):
        pipeline.parse([write("fine.xml", corpus_xml(*TEXTS)), other])
    assert snapshot(cache) == before
    assert pipeline.parse(corpus.rename(write("moved/c.xml", "")))[0].cached
    assert command("parse", str(other), "--replace").exit_code == 0
    assert len(pipeline.load("c")) == 1


def test_identical_documents_are_one_group_but_a_shared_sentence_joins_nothing():
    texts = [TEXTS, [TEXTS[0], "[F] and [G]."], ["[a]  binds [b], and [c]", TEXTS[1].upper()]]
    documents = [
        f'<document id="d{n}">{sentence_xml(f"d{n}.s0", a)}{sentence_xml(f"d{n}.s1", b)}</document>'
        for n, (a, b) in enumerate(texts)
    ]
    pipeline.parse(write("c.xml", f"<corpus>{''.join(documents)}</corpus>"))
    dataset = pipeline.load("c")
    assert dataset.rows.groups == ["d0"] * 4 + ["d1"] * 4 + ["d0"] * 4
    assert pd.factorize(dataset.fingerprints)[0].tolist() == [0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 1]


def test_groups_are_joined_through_a_chain_of_identical_documents():
    links = [("a", "x"), ("b", "y"), ("c", "z"), ("c", "y"), ("c", "x"), ("d", "w")]
    documents = [Candidates("", group, digest, ["a sentence"]) for group, digest in links]
    assert merged_groups(documents) == {"a": "a", "b": "a", "c": "a", "d": "d"}


def test_a_samples_fingerprint_ignores_the_order_of_columns():
    pipeline.table(write("a.csv", "class,G1,G2\nyes,0.0,2.5\nno,2.5,0.0\n"), "class")
    pipeline.table(write("b.csv", "G2,class,G1\n7.5,no,1.5\n2.5,yes,-0.0\n"), "class")
    first, second = pipeline.load("a").fingerprints, pipeline.load("b").fingerprints
    assert np.equal.outer(first, second).tolist() == [[False, True], [False, False]]


PUBTATOR = """7|t|Aspirin inhibits COX1 and COX2.
7|a|Mice lack PTGS3.
7\t0\t7\tAspirin\tChemical\tD001241
7\t17\t21\tCOX1\tGene\t5742
7\t26\t30\tCOX2\tGene\t5743
7\t42\t47\tPTGS3\tGene\t99
7\tBind\tD001241\t5742
7\tAssociation\tD001241\t99

8|t|Nothing pairs with TP53.
8|a|
8\t19\t23\tTP53\tGene\t7157
"""


def test_documents_come_back_as_they_were_read():
    path = write("p.pubtator", PUBTATOR)
    [parsed] = pipeline.parse(path, pair_types="Chemical:Gene")
    options = reading_options(pair_types="Chemical:Gene")
    dataset = pipeline.load("p")
    assert dataset.documents == list(read_candidates([path], options, Tally()))
    assert (parsed.documents, parsed.pairs, parsed.positives) == (2, 2, 1)
    assert len(dataset.documents[0].concept_relations) == 2
    assert dataset.origin.pair_types == ("chemical:gene",)
    assert pipeline.parse(path)[0].pairs == 3


def test_strict_refuses_what_an_earlier_parse_skipped():
    path = write("p.pubtator", PUBTATOR + "8\t900\t904\tMDM2\tGene\t4193\n")
    with pytest.warns(InputWarning):
        assert sum(pipeline.parse(path)[0].skipped.values()) == 1
    with pytest.raises(InputError, match=r"p\.pubtator"):
        pipeline.parse(path, strict=True)


def test_a_sentence_that_cannot_be_parsed_costs_only_itself():
    path = write("c.xml", corpus_xml(TEXTS[0], "[A] [B] " + "a " * 10_001))
    with pytest.warns(InputWarning, match="limit"):
        [parsed] = pipeline.parse(path)
    assert (parsed.pairs, sum(parsed.skipped.values()), len(pipeline.load("c").inputs)) == (3, 1, 3)


def test_documents_built_in_python():
    mentions = [Mention("a", "MDM2", ((0, 4),)), Mention("b", "p53", ((11, 14),))]
    related = Document("one", "MDM2 binds p53.", mentions, [Relation("a", "b")])
    unrelated = Document("two", "MDM2 lacks p53.", mentions)
    with pytest.raises(InputError, match="need a name"):
        pipeline.parse([related])
    pipeline.parse((document for document in (related, unrelated)), name="mine")
    assert pipeline.load("mine").rows.labels.tolist() == [1, -1]
    assert pipeline.parse([related, unrelated], name="mine")[0].cached
    assert pipeline.parse(related, name="mine", replace=True)[0].pairs == 1
    with pytest.raises(InputError, match="given in Python"):
        pipeline.parse(write("mine.xml", corpus_xml(*TEXTS)))


def test_raw_text_is_tagged():
    path = write("paper.txt", "The MDM2 protein binds TP53 in human cells.\n")
    assert pipeline.parse(path)[0].pairs == 1
    [sentence] = pipeline.load("paper").sentences
    assert [mention.text for mention in sentence.mentions] == ["MDM2", "TP53"]
    assert pipeline.parse(path)[0].cached


def test_results_convert_to_a_data_frame(corpus):
    assert pd.DataFrame(pipeline.parse(corpus))["pairs"].tolist() == [4]
    assert pd.DataFrame(pipeline.gram("c", ["sl", "st"]))["kernel"].tolist() == ["sl", "st"]
    assert pd.DataFrame(pipeline.list_cache())["state"].tolist() == ["ok"] * 4


def test_a_kernel_may_be_a_spec_an_object_or_a_function(corpus):
    @feature_kernel
    def stored_length(pair):
        return {str(len(pair.words)): 1.0}

    pipeline.gram("c", "sl:n=2")
    assert pipeline.gram("c", ShallowLinguistic(n=2))[0].cached
    [made] = pipeline.gram("c", stored_length)
    np.testing.assert_allclose(made.load(), np.ones((4, 4)))
    assert [s.kernel for s in pipeline.remove_from_cache(kernels=stored_length)] == [
        "stored_length"
    ]


@pytest.mark.parametrize("spec", ["sl", "sst", "kbsps:combine=max", "edit"])
def test_against_prepares_its_rows_in_chunks(sample, corpus, spec, monkeypatch):
    kernel = read_kernel(spec)
    expected = kernel.matrix(sample.inputs, pipeline.load("c").inputs)
    sizes, prepare = [], type(kernel).prepare
    monkeypatch.setattr(type(kernel), "prepare", lambda k, x: sizes.append(len(x)) or prepare(k, x))
    monkeypatch.setattr("pipeline.data.filling.CHUNK_ROWS", 64)
    monkeypatch.setattr("pipeline.kernels.kernel.BLOCK_VALUES", 1)
    np.testing.assert_array_equal(pipeline.gram("sample", spec, against="c")[0].load(), expected)
    assert (max(sizes), sum(sizes)) == (64, len(sample) + 4)


def test_chunks_are_bounded_by_pairs(corpus, monkeypatch):
    monkeypatch.setattr("pipeline.data.chunks.CHUNK_PAIRS", 4)
    assert [len(chunk) for chunk in sentence_chunks(pipeline.load("c").sentences * 3)] == [2, 2, 2]


def test_a_derived_entry_is_written_once_and_made_again_if_damaged(corpus):
    calls = []

    def entry(size):
        def fill(folder):
            calls.append(size)
            write(folder / "part" / "values", "x" * size)

        return derived_entry([pipeline.load("c")], "features", read_kernel("sl"), {"n": size}, fill)

    first = entry(1)
    relabel(corpus)
    pipeline.parse(corpus)
    assert entry(1) == first != entry(2)
    flip_a_bit(first / "part" / "values", 0)
    with pytest.warns(InputWarning, match="damaged"):
        assert (entry(1) / "part" / "values").read_text() == "x"
    assert calls == [1, 2, 1]


def test_a_new_kernel_revision_or_parser_model_gets_a_new_entry(corpus, monkeypatch):
    pipeline.gram("c", "sl")
    monkeypatch.setattr("pipeline.kernels.ShallowLinguistic.revision", 99)
    assert not pipeline.gram("c", "sl")[0].cached
    pipeline.parse(corpus, name="before")
    monkeypatch.setattr(
        "pipeline.parsing.builtin.BuiltinParser.identity",
        lambda _: {"name": "builtin", "weights": "other"},
    )
    assert not pipeline.parse(corpus)[0].cached
    assert not pipeline.gram("c", "sl")[0].cached
    with pytest.raises(InputError, match="different parsers"):
        pipeline.gram("c", "sl", against="before")


def test_the_cache_works_without_the_corpus_file(corpus):
    corpus.unlink()
    assert pipeline.gram("c", "st")[0].load().shape == (4, 4)


@pytest.mark.parametrize("position", [0, 20, -3, None], ids=["magic", "header", "value", "cut"])
def test_a_damaged_matrix_is_never_served(corpus, position):
    [made] = pipeline.gram("c", "sl")
    whole = made.matrix.read_bytes()
    assert rows_of_cached_matrix(made.matrix) == (pipeline.load("c").rows.ids, "sl")
    if position is None:
        write(made.matrix, whole[:-4])
    else:
        flip_a_bit(made.matrix, position)
    with pytest.raises(InputError, match=r"matrix\.npy"):
        rows_of_cached_matrix(made.matrix)
    with pytest.warns(InputWarning, match="damaged"):
        verified_matrix(pipeline.load("c"), read_kernel("sl"))
    assert made.matrix.read_bytes() == whole


@pytest.mark.parametrize("name", ["matrix.npy", "rows.tsv", "manifest.json"])
def test_verify_finds_a_flipped_bit_and_gram_mends_it(corpus, cache, name, recwarn):
    path = pipeline.gram("c", "sl")[0].matrix.with_name(name)
    before = snapshot(cache)
    assert command("cache", "verify").exit_code == 0
    flip_a_bit(path, path.read_bytes().index(b'"window": 2') + 10 if "json" in name else -3)
    done = command("cache", "verify")
    assert (done.exit_code, f"{name} does not match its checksum" in done.stdout) == (1, True)
    assert pipeline.gram("c", "sl")[0].cached == (name == "rows.tsv")
    assert snapshot(cache) == before


@pytest.mark.parametrize(
    "content", ["", "{}", '{"format": 2, "entry": "x", "inputs": "y", "sources": []}', None]
)
def test_a_damaged_pointer_costs_no_entry(corpus, cache, content):
    pipeline.gram("c", "sl")
    before = snapshot(cache)
    pointer = cache / "c@builtin" / "current.json"
    if content is None:
        pointer.unlink()
    else:
        write(pointer, content)
        assert ("current.json", "damaged") in states()
    assert pipeline.remove_from_cache(stale=True) == []
    assert pipeline.parse(corpus)[0].cached
    assert snapshot(cache) == before


def test_the_sweep_leaves_other_programs_files(corpus):
    others = [write(name, "theirs") for name in (".pixi.lock", ".download.partial/a", "me@home/a")]
    for path in (*others, Path(".download.partial")):
        os.utime(path, (0, 0))
    ours = write(f".scratch-{'0' * 32}.partial/a", "")
    pipeline.parse(corpus, cache=".")
    pipeline.remove_from_cache(stale=True, cache=".")
    assert [path.read_text() for path in others] == ["theirs"] * 3
    assert not ours.parent.exists()


def test_a_damaged_parse_is_refused_until_it_is_parsed_again(corpus):
    [path] = Path("cache").glob("*/parse-*/parses.npz")
    write(path, path.read_bytes()[::-1])
    with pytest.raises(InputError, match=r"parses\.npz does not match"):
        pipeline.gram("c", "sl")
    with pytest.warns(InputWarning, match="damaged"):
        pipeline.parse(corpus)
    assert pipeline.gram("c", "sl")[0].load().shape == (4, 4)


@pytest.mark.parametrize("file", ["current.json", "labels-*/manifest.json"])
def test_a_newer_format_is_refused_by_name(corpus, cache, file):
    [path] = (cache / "c@builtin").glob(file)
    path.write_text(path.read_text().replace('"format": 2', '"format": 7'))
    before = snapshot(cache)
    for verb in (
        lambda: pipeline.parse(corpus),
        lambda: pipeline.gram("c", "sl"),
        pipeline.list_cache,
    ):
        with pytest.raises(InputError, match="cache format 7"):
            verb()
    assert snapshot(cache) == before


@pytest.mark.parametrize("name", ["../up", "/tmp/x", "a/b", "..", "", "a@b", "a\nb", "x" * 300])
def test_a_name_cannot_leave_the_cache(name, cache):
    with pytest.raises(InputError, match="cannot name a folder"):
        pipeline.parse(write("c.xml", corpus_xml(*TEXTS)), name=name)
    with pytest.raises(InputError, match="is not in"):
        pipeline.remove_from_cache([name])
    assert not cache.exists()


def test_default_names():
    files = ["My Corpus-learning-format.XML", "a@b.bioc.xml", "folder/one.xml"]
    for file in files:
        write(f"corpora/{file}", corpus_xml(*TEXTS))
    write("corpora/README.txt", "Not a corpus.")
    assert sorted(parsed.name for parsed in pipeline.parse()) == ["a_b", "folder", "my corpus"]


def test_remove(corpus, cache):
    pipeline.gram("c", ["sl", "st", "kbsps"])
    command("cache", "remove", "c", "--kernel", "sl")
    listing = json.loads(command("cache", "list", "--json").stdout)
    [entry] = [entry for entry in listing if entry["kernel"] == "st"]
    command("cache", "remove", f"{entry['name']}/{entry['entry']}")
    assert states() == [("kbsps", "ok"), ("labels", "ok"), ("parse", "ok")]
    with pytest.raises(InputError, match="Say what to remove"):
        pipeline.remove_from_cache()
    command("cache", "remove", "c")
    assert snapshot(cache) == {}


def test_a_cached_matrix_needs_no_heavy_library(corpus):
    pipeline.gram("c", "sl")
    for arguments in (["--help"], ["gram", "--kernel", "sl"], ["parse", "c.xml"]):
        command = [sys.executable, "-X", "importtime", "-m", "pipeline", *arguments]
        log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        imported = {line.split("|")[-1].strip() for line in log.splitlines()}
        assert "typer" in imported
        assert not imported & {"numba", "spacy", "nltk", "sklearn", "scipy", "pandas"}


def test_data_from_python_keeps_its_name_unless_it_is_replaced():
    def store_frame(first=0.5, labels=(0, 1), **options):
        return pipeline.table(pd.DataFrame({"g": [first, 0.1], "y": labels}), "y", **options)

    def store_text(text="A binds B.", relations=(), **options):
        mentions = [Mention("a", "A", ((0, 1),)), Mention("b", "B", ((8, 9),))]
        return pipeline.parse(Document("d", text, mentions, relations), name="mine", **options)[0]

    store_frame()
    store_text()
    assert store_frame(labels=(1, 0)).cached
    assert store_text(relations=[Relation("a", "b")]).positives == 1
    for store, other in ((store_frame, 0.7), (store_text, "A helps B.")):
        with pytest.raises(InputError, match="replace=True"):
            store(other)
        assert not store(other, replace=True).cached


def test_a_data_set_goes_by_its_name(corpus):
    with pytest.raises(InputError, match="not a Parsed"):
        pipeline.gram(pipeline.parse(corpus), "sl")
