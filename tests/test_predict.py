"""The `predict` verb with one output file, and a `Model` in memory."""

import os
import pickle
import shutil
import subprocess
import threading
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from predicting import document, pubtator, read, trained
from support import COMMAND, corpus_xml, write

import pipeline
from pipeline import InputError, InputWarning
from pipeline.kernels import PairError
from pipeline.model import loading, streaming
from pipeline.model.predictor import Predictor

NEW = corpus_xml(
    "[Abc1] binds directly to [Xyz2], but [Qrs3] was absent.",
    "The interaction of [Foo] with [Bar] requires [[Baz] kinase].",
    "[One] associates with [Two], unlike [Three].",
)


RELEASED_COLUMNS = "id document sentence e1 e1_text e1_offsets e2 e2_text e2_offsets text score probability decision"
NEW_COLUMNS = "e1_type e1_concept e2_type e2_concept section assertion type"
ASPIRIN = {"aspirin": ("Chemical", "MESH:D001241")}
PAPERS = [
    document(str(n + 1), f"[A{n}] {verb} [B] and [C]. Then [B] was found with [A{n}].")
    for n, verb in enumerate(["binds", "inhibits", "resembles", "interacts with"] * 3)
]


@pytest.fixture
def model():
    return trained()


@pytest.fixture
def packaged(monkeypatch, tmp_path):
    (tmp_path / "packaged").mkdir()
    shutil.copy(trained(), tmp_path / "packaged" / "ppi.model")
    monkeypatch.setattr(loading, "PACKAGED", tmp_path / "packaged")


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
    assert found.sort_values("score").probability.is_monotonic_increasing
    assert (summary.pairs, summary.positives) == (len(found), sum(found.decision > 0))
    assert not cache.exists()


def test_the_columns_of_tagged_text(model):
    marked = "[MDM2] binds [p53]. [BRCA1] does not bind [Foo]."
    result = pipeline.predict(model, write("a.txt", pubtator(10491763, marked)), out="o.tsv")
    found = read("o.tsv")
    assert list(found) == f"{RELEASED_COLUMNS} {NEW_COLUMNS}".split()
    assert (result.documents, result.pairs) == (1, 2)
    assert found.e1.tolist() == ["10491763.m0", "10491763.m2"]
    assert found.e2_offsets.tolist() == ["11-14", "36-39"]
    assert found.e2_concept.tolist() == ["7157", ""]
    assert found.assertion.tolist() == ["asserted", "negated"]
    assert set(zip(found.e1_type, found.section, found.type, strict=True)) == {
        ("Gene", "title", "")
    }


def test_a_model_in_memory_gives_the_lines_of_the_file(model):
    texts = ["MDM2 binds p53.", "Nothing here.", "We tested whether BRCA1 binds BARD1."]
    for number, text in enumerate(texts):
        write(f"papers/{number}.txt", text)
    pipeline.predict(model, "papers", out="o.tsv")
    loaded = pipeline.load_model(model)
    results = loaded.predict(texts)
    assert [(r.document, r.e1_concept, r.e2_concept, r.assertion) for r in results] == [
        ("0", "4193", "7157", "asserted"),
        ("2", "672", "580", "speculated"),
    ]
    results.to_frame().to_csv("frame.tsv", sep="\t", index=False)
    pd.testing.assert_frame_equal(read("frame.tsv"), read("o.tsv"), atol=1e-6)
    assert loaded.predict(pd.Series(texts)) == results == loaded.predict(Path("papers"))
    assert [r.document for r in loaded.predict({"first": texts[0]})] == ["first"]
    assert loaded.predict(texts[0])[0].score == pytest.approx(results[0].score, abs=1e-6)


def test_results_in_a_notebook(model):
    loaded = pipeline.load_model(model)
    html = loaded.predict(document("d", "[A] <b>binds</b> [B]."))._repr_html_()
    assert "A &lt;b&gt;binds" in html
    assert "probability" in loaded.predict("").to_frame()
    with pytest.raises(InputError, match="input 1 is a float"):
        loaded.predict(["MDM2 binds p53.", float("nan")])


def test_a_table_model_takes_a_frame():
    frame = pd.DataFrame(
        {"name": list("abcdefgh"), "dose": [1, 2, 3, 4, 11, 12, 13, 14], "y": [0, 1] * 4}
    )
    frame.assign(label=[0] * 4 + [1] * 4).to_csv("t.csv", index=False)
    pipeline.table("t.csv", label="label", id="name")
    pipeline.train("t", method="svm:C=1", out="model")
    results = pipeline.load_model("model").predict(frame[["y", "name", "dose"]])
    assert [(r.id, r.decision) for r in results] == list(
        zip("abcdefgh", [-1] * 4 + [1] * 4, strict=True)
    )
    pipeline.predict("model", "t.csv", out="o.tsv")
    pd.testing.assert_frame_equal(results.to_frame(), read("o.tsv"), atol=1e-6)
    with pytest.raises(InputError, match="Leave out edges"):
        pipeline.predict("model", "t.csv", out="o.tsv", edges="e.tsv")
    with pytest.raises(InputError, match="trained on a table"):
        pipeline.load_model("model").predict("MDM2 binds p53.")


