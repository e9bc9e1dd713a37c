"""Types, concepts, helpers, the second stage and searches: right counts, and no leak."""

import itertools
import warnings
from pathlib import Path

import lxml.html
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score
from sklearn.svm import SVC
from support import run_json, write

import pipeline
from pipeline import Document, InputError, InputWarning, Mention, Relation
from pipeline.corpus.sources import SAMPLE
from pipeline.evaluation.context import Neighbours, context_columns
from pipeline.evaluation.folds import folds_for
from pipeline.model.file import read_model

pytestmark = pytest.mark.filterwarnings("ignore::pipeline.InputWarning")

# A template, its type, and whether the relation starts at the first mention.
TEMPLATES = [
    ("{} strongly activates {} in {} cells.", "up", True),
    ("{} is activated by {} in {} cells.", "up", False),
    ("{} potently inhibits {} in {} cells.", "down", True),
    ("{} is inhibited by {} in {} cells.", "down", False),
    ("Both {} and {} were measured in {} cells.", None, True),
    ("We stained {} or {} in {} cells.", None, True),
]
TISSUES = ["liver", "lung", "nerve", "skin", "blood", "muscle", "bone", "stem"]
FULL = "threshold=search,context=true"


def typed_documents(count, seed=0, prefix="d", retype=lambda number, name: name):
    """Each document has three sentences, with one pair each."""
    rng = np.random.default_rng(seed)
    for number in range(count):
        text, mentions, relations = "", [], []
        for s in range(3):
            template, name, forward = TEMPLATES[rng.integers(len(TEMPLATES))]
            genes = [f"Abc{n}" for n in rng.choice(900, 2, replace=False) + 100]
            sentence = template.format(*genes, rng.choice(TISSUES))
            ids = [f"{prefix}{number}.m{2 * s + n}" for n in range(2)]
            for identifier, gene in zip(ids, genes, strict=True):
                start = len(text) + sentence.index(gene)
                mentions.append(Mention(identifier, gene, ((start, start + 6),), "Gene"))
            name = retype(number, name)
            if name is not None:
                relations.append(Relation(*(ids if forward else ids[::-1]), name))
            text += sentence + " "
        yield Document(f"{prefix}{number}", text, mentions, relations)


def parse(name, *arguments, **options):
    pipeline.parse(list(typed_documents(*arguments, **options)), name=name, replace=True)
    return pipeline.load(name)


@pytest.mark.parametrize("method", ["svm:C=4", "abmkl:C=4", "bmkl:C=4", f"linear:{FULL}"])
def test_every_margin_method_learns_types_and_directions(method):
    parse("c", 30)
    [types] = pipeline.evaluate("c", "sl", method, labels="types", splits=3)
    [directed] = pipeline.evaluate("c", "sl", method, labels="directed", splits=3)
    assert (types.f1, directed.f1) == (1, 1)
    assert list(types.by_type) == ["down", "up"]
    assert list(directed.by_type) == ["down(e1,e2)", "down(e2,e1)", "up(e1,e2)", "up(e2,e1)"]


def test_shuffled_types_give_chance_and_the_figures_are_scikit_learns():
    rng = np.random.default_rng(1)
    parse("c", 80, retype=lambda _, name: name and rng.choice(["a", "b", "c"]))
    [result] = pipeline.evaluate(
        "c", "sl", f"svm:C=1,{FULL}", labels="types", splits=3, report="r.html"
    )
    names = np.array(result.tested.classes)
    gold = np.where(result.tested.gold.any(axis=1), names[result.tested.gold.argmax(axis=1)], "-")
    called = np.where(result.calls.scores > 0, names[result.calls.classes], "-")
    assert result.f1 == pytest.approx(f1_score(gold, called, labels=names, average="micro"))
    assert result.f1_macro == pytest.approx(f1_score(gold, called, labels=names, average="macro"))
    assert result.f1 == pytest.approx(1 / 3, abs=0.1)
    assert result.confusion["a"]["b"] == np.sum((gold == "a") & (called == "b"))
    assert "Confusion matrix" in lxml.html.parse("r.html").getroot().text_content()


