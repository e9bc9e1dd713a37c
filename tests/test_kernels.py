import pickle

import literal
import numpy as np
import pytest
from hypothesis import given, note, settings
from hypothesis import strategies as st
from marked_sentences import marked_sentence
from random_parses import corpora, sentences
from scipy import sparse
from support import blas_threads
from threadpoolctl import threadpool_limits

import pipeline
from pipeline.corpus.records import Dependency
from pipeline.kernels import KERNELS, read_kernel, restore_kernel
from pipeline.kernels.encoder import REFERENCE
from pipeline.kernels.engines.features import Vectors
from pipeline.kernels.engines.keys import KeyNumbers
from pipeline.kernels.engines.product import Product
from pipeline.kernels.storing import NoStore
from pipeline.parsing.builtin import BuiltinParser
from pipeline.parsing.parses import Parses
from pipeline.tables.table import Table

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
    "apg:normalize=false,typed=true",
    "sl:typed=true",
    "mentions",
    "subword",
    "subword:n=2,reach=1,decay=0.9,normalize=false",
]
TEXT_KERNELS = list(map(read_kernel, SPECS))
EXPLICIT = [kernel for kernel in TEXT_KERNELS if kernel.explicit]
# The sums of the keys of the encoder's reference pairs, as each kernel's first release computed them.
CHECKSUMS = {
    "sl": 16613641771567981843,
    "st": 7624012135481264543,
    "kbsps": 6758361034031537874,
    "spt": 12423079850069106121,
    "cosine": 13461603730648103082,
    "apg": 5043404950588815315,
    "cues": 1255691028852038966,
    "subword": 17786210898157227248,
}


def assert_close(found, expected, tolerance=1e-5):
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance * np.abs(expected).max())


@pytest.fixture(scope="module")
def parses():
    """Some 200 pairs in real parses, whose mentions have one of two types."""
    stored = Parses.load(REFERENCE)
    typed = []
    for parse in map(stored.sentence, range(len(stored.columns.token_starts) - 1)):
        names = [parse.words[tokens[0]] for tokens in parse.mentions]
        types = ["AB"[len(name) % 2] for name in names]
        typed.append(parse._replace(mention_names=names, mention_types=types))
    return Parses.pack(typed)


def test_every_text_kernel_is_tested():
    elsewhere = {"cues", "encoder", "linear", "gaussian", "polynomial"}
    assert {kernel.name for kernel in TEXT_KERNELS} == KERNELS.built_in.keys() - elsewhere


@given(corpora)
def test_equals_the_literal_version(corpus):
    packed = Parses.pack(corpus)
    for kernel in TEXT_KERNELS:
        note(kernel)
        expected = literal.gram(kernel, corpus)
        with pipeline.jobs(1):
            assert_close(kernel.matrix(packed), expected)
            assert_close(kernel.matrix(packed, dtype=np.float64), expected, 1e-12)


@settings(max_examples=15)
@given(corpora, corpora)
def test_symmetry_definiteness_order_and_blocks(a, b):
    rows, columns, both, swapped = map(Parses.pack, (a, b, a + b, b + a))
    n = len(rows)
    for kernel in TEXT_KERNELS:
        note(kernel)
        with pipeline.jobs(1):
            joint = kernel.matrix(both)
            swapped_joint = kernel.matrix(swapped)
            block = kernel.matrix(rows, columns)
        assert_close(joint, joint.T, 1e-7)
        if kernel.psd:
            spectrum = np.linalg.eigvalsh(joint.astype(float))
            assert spectrum[0] >= -1e-6 * spectrum[-1]
        assert_close(np.roll(swapped_joint, (n, n), (0, 1)), joint, 1e-6)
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


@pytest.mark.parametrize("kernel", TEXT_KERNELS, ids=str)
def test_threads_and_blocks_change_nothing(kernel, parses, monkeypatch):
    with pipeline.jobs(1):
        whole = kernel.matrix(parses)
    monkeypatch.setattr("pipeline.kernels.kernel.BLOCK_VALUES", 1)
    monkeypatch.setattr("pipeline.kernels.engines.explicit.BATCH_TOKENS", 100)
    monkeypatch.setattr("pipeline.kernels.apg.RUN_COST", 2000)
    with pipeline.jobs(3):
        np.testing.assert_array_equal(kernel.matrix(parses), whole)


