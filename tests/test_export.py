import json
import shutil
import subprocess
from pathlib import Path

import conllu
import numpy as np
import pytest
from nltk import Tree
from scipy import io, sparse
from sklearn.datasets import load_svmlight_file
from support import corpus_xml, write
from typer.testing import CliRunner

import pipeline
from pipeline import Document, InputError, InputWarning, Mention, Relation
from pipeline.cli import app


def run(*arguments):
    """Run the command line in this process, and return what it prints."""
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def run_json(*arguments):
    return json.loads(run(*arguments, "--json"))


def folds_of_evaluate(**options):
    [result] = pipeline.evaluate("sample", "sl", "svm", save="saved", **options)
    return result, np.loadtxt("saved/sample.scores.tsv", usecols=3, skiprows=1)


def test_libsvm_gives_our_decision_values(sample):
    if not shutil.which("svm-train"):
        pytest.skip("LIBSVM's svm-train is not installed")
    files = run_json("export", "sample", "--kernel=sl", "--format=libsvm", "--out=svm", "--seed=2")
    assert len(files) == 22
    result, folds = folds_of_evaluate(seed=2)
    for fold in result.folds:
        stem = f"svm/sl/fold{fold['fold']}"
        subprocess.run(
            f"svm-train -q -t 4 -c {fold['C']} -w1 2 {stem}.train model".split(), check=True
        )
        subprocess.run(f"svm-predict -q {stem}.test model called".split(), check=True)
        head, _, body = Path("model").read_text().partition("SV\n")
        facts = dict(line.split(" ", 1) for line in head.splitlines())
        coefficients, serials = np.loadtxt(body.replace(" 0:", " ").splitlines()).T
        rows = load_svmlight_file(f"{stem}.test", zero_based=True)[0].toarray()
        values = (rows[:, serials.astype(int)] @ coefficients - float(facts["rho"])) * int(
            facts["label"].split()[0]
        )
        np.testing.assert_allclose(values, result.scores[folds == fold["fold"]], atol=1e-2)
        np.testing.assert_array_equal(np.loadtxt("called"), np.sign(values))


@pytest.mark.parametrize(
    ("format", "read"), [("npz", np.load), ("mat", lambda p: io.loadmat(p, squeeze_me=True))]
)
def test_array_files(sample, format, read):
    [path] = pipeline.export("sample", ["sl", "kbsps:k=1"], format=format, out="new/kernels")
    saved = read(str(path))
    np.testing.assert_array_equal(
        saved["K_kbsps_k_1"], pipeline.gram("sample", "kbsps:k=1")[0].load()
    )
    np.testing.assert_array_equal(saved["labels"], sample.rows.labels)
    np.testing.assert_array_equal(saved["folds"], folds_of_evaluate()[1])
    assert (list(saved["kernels"]), list(saved["ids"])) == (["sl", "kbsps:k=1"], sample.rows.ids)


def test_a_matrix_too_large_for_matlab_is_refused_before_it_is_computed(sample, monkeypatch):
    monkeypatch.setattr("pipeline.workflow.export.MAT_BYTES", 4 * len(sample) ** 2 - 1)
    with pytest.raises(InputError, match="holds 2 GB"):
        pipeline.export("sample", "sl", format="mat", out="big.mat")
    assert not any(entry.kernel for entry in pipeline.list_cache())


@pytest.mark.parametrize(
    ("kernel", "name"),
    [("sl", "between: bind"), ("st", "(NP (NN FIRST))"), ("kbsps", "q=2 place 1: <-nsubj-")],
)
def test_features_multiply_to_the_matrix(sample, kernel, name):
    values, names, _ = pipeline.export("sample", kernel, format="features", out="features")
    X = sparse.load_npz(values)
    np.testing.assert_allclose(
        (X @ X.T).toarray(), pipeline.gram("sample", kernel)[0].load(), atol=1e-5
    )
    columns = [line.split("\t")[1] for line in names.read_text().splitlines()[1:]]
    assert len(columns) == X.shape[1]
    assert X[0, columns.index(name)] > 0


def test_a_kernel_without_features_says_so(sample):
    with pytest.raises(InputError, match="no sparse features"):
        pipeline.export("sample", "kbsps:combine=max", format="features", out="features")


def test_parses_export_as_conllu_and_penn():
    pipeline.parse(write("c.xml", corpus_xml("[Jak 1] binds to [Stat(3)] and\t[B]-cells.")))
    [sentence] = conllu.parse(pipeline.export("c", format="conllu", out="c.conllu")[0].read_text())
    assert sentence.metadata["sent_id"] == "d0.s0"
    assert sentence.to_tree().token["lemma"] == "bind"
    assert (sentence[3]["form"], sentence[3]["deprel"], sentence[3]["deps"]) == (
        "Stat(3)",
        "pobj",
        [("prep_to", 2)],
    )
    tree = Tree.fromstring(pipeline.export("c", format="penn", out="c.mrg")[0].read_text())
    assert tree.leaves()[:4] == ["Jak_1", "binds", "to", "Stat-LRB-3-RRB-"]
    assert [tag for _, tag in tree.pos()] == [token["xpos"] for token in sentence]


