"""The packaged model, and the scripts that train and score it."""

import random
import tarfile
from pathlib import Path

import pandas as pd
import pytest
import train_ppi
from ppi_training.corpora import BINDING, DENIED, Corpora, as_raw_text
from ppi_training.pairs import Pairs
from ppi_training.scores import Counts, asserted, gold_items, items_of

import pipeline
from pipeline.errors import InputError
from pipeline.model.file import write_model

CASES = Path(__file__).with_name("cases")
pytestmark = pytest.mark.filterwarnings("ignore::pipeline.errors.InputWarning")


@pytest.fixture(scope="module")
def model():
    return pipeline.load_model("ppi")


@pytest.fixture(scope="module")
def corpora(data, tmp_path_factory):
    return Corpora(data, tmp_path_factory.mktemp("archives"))


def edges_of(*sources):
    pipeline.predict("ppi", sources, out="pairs.tsv", edges="edges.tsv")
    edges = pd.read_csv("edges.tsv", sep="\t", keep_default_na=False)
    return {(*sorted((e.source_symbol, e.target_symbol)), e.type) for e in edges.itertuples()}


def test_it_is_small_and_credits_its_data(model):
    assert model.classes == ["binding", "other"]
    assert model.path.stat().st_size < 7_000_000
    notice = model.path.with_name("NOTICE.md").read_text().lower()
    trained_on = model.opened.predictor.description.trained_on
    assert [name for name in trained_on if name.removesuffix("s") not in notice] == []


def test_a_denied_or_hedged_binding_is_found_and_marked(model):
    found = [(p.type, p.assertion) for p in model.predict(CASES / "negation.pubtator")]
    assert found == [
        ("binding", "asserted"),
        ("binding", "negated"),
        ("binding", "negated"),
        ("binding", "speculated"),
        ("binding", "negated"),
        ("other", "asserted"),
        ("other", "asserted"),
    ]


def test_raw_sentences_get_their_types(model):
    expected = {
        "RAD51 interacts with BRCA2.": "binding",
        "GRB2 forms a complex with SOS1.": "binding",
        "Endogenous BRCA1 co-immunoprecipitated with BARD1 in HeLa cells.": "binding",
        "AKT1 phosphorylates GSK3B.": "other",
        "MYC represses CDKN1A transcription.": "other",
        "TP53 and BRCA1 were sequenced in 40 patients.": "",
        "We measured tumor necrosis factor (TNF).": "",
    }
    assert {found.text: found.type for found in model.predict(list(expected))} == expected


def test_decisions_turn_at_the_documented_probability(model):
    predictor = model.opened.predictor
    assert predictor.description.decision.probabilities(0.0) == pytest.approx(0.4)


def test_a_paper_becomes_edges_between_genes():
    text = "MDM2 binds p53 but not BRCA1. Tumor necrosis factor (TNF) induces IL6 expression."
    Path("paper.txt").write_text(text)
    assert edges_of("paper.txt") == {("MDM2", "TP53", "binding"), ("IL6", "TNF", "other")}


def test_tagged_chemicals_make_no_pairs(model):
    mentions = [
        pipeline.Mention("", "Nutlin", ((0, 6),), "Chemical"),
        pipeline.Mention("", "MDM2", ((13, 17),), "Gene"),
        pipeline.Mention("", "MDM4", ((22, 26),), "Gene"),
    ]
    found = model.predict(pipeline.Document("d", "Nutlin binds MDM2 and MDM4.", mentions))
    assert [(p.e1_text, p.e2_text, p.decision) for p in found] == [("MDM2", "MDM4", -1)]


@pytest.mark.parametrize(
    "text",
    [
        "Die Patienten wurden über zwölf Monate beobachtet, und keiner verließ die Studie.",
        "Les gènes BRCA1 et BRCA2 ont été séquencés chez des patientes.",
        "MDM2 bindet an p53, und das wurde bei allen Patienten gezeigt.",
        "患者接受了十二个月的随访。没有人退出研究。",
    ],
)
def test_other_languages_give_no_edges(text):
    Path("paper.txt").write_text(text, encoding="utf-8")
    assert edges_of("paper.txt") == set()


@pytest.mark.parametrize("content", [b"", random.Random(0).randbytes(4000)], ids=["empty", "bytes"])
def test_a_file_without_text_is_refused_by_name(content):
    Path("paper.txt").write_bytes(content)
    with pytest.raises(InputError, match=r"paper\.txt"):
        edges_of("paper.txt")


def test_real_articles_give_edges(data):
    for name in ("pubtator3", "jats"):
        with tarfile.open(data / f"articles/{name}.tar.xz") as archive:
            archive.extractall(filter="data")
    assert ("ACVR2B", "TGFBR1", "binding") in edges_of("pubtator3", *Path("jats").glob("BMC Dev*"))


def test_bindings_in_held_out_biorelex(model, corpora):
    documents = corpora.biorelex(held_out=True)
    predictions = model.predict(documents)
    found = items_of(asserted(predictions, BINDING))
    assert Counts.of(found, gold_items(documents, BINDING)).f1 >= 70
    denied = gold_items(documents, DENIED)
    assert len(denied & items_of(asserted(predictions))) <= len(denied) / 4


def test_bindings_in_raw_abstracts(model, corpora):
    documents = corpora.only_human(corpora.biocreative_half(held_out=True))
    predictions = model.predict([as_raw_text(document) for document in documents])
    assert Counts.of(items_of(asserted(predictions, BINDING)), gold_items(documents)).f1 >= 38


def test_the_script_trains_a_model_and_leaves_out_copies_of_held_out_text(corpora, cache):
    few = {
        name: sorted(documents, key=lambda d: len({r.type for r in d.relations}))[-15:]
        for name, documents in corpora.for_training().items()
    }
    pairs = Pairs(few, [as_raw_text(document) for document in few["aimed"]], cache)
    assert not pairs.trainable[pairs.of("aimed")].any()
    assert pairs.trainable[pairs.of("lll")].all()
    write_model(train_ppi.trained(pairs), Path("small.model"), None)
    found = pipeline.load_model("small.model").predict(["MDM2 binds p53.", "MDM2 induces p53."])
    assert [prediction.type for prediction in found] == ["binding", "other"]
