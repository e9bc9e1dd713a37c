import literal
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from random_parses import corpora, sentences
from scipy import sparse

import pipeline
from pipeline.corpus.records import Dependency
from pipeline.kernels import KERNELS, read_kernel
from pipeline.kernels.engines.features import Vectors
from pipeline.kernels.engines.product import Product
from pipeline.parsing.parses import Parse, Parses

SPECS = [
    "sl",
    "sl:n=2,window=1,reach=1,binary=true,normalize=false",
    "sl:base=lemma,part=global,reach=0",
    "sl:part=local,window=3",
    "st",
    "st:decay=1,normalize=false",
    "kbsps",
    "kbsps:k=1,q_min=2,q_max=3,l=0.5,e=2,d=0,normalize=false",
    "kbsps:combine=max",
    "kbsps:combine=max,strict=ld,k=2,q_max=3,l=1.5,normalize=false",
    "kbsps:strict=e,k=1",
    "kbsps:strict=l",
    "kbsps:strict=led,normalize=false",
    "sst",
    "sst:decay=1,normalize=false",
    "pt",
    "pt:decay=0.7,mu=0.9,normalize=false",
    "spt",
    "spt:q=4,normalize=false",
    "spt:q=1",
    "cosine",
    "edit",
    "apg",
]
every_kernel = pytest.mark.parametrize("kernel", list(map(read_kernel, SPECS)), ids=str)


def assert_close(found, expected, tolerance=1e-5):
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance * np.abs(expected).max())


def test_every_text_kernel_is_tested():
    elsewhere = {"encoder", "linear", "gaussian", "polynomial"}
    assert {spec.partition(":")[0] for spec in SPECS} == KERNELS.keys() - elsewhere


@every_kernel
@given(corpora)
def test_equals_the_literal_version(kernel, parses):
    expected = literal.gram(kernel, parses)
    assert_close(kernel.matrix(Parses.pack(parses)), expected)
    assert_close(kernel.matrix(Parses.pack(parses), dtype=np.float64), expected, 1e-12)


@every_kernel
@given(corpora, corpora)
def test_symmetry_definiteness_order_and_blocks(kernel, a, b):
    n = len(Parses.pack(a))
    joint = kernel.matrix(Parses.pack(a + b))
    assert_close(joint, joint.T, 1e-7)
    if kernel.psd:
        spectrum = np.linalg.eigvalsh(joint.astype(float))
        assert spectrum[0] >= -1e-6 * spectrum[-1]
    swapped = kernel.matrix(Parses.pack(b + a))
    assert_close(np.roll(swapped, (n, n), (0, 1)), joint, 1e-6)
    block = kernel.matrix(Parses.pack(a), Parses.pack(b))
    np.testing.assert_allclose(block, joint[:n, n:], rtol=0, atol=1e-6 * joint.max())


@pytest.mark.parametrize(
    ("reference", "spec"),
    [
        ("sl-jsre", "sl:reach=5,window=1,binary=true,normalize=false"),
        ("sl", "sl"),
        ("kbsps", "kbsps"),
        ("kbsps-max", "kbsps:combine=max,normalize=false"),
        ("kbsps-band", "kbsps:k=1,q_min=2,q_max=3,strict=e,normalize=false"),
        ("st", "st"),
        ("sst", "sst"),
        ("pt", "pt"),
    ],
)
def test_matches_the_reference_matrix(data, reference, spec):
    trees = "trees" in read_kernel(spec).needs
    source = "dialects/CPI-DS1-with-parses.xml" if trees else "corpora/LLL-learning-format.xml"
    pipeline.parse(data / source, name="corpus", parser="corpus")
    expected = np.load(data / "reference" / f"{reference}.npz")
    rows = [pipeline.load("corpus").row_of(pair) for pair in expected["ids"]]
    assert_close(pipeline.gram("corpus", spec)[0].load()[np.ix_(rows, rows)], expected["gram"])


@every_kernel
def test_threads_and_blocks_change_nothing(kernel, sample, monkeypatch):
    with pipeline.jobs(1):
        whole = kernel.matrix(sample.inputs)
    monkeypatch.setattr("pipeline.kernels.kernel.BLOCK_VALUES", 1)
    monkeypatch.setattr("pipeline.kernels.engines.feature_map.BATCH_TOKENS", 100)
    with pipeline.jobs(3):
        np.testing.assert_array_equal(kernel.matrix(sample.inputs), whole)


def test_product_equals_scipy_across_tiles_and_densities():
    rng = np.random.default_rng(0)
    density = np.geomspace(0.9, 0.001, 900)
    a, b = (
        sparse.csr_array(rng.random((n, 900)) * (rng.random((n, 900)) < density))
        for n in (70, 1300)
    )
    rows, columns = (
        Vectors(x.indptr.astype(int), x.indices.astype(np.uint64), x.data) for x in (a, b)
    )
    out = np.empty((40, 1300), np.float32)
    Product(rows, columns, np.float32)(30, out)
    assert_close(out, (a @ b.T).toarray()[30:], 1e-6)
    out = np.empty((1300, 1300), np.float32)
    Product(columns, columns, np.float32)(0, out)
    np.testing.assert_array_equal(out, out.T)


@given(st.lists(sentences(), min_size=1, max_size=4), st.data())
def test_parses_survive_packing_joining_and_selection(parses, data):
    cut = data.draw(st.integers(0, len(parses)))
    joined = Parses.join([Parses.pack(parses[:cut]), Parses.pack(parses[cut:])])
    assert [joined.sentence(n) for n in range(len(parses))] == parses
    chosen = sorted(data.draw(st.sets(st.integers(0, len(joined) - 1), min_size=1)))
    kernel = read_kernel("sl")
    assert_close(
        kernel.matrix(joined.select(np.array(chosen))),
        kernel.matrix(joined)[np.ix_(chosen, chosen)],
    )


def test_too_many_walks_are_refused():
    n = 30
    edges = [Dependency(a, b, "dep") for a in range(n) for b in range(a)]
    same = ["x"] * n
    parse = Parse(
        same, same, same, same, [(0, 1)] * n, [-1] * n, same, edges, [], [[0], [1]], [(0, 1)]
    )
    with pytest.raises(pipeline.InputError, match="limit of 50,000 walks"):
        read_kernel("kbsps:k=1,q_max=12").matrix(Parses.pack([parse]))


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("svm", "no kernel named 'svm'. Choose from: sl, st"),
        ("sl:size=2", "no parameter 'size'. It has: normalize, n, window"),
        ("sl:n=0", "whole number from 1"),
        ("sl:n=1.5", "whole number"),
        ("sl:reach=far", "whole number from 0 to 1e.06 or all"),
        ("sl:binary=maybe", "true or false"),
        ("sl:n", "n=VALUE"),
        ("sl:n=1,n=2", "once"),
        ("st:decay=nan", "number from"),
        ("kbsps:q_min=3", "at most q_max"),
        ("kbsps:strict=x", "letters l, e and d"),
    ],
)
def test_bad_specs_name_the_remedy(spec, message):
    with pytest.raises(pipeline.InputError, match=message):
        read_kernel(spec)


def test_spellings_of_one_kernel_are_one_kernel():
    assert str(read_kernel("kbsps:q_min=0, e=6.0,strict=")) == "kbsps"
    assert str(read_kernel("KBSPS:strict=dl,l=2")) == "kbsps:l=2,strict=ld"
