import gzip
import tracemalloc
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import cosine_similarity, linear_kernel, polynomial_kernel, rbf_kernel
from support import write
from typer.testing import CliRunner

import pipeline
from pipeline import InputError
from pipeline.cache.rows import Rows
from pipeline.cli import app
from pipeline.data.fold_files import read_folds, write_folds
from pipeline.data.row_files import read_user_rows, write_user_rows
from pipeline.tables.reading import Layout, read_table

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
    "empty first column": "," + CLEAN.replace("\ns", "\n,s"),
    "typeset numbers": CLEAN.replace("-", "−").replace("1000", "1\u00a0000"),
    "labels in mixed case": CLEAN.replace("s3,ALL", "s3,all"),
    "gzipped": gzip.compress(CLEAN.encode()),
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
    assert stored(AS_SAVED[form]) == EXPECTED


def test_samples_in_columns_and_a_blank_corner():
    turned = "\n".join(
        map(",".join, zip(*(line.split(",") for line in CLEAN.split()), strict=True))
    )
    assert stored("A title\n" + turned, transposed=True) == EXPECTED
    assert stored(turned.removeprefix("sample,"), transposed=True) == EXPECTED
    described = "".join(line.replace(",", ",note,", 1) for line in turned.splitlines(True))
    assert stored(described, transposed=True, ignore="note") == EXPECTED
    with pytest.raises(InputError, match=r"t\.csv:4, cell 3: 'b' is 'x'"):
        stored(turned.replace("1000", "x"), transposed=True)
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
        (CLEAN.replace("1000", '"0,5"'), "'1.5' and '0,5' use two marks"),
        (CLEAN.replace("1000", "1_000"), "'1_000', not a number"),
        ("sample,class,a\nx,s1,1,5\nx,s2,0,5\n", "the header is one cell short"),
    ],
    ids=range(17),
)
def test_a_bad_table_names_the_place(content, message, cache):
    with pytest.raises(InputError, match=message):
        stored(content, id="sample")
    assert not cache.exists()


@pytest.mark.parametrize("odd", ["1", "+.5", "007", "5."])
def test_numbers_are_rounded_as_python_rounds_them(odd):
    rng = np.random.default_rng(0)
    values = rng.normal(size=500) * 10.0 ** rng.integers(-300, 300, 500)
    cells = [odd, "1" * 30, *(f"{x:.{n % 25}e}" for n, x in enumerate(values))]
    found = stored("class,a\n" + "".join(f",{cell}\n" for cell in cells))[3]
    assert found == [[float(cell)] for cell in cells]


def test_the_decimal_mark_holds_for_a_whole_long_file():
    lines = ["class;a", *["1;1,500", "0;2,250"] * 12_000]
    assert stored("\n".join([*lines, "1;0,5"]))[3][0] == [1.5]
    with pytest.raises(InputError, match=r"t\.csv:24002, cell 2: 'a' is 'x'"):
        stored("\n".join([*lines, "1;x"]))


@pytest.mark.filterwarnings("ignore:.*only numbers the rows")
def test_row_names_as_pandas_and_r_save_them():
    expected = ["s1", "s2", "s3"], [-1, 1, 1], ["G1"], [[0.2], [0.1], [0.3]]
    by_pandas = ",sample,class,G1\n0,s1,normal,0.2\n1,s2,tumour,0.1\n2,s3,tumour,0.3\n"
    by_r = '"class"\t"G1"\n"s1"\t"normal"\t0.2\n"s2"\t"tumour"\t0.1\n"s3"\t"tumour"\t0.3\n'
    assert stored(by_pandas, id="sample") == stored(by_pandas) == stored(by_r) == expected
    assert stored("Unnamed: 0" + by_pandas) == stored("X" + by_pandas) == expected


def sorted_noise(**columns):
    values = np.random.default_rng(0).normal(size=(20, 2))
    return pd.DataFrame(
        {**columns, "class": [0] * 10 + [1] * 10, "ID1": values[:, 0], "NO": values[:, 1]}
    )


