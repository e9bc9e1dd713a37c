"""What happens to a document after its reader, whatever its format."""

import doctest
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from support import candidates, read, unmark, write

import pipeline
from pipeline import Document, InputError, InputWarning, Mention, Relation, Section, limits
from pipeline.corpus import document as document_module
from pipeline.corpus import records
from pipeline.corpus.concepts import concept_ids
from pipeline.corpus.identities import text_digest
from pipeline.corpus.offsets import same_spelling
from pipeline.corpus.options import is_gene_type, reading_options
from pipeline.corpus.reader import read_candidates
from pipeline.corpus.tally import Tally


def marked(text, *relations, identifier="d", types=None, **fields):
    """A document whose mentions, in brackets, have the ids "0", "1" and so on."""
    text, spans = unmark(text)
    types = types or [""] * len(spans)
    mentions = [Mention(str(n), text[a:b], ((a, b),), types[n]) for n, (a, b) in enumerate(spans)]
    return Document(identifier, text, mentions, relations, **fields)


def kept_spans(text, *mentions):
    given = [Mention("", name, [(start, end)]) for name, start, end in mentions]
    sentences, tally = read(Document("d", text, given))
    spans = [(s.offset + m.spans[0][0], m.text) for s in sentences for m in s.mentions]
    return spans, tally


@pytest.mark.parametrize("module", [document_module, records])
def test_docstring_examples(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


@pytest.mark.parametrize(
    ("written", "ids"),
    [
        ("1,2; 3|4,1", ["1", "2", "3", "4"]),
        ("MESH:D1|-1", ["MESH:D1"]),
        ("-", []),
        ("", []),
        ("p|SUB|V|600|E", ["p|SUB|V|600|E"]),
        ("|DEL|46|S", ["|DEL|46|S"]),
        ("c|DEL|1,2|A,rs12", ["c|DEL|1,2|A", "rs12"]),
        ("rs1;c|SUB|C|6|T", ["rs1", "c|SUB|C|6|T"]),
        ("tmVar:p|SUB|V|6|E;HGVS:p.V6E;RS#:1", ["tmVar:p|SUB|V|6|E;HGVS:p.V6E;RS#:1"]),
    ],
)
def test_concept_ids(written, ids):
    assert list(concept_ids(written)) == ids


def test_spellings():
    same = [
        "TNF-α/tnf-A",
        "TNF-α/TNF-alpha",
        "NF-κB/NF-?B",
        "5′ end/5'' end",
        "IL–2/IL-2",
        "IL 2/IL2",
    ]
    other = ["TNF-α/TNF-β", "p53/p63", "Ras,/Ras", "IL-2/IL-21", "α/x"]
    assert all(same_spelling(*pair.split("/")) for pair in same)
    assert not any(same_spelling(*pair.split("/")) for pair in other)


@pytest.mark.parametrize(
    "name", ["alpha-blockers", "alpha- ... blockers", "alpha- and beta-blockers"]
)
def test_a_gap_may_be_written_in_any_way(name):
    mentions = [Mention("", "X", [(0, 1)]), Mention("", name, [(4, 10), (20, 28)])]
    [sentence], tally = read(Document("d", "X & alpha- and beta-blockers", mentions))
    assert (sentence.mentions[1].text, tally.moved) == ("alpha- blockers", 0)


def test_a_mention_is_never_moved_onto_another():
    text = "p53 bound K-Ras and MDM2."
    good = [("p53", 0, 3), ("K-Ras", 10, 15), ("MDM2", 20, 24)]
    for stray in [("p53", 1, 4), ("p53", 5, 8), ("Ras", 5, 8)]:
        spans, tally = kept_spans(text, *good, stray)
        assert (len(spans), tally.moved, sum(tally.skipped.values())) == (3, 0, 1)
    # Both would land on the second p53, so neither can be trusted.
    spans, _ = kept_spans(
        "A1 B1 p53 and p53.", ("A1", 0, 2), ("B1", 3, 5), ("p53", 12, 15), ("p53", 20, 23)
    )
    assert spans == [(0, "A1"), (3, "B1")]


@pytest.mark.parametrize(
    ("start", "counted"),
    [("𝛼𝛼𝛼𝛼", 16), ("𝛼𝛼𝛼𝛼", 8), ("x\r\n" * 4, 8), ("x\n" * 4, 12), ("e\u0301" * 4, 4)],
)
def test_the_unit_of_offsets_is_found_for_a_whole_document(start, counted):
    mentions = [("p53", counted + offset, counted + offset + 3) for offset in (0, 4, 8)]
    spans, tally = kept_spans(f"{start}p53 p53 p53", *mentions)
    assert spans == [(len(start) + offset, "p53") for offset in (0, 4, 8)]
    assert not tally.moved


def test_a_document_may_be_built_loosely():
    mentions = [Mention(1, "", (0, 4), None, 4193), Mention(2, "p53", np.array([[11, 14]]))]
    [sentence], _ = read(Document(77, "MDM2 binds p53.", mentions, [Relation(2, 1, "binds")]))
    assert sentence.mentions[0] == ("1", "MDM2", ((0, 4),), "", "4193")
    assert sentence.pairs == [("77.s0.p0", 0, 1, True, (("binds", 1),))]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (Document("d", b"bytes"), "its text is a bytes"),
        (Document("d", "A \ud835"), "half a character"),
        (Document("d", "A", [("a", 0, 1)]), "is not a pipeline.Mention"),
        (Document("d", "A", [Mention("a", "A", "0-1")]), "Give whole numbers"),
        (Document("d", "A", sections=[Section("title", 0, 2)]), "outside the text"),
    ],
)
def test_a_slip_in_building_a_document_is_named(document, message):
    with pytest.raises(InputError, match=message):
        read(document)


