import shutil
import subprocess
from pathlib import Path

import conllu
import numpy as np
import pytest
from nltk import Tree
from scipy import io, sparse
from sklearn.datasets import load_svmlight_file
from support import corpus_xml, run, run_json, write

import pipeline
from pipeline import InputError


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


def test_a_matrix_too_large_for_matlab_is_refused_before_it_is_computed():
    pipeline.parse(write("c.xml", corpus_xml(*["[A] " * 70] * 10)))
    with pytest.raises(InputError, match=r"2\.3 GB.*holds 2 GB"):
        pipeline.export("c", "sl", format="mat", out="big.mat")
    assert len(pipeline.list_cache()) == 1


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
    shown = run("show", "c", "d0.s0.p0", "--picture", name).stdout
    assert "[1 A] binds to [2 B] at $^$ [/bold]" in shown
    assert "\x9b" not in shown
    assert all(part in shown for part in ("VBZ binds", "bind -prep_to-> SECOND", "(NN FIRST)"))
    assert Path(name).read_bytes().startswith(start)
    assert run_json("show", "c", "d0.s0.p0")[0]["path"] == {"0": 0, "1": 1, "3": 2}
    assert "has no pair 'x'" in run("show", "c", "x").stderr