def test_subword_reads_any_alphabet_but_no_sequence():
    sentence = marked_sentence(f"[MDM2] binds Ωmégas and {'ACGT' * 11} of [p53].")
    kernel = read_kernel("subword:n=7,reach=9,decay=1,normalize=false")
    found = kernel.explain(BuiltinParser().parse([sentence]), 0)
    assert found == {"<binds>": 1, "<ωmégas": 1, "ωmégas>": 1}


def test_blocks_that_are_not_read_to_the_end_leave_blas_alone(parses, monkeypatch):
    monkeypatch.setattr("pipeline.kernels.kernel.BLOCK_VALUES", 1)
    kernel = read_kernel("sl")
    prepared = kernel.prepare(parses)
    fill = kernel.compare(prepared, prepared, np.float32)
    with threadpool_limits(2, "blas"), pipeline.jobs(2):
        blocks = kernel.blocks(fill, (len(parses), len(parses)), np.float32, range(0, 1, 64))
        next(blocks)
        assert blas_threads() == {2}


@pytest.mark.parametrize("kernel", EXPLICIT, ids=str)
def test_features_projections_and_names_agree_with_the_matrix(kernel, parses):
    vectors = Vectors.join(kernel.feature_runs(parses))
    keys, columns = np.unique(vectors.keys, return_inverse=True)
    features = sparse.csr_array((vectors.values, columns, vectors.starts))
    assert_close(kernel.matrix(parses), (features @ features.T).toarray())

    weights = np.random.default_rng(0).standard_normal((len(keys), 3))
    projected = kernel.projector(keys[::2], weights[::2])(parses)
    assert_close(projected, features[:, ::2] @ weights[::2], 1e-12)
    assert not kernel.projector(keys[:0], weights[:0])(parses).any()

    _, names = kernel.named_features(parses)
    assert names.keys() == set(keys.tolist())
    if kernel.name != "kbsps":  # which explains by whole walks
        row = vectors.part(7, 8)
        named = zip(map(names.get, row.keys.tolist()), row.values, strict=True)
        assert kernel.explain(parses, 7) == dict(named)


def test_feature_keys_are_those_that_saved_models_hold(parses):
    for spec, checksum in CHECKSUMS.items():
        keys = Vectors.join(read_kernel(spec).feature_runs(parses)).keys
        assert int(keys.sum()) == checksum, spec


def test_apg_names_its_features(parses):
    features = read_kernel("apg:normalize=false").explain(parses, 0)  # MDM2 binds the ... of p53
    assert features["between:FIRST … between:binds"] == 0.9
    assert features["path:binds … path:FIRST"] == pytest.approx(0.81)


def test_a_kernel_without_features_says_so(parses):
    for spec in ("sst", "kbsps:combine=max"):
        with pytest.raises(pipeline.InputError, match="no sparse features"):
            read_kernel(spec).feature_runs(parses)


def test_parses_without_mention_names_are_refused_by_kernels_that_need_them():
    for spec in ("mentions", "sl:typed=true"):
        with pytest.raises(pipeline.InputError, match="Run `parse`"):
            read_kernel(spec).matrix(Parses.load(REFERENCE))


def test_mentions_tells_how_two_names_are_alike(parses):
    for names, likeness in (
        (["IL-2", "il2"], "same"),
        (["IL-2", "IL-2 receptor"], "nested"),
        (["tumor necrosis factor", "TNF"], "initials"),
        (["cyclin A", "cyclin B"], "overlap"),
        (["MDM2", "p53"], "different"),
    ):
        packed = Parses.pack([parses.sentence(0)._replace(mention_names=names)])
        assert f"names are: {likeness}" in read_kernel("mentions").explain(packed, 0)