@pytest.mark.parametrize(("name", "start"), [("p.png", b"\x89PNG"), ("p.svg", b"<?xml")])
def test_show(name, start):
    xml = corpus_xml("[A] binds to [B] at $^$ (/bold) \x9b.").replace("(/bold)", "[/bold]")
    pipeline.parse(write("c.xml", xml))
    shown = run("show", "c", "d0.s0.p0", "--picture", name)
    assert "[1 A] binds to [2 B] at $^$ [/bold]" in shown
    assert "\x9b" not in shown
    assert all(part in shown for part in ("VBZ binds", "bind -prep_to-> SECOND", "(NN FIRST)"))
    assert Path(name).read_bytes().startswith(start)
    assert run_json("show", "c", "d0.s0.p0")[0]["path"] == {"0": 0, "1": 1, "3": 2}
    with pytest.raises(InputError, match="has no pair 'x'"):
        pipeline.show("c", "x")


def test_a_notebook_shows_the_sentence_as_text_and_the_picture():
    pipeline.parse(write("c.xml", corpus_xml("[A] binds <b> to [B].")))
    page = pipeline.show("c", "d0.s0.p0")._repr_html_()
    assert "A</b> binds &lt;b&gt; to <b" in page
    assert 'src="data:image/png;base64,iVBORw0KGgo' in page


def test_a_function_is_a_kernel(sample):
    @pipeline.feature_kernel
    def word_count(pair):
        return {"words": len(pair.words), "one": 1}

    view = pipeline.show("sample", sample.rows.ids[0], word_count)
    [features] = view.features.values()
    assert features["words"] / features["one"] == pytest.approx(len(view.words))
    values, names, _ = pipeline.export("sample", word_count, format="features", out="f")
    assert names.read_text() == "column\tname\n0\tone\n1\twords\n"
    X = sparse.load_npz(values).toarray()
    np.testing.assert_allclose(X[:, 1] / X[:, 0], sample.inputs.lengths, rtol=1e-5)


def test_an_export_replaces_only_its_own_files():
    pipeline.parse(write("c.xml", corpus_xml("[A] binds [B].", "[C] and [D].")))
    for format, kernel in (("conllu", None), ("npz", "sl")):
        with pytest.raises(InputError, match="a source of the data set"):
            pipeline.export("c", kernel, format=format, out="c.xml", splits=2)
    for format in ("features", "libsvm"):
        mine = write(f"{format}/rows.tsv", "mine")
        with pytest.raises(InputError, match="did not write it"):
            pipeline.export("c", "sl", format=format, out=format, splits=2)
        assert list(mine.parent.iterdir()) == [mine]
        mine.unlink()
        for _ in range(2):
            assert mine in pipeline.export("c", "sl", format=format, out=format, splits=2)


@pytest.fixture
def typed():
    """Four documents of one pair. The last repeats the first one's sentence."""
    mentions = [Mention("a", "A", ((0, 1),)), Mention("b", "B", ((8, 9),))]
    relations = [
        [Relation("a", "b", "bind")],
        [Relation("b", "a", "block"), Relation("a", "b", "bind")],
        [],
        [Relation("b", "a", "block")],
    ]
    texts = ["A binds B.", "A holds B.", "A meets B.", "A binds B. It is so."]
    ids = ["=d0", "d1", "d2", "d3"]
    documents = [
        Document(*parts) for parts in zip(ids, texts, [mentions] * 4, relations, strict=True)
    ]
    pipeline.parse(documents, name="typed")
    write("folds.csv", "document,fold\n=d0,1\nd1,1\nd2,2\nd3,2\n")


def test_classes_in_array_files(typed):
    [path] = pipeline.export("typed", "sl", format="npz", out="t.npz", labels="directed", splits=2)
    saved = np.load(path)
    assert saved["classes"].tolist() == ["bind(e1,e2)", "block(e2,e1)"]
    assert saved["labels"].tolist() == [1, 1, -1, 2]
    assert saved["membership"].tolist() == [[1, 0], [1, 1], [0, 0], [0, 1]]
    assert len(set(saved["fingerprints"])) == 3
    assert saved["fingerprints"][0] == saved["fingerprints"][3]


def test_libsvm_gets_class_numbers_and_trains_on_no_tested_sentence(typed):
    with pytest.warns(InputWarning, match="1 pairs have several classes"):
        run(
            *[
                "export",
                "typed",
                "--kernel=sl",
                "--format=libsvm",
                "--out=s",
                "--labels=types",
                "--folds=folds.csv",
            ]
        )

    def starts(name):
        return [line[: line.index(" 1:")] for line in Path("s/sl", name).read_text().splitlines()]

    assert starts("fold1.train") == ["-1 0:3"]
    assert starts("fold2.test") == ["-1 0:3", "2 0:4"]
    assert Path("s/classes.tsv").read_text() == "number\tclass\n1\tbind\n2\tblock\n"
    rows = [line.split("\t") for line in Path("s/rows.tsv").read_text().splitlines()]
    assert [row[-1] for row in rows] == ["class", "bind", "bind|block", "", "block"]
    assert not any(cell.startswith("=") for row in rows for cell in row)