def test_rare_untyped_double_and_unseen_types_all_run():
    odd = {0: "rare", 1: ""}
    documents = list(typed_documents(20, retype=lambda n, name: name and odd.get(n, name)))
    last = documents[-1]
    extra = [Relation(r.source, r.target, "second") for r in last.relations]
    documents[-1] = Document(last.id, last.text, last.mentions, [*last.relations, *extra])
    pipeline.parse(documents, name="c")
    test = parse(
        "t", 10, seed=1, prefix="t", retype=lambda n, name: name and ("new" if n < 2 else name)
    )
    [inside] = pipeline.evaluate("c", preset="fast", labels="types", splits=3)
    assert {"rare", "untyped", "second"} <= inside.by_type.keys()
    assert sum(f["gold"] for f in inside.by_type.values()) == sum(
        len(d.relations) for d in documents
    )
    [across] = pipeline.evaluate("c", preset="fast", labels="types", test=test.name)
    assert across.by_type["new"]["gold"] > 0 == across.by_type["new"]["called"]


def test_the_mention_kernels_join_a_preset_only_where_they_are_fair():
    parse("c", 12)
    binary, typed = (
        pipeline.evaluate("c", preset="fast", labels=labels, splits=2)[0].kernels
        for labels in ("binary", "types")
    )
    assert "mentions" in typed
    assert not any("mentions" in kernel or "typed" in kernel for kernel in binary)


def concept_corpus(count):
    """A binds B twice in each document, C is a bystander, and A's partner D is a sentence away."""
    lines = []
    for n in range(count):
        text = f"A{n}x binds B{n}x. B{n}x binds A{n}x but not C{n}x. D{n}x is made."
        title, abstract = text.split(". ", 1)
        lines += [f"{n + 1}|t|{title}.", f"{n + 1}|a|{abstract}"]
        start = 0
        for letter in "ABBACD":
            name = f"{letter}{n}x"
            start = text.index(name, start)
            lines.append(f"{n + 1}\t{start}\t{start + len(name)}\t{name}\tGene\t{letter}{n}")
            start += 1
        lines += [f"{n + 1}\tBind\tA{n}\tB{n}", f"{n + 1}\tBind\tD{n}\tA{n}", ""]
    return write("concepts.pubtator", "\n".join(lines))


@pytest.mark.parametrize("labels", ["binary", "types"])
def test_concepts_count_once_a_document_and_a_relation_without_a_candidate_is_a_miss(labels):
    pipeline.parse(concept_corpus(12))
    [result] = pipeline.evaluate("concepts", preset="fast", labels=labels, splits=3)
    assert (result.unit, result.missed, len(result.tested.ids)) == ("concepts", 12, 48)
    assert (result.precision, result.recall) == (1, 0.5)
    assert "mentions" in result.kernels


@pytest.mark.parametrize("method", ["rbmkl:C=10", "linear:C=10"])
def test_a_kernel_without_features_is_refused_alone_and_harmless_in_a_mean(method):
    pipeline.parse(concept_corpus(12))
    empty = "subword:n=10"
    with pytest.raises(pipeline.InputError, match=r"for any two rows|No row has a feature"):
        pipeline.evaluate("concepts", [empty, "subword:n=9"], method, splits=3)
    [result] = pipeline.evaluate("concepts", [empty, "sl"], method, splits=3)
    assert (result.precision, result.recall) == (1, 0.5)
    pipeline.train("concepts", [empty, "sl"], method, out="model")
    found = pipeline.load_model("model").predict("MDM2 binds p53.")
    assert [pair.decision for pair in found] == [1]


def test_a_relation_across_sentences_is_a_miss():
    documents = list(typed_documents(20))
    first = documents[0]
    crossing = Relation(first.mentions[0].id, first.mentions[5].id, "up")
    documents[0] = Document(first.id, first.text, first.mentions, [*first.relations, crossing])
    pipeline.parse(documents, name="c")
    [result] = pipeline.evaluate("c", "sl", "svm:C=10", splits=3)
    positives = np.sum(pipeline.load("c").rows.labels > 0)
    assert (result.missed, result.recall) == (1, pytest.approx(positives / (positives + 1)))