def test_key_numbers_equal_a_dict():
    rng = np.random.default_rng(0)
    pool = rng.integers(0, 2**64, 100_000, np.uint64)
    pool[:50] = np.arange(50) << 40  # these all want one slot
    numbering, expected = KeyNumbers(), {}
    assert numbering.find(pool[:3]).tolist() == [-1] * 3
    for size in (0, 1, 100, 150_000):
        keys = rng.choice(pool[: size + 1], size)
        numbers = [expected.setdefault(key, len(expected)) for key in keys.tolist()]
        assert numbering.add(keys).tolist() == numbers
    assert numbering.keys.tolist() == list(expected)
    assert numbering.find(pool).tolist() == [expected.get(key, -1) for key in pool.tolist()]


def as_vectors(matrix):
    return Vectors(matrix.indptr.astype(int), matrix.indices.astype(np.uint64), matrix.data)


def test_product_equals_scipy_across_tiles_and_densities():
    rng = np.random.default_rng(0)
    density = np.geomspace(0.9, 0.001, 900)
    a, b = (
        sparse.csr_array(rng.random((n, 900)) * (rng.random((n, 900)) < density))
        for n in (170, 1300)
    )
    product = Product(as_vectors(b), np.float32)
    out = np.empty((140, 1300), np.float32)
    product(as_vectors(a))(30, out)
    assert_close(out, (a @ b.T).toarray()[30:], 1e-6)
    out = np.empty((1300, 1300), np.float32)
    product(as_vectors(b))(0, out)
    np.testing.assert_array_equal(out, out.T)


@pytest.mark.parametrize("size", [1, 1e-60])
def test_product_normalises_long_streaks_of_equal_values(size):
    values = np.zeros((30_000, 3))
    values[:, 0] = np.random.default_rng(0).uniform(1, 1.1, len(values))
    values[900:1700, 1] = 2  # rare enough for a list, and across two parts
    values[-1, 2] = 3
    vectors = as_vectors(sparse.csr_array(values * size))
    out = np.empty((9, len(values)), np.float32)
    Product(vectors, np.float32, normalize=True)(vectors)(896, out)
    values /= np.linalg.norm(values, axis=1, keepdims=True)
    assert_close(out, values[896:905] @ values.T, 1e-6)


def test_center_subtracts_the_means_of_the_training_table():
    rng = np.random.default_rng(0)
    values, new = rng.standard_normal((20, 2)) + 1e6, rng.standard_normal((5, 2)) + 1e6
    training = Table(["a", "b", "date"], np.column_stack((values, np.full(20, 1e18 / 3))))
    test = Table(["date", "b", "a"], np.column_stack((np.full(5, 1e18 / 3), new[:, ::-1])))
    products = (new - values.mean(0)) @ (values - values.mean(0)).T
    for name, expected in (("linear", products), ("polynomial", (products + 1) ** 2)):
        unbound = read_kernel(f"{name}:center=true,normalize=false")
        kernel = unbound.bound(NoStore(), training)
        assert unbound.needs_reference and kernel.bound(NoStore(), test) is kernel
        assert kernel.identity != unbound.bound(NoStore(), test).identity
        for copy in (
            restore_kernel(kernel.record(), kernel.state()),
            pickle.loads(pickle.dumps(kernel)),
        ):
            assert copy.identity == kernel.identity
            assert_close(copy.matrix(test, training), expected, 1e-6)


def test_later_parameters_are_in_a_cache_key_only_when_they_are_used():
    assert read_kernel("st").key_parameters == {"normalize": True, "decay": 0.4}
    assert read_kernel("linear").key_parameters == {"normalize": True}
    assert read_kernel("st:typed=true").key_parameters["typed"]
    assert read_kernel("linear:center=true").key_parameters["center"]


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


def test_too_many_walks_are_refused(parses):
    parse = parses.sentence(0)
    edges = [Dependency(a, b, "dep") for a in range(len(parse.words)) for b in range(a)]
    with pytest.raises(pipeline.InputError, match="row 1 is past the limit of 50,000 walks"):
        read_kernel("kbsps:k=1,q_max=12").matrix(Parses.pack([parse, parse._replace(edges=edges)]))