def test_the_packaged_model_pairs_genes_unless_told_otherwise(packaged):
    paper = document("1", "[MDM2] binds [Foo] and [aspirin].", Foo=("", ""), **ASPIRIN)

    def partners(**options):
        return [found.e2_text for found in pipeline.load_model("ppi").predict(paper, **options)]

    assert partners() == ["Foo"]
    assert partners(pair_types="Chemical:Gene") == ["aspirin"]
    Path("ppi").mkdir()  # a folder is no model
    assert partners() == ["Foo"]
    Path("ppi").rmdir()
    shutil.copy(trained(), "ppi")
    assert partners() == ["Foo", "aspirin", "aspirin"]
    with pytest.raises(InputError, match="or ppi for the packaged one"):
        pipeline.load_model("pip")


def test_types_that_match_nothing_are_an_error(model):
    kinds = dict.fromkeys("AB", ("GeneOrGeneProduct", ""))
    source = write("a.txt", pubtator(1, "[A] binds [B].", **kinds))
    for options in ({"entity_types": "Gene"}, {"pair_types": "Gene:Gene"}):
        with pytest.raises(InputError, match="GeneOrGeneProduct"):
            pipeline.predict(model, source, out="o.tsv", **options)
    assert not Path("o.tsv").exists()


def test_min_probability_moves_the_decision(model):
    loaded = pipeline.load_model(model)
    probabilities = sorted({found.probability for found in loaded.predict(PAPERS)})
    for least in (probabilities[1], probabilities[-1]):
        found = loaded.predict(PAPERS, min_probability=least).to_frame()
        assert ((found.decision == 1) == (found.probability >= least)).all()
    for wrong in (80, float("nan")):
        with pytest.raises(InputError, match="from 0 to 1"):
            loaded.predict(PAPERS, min_probability=wrong)


def test_directions_speak_of_the_columns_and_orient_edges():
    def labelled(n):
        forward = n % 2 == 0
        verb = "activates" if forward else "is activated by"
        text = f"A{n} {verb} B{n} in tissue {n}, unlike C{n}."
        mentions = [
            pipeline.Mention(
                name,
                "",
                ((text.index(f"{name}{n}"), text.index(f"{name}{n}") + len(f"{name}{n}")),),
                "Gene",
            )
            for name in "ABC"
        ]
        relations = [pipeline.Relation(*("AB" if forward else "BA"), "up")]
        return pipeline.Document(f"d{n}", text, mentions, relations)

    pipeline.parse([labelled(n) for n in range(12)], name="c", pair_types="Gene:Gene")
    pipeline.train("c", "sl", "svm:C=4", labels="directed", out="model")
    listed = '<pair id="p" e1="d0.s0.e1" e2="d0.s0.e0"/>'
    xml = corpus_xml("[X] is activated by [Y] in tissue 5.", inside=listed)
    pipeline.predict(
        "model",
        write("new.xml", xml.replace("<entity", '<entity type="Gene"')),
        out="o.tsv",
        edges="e.tsv",
    )
    assert read("o.tsv")[["e1_text", "type"]].values.tolist() == [["Y", "up(e1,e2)"]]
    assert read("e.tsv")[["source", "target", "type"]].values.tolist() == [["y", "x", "up"]]
    mixed = document("1", "[X] activates [Y] and [aspirin].", **ASPIRIN)
    assert len(pipeline.load_model("model").predict(mixed)) == 1  # the pair types of training


@pytest.mark.parametrize("size", [1, 5])
def test_scores_do_not_depend_on_the_chunks(monkeypatch, size):
    loaded = pipeline.load_model(trained("svm:C=1,context=true"))
    expected = loaded.predict(PAPERS).to_frame()
    monkeypatch.setattr("pipeline.data.chunks.CHUNK_PAIRS", size)  # less or more than a document's
    monkeypatch.setattr(streaming, "BATCH_CHARACTERS", 600)
    pd.testing.assert_frame_equal(loaded.predict(PAPERS).to_frame(), expected, atol=1e-6)
    alone = loaded.predict(document("1", "[A0] binds [B] and [C].")).to_frame()
    assert not np.allclose(alone.score, expected.score[:3], atol=1e-3)  # so context does count