def test_the_manuals_example_of_ones_own_format():
    files = {
        "abstracts": "1\tA title.\tDrugol blocks Kin1 but not Kin2.\n",
        "entities": "1\tT1\tCHEMICAL\t9\t15\tDrugol\n1\tT2\tGENE-Y\t23\t27\tKin1\n1\tT3\tGENE-N\t36\t40\tKin2\n",
        "gold_standard": "1\tCPR:4\tArg1:T1\tArg2:T2\n",
    }
    for name, content in files.items():
        write(f"chemprot_training/chemprot_training_{name}.tsv", content)
    manual = (Path(__file__).parents[1] / "docs" / "corpora.md").read_text("utf-8")
    [example] = re.findall(r"^```python\n(.*?)^```", manual, re.MULTILINE | re.DOTALL)
    exec(example, {})
    [[sentence]] = [document.sentences for document in pipeline.load("chemprot").documents]
    assert [pair.relations for pair in sentence.pairs] == [(("CPR:4", 0),), ()]


def test_no_sentence_crosses_a_section():
    [title, rest], _ = read(marked("[A] and [B] as [C] and [D]", sections=[Section("title", 0, 7)]))
    assert [title[3:5], rest[3:5]] == [("A and B", 0), ("as C and D", 8)]
    assert (title.section, rest.section) == ("title", "")


def test_labels_follow_the_corpus():
    silent = marked("[A] and [B].")
    related = marked("[C] binds [D].", Relation("0", "1"), identifier="e")

    def labels(*documents, **options):
        return [sentence.pairs[0].label for sentence in read(*documents, **options)[0]]

    assert labels(silent) == [None]
    assert labels(silent, related) == [False, True]
    assert labels(silent, related, new_text=True) == [None, None]
    assert labels(marked("[A] and [B].", labelled=True)) == [False]


def test_gold_relations_without_a_pair_are_missed_once_and_only_within_the_task():
    relations = [Relation("0", end, kind) for end, kind in ["1a", "3a", "3a", "3b", "2a", "4a"]]
    types = ["Drug", "Gene", "Drug", "Gene", "Drug"]
    document = marked("[Ab] hits [Bc] and [Cd]. Then [De] met [Ef].", *relations, types=types)
    [found], tally = candidates(document, pair_types="gene:DRUG")
    assert [[pair.id for pair in s.pairs] for s in found.sentences] == [
        ["d.s0.p0", "d.s0.p2"],
        ["d.s1.p0"],
    ]
    assert found.missed == (("0", "3", "a", True), ("0", "3", "b", True))
    assert (tally.positives, tally.missed, tally.skipped) == (1, 2, {"crosses sentences": 1})
    assert candidates(document, entity_types="Drug")[0][0].missed == (("0", "4", "a", True),)


@pytest.mark.parametrize(
    "choice",
    [
        {"pair_types": "Gene"},
        {"pair_types": [("a", "b")]},
        {"pair_types": "a:b", "entity_types": "a"},
    ],
)
def test_bad_pair_types(choice):
    with pytest.raises(InputError, match="types"):
        reading_options(**choice)


