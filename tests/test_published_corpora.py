import numpy as np
import pytest

import pipeline

TOTALS = {
    "aimed": (225, 1955, 5834, 1000),
    "bioinfer": (836, 1100, 9666, 2534),
    "hprd50": (43, 145, 433, 163),
    "iepa": (200, 486, 817, 335),
    "lll": (45, 77, 330, 164),
}
KERNELS = ["sl", "st", "kbsps"]


@pytest.mark.parametrize("parser", ["builtin", "corpus"])
def test_totals(data, published, cache, parser):
    folder = published if parser == "builtin" else cache
    results = pipeline.parse(sorted((data / "corpora").iterdir()), parser=parser, cache=folder)
    assert {r.name: (r.documents, r.sentences, r.pairs, r.positives) for r in results} == TOTALS
    assert not any(result.skipped for result in results)


@pytest.mark.parametrize("name", TOTALS)
def test_every_pair_has_features_under_every_kernel(published, name):
    for made in pipeline.gram(name, KERNELS, cache=published):
        matrix = made.load()
        assert len(matrix) == TOTALS[name][2]
        np.testing.assert_allclose(matrix.diagonal(), 1, atol=1e-5)
        np.testing.assert_array_equal(matrix[:200], matrix[:, :200].T)
    if name != "aimed":
        pipeline.remove_from_cache(name, kernels=KERNELS, cache=published)


def test_two_dialects_of_lll_give_the_same_values(data, published):
    pipeline.parse(
        [data / "dialects" / f"LLL-{part}.xml" for part in ("train", "test")], name="two"
    )
    order = [
        pipeline.load("two").row_of(pair) for pair in pipeline.load("lll", cache=published).rows.ids
    ]
    both = pipeline.gram("lll", KERNELS, cache=published), pipeline.gram("two", KERNELS)
    for one, two in zip(*both, strict=True):
        np.testing.assert_allclose(two.load()[np.ix_(order, order)], one.load(), atol=1e-6)