def test_a_small_input_starts_no_workers(model, monkeypatch):
    monkeypatch.setattr("pipeline.runtime.executor.on_processes", None)
    for name in "ab":
        write(f"in/{name}.txt", pubtator(ord(name), "[A] binds [B]."))
    with pipeline.jobs(2):
        assert [pipeline.predict(model, "in", out=out).pairs for out in ("o.tsv", "o/")] == [2, 2]


def test_workers_give_the_same_results_with_a_users_kernel(sample, monkeypatch):
    @pipeline.feature_kernel
    def words_between(pair):
        return dict.fromkeys(pair.words[pair.first[-1] + 1 : pair.second[0]], 1.0)

    pipeline.train("sample", words_between, "svm:C=1", out="model")
    loaded = pipeline.load_model("model")
    expected = loaded.predict(PAPERS).to_frame()
    monkeypatch.setattr(streaming, "BATCH_CHARACTERS", 600)
    monkeypatch.setattr(streaming, "SMALL_INPUT_CHARACTERS", 0)
    monkeypatch.setattr(Predictor, "margins", None)  # only workers can score now
    with pipeline.jobs(2):
        pd.testing.assert_frame_equal(loaded.predict(PAPERS).to_frame(), expected, atol=1e-6)


def test_a_kernel_that_cannot_reach_the_workers_says_why(sample, monkeypatch):
    lock = threading.Lock()

    @pipeline.feature_kernel
    def guarded(pair):
        with lock:
            return dict.fromkeys(pair.words[pair.first[-1] + 1 : pair.second[0]], 1.0)

    with pipeline.jobs(1):
        pipeline.train("sample", guarded, "svm:C=1", out="model")
    monkeypatch.setattr(streaming, "SMALL_INPUT_CHARACTERS", 0)
    with pipeline.jobs(2), pytest.raises(InputError, match="guarded"):
        pipeline.load_model("model").predict(PAPERS)


def test_a_batch_with_too_many_pairs_comes_back_in_part(model, monkeypatch):
    loaded = pipeline.load_model(model)
    expected = loaded.predict(PAPERS).to_frame()
    sizes = []

    def as_workers_would(function, batches):
        for batch in batches:
            done = pickle.loads(pickle.dumps(function))(batch)
            sizes.append(sum(len(chunk.predictions) for chunk in done.chunks))
            yield done

    monkeypatch.setattr("pipeline.data.chunks.CHUNK_PAIRS", 4)
    monkeypatch.setattr(streaming, "BATCH_PAIRS", 8)
    monkeypatch.setattr(streaming, "SMALL_INPUT_CHARACTERS", 0)
    monkeypatch.setattr(streaming, "map_tasks", as_workers_would)
    with pipeline.jobs(2):
        pd.testing.assert_frame_equal(loaded.predict(PAPERS).to_frame(), expected, atol=1e-6)
    assert sizes == [8]


def test_bad_records_cost_only_themselves(model):
    good = [pubtator(n, f"[A{n}] binds [B].") for n in (1, 2, 3)]
    long_list = pubtator(4, ", ".join(f"[G{n}]" for n in range(150)) + ". So [C] binds [D].")
    odd_mention = (
        pubtator(5, "[E] binds [F] and [G].")
        .replace("\tG\t", "\tnowhere\t")
        .replace("\t14\t15", "\t914\t921")
    )
    source = write("a.txt", "".join([good[0], good[1], good[0], long_list, odd_mention, good[2]]))
    with pytest.warns(InputWarning, match="Skipped 1"):
        result = pipeline.predict(model, source, out="o.tsv")
    assert read("o.tsv").e1_text.tolist() == ["A1", "A2", "C", "E", "A3"]
    assert sorted(result.skipped.values()) == [1, 1, 1]
    earlier = Path("o.tsv").read_bytes()
    with pytest.raises(InputError, match="--strict"):
        pipeline.predict(model, source, out="o.tsv", strict=True)
    assert Path("o.tsv").read_bytes() == earlier
    assert not list(Path().glob(".*"))


def test_a_pair_that_a_kernel_refuses_costs_its_sentence(monkeypatch):
    loaded = pipeline.load_model(trained("svm:C=1,context=true"))
    margins = Predictor.margins

    def refusing(predictor, parses):
        if (parses.lengths > 12).any():
            raise PairError(int(np.flatnonzero(parses.lengths > 12)[-1]), "is too long")
        return margins(predictor, parses)

    long = " Also [X] binds [Y] and [Z] in very many of the cells that we saw."
    papers = [
        document("1", f"[A] binds [B].{long} So [B] binds [A]."),
        document("2", long),
        PAPERS[2],
    ]
    expected = loaded.predict([document("1", "[A] binds [B]. So [B] binds [A]."), PAPERS[2]])
    monkeypatch.setattr(Predictor, "margins", refusing)
    with pytest.warns(InputWarning, match=r"Skipped 2 \(sentence that a kernel refuses"):
        found = loaded.predict(papers)
    assert [p.text for p in found] == [p.text for p in expected]
    assert [p.score for p in found] == pytest.approx([p.score for p in expected], abs=1e-6)
    with pytest.raises(InputError, match="is too long"):
        loaded.predict(papers, strict=True)