def test_genes_only():
    genes = ["", "Gene", "GeneOrGeneProduct", "Individual_protein", "GENE-Y", "FamilyName"]
    others = ["Chemical", "Disease", "ProteinMutation", "Species", "drug", "GeneticDisorder"]
    assert all(map(is_gene_type, genes)) and not any(map(is_gene_type, others))
    document = marked("[A] [B] [C]", types=["Gene", "Chemical", ""])
    assert read(document, genes_only=True)[0][0].pairs[0][:3] == ("d.s0.p0", 0, 1)
    assert read(document, genes_only=True)[1].pairs == 1
    assert read(document, genes_only=True, pair_types="Gene:Chemical")[1].pairs == 1


@pytest.mark.parametrize(
    ("sentence", "new_text", "limit"),
    [
        ("[G1], " * 61, True, "60 mentions"),
        ("[G1] [G2] " + "1, " * 400, True, "700 tokens"),
        ("[G1] [G2] " + "a" * 5_000, True, "5,000 characters"),
        ("[G1] " * 1_001, False, "1,000 mentions"),
        ("[G1] [G2] " + "word " * 10_000, False, "10,000 tokens"),
    ],
    ids=range(5),
)
def test_a_sentence_past_a_limit_is_skipped_and_its_relations_missed(sentence, new_text, limit):
    document = marked(f"{sentence}\n\nBut [Ab] binds [Cd].", Relation("0", "1"))
    _, tally = read(document, new_text=new_text)
    assert (tally.pairs, tally.skipped) == (1, {"sentence past a limit": 1})
    assert tally.missed == (0 if new_text else 1)
    assert f"limit of {limit}" in tally.skipped_summary()


def test_new_text_stays_below_what_every_kernel_takes():
    assert limits.NEW_TEXT_TOKENS + 4 * limits.NEW_TEXT_MENTIONS <= limits.APG_TOKENS


def test_a_document_has_a_bounded_number_of_pairs(monkeypatch):
    monkeypatch.setattr(limits, "NEW_TEXT_DOCUMENT_PAIRS", 7)
    _, tally = read(marked("Here [Ab], [Cd] and [Ef] bind. " * 4), new_text=True)
    assert (tally.pairs, tally.skipped) == (6, {"sentence past a limit": 2})


def test_a_sentence_that_the_parser_would_refuse_is_skipped():
    tally = Tally()
    document = marked("[A] binds [B].", Relation("0", "1"))
    [found] = read_candidates([document], reading_options(), tally, fault=lambda _: "has no tokens")
    assert (found.sentences, len(found.missed), tally.skipped) == (
        [],
        1,
        {"unparsable sentence": 1},
    )


def test_only_raw_text_is_tagged():
    def tag(document):
        return document.with_mentions([Mention("", "", ((0, 2),)), Mention("", "", ((9, 11),))])

    def mention_ids(*sources, **options):
        found = read_candidates(sources, reading_options(**options), Tally(), tag)
        return [m.id for each in found for s in each.sentences for m in s.mentions]

    raw = "1|t|A1 binds B1.\n\n"
    assert mention_ids(write("raw.txt", raw)) == ["1.m0", "1.m1"]
    assert mention_ids(write("tagged.txt", raw + "2|t|C1.\n2\t0\t2\tC1\tGene\n")) == []
    documents = Document("r", "A1 binds B1."), marked("[C] binds [D].", Relation("0", "1"))
    assert mention_ids(*documents) == ["0", "1"]
    assert mention_ids(*documents, new_text=True) == ["r.m0", "r.m1", "0", "1"]


def test_new_text_is_streamed():
    def sources():
        yield marked("[A] binds [B].")
        raise AssertionError("read too far")

    assert next(read_candidates(sources(), reading_options(new_text=True), Tally())).id == "d"


def test_digests_ignore_case_spacing_and_punctuation_only():
    assert text_digest("TNF-α  binds “Ré”.") == text_digest("tnfα binds Re\u0301")
    assert text_digest("TNF-α") != text_digest("TNF-β")


def test_tallies_merge_across_processes():
    documents = [marked("[A] binds [B].", types=["Gene"] * 2)] * 5
    _, tally = read(*documents)
    tally.merge(pickle.loads(pickle.dumps(tally)))
    assert (tally.documents, tally.pairs, tally.skipped) == (2, 2, {"repeated document": 8})
    with pytest.warns(InputWarning, match=r"(?s)Skipped 8 \(repeated document\).*and 3 more"):
        tally.finish(reading_options())
