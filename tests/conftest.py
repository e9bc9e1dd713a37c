import os
from pathlib import Path

import pytest
from hypothesis import settings

import pipeline
from pipeline.corpus.sources import SAMPLE

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public corpora, treebanks and reference matrices."""
    if not os.environ.get("PIPELINE_TEST_DATA"):
        pytest.skip("PIPELINE_TEST_DATA is unset, so there is no public data to test on")
    return Path(os.environ["PIPELINE_TEST_DATA"]).resolve()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch, data_variable):
    """Every test starts in an empty folder, with an empty cache."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PIPELINE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def data_variable():
    if os.environ.get("PIPELINE_TEST_DATA"):
        os.environ["PIPELINE_TEST_DATA"] = os.path.abspath(os.environ["PIPELINE_TEST_DATA"])


@pytest.fixture
def sample():
    pipeline.parse(SAMPLE)
    return pipeline.load("sample")


@pytest.fixture(scope="session")
def published(data, tmp_path_factory):
    """A cache with the five corpora under the builtin parser. Tests share its matrices."""
    folder = tmp_path_factory.mktemp("published")
    pipeline.parse(sorted((data / "corpora").iterdir()), cache=folder)
    return folder
