import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import cosine_similarity, linear_kernel, polynomial_kernel, rbf_kernel
from support import run, run_json, write

import pipeline
from pipeline import InputError

CLEAN = "sample,class,a,b,c\ns1,ALL,1.5,-2,30\ns2,AML,0.25,1000,0\ns3,ALL,2,3,-4.75\n"
VALUES = [[1.5, -2, 30], [0.25, 1000, 0], [2, 3, -4.75]]
AS_SAVED = {
    "clean": CLEAN,
    "capitals": CLEAN.replace("sample,class", "Sample,CLASS"),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "byte-order mark and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n,,,,\n"),
    "titles": "Leukaemia, 1999; two classes\nExported:,today,,,\n\n" + CLEAN,
    "spaces and quotes": CLEAN.replace(",", " , ").replace("ALL ", '"ALL"'),
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
}


def stored(content, **options):
    pipeline.table(write("t.csv", content), "class", **options)
    dataset = pipeline.load("t")
    return (
        dataset.rows.ids,
        dataset.rows.labels.tolist(),
        dataset.inputs.names,
        dataset.inputs.values.tolist(),
    )


EXPECTED = ["s1", "s2", "s3"], [-1, 1, -1], ["a", "b", "c"], VALUES


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_table_as_people_save_it(form):
    assert stored(AS_SAVED[form], id="sample") == EXPECTED


def test_samples_in_columns_and_a_blank_corner():
    turned = "\n".join(
        map(",".join, zip(*(line.split(",") for line in CLEAN.split()), strict=True))
    )
    assert stored("A title\n" + turned, transposed=True) == EXPECTED
    assert stored(CLEAN.removeprefix("sample")) == EXPECTED
    assert stored(CLEAN, id="sample", positive="ALL")[1] == [1, -1, 1]


def test_a_mark_that_may_group_thousands_is_asked_about():
    content = 'class,a\n1,"1,500"\n0,12\n'
    with pytest.raises(InputError, match="decimals or thousands"):
        stored(content)
    assert [stored(content, decimal=mark)[3] for mark in ".,"] == [[[1500], [12]], [[1.5], [12]]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("1000", ""), "t.csv:3, cell 4: 'b' is missing"),
        ("Title\n\n" + CLEAN.replace("30", "NA"), "t.csv:4, cell 5: 'c' is 'NA', not a number"),
        (CLEAN.replace("30", "inf"), "'inf', not a number"),
        (CLEAN.replace(",-4.75", ""), "t.csv:4, cell 5: 'c' is missing"),
        (CLEAN.replace("-4.75", "-4,75"), "these values have no name"),
        (CLEAN.replace(",c\n", ",a\n"), "the name 'a' repeats"),
        (CLEAN.replace("s3", "s1"), "t.csv:4, cell 1 is 's1'. Give each sample its own id"),
        (CLEAN.replace("class", "kind"), "no column 'class'"),
        (CLEAN.replace("s3,ALL", "s3,CML"), "3 labels"),
        (CLEAN.replace("AML", "ALL"), "--positive"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ("", "no columns"),
        (CLEAN + "Total,,3.75,1001,25.25", "t.csv:5, cell 1: 'Total' is no sample"),
        (CLEAN.replace("1000", '"1,000.5"'), "two marks"),
    ],
    ids=range(14),
)
def test_a_bad_table_names_the_place(content, message, cache):
    with pytest.raises(InputError, match=message):
        stored(content, id="sample")
    assert not cache.exists()


@pytest.fixture
def frames():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(60, 4)), columns=list("abcd"))
    frame["y"] = np.where(frame.a + frame.b > 0, "sick", "healthy")
    train, test = frame[:45], frame[45:]
    train.to_csv("train.csv")
    test.assign(extra=1).iloc[:, ::-1].to_csv("test.csv")
    assert run_json("table", "train.csv", "--label", "y")[0]["pairs"] == 45
    pipeline.table("test.csv", "y")
    return train[list("abcd")].to_numpy(), test[list("abcd")].to_numpy()


def test_kernels_equal_scikit_learns_with_columns_matched_by_name(frames):
    train, test = frames
    for spec, expected in {
        "linear": cosine_similarity(test, train),
        "linear:normalize=false": linear_kernel(test, train),
        "gaussian:theta=5": rbf_kernel(test, train, gamma=0.2),
        "polynomial:degree=3,normalize=false": polynomial_kernel(test, train, 3, gamma=1),
    }.items():
        [made] = pipeline.gram("test", spec, against="train", dtype="float64")
        np.testing.assert_allclose(made.load(), expected, atol=1e-12)
    with pytest.raises(InputError, match=r"lacks 1 of the training columns, such as \['extra'\]"):
        pipeline.gram("train", "linear", against="test")
    assert "Give theta" in run("gram", "train", "--kernel=gaussian").stderr
    assert "needs sentences" in run("gram", "train", "--kernel=sl").stderr


@pytest.mark.parametrize("method", ["svm", "bayes:shrinkage=multiple,likelihood=svm"])
def test_every_verb_takes_a_table(frames, method):
    [tested] = pipeline.evaluate("train", "gaussian:theta=8", method, test="test", report="r.html")
    assert tested.auc > 0.9
    pipeline.train("train", "gaussian:theta=8", method, out="model")
    pd.read_csv("test.csv").drop(columns="y").rename(columns={"Unnamed: 0": ""}).to_csv(
        "new.csv", index=False
    )
    pipeline.predict("model", "new.csv", out="scores.tsv")
    scores = pd.read_csv("scores.tsv", sep="\t")
    assert scores.id.tolist() == list(range(45, 60))
    np.testing.assert_allclose(scores.score, tested.scores, atol=1e-4)
    assert pipeline.evaluate("train")[0].kernels == ["linear"]
    assert np.load(pipeline.export("train", "linear", format="npz", out="k.npz")[0])[
        "K_linear"
    ].shape == (45, 45)