IDENTIFIERS = {
    "id": np.arange(20) ** 2,
    "Sample": np.arange(20) / 10 + 1,
    "PatientID": np.arange(20)[::-1] ** 2,
    "sample_no": np.arange(20) ** 2 % 97,
    "run_id": np.arange(20) // 10,
    "Unnamed: 0": np.arange(20) % 10,
    "laufende Nummer": np.arange(20) + 1001,
    "filtered": np.arange(20) * 3 // 2,
    "shuffled": np.random.default_rng(0).permutation(20),
    "tube": np.arange(20) ** 3 + 70_000,
}


@pytest.mark.filterwarnings("ignore:.*only numbers the rows")
@pytest.mark.parametrize("column", IDENTIFIERS)
def test_ids_and_row_numbers_are_never_features(column):
    frame = sorted_noise(**{column: IDENTIFIERS[column]})
    frame.to_csv("t.csv", index=False)
    frame.T.to_csv("turned.csv")
    for source, transposed in (("t.csv", False), (frame, False), ("turned.csv", True)):
        if transposed and column == "tube":  # it is no longer the first column
            continue
        pipeline.table(source, "class", name="t", transposed=transposed, replace=True)
        assert pipeline.load("t").inputs.names == ["ID1", "NO"]
    pipeline.table("t.csv", "class", keep=column, replace=True)
    assert pipeline.load("t").inputs.names == [column, "ID1", "NO"]


