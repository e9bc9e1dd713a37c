import csv
import json
from pathlib import Path

import lxml.html
import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.model_selection import GroupKFold
from sklearn.svm import SVC
from support import corpus_xml, run, run_json, write

import pipeline
from pipeline import InputError, InputWarning
from pipeline.corpus.sources import SAMPLE

KERNELS = ["sl", "st", "kbsps"]


def table(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def own_rows(groups, labels):
    lines = (
        f"r{n}\t{group}\t{label:.18e}\n"
        for n, (group, label) in enumerate(zip(groups, labels, strict=True))
    )
    return write("own.tsv", "id\tgroup\tlabel\n" + "".join(lines))


@pytest.fixture
def matrices(sample):
    for made in pipeline.gram("sample", KERNELS):
        np.save(f"{made.kernel}.npy", made.load())
    return [f"{kernel}.npy" for kernel in KERNELS]


def test_the_default_experiment_and_its_saved_details(sample):
    results = run_json("evaluate", "sample", "--save", "out")
    assert [(r["method"], r["kernels"]) for r in results] == [
        *(("svm", [kernel]) for kernel in KERNELS),
        *((method, KERNELS) for method in ("rbmkl", "abmkl", "bmkl")),
    ]
    lines, bmkl = table("out/sample.scores.tsv"), results[-1]
    y, folds, scores = (
        np.array([float(line[key]) for line in lines]) for key in ("label", "fold", "bmkl")
    )
    assert len({(line["group"], line["fold"]) for line in lines}) == 30
    assert bmkl["f1"] == pytest.approx(f1_score(y > 0, scores > 0))
    assert bmkl["auc"] == pytest.approx(
        np.mean([roc_auc_score(y[folds == f], scores[folds == f]) for f in range(1, 11)])
    )
    assert bmkl["f1_interval"][0] < bmkl["f1"] < bmkl["f1_interval"][1]
    assert bmkl["gain"]["f1"]["difference"] == pytest.approx(
        bmkl["f1"] - max(r["f1"] for r in results[:3])
    )
    assert sum(bmkl["weights"]) == pytest.approx(1)
    assert json.loads(Path("out/sample.settings.json").read_text())[-1]["folds"][0]["gap"] <= 1e-3
    assert run_json("evaluate", "sample", "--folds", "out/sample.folds.tsv", "--jobs=1") == results
    assert "Against the best single kernel" in run("evaluate", "sample").stdout


def test_the_nesting_equals_scikit_learns(sample):
    [result] = pipeline.evaluate("sample", "sl", "svm", seed=3)
    K, y, groups = (
        pipeline.gram("sample", "sl")[0].load(),
        sample.rows.labels,
        np.array(sample.rows.groups),
    )
    outer = GroupKFold(10, shuffle=True, random_state=3).split(K, y, groups)
    for fold, (train, test) in zip(result.folds, outer, strict=True):

        def pooled(C, train=train):
            svc, called = SVC(C=C, kernel="precomputed", class_weight={1: 2}), np.zeros(len(train))
            for a, b in GroupKFold(3, shuffle=True, random_state=3).split(
                train, groups=groups[train]
            ):
                called[b] = svc.fit(K[np.ix_(train[a], train[a])], y[train[a]]).predict(
                    K[np.ix_(train[b], train[a])]
                )
            return f1_score(y[train], called)

        assert fold["C"] == max((0.01, 0.1, 1, 10, 100), key=pooled)
        svc = SVC(C=fold["C"], kernel="precomputed", class_weight={1: 2}).fit(
            K[np.ix_(train, train)], y[train]
        )
        np.testing.assert_allclose(
            result.scores[test], svc.decision_function(K[np.ix_(test, train)]), atol=1e-2
        )


def test_a_folds_labels_change_none_of_its_scores(sample, matrices):
    methods = ["svm", "rbmkl:rule=product", "abmkl", "bmkl", "bmkl:p=2,threshold=search"]

    def scores(labels):
        rows = own_rows(sample.rows.groups, labels)
        return np.array(
            [
                r.scores
                for r in pipeline.evaluate(methods=methods, matrices=matrices, rows=rows, save=".")
            ]
        )

    before = scores(sample.rows.labels)
    own = np.array([line["fold"] == "4" for line in table("own.scores.tsv")])
    after = scores(np.where(own, -sample.rows.labels, sample.rows.labels))
    np.testing.assert_array_equal(after[:, own], before[:, own])
    assert (after[:, ~own] != before[:, ~own]).any(axis=1).all()


def test_shuffled_labels_give_chance(sample, matrices):
    aucs = []
    for seed in range(8):
        rows = own_rows(
            sample.rows.groups, np.random.default_rng(seed).permutation(sample.rows.labels)
        )
        aucs.append([r.auc for r in pipeline.evaluate(matrices=matrices, rows=rows)])
    np.testing.assert_allclose(np.mean(aucs, axis=0), 0.5, atol=0.06)


def test_own_matrices_on_the_command_line(sample, matrices):
    rows = sample.entry.path / "rows.tsv"
    found = run_json("evaluate", "--matrix", *matrices, "--rows", rows, "--method", "bmkl")
    assert found[0]["auc"] == pipeline.evaluate("sample", methods="bmkl")[0].auc


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda K: K[:, 1:], "must be square"),
        (lambda K: K[1:, 1:], r"has \d+ rows, not"),
        (np.triu, "not symmetric"),
        (lambda K: np.where(K > 0.99, np.inf, K), r"not finite: \[0, 0\]"),
        (lambda K: K.astype(object), "not a .npy matrix"),
    ],
)
def test_bad_matrices_are_refused_with_the_reason(sample, matrices, spoil, message):
    np.save("bad.npy", spoil(np.load("sl.npy")))
    with pytest.raises(InputError, match=message):
        pipeline.evaluate(matrices=["st.npy", "bad.npy"], rows=sample.entry.path / "rows.tsv")