@pytest.mark.parametrize(
    "outputs",
    [
        {"out": "in/a.txt"},
        {"out": "model"},
        {"out": "brat.ann"},
        {"out": "o.tsv", "edges": "genes", "genes": "genes"},
        {"out": "o.tsv", "network": "o.tsv"},
        {"out": "o/", "edges": "o/a.txt.tsv"},
    ],
    ids=str,
)
def test_no_output_replaces_an_input_or_another_output(model, outputs):
    shutil.copy(model, "model")
    write("in/a.txt", pubtator(1, "[A] binds [B]."))
    write("brat.txt", "A binds B.")
    write("brat.ann", "T1\tProtein 0 1\tA\n")
    write("genes", "kept")
    with pytest.raises(InputError, match=r"would be replaced|two outputs"):
        pipeline.predict("model", ["in", "brat.txt"], **outputs)


@pytest.mark.skipif(not os.path.exists("/dev/stdout"), reason="this system has no /dev/stdout")
def test_the_command_appends_only_its_lines_to_standard_output(model):
    source = write("a.txt", pubtator(1, "[A] binds [B] and [aspirin].", **ASPIRIN))
    options = ["--out=/dev/stdout", "--pair-types=Gene:Chemical", "--min-probability=0", "--strict"]
    with write("all.tsv", "earlier\n").open("a") as file:
        done = subprocess.run(
            [*COMMAND, "predict", model, source, *options],
            stdout=file,
            stderr=subprocess.PIPE,
            text=True,
        )
    assert done.returncode == 0
    assert "2 scored, 2 positive" in done.stderr
    firsts = [line.split("\t")[0] for line in Path("all.tsv").read_text().splitlines()]
    assert firsts == ["earlier", "id", "1.s0.p1", "1.s0.p2"]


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
    tokens = "".join(
        f'<token id="t_{n + 1}" charOffset="{span}" text="{word}" POS="NN"/>'
        for n, (span, word) in enumerate([("0-2", "Bcr"), ("4-6", "Abl")])
    )

    def xml(prefix, label, parser="one"):
        analyses = (
            f'<sentenceanalyses><tokenizations><tokenization tokenizer="{parser}">{tokens}</tokenization></tokenizations>'
            f'<parses><parse parser="{parser}" tokenizer="{parser}"><dependency t1="t_1" t2="t_2" type="{label}"/></parse></parses></sentenceanalyses>'
        )
        relation = f'e1="d0.s0.e0" e2="d0.s0.e1" interaction="{label == "appos"}"'
        content = corpus_xml(
            f"[Bcr] [Abl] {prefix}", inside=f'<pair id="d0.p" {relation}/>{analyses}'
        )
        return write(f"{parser}/{prefix}.xml", content.replace('"d0', f'"{prefix}'))

    for prefix, label in zip("abcd", ["appos", "nn"] * 2, strict=True):
        xml(prefix, label)
    pipeline.parse("one", parser="corpus")
    pipeline.train("one", "kbsps", "svm:C=100", out="model")
    pipeline.predict("model", "one", out="o.tsv")
    assert read("o.tsv").decision.tolist() == [1, -1, 1, -1]
    with pytest.raises(InputError, match="needs analyses by one"):
        pipeline.predict("model", xml("e", "nn", "uno"), out="o.tsv")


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
    with pytest.raises(InputError, match="model format 9"):
        pipeline.predict("newer", source, out="o.tsv")
    assert not Path("o.tsv").exists()


@pytest.mark.filterwarnings("ignore::pipeline.InputWarning")
def test_tmvar(data, model):
    summary = pipeline.predict(model, data / "dialects" / "tmvar.pubtator.txt", out="o.tsv")
    assert (summary.documents, summary.pairs) == (158, len(read("o.tsv")))
    assert summary.pairs > 300


def test_a_text_and_a_file_name_are_not_mistaken_for_each_other():
    with pytest.raises(InputError, match="give a text as a"):
        pipeline.predict(trained(), "MDM2 binds p53. " * 400, out="pairs.tsv")
    Path("paper.txt").write_text("MDM2 binds p53.")
    with pytest.warns(InputWarning, match="is scored as a text"):
        assert pipeline.load_model(trained()).predict("paper.txt") == []