def test_measurements_that_resemble_row_numbers_stay():
    rng = np.random.default_rng(0)
    ranks = {f"rank{n}": rng.permutation(20) for n in range(6)}
    frame = sorted_noise(dose=np.arange(20) // 2, **ranks)
    assert pipeline.table(frame, "class").left_out == []
    few = pd.DataFrame({"x": [1, 2, 3, 4, 11, 12, 13, 14], "class": [0] * 4 + [1] * 4})
    assert pipeline.table(few, "class", name="few").features == 1


def test_a_column_that_is_left_out_for_its_values_gets_a_warning():
    with pytest.warns(pipeline.InputWarning, match=r"'day' only numbers the rows.*--keep"):
        pipeline.table(sorted_noise(day=np.arange(20)), "class")


def test_a_patient_with_several_samples_is_a_group():
    result = pipeline.table(sorted_noise(patient=np.arange(20) // 4), "class")
    assert (result.group, result.documents, result.features) == ("patient", 5, 2)


@pytest.mark.parametrize(
    ("labels", "positive", "signs"),
    [
        ("1 2 2", "1", [1, -1, -1]),
        ("case control control", "case", [1, -1, -1]),
        ("cancer Healthy healthy", "cancer", [1, -1, -1]),
        ("cancer non-cancer cancer", "cancer", [1, -1, 1]),
        ("trait\u00e9 traite\u0301 autre", "trait\u00e9", [1, 1, -1]),
        ("FALSE true 1.0", "true", [-1, 1, 1]),
        ("2 2.0 0", "2", [1, 1, -1]),
    ],
)
def test_the_output_names_the_positive_class(labels, positive, signs):
    lines = [f"{label},{number}" for number, label in enumerate(labels.split(), 1)]
    write("t.csv", "\n".join(["class,G1", *lines]))
    printed = CliRunner().invoke(app, ["table", "t.csv", "--label=class"]).stdout
    assert f"{signs.count(1)} positive ({positive}), 1 feature" in printed
    assert pipeline.load("t").rows.labels.tolist() == signs


def test_a_column_of_text_is_named_and_can_be_left_out():
    content = "sample,class,G1,Remarks\ns1,normal,0.5,checked\ns2,tumour,0.1,checked\n"
    with pytest.raises(InputError, match="--ignore 'Remarks'"):
        stored(content)
    printed = (
        CliRunner().invoke(app, ["table", "t.csv", "--label=class", "--ignore=Remarks"]).stdout
    )
    assert printed == "t: 2 samples, 1 positive (tumour), 1 feature; left out Remarks\n"
    with pytest.raises(InputError, match="no column 'Remark'"):
        stored(content, ignore="Remark")


def test_a_data_frame_is_read_as_its_file_is():
    frame = pd.read_csv(write("t.csv", CLEAN))
    by_id = frame.set_index("sample")
    for given, transposed in ((frame, False), (by_id, False), (by_id.T, True)):
        samples = read_table(given, Layout("class", transposed=transposed))
        assert (samples.ids, samples.labels) == (["s1", "s2", "s3"], ["ALL", "AML", "ALL"])
        assert (samples.table.names, samples.table.values.tolist()) == (["a", "b", "c"], VALUES)
    with pytest.raises(InputError, match="row 1: 'b' is missing"):
        pipeline.table(frame.replace(1000, np.nan), "class")
    with pytest.raises(InputError, match="'day' is '2020-01-01 00:00:00', not a number"):
        pipeline.table(frame.assign(day=pd.Timestamp("2020-01-01")), "class")
    with pytest.raises(InputError, match="not a ndarray"):
        pipeline.table(np.zeros((3, 3)), "class")


def test_another_file_takes_a_name_only_if_told_to():
    pipeline.table(write("a/t.csv", CLEAN), "class")
    other = write("b/t.csv", CLEAN.replace("30", "31"))
    with pytest.raises(InputError, match="--replace"):
        pipeline.table(other, "class")
    assert not pipeline.table(other, "class", replace=True).cached
    assert pipeline.load("t").inputs.values[0, 2] == 31


def test_a_layout_of_the_first_model_format_still_reads_its_features():
    old = {"label": "y", "id": None, "group": None, "transposed": False, "decimal": None}
    samples = read_table(
        write("t.csv", "b,id,text\n1,7,x\n2,8,y\n"), msgspec.convert(old, Layout), ["id", "b"]
    )
    assert (samples.ids, samples.table.values.tolist()) == (["1", "2"], [[7, 1], [8, 2]])


def test_reading_takes_little_more_memory_than_the_numbers():
    values = np.random.default_rng(0).normal(size=(200, 2000)).round(4)
    line = ",".join(["class", *(f"g{n}" for n in range(1, 2000))])
    np.savetxt("t.csv", values, "%.4f", ",", header=line, comments="")
    tracemalloc.start()
    samples = read_table(Path("t.csv"), Layout("class"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_array_equal(samples.table.values, values[:, 1:])
    assert peak < 2.5 * values.nbytes


@pytest.mark.parametrize("delimiter", "\t,;")
def test_rows_and_folds_files_are_read_back_under_any_delimiter(delimiter):
    ids = ["=1+1", "b b", "-c"]
    rows = Rows(ids, ids, np.array([1, -1, 0]), ids, ["", "", ""], [("", "")] * 3)
    write_user_rows(Path("rows.tsv"), rows)
    write_folds(Path("folds.tsv"), rows, np.array([2, 1, 2]))
    for path in (Path("rows.tsv"), Path("folds.tsv")):
        assert "\n'=1+1" in path.read_text()
        path.write_text("Saved again\n" + path.read_text().replace("\t", delimiter))
    write("folds.tsv", Path("folds.tsv").read_text().replace("b b", "b\u00a0b"))
    found = read_user_rows(Path("rows.tsv"))
    assert (found.ids, found.documents, found.labels.tolist()) == (ids, ids, [1, -1, 0])
    assert read_folds(Path("folds.tsv"), rows).tolist() == [2, 1, 2]


@pytest.fixture
def frames():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(60, 4)), columns=list("abcd"))
    frame["y"] = np.where(frame.a + frame.b > 0, "sick", "healthy")
    train, test = frame[:45], frame[45:]
    train.to_csv("train.csv")
    test.assign(extra=1).iloc[:, ::-1].to_csv("test.csv")
    assert pipeline.table("train.csv", "y").pairs == 45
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
    with pytest.raises(InputError, match="needs sentences"):
        pipeline.gram("train", "sl")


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
    assert pipeline.evaluate("train")[0].kernels == ["linear:normalize=false,center=true"]
    assert np.load(pipeline.export("train", "linear", format="npz", out="k.npz")[0])[
        "K_linear"
    ].shape == (45, 45)
