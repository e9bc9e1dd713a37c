import json
import subprocess
import sys

import numpy as np
import pytest
from support import corpus_xml, run, run_json, snapshot, write

import pipeline
from pipeline import InputError, InputWarning

TEXTS = ("[A] binds [B] and [C].", "[D] is found near [E].")


@pytest.fixture
def corpus():
    path = write("c.xml", corpus_xml(*TEXTS))
    pipeline.parse(path)
    return path


def states():
    return sorted((stored.kernel or "parse", stored.state) for stored in pipeline.verify_cache())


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
        1,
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
    assert states() == [("parse", "ok"), ("parse", "stale"), ("sl", "ok"), ("sl", "stale")]
    assert len(pipeline.remove_from_cache(stale=True)) == 2
    assert states() == [("parse", "ok"), ("sl", "ok")]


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


def test_a_truncated_matrix_is_noticed_and_made_again(corpus):
    [made] = pipeline.gram("c", "sl")
    whole = made.matrix.read_bytes()
    write(made.matrix, whole[:-4])
    with pytest.warns(InputWarning, match="damaged"):
        assert not pipeline.gram("c", "sl")[0].cached
    assert made.matrix.read_bytes() == whole


@pytest.mark.parametrize("name", ["matrix.npy", "rows.tsv", "manifest.json"])
def test_verify_finds_a_flipped_bit(corpus, name):
    path = pipeline.gram("c", "sl")[0].matrix.with_name(name)
    assert run("cache", "verify").returncode == 0
    content = bytearray(path.read_bytes())
    content[content.index(b'"window": 2') + 10 if name == "manifest.json" else -3] ^= 1
    write(path, bytes(content))
    done = run("cache", "verify")
    assert (done.returncode, f"{name} does not match its checksum" in done.stdout) == (1, True)


def test_a_damaged_parse_is_refused_until_it_is_parsed_again(corpus):
    path = pipeline.load("c").entry.path / "parses.npz"
    write(path, path.read_bytes()[::-1])
    with pytest.raises(InputError, match=r"parses\.npz does not match"):
        pipeline.gram("c", "sl")
    with pytest.warns(InputWarning, match="damaged"):
        pipeline.parse(corpus)
    assert pipeline.gram("c", "sl")[0].load().shape == (4, 4)


@pytest.mark.parametrize("file", ["current.json", "parse-*/manifest.json"])
def test_a_newer_format_is_refused_by_name(corpus, cache, file):
    [path] = (cache / "c@builtin").glob(file)
    path.write_text(path.read_text().replace('"format": 1', '"format": 7'))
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
    run_json("cache", "remove", "c", "--kernel", "sl")
    [entry] = [e for e in run_json("cache", "list") if e["kernel"] == "st"]
    run_json("cache", "remove", f"{entry['name']}/{entry['entry']}")
    assert states() == [("kbsps", "ok"), ("parse", "ok")]
    assert run("cache", "remove").returncode == 2
    run_json("cache", "remove", "c")
    assert snapshot(cache) == {}


def test_a_cached_matrix_needs_no_heavy_library(corpus):
    pipeline.gram("c", "sl")
    for arguments in (["--help"], ["gram", "--kernel", "sl"]):
        command = [sys.executable, "-X", "importtime", "-m", "pipeline", *arguments]
        log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        imported = {line.split("|")[-1].strip() for line in log.splitlines()}
        assert "typer" in imported
        assert not imported & {"numba", "spacy", "nltk", "sklearn", "scipy"}