@pytest.mark.parametrize("method", ["rbmkl", "linear"])
def test_a_folds_labels_change_none_of_its_scores_with_everything_on(sample, method):
    def scores(retype):
        parse("c", 24, retype=retype)
        kernels = ["kbsps:q_max=1|2", "sst"]
        spec = f"{method}:C=1|4,j=1|2,{FULL}"
        [result] = pipeline.evaluate("c", kernels, spec, helpers="sample", labels="types", splits=3)
        return result.scores

    before = scores(lambda _, name: name)
    folds = folds_for(pipeline.load("c").rows, None, 3, 0)
    after = scores(lambda n, name: (None if name else "odd") if folds[3 * n] == 2 else name)
    np.testing.assert_array_equal(after[folds == 2], before[folds == 2])
    assert (after[folds != 2] != before[folds != 2]).any()


def test_a_search_takes_the_best_inner_f1_in_each_fold(sample):
    [searched] = run_json(
        "evaluate", "--kernel=kbsps:q_max=1|3", "--method=svm:j=1|4", "--splits=3"
    )
    plain = pipeline.evaluate(
        "sample", ["kbsps:q_max=1", "kbsps:q_max=3"], ["svm:j=1", "svm:j=4"], splits=3
    )
    assert (searched["method"], searched["kernels"]) == ("svm:j=1|4", ["kbsps:q_max=1|3"])
    for n, fold in enumerate(searched["folds"]):
        assert fold["inner_f1"] == max(result.folds[n]["inner_f1"] for result in plain)
        [same] = [r for r in plain if (r.method, r.kernels) == (fold["method"], fold["kernels"])]
        assert fold["f1"] == same.folds[n]["f1"]


def test_helpers_equal_an_svm_on_the_shared_kernel_less_the_tested_sentences(sample):
    main = parse("c", 8)
    test = parse("t", 4, seed=1, prefix="t")
    pipeline.parse([*typed_documents(6, 2, "h"), *typed_documents(1, 1, "copy")], name="h")
    with pytest.warns(InputWarning, match="Left out 3 training sentences"):
        [result] = pipeline.evaluate("c", "sl", "svm:C=2", test="t", helpers="h")

    def gram(rows, columns):
        return pipeline.gram(rows, "sl", against=columns)[0].load()

    K = np.block([[gram(a, b) + 0.1 if a == b else 0.6 * gram(a, b) for b in "ch"] for a in "ch"])
    block = np.hstack((gram("t", "c") + 0.1, 0.6 * gram("t", "h")))
    y = np.concatenate((main.rows.labels, pipeline.load("h").rows.labels))
    svc = SVC(C=2, kernel="precomputed", class_weight={1: 2}).fit(K[:-3, :-3], y[:-3])
    assert len(result.scores) == len(test)
    np.testing.assert_allclose(result.scores, svc.decision_function(block[:, :-3]), atol=1e-2)


