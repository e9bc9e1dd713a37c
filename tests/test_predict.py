import json
import pickle
import shutil
import zipfile
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from support import corpus_xml, run, run_json, write
from test_parsing import ANALYSES
from test_tagged_text import TEXT, pubtator

import pipeline
from pipeline import InputError

NEW = corpus_xml(
    "[Abc1] binds directly to [Xyz2], but [Qrs3] was absent.",
    "The interaction of [Foo] with [Bar] requires [[Baz] kinase].",
    "[One] associates with [Two], unlike [Three].",
)


def read(path):
    return pd.read_csv(path, sep="\t", keep_default_na=False)


@pytest.fixture
def model(sample):
    return pipeline.train("sample", ["sl", "kbsps"], "rbmkl", out="model.zip").model


@pytest.mark.filterwarnings("ignore::pipeline.InputWarning")
@pytest.mark.parametrize(
    ("kernels", "method"),
    [
        (None, None),
        (["sl"], "svm"),
        (["sl", "st", "sst", "pt", "spt", "cosine", "kbsps:strict=e"], "bmkl:p=2,threshold=search"),
        (["sl", "st", "kbsps"], "abmkl"),
        (["sl", "sst"], "rbmkl:rule=product"),
        (["kbsps:combine=max", "edit", "sl"], "rbmkl"),
        (["sl", "kbsps:combine=max"], "bayes"),
    ],
    ids=str,
)
def test_a_saved_model_gives_the_scores_of_evaluate(sample, cache, kernels, method):
    pipeline.parse(write("new.xml", NEW))
    recipe = {"preset": "fast"} if method is None else {}
    [expected] = pipeline.evaluate("sample", kernels, method, test="new", **recipe)
    pipeline.train("sample", kernels, method, out="model")
    shutil.rmtree(cache)
    summary = pipeline.predict("model", "new.xml", out="out.tsv")
    found = read("out.tsv")
    np.testing.assert_allclose(found.score, expected.scores, atol=1e-4)
    assert found.decision.tolist() == np.sign(expected.scores).tolist()
    assert found.probability.corr(found.score, method="spearman") > 0.99
    assert (summary.pairs, summary.positives) == (len(found), sum(found.decision > 0))
    assert not cache.exists()


def test_the_command_line_offsets_and_the_network(sample):
    assert run_json("train", "sample", "--kernel=sl", "--method=svm", "--out=m")[0]["rows"] == len(
        sample
    )
    write("new.txt", pubtator() + pubtator("8"))
    [summary] = run_json(
        "predict", "m", "new.txt", "--out=o.tsv", "--network=n.graphml", "--entity-type=Gene"
    )
    found = read("o.tsv")
    assert (summary["documents"], summary["pairs"], len(found)) == (2, 6, 6)
    assert [
        TEXT[slice(*map(int, at.split("-")))] for at in found.e2_offsets
    ] == found.e2_text.tolist()
    graph = nx.read_graphml("n.graphml")
    assert graph.nodes["abc1"]["label"] == "Abc1"
    assert graph.edges["abc1", "xyz2"]["documents"] == "7 8"
    assert graph.size("pairs") == summary["positives"]


def test_probabilities_are_calibrated(published):
    pipeline.train("hprd50", out="model", cache=published)
    inner = json.loads(zipfile.Path("model", "model.json").read_text())
    [result] = pipeline.evaluate("hprd50", preset="fast", cache=published)
    slope, intercept = inner["calibration"]
    positive = pipeline.load("hprd50", cache=published).rows.labels > 0
    assert np.mean(1 / (1 + np.exp(-slope * result.scores - intercept))) == pytest.approx(
        positive.mean(), abs=0.05
    )


def test_text_that_a_spreadsheet_would_run_stays_text(model):
    pipeline.predict(
        model,
        write("c.xml", corpus_xml('[=cmd|"x"] binds [@SUM(A1)]\n-\t[+1].')),
        out="o.tsv",
        network="n.xml",
    )
    found = read("o.tsv")
    assert found.e1_text.tolist() == ['\'=cmd|"x"', '\'=cmd|"x"', "'@SUM(A1)"]
    assert len(Path("o.tsv").read_text().splitlines()) == 4


def test_the_model_holds_its_parser_and_no_pickle(model, monkeypatch):
    monkeypatch.setattr(pickle, "loads", None)
    monkeypatch.setattr(pickle, "load", None)
    assert zipfile.ZipFile(model).namelist() == ["model.json", "arrays.npz", "parser.npz"]
    reads, read_bytes = [], Path.read_bytes
    monkeypatch.setattr(
        Path, "read_bytes", lambda path: reads.append(path.name) or read_bytes(path)
    )
    assert pipeline.predict(model, write("new.xml", NEW), out="o.tsv").pairs == 12
    assert "weights.npz" not in reads


def test_a_model_on_the_corpus_parser():
    xml = corpus_xml(*["[Bcr]-[Abl] ("] * 2, inside=ANALYSES)
    xml = xml.replace("</sentence>", '<interaction e1="d0.s0.e0" e2="d0.s0.e1"/></sentence>', 1)
    pipeline.parse(write("c.xml", xml.replace('type="nn"', 'type="appos"', 1)), parser="corpus")
    pipeline.parse(
        write("more.xml", xml.replace('"d', '"x').replace('type="nn"', 'type="appos"', 1)),
        parser="corpus",
    )
    pipeline.train(["c", "more"], "kbsps", "svm", out="model")
    pipeline.predict("model", "c.xml", out="o.tsv")
    assert read("o.tsv").decision.tolist() == [1, -1]
    with pytest.raises(InputError, match="needs analyses by one"):
        pipeline.predict("model", write("other.xml", xml.replace('"one"', '"uno"')), out="o.tsv")


def test_a_damaged_model_gets_a_clear_error(model):
    whole, source = model.read_bytes(), write("new.xml", NEW)
    flipped = [
        whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :] for at in (100, 5000, len(whole) // 2)
    ]
    np.savez("arrays.npz", a=np.ones(3))
    for content in (
        b"",
        whole[:-1000],
        *flipped,
        pickle.dumps({}),
        Path("arrays.npz").read_bytes(),
    ):
        with pytest.raises(InputError, match="damaged, or is not a model"):
            pipeline.predict(write("bad", content), source, out="o.tsv")
    with zipfile.ZipFile("newer", "w") as archive:
        archive.writestr("model.json", '{"kind": "ppi-kernels model", "format": 9}')
    done = run("predict", "newer", source, "--out=o.tsv")
    assert (done.returncode, "model format 9" in done.stderr) == (2, True)
    assert not Path("o.tsv").exists()


def test_a_bad_source_loses_no_earlier_output(model):
    write("o.tsv", "earlier")
    with pytest.raises(InputError, match="not in its sentence"):
        pipeline.predict(
            model, write("new.xml", NEW.replace('text="Three"', 'text="Four"')), out="o.tsv"
        )
    with pytest.raises(InputError, match="none of the inputs"):
        pipeline.predict(model, "new.xml", out="new.xml")
    assert Path("o.tsv").read_text() == "earlier"
    assert not list(Path().glob(".*"))


@pytest.mark.filterwarnings("ignore::pipeline.InputWarning")
def test_tmvar(data, model):
    summary = pipeline.predict(model, data / "dialects" / "tmvar.pubtator.txt", out="o.tsv")
    assert (summary.documents, summary.pairs) == (158, len(read("o.tsv")))
    assert summary.pairs > 300
