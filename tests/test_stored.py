"""What each format version stored must open, whole. Never regenerate a folder: add one."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pipeline


@pytest.mark.parametrize(
    "folder", sorted(Path(__file__).with_name("stored").iterdir()), ids=lambda p: p.name
)
def test_a_stored_cache_and_model_still_work(folder):
    shutil.copytree(folder, ".", dirs_exist_ok=True)
    assert {stored.state for stored in pipeline.verify_cache()} == {"ok"}
    assert pipeline.parse("corpus.xml", parser="corpus")[0].cached
    for made in pipeline.gram("corpus", ["kbsps", "sst"]):
        assert made.cached
        again = pipeline.gram("corpus", made.kernel, dtype="float64")[0].load()
        np.testing.assert_allclose(made.load(), again, atol=1e-6)
    pipeline.predict("model.zip", "corpus.xml", out="again.tsv")
    then, now = (pd.read_csv(name, sep="\t") for name in ("scores.tsv", "again.tsv"))
    pd.testing.assert_frame_equal(now, then, atol=1e-5)