@pytest.mark.parametrize(
    ("kernels", "method", "options"),
    [
        (None, None, {"preset": "fast"}),
        (["sl", "sst"], "rbmkl:C=1,weights=1/3", {}),
        (None, None, {"preset": "fast", "labels": "directed", "helpers": "h"}),
        (
            ["sl", "sst"],
            f"linear:landmarks=50,weights=2/1,{FULL}",
            {"labels": "types", "helpers": "h"},
        ),
        (["sl:normalize=false", "edit"], f"bmkl:{FULL}", {"helpers": "h"}),
        (["sl", "kbsps:combine=max"], "rbmkl:rule=product", {"helpers": "h"}),
        (["kbsps:q_max=1|2", "cues"], f"linear:balance=true,{FULL}", {}),
    ],
)
def test_a_model_gives_the_scores_of_a_test_however_documents_are_split(
    sample, kernels, method, options
):
    parse("c", 12)
    parse("h", 12, seed=2, prefix="h")
    test = parse("t", 8, seed=1, prefix="t")
    [result] = pipeline.evaluate(["sample", "c"], kernels, method, test="t", **options)
    pipeline.train(["sample", "c"], kernels, method, out="m.model", **options)
    predictor = read_model(Path("m.model"))
    margins = predictor.margins(test.inputs)
    np.testing.assert_allclose(
        predictor.decide(margins, test.documents).scores, result.scores, atol=2e-4
    )
    apart = [
        predictor.decide(margins[3 * n : 3 * n + 3], [d]).scores
        for n, d in enumerate(test.documents)
    ]
    np.testing.assert_array_equal(
        np.concatenate(apart), predictor.decide(margins, test.documents).scores
    )


def test_no_label_of_an_unseen_corpus_is_used(sample):
    parse("c", 12)
    scores = []
    for retype in (lambda _, name: name, lambda _, name: None if name else "up"):
        parse("t", 8, seed=1, prefix="t", retype=retype)
        scores.append(pipeline.evaluate(["sample", "c"], preset="fast", test="t")[0].scores)
    np.testing.assert_array_equal(*scores)


def test_the_context_columns_equal_a_literal_reading(sample):
    neighbours = Neighbours.of(sample.documents)
    scores = np.random.default_rng(0).uniform(-2, 2, len(sample)).round(1)
    columns = context_columns(scores, neighbours)
    rows = sample.rows
    for row in range(len(sample)):
        in_sentence = [r for r in range(len(sample)) if rows.sentences[r] == rows.sentences[row]]
        by_end = [
            max(
                (scores[r] for r in in_sentence if r != row and end in rows.mentions[r]),
                default=scores[row],
            )
            for end in rows.mentions[row]
        ]
        expected = [scores[row], scores[in_sentence].max(), scores[in_sentence].mean()]
        expected += [np.log(len(in_sentence)), *sorted(by_end)]
        np.testing.assert_allclose(columns[row, :6], expected, atol=1e-12)


def test_a_corpus_joined_with_its_copy_gains_nothing():
    copy = write("copy.xml", SAMPLE.read_text().replace('"sample.', '"copy.'))
    pipeline.parse([SAMPLE, copy], name="twice")
    pipeline.parse(SAMPLE)
    once, twice = (pipeline.evaluate(name, "sl", "svm:C=100")[0] for name in ("sample", "twice"))
    assert twice.f1 == pytest.approx(once.f1, abs=0.02)


def test_a_sentence_in_two_documents_is_never_trained_on_while_it_is_tested():
    """The labels are random, so only the copy could give them away."""
    rng = np.random.default_rng(0)
    words = ["".join(letters) for letters in itertools.product("bcdfg", "aeiou", "klmnp")]
    sentences = [
        (f"Aa1 {' '.join(rng.choice(words, 3))} Bb2.", rng.random() < 0.5) for _ in range(60)
    ]
    documents = []
    for n in range(60):
        (a, a_label), (b, b_label) = sentences[n], sentences[(n + 1) % 60]
        text = f"{a}\n\n{b}"
        starts = [0, len(a) - 4, len(a) + 2, len(text) - 4]
        mentions = [
            Mention(f"m{n}.{i}", text[s : s + 3], ((s, s + 3),)) for i, s in enumerate(starts)
        ]
        relations = [
            Relation(f"m{n}.{i}", f"m{n}.{i + 1}") for i, y in ((0, a_label), (2, b_label)) if y
        ]
        documents.append(Document(f"d{n}", text, mentions, relations))
    pipeline.parse(documents, name="c")
    [result] = pipeline.evaluate("c", "sl", "svm:C=100")
    assert len(set(pipeline.load("c").rows.groups)) == 60
    assert result.left_out_sentences > 50
    assert result.auc_pooled < 0.7