def test_a_cached_matrix_of_other_rows_is_refused(sample):
    with pytest.raises(InputError, match=r"rows of .* differ"):
        pipeline.evaluate(
            matrices=pipeline.gram("sample", "sl")[0].matrix,
            rows=own_rows(sample.rows.groups, sample.rows.labels),
        )


def test_an_indefinite_kernel_is_repaired_and_the_result_says_so(sample):
    with pytest.warns(InputWarning, match="clipped"):
        [mended] = pipeline.evaluate("sample", "kbsps:combine=max", "svm")
    with pytest.warns(InputWarning, match="as it is"):
        [raw] = pipeline.evaluate("sample", "kbsps:combine=max", "svm", repair=False)
    assert (mended.repaired, raw.repaired) == (["kbsps:combine=max"], [])
    assert not np.allclose(mended.scores, raw.scores)


def test_folds_from_a_folder_or_a_table_as_people_save_it(sample):
    lists = {f"test-{f}": [f"sample.d{d}" for d in range(f, 30, 3)] for f in range(3)}
    for name, documents in lists.items():
        write(f"folds/{name}", "\r\n".join([*documents, "", "no-pairs-" + name]))
    lines = [f" {fold}\t{document} " for fold, own in lists.items() for document in own]
    write(
        "folds.tsv", "\r\n".join(["My folds", "Fold\tDocument", *lines, "\t"]).encode("utf-8-sig")
    )
    a, b = (
        pipeline.evaluate("sample", "sl", "svm", folds=path)[0] for path in ("folds", "folds.tsv")
    )
    assert (len(a.folds), a.auc) == (3, b.auc)
    write("folds/test-3", "sample.d0")
    with pytest.raises(InputError, match=r"test-3:1: .* split the document 'sample\.d0'"):
        pipeline.evaluate("sample", folds="folds")
    write(
        "folds.tsv",
        "\n".join(["fold\tdocument", *lines]).replace("test-", "").replace("0\t", "n/a\t", 1),
    )
    with pytest.raises(InputError, match="Number all of them"):
        pipeline.evaluate("sample", folds="folds.tsv")
    write("folds.tsv", "\n".join(["fold\tdocument", *lines[1:]]))
    with pytest.raises(InputError, match=r"no fold holds sample\.d0"):
        pipeline.evaluate("sample", folds="folds.tsv")


