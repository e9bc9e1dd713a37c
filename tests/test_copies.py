"""A table's sample is recognised wherever it comes again, and equal answers are not one sample."""

import numpy as np
import pandas as pd
import pytest

import pipeline
from pipeline.data.copies import row_fingerprints


def frame_of(values):
    frame = pd.DataFrame(values).add_prefix("g")
    frame["sample"] = [f"s{number}" for number in range(len(frame))]
    frame["class"] = np.arange(len(frame)) % 2
    return frame


MEASURED = frame_of(np.random.default_rng(0).normal(size=(60, 30)))
ANSWERS = frame_of(np.random.default_rng(0).integers(2, size=(300, 11)))


@pytest.mark.parametrize(
    ("training", "tested"),
    [
        (MEASURED, MEASURED[:20].assign(extra=0.5)),
        (MEASURED, MEASURED[:20].round(14).drop(columns="sample")),
        (MEASURED, MEASURED[:20].round(2)),
        (ANSWERS, ANSWERS[:20]),
    ],
    ids=["another column", "fewer digits", "rounded", "coarse only among many samples"],
)
def test_copies_are_found_in_another_table(training, tested):
    pipeline.table(training, "class", name="training")
    pipeline.table(tested, "class", name="tested")
    first, second = row_fingerprints([pipeline.load("training"), pipeline.load("tested")])
    assert np.flatnonzero(np.isin(first, second)).tolist() == list(range(20))


def test_an_id_alone_makes_no_copy():
    pipeline.table(MEASURED[:30], "class", name="first")
    pipeline.table(
        MEASURED[30:].assign(sample=MEASURED["sample"][:30].values), "class", name="next"
    )
    first, second = row_fingerprints([pipeline.load("first"), pipeline.load("next")])
    assert not np.isin(first, second).any()


def test_an_export_trains_on_samples_that_are_equal_by_chance():
    pipeline.table(ANSWERS[["g0", "g1", "sample", "class"]][:40], "class")
    files = pipeline.export("table", "linear", format="libsvm", out="svm", splits=4)
    sizes = [len(file.read_text().splitlines()) for file in files if file.suffix == ".train"]
    assert sizes == [30] * 4


def test_a_tested_sample_with_another_column_is_not_trained_on():
    pipeline.table(MEASURED, "class", name="training")
    pipeline.table(MEASURED[:20].assign(extra=0.5), "class", name="tested")
    with pytest.warns(pipeline.InputWarning, match="Left out 20 training samples"):
        pipeline.evaluate("training", test="tested")
    with pytest.raises(pipeline.InputError, match="has the column 'extra'"):
        pipeline.evaluate("training", helpers="tested")