def table_of(name, X, y, ids=None):
    frame = pd.DataFrame(X).add_prefix("g").assign(label=np.where(y, "case", "control"))
    frame.assign(sample=ids or [f"{name}{n}" for n in range(len(y))]).to_csv(
        f"{name}.csv", index=False
    )
    pipeline.table(f"{name}.csv", "label", id="sample")


def test_a_tables_samples_are_never_both_trained_and_tested_on():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(120, 200)), rng.random(120) < 0.5
    table_of("train", X, y)
    table_of("test", X[:60, :], y[:60])
    [result] = pipeline.evaluate("train", test="test")
    assert result.left_out_sentences == 60
    assert result.auc < 0.7


def test_coarse_samples_that_merely_coincide_are_kept():
    X = np.random.default_rng(0).integers(0, 2, (80, 2))
    table_of("coarse", X, X[:, 0] > 0)
    [result] = pipeline.evaluate("coarse")
    assert (result.f1, result.left_out_sentences, result.positive) == (1, 0, "case")


def test_by_default_a_tables_magnitudes_count_and_a_constant_column_does_not():
    rng = np.random.default_rng(0)
    y = np.arange(60) % 2 == 0
    X = (8 + 2 * y + rng.normal(size=60) / 2)[:, None]
    table_of("plain", X, y)
    table_of("dated", np.column_stack((X, np.full(60, 20240101))), y)
    table_of("large", 1000 * X, y)
    plain, *others = (pipeline.evaluate(name)[0] for name in ("plain", "dated", "large"))
    assert plain.auc > 0.95
    for other in others:
        assert (other.f1, other.auc) == pytest.approx((plain.f1, plain.auc), abs=0.02)


@pytest.mark.parametrize(
    ("kernel", "cause"),
    [
        ("linear", "cannot tell them apart"),
        ("linear:normalize=false", "constant column"),
        ("gaussian:theta=0.001", "raise theta"),
    ],
)
def test_a_degenerate_matrix_is_refused_with_the_cause(kernel, cause):
    X = np.column_stack((np.random.default_rng(0).normal(size=(40, 9)), np.full(40, 20240101)))
    table_of("t", X, X[:, 0] > 0)
    with pytest.raises(InputError, match=cause):
        pipeline.evaluate("t", kernel)


@pytest.mark.parametrize("factor", [1e-3, 1e3])
def test_a_users_matrix_mixes_with_kernels_at_any_scale(sample, factor):
    embeddings = np.random.default_rng(0).normal(size=(len(sample), 768))
    noise, methods = embeddings @ embeddings.T, ["rbmkl", "abmkl", "bmkl"]
    np.save("mine.npy", factor * noise)
    with warnings.catch_warnings(action="error"):
        before = pipeline.evaluate(
            "sample", ["sl", "kbsps"], methods, matrices={"mine": noise}, splits=3
        )
    after = pipeline.evaluate("sample", ["sl", "kbsps"], methods, matrices="mine.npy", splits=3)
    [alone] = pipeline.evaluate("sample", ["sl", "kbsps"], "bmkl", splits=3)
    for a, b in zip(before, after, strict=True):
        assert a.kernels == b.kernels == ["sl", "kbsps", "mine"]
        assert (a.f1, a.auc) == pytest.approx((b.f1, b.auc), abs=1e-3)
    assert after[2].auc > alone.auc - 0.02


def test_one_kernel_runs_one_default_method(sample):
    assert [result.title for result in pipeline.evaluate("sample", "sl", splits=2)] == ["svm sl"]


def test_train_has_a_default_method_for_any_kernels():
    parse("c", 12)
    trained = pipeline.train("c", ["sl", "kbsps"], labels="types", out="m.model")
    assert (trained.weights, trained.classes) == ([0.5, 0.5], ["down", "up"])


def test_too_few_documents_get_advice_that_works():
    parse("c", 2, seed=3)
    with pytest.raises(InputError, match=r"3 training documents or more.* Add data\.$"):
        pipeline.train("c", "sl", "svm:C=1", out="m.model")