def test_folds_that_part_a_group_get_a_warning():
    xml = (
        SAMPLE.read_text()
        .replace('"sample.d0">', '"sample.d0" origId="7">')
        .replace('"sample.d1">', '"sample.d1" origId="7">')
    )
    pipeline.parse(write("c.xml", xml))
    write("folds.tsv", "document\tfold\n" + "".join(f"sample.d{d}\t{d % 2}\n" for d in range(30)))
    with pytest.warns(InputWarning, match="one group.*: 7"):
        pipeline.evaluate("c", "sl", "svm", folds="folds.tsv")


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        (corpus_xml(*["[A] binds [B]."] * 12), "one class: every row is positive"),
        (corpus_xml(*["[A] binds [B]."] * 12, inside=""), "has no labels"),
        (
            corpus_xml(*(f"[A] binds [B], not [C{n}]." for n in range(4))),
            r"fewer documents or groups \(4\) than folds \(10\)",
        ),
    ],
    ids=range(3),
)
def test_corpora_that_cannot_be_evaluated(xml, message):
    pipeline.parse(write("c.xml", xml))
    with pytest.raises(InputError, match=message):
        pipeline.evaluate("c")


def test_a_solver_that_does_not_converge_says_so(sample):
    with pytest.warns(ConvergenceWarning, match="did not converge in fold 1, 2"):
        assert not pipeline.evaluate("sample", "sl", "svm:max_steps=5")[0].converged


def test_cross_corpus_leaves_out_shared_sentences(sample):
    shared = "[Grb2] associates with  [SOS1] through its two SH3 domains"
    pipeline.parse(write("extra.xml", corpus_xml("[A] activates [B] and not [C].")))
    pipeline.parse(write("test.xml", corpus_xml(shared, "[X] binds [Y] in cells that lack [Z].")))
    with pytest.warns(InputWarning, match="Left out 1 training"):
        [result] = pipeline.evaluate(["sample", "extra"], "sl", "svm:C=1", test="test")
    assert (result.name, result.trained_on, result.left_out_sentences) == (
        "test",
        ["sample", "extra"],
        1,
    )
    pipeline.parse([SAMPLE, "extra.xml"], name="joint")
    rows = pipeline.load("joint").rows
    kept = np.array(rows.sentences) != "sample.d1.s0"
    K, block = (
        pipeline.gram("joint", "sl")[0].load(),
        pipeline.gram("test", "sl", against="joint")[0].load(),
    )
    svc = SVC(kernel="precomputed", class_weight={1: 2}).fit(
        K[np.ix_(kept, kept)], rows.labels[kept]
    )
    np.testing.assert_allclose(result.scores, svc.decision_function(block[:, kept]), atol=1e-2)


def test_the_report_is_self_contained_and_text_stays_text():
    attack = "&lt;script&gt;alert(1)&lt;/script&gt; $\\bad{$"
    pipeline.parse(
        write("c.xml", SAMPLE.read_text().replace('.">', f' {attack}">')), name="a&b $x^$"
    )
    pipeline.evaluate(report="out/report.html")
    page = lxml.html.parse("out/report.html").getroot()
    assert not page.xpath("//script | //link | //a")
    assert all(image.get("src").startswith("data:image/svg") for image in page.iter("img"))
    captions = " ".join(page.xpath("//figcaption/text()"))
    assert all(
        word in captions for word in ("ROC", "Precision", "Weights by fold: bmkl", "spectrum")
    )
    mistakes = page.xpath("//td[@class='prose']")
    assert mistakes
    assert all(
        "<script>alert(1)</script>" in cell.text_content() and cell.xpath("b") for cell in mistakes
    )


REPORT = {
    "svm sl": (51.8, 83),
    "svm st": (27.2, 65.9),
    "svm kbsps": (43.9, 73.9),
    "rbmkl": (31.7, 59.6),
    "abmkl": (35.7, 65.5),
    "bmkl": (54.5, 83.3),
}


def test_aimed_is_at_or_above_erdogans_tables(published):
    results = pipeline.evaluate("aimed", cache=published)
    for result in results:
        assert 100 * result.f1 >= REPORT[result.title][0]
        assert 100 * result.auc >= REPORT[result.title][1]
    assert any(result.f1 >= 0.6 and result.auc >= 0.875 for result in results[3:])


def test_lll_is_at_or_above_erdogans_best(published):
    aucs = [
        [r.auc for r in pipeline.evaluate("lll", seed=seed, cache=published)] for seed in range(5)
    ]
    assert np.mean(aucs, axis=0)[3:].max() >= 0.837
