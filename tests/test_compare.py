"""`compare`, and result tables as files."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import run, write

import pipeline
from pipeline import InputError
from pipeline.corpus.sources import SAMPLE
from pipeline.evaluation.comparison import p_values
from pipeline.evaluation.metrics import Outcomes


def test_the_differences_are_those_of_the_results(sample):
    [a] = pipeline.evaluate("sample", "sl", "svm", save="a")
    [b] = pipeline.evaluate("sample", "mentions", "svm", save="b")
    f1, auc = pipeline.compare("a", "b", table="c.csv")
    assert (f1.difference, auc.difference) == pytest.approx((a.f1 - b.f1, a.auc - b.auc))
    assert 0 < auc.interval[0] < auc.difference < auc.interval[1]
    assert auc.p_value < 0.01
    assert pd.read_csv("c.csv")["p_value"].tolist() == pytest.approx([f1.p_value, auc.p_value])
    assert [(c.difference, c.p_value) for c in pipeline.compare("a", "a")] == [(0, 1), (0, 1)]
    assert "svm sl against svm mentions" in run("compare", "a", "b").stdout


def test_typed_runs_are_read_back_whole(sample):
    results = pipeline.evaluate("sample", ["sl", "st"], "svm", labels="types", splits=3, save="a")
    found = [c.value_a for c in pipeline.compare("a", "a") if c.measure == "f1"]
    assert found == pytest.approx([result.f1 for result in results])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [('"sample.d3', '"other.d3', "different rows"), (" e1=", ' type="neg" e1=', "label the row")],
)
def test_runs_on_other_rows_or_labels_are_refused(sample, old, new, message):
    count = -1 if "d3" in old else 1
    pipeline.parse(write("other.xml", SAMPLE.read_text().replace(old, new, count)))
    for name in ("sample", "other"):
        pipeline.evaluate(name, "sl", "svm:C=1", splits=2, save=name)
    with pytest.raises(InputError, match=message):
        pipeline.compare("sample", "other")
    with pytest.raises(InputError, match="evaluate --save"):
        pipeline.compare("sample", "absent")


def test_systems_that_differ_by_noise_are_rejected_at_the_nominal_rate(monkeypatch):
    """The noise is shared within a document, which a test over single rows would overlook."""
    monkeypatch.setattr("pipeline.evaluation.comparison.PERMUTATIONS", 200)
    rng = np.random.default_rng(0)
    documents = np.repeat(np.arange(40), 5)
    folds, groups = documents % 2 + 1, documents.tolist()
    found = []
    for _ in range(300):
        y = rng.random(200) < 0.3
        a, b = (
            Outcomes(
                y * (1 + rng.normal(size=40)[documents]) + rng.normal(size=200) / 2 - 0.5, y, y * 1
            )
            for _ in range(2)
        )
        found.append(p_values(a, b, folds, folds, groups, int(rng.integers(10**6))))
    np.testing.assert_allclose(np.mean(np.array(found) <= 0.05, axis=0), 0.05, atol=0.03)


def test_tables_as_csv_latex_and_in_a_notebook():
    pipeline.parse(SAMPLE, name="=a_b&c")
    results = pipeline.evaluate(
        kernels="kbsps:q_max=1|2", methods="svm:C=1", splits=2, table="t.csv"
    )
    [line] = pd.read_csv("t.csv").to_dict("records")
    assert (line["name"], line["f1"]) == ("'=a_b&c", pytest.approx(results[0].f1))
    pipeline.evaluate(kernels="kbsps:q_max=1|2", methods="svm:C=1", splits=2, table="t.tex")
    assert r"{=a\_b\&c} & {svm:C=1 kbsps:q\_max=1\textbar{}2}" in Path("t.tex").read_text()
    assert results.to_frame()["auc"].tolist() == [results[0].auc]
    assert "=a_b&amp;c, 2 folds" in results._repr_html_()
