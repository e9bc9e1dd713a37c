"""PubTator and BioC."""

import json

import bioc
import pytest
from bioc import biocjson, biocxml
from support import candidates, read, unmark, write

from pipeline import InputError, InputWarning
from pipeline.corpus.options import Options, reading_options

TITLE, ABSTRACT = (
    "[Abc1] binds [Xyz2]",
    "In B. subtilis, [Abc1] slows [p. Ala5Val] growth (e.g. on [glucose]). [Xyz2] does not. Then [σK] met [Abc1].",
)
TEXT, SPANS = unmark(f"{TITLE} {ABSTRACT}")
CUT = len(unmark(TITLE)[0])
EXPECTED = [["Abc1", "Xyz2"], ["Abc1", "p. Ala5Val", "glucose"], ["σK", "Abc1"]]


def kind(start, end):
    return "Chemical" if TEXT[start:end] == "glucose" else "Gene"


def pubtator(identifier="7", concept="\t42"):
    lines = [f"{identifier}|t|{TEXT[:CUT]}", f"{identifier}|a|{TEXT[CUT + 1 :]}"]
    lines += [f"{identifier}\t{a}\t{b}\t{TEXT[a:b]}\t{kind(a, b)}{concept}" for a, b in SPANS]
    return "\n".join(lines) + "\n"


def collection():
    document = bioc.BioCDocument()
    document.id = "7"
    for start, end in ((0, CUT), (CUT + 1, len(TEXT))):
        passage = bioc.BioCPassage.of_text(TEXT[start:end], start)
        for a, b in (span for span in SPANS if start <= span[0] < end):
            annotation = bioc.BioCAnnotation()
            annotation.id, annotation.text, annotation.infons = (
                str(a),
                TEXT[a:b],
                {"type": kind(a, b)},
            )
            annotation.add_location(bioc.BioCLocation(a, b - a))
            passage.add_annotation(annotation)
        document.add_passage(passage)
    return bioc.BioCCollection.of_documents(document)


DOCUMENTS = json.loads(biocjson.dumps(collection()))["documents"]
FORMS = {
    "plain.txt": pubtator(),
    "windows.pubtator": ("\n" + pubtator()).replace("\n", "\r\n").encode("utf-8-sig"),
    "thin-spaces.txt": pubtator().replace("\tp. Ala", "\tp.\u2009Ala"),
    "trailing-spaces.txt": pubtator().replace("\n", "  \n"),
    "no-concepts.txt": pubtator(concept=""),
    "bioc.xml": biocxml.dumps(collection()),
    "bioc.json": biocjson.dumps(collection()),
    "service.json": json.dumps({"PubTator3": DOCUMENTS}),
    "list.json": json.dumps(DOCUMENTS, indent=1).encode("utf-8-sig"),
    "lines.jsonl": json.dumps(DOCUMENTS[0]) + "\n\n",
}


@pytest.mark.parametrize("name", FORMS)
def test_sentences_never_cut_a_mention(name):
    sentences, totals = read(write(name, FORMS[name]))
    assert [[mention.text for mention in s.mentions] for s in sentences] == EXPECTED
    assert (totals.documents, totals.sentences, totals.pairs) == (1, 4, 5)
    assert [mention.id for mention in sentences[0].mentions] == ["7.m0", "7.m1"]
    assert {pair.label for s in sentences for pair in s.pairs} == {None}
    for s in sentences:
        for mention in s.mentions:
            [(start, end)] = mention.spans
            assert TEXT[s.offset + start : s.offset + end] == mention.text


@pytest.mark.parametrize("name", ["plain.txt", "bioc.xml"])
def test_filter_on_entity_type(name):
    path = write(name, FORMS[name])
    assert read(path, entity_types="gene")[1].pairs == 3
    with pytest.raises(InputError, match=r"no pairs.*\(Chemical, Gene\)"):
        read(path, entity_types="Protein")[1].finish(reading_options(entity_types="Protein"))


def test_documents_need_no_blank_line_and_damaged_lines_are_named():
    _, tally = read(write("c.txt", pubtator() + "7\tbroken line\n" + pubtator("8")))
    assert (tally.documents, tally.pairs, tally.skipped) == (2, 10, {"damaged line": 1})
    with pytest.warns(InputWarning, match="c.txt:11: '7.tbroken line'"):
        tally.finish(Options())


def test_a_mention_with_a_damaged_offset_does_not_label_its_file():
    sentences, tally = read(write("c.txt", pubtator() + "7\tx\t4\tAbc1\tGene\t42\n"))
    assert tally.skipped == {"damaged line": 1}
    assert {pair.label for s in sentences for pair in s.pairs} == {None}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.txt", pubtator().encode("utf-16"), "not UTF-8"),
        ("c.txt", pubtator().split("\n", 2)[2], "c.txt has no text"),
        ("c.json", '{"passages": [', "not BioC JSON"),
        ("c.json", '{"documents": 7}', "not BioC JSON"),
        ("c.json", '{"id": "7"}', "not BioC JSON"),
    ],
    ids=range(5),
)
def test_bad_files(name, content, message):
    with pytest.raises(InputError, match=message):
        read(write(name, content))


def bioc_document(text, *spans, offset=0, **fields):
    annotations = [
        {"id": str(n), "text": name, "locations": [{"offset": start, "length": length}]}
        for n, (name, start, length) in enumerate(spans)
    ]
    passage = {"offset": offset, "text": text, "annotations": annotations}
    return {"id": "9", "passages": [passage], **fields}


@pytest.mark.parametrize(
    "bad", ["a string", None, {"id": "8"}, {"passages": [{"offset": "x"}]}], ids=str
)
def test_one_damaged_json_document_is_skipped(bad):
    _, tally = read(write("c.json", json.dumps({"documents": [bad, *DOCUMENTS]})))
    assert (tally.pairs, tally.skipped) == (5, {"damaged document": 1})


def test_json_oddities():
    assert read(write("none.json", '{"documents": null}'))[1].documents == 0
    numeric = bioc_document("53 binds p21.", (53, 0, 2), ("p21", "9", "3"))
    assert read(write("numeric.json", json.dumps(numeric)))[1].pairs == 1
    halved = bioc_document("A \ud835 B 𝛼 \\ud835", ("A", 0, 1), ("B", 4, 1))
    [sentence], _ = read(write("half.json", json.dumps(halved)), strict=True)
    assert sentence.text == "A \ufffd B 𝛼 \\ud835"
    lines = [json.dumps(DOCUMENTS[0]), json.dumps(numeric)[:-9], json.dumps(numeric)]
    _, tally = read(write("lines.json", "\n".join(lines)))
    assert (tally.documents, tally.skipped) == (2, {"damaged document": 1})


def test_byte_offsets_are_reported_as_characters_across_passages():
    title, abstract = "αβγ chains.", "δ p53 binds p53."
    document = bioc_document(abstract, ("p53", 18, 3), ("p53", 28, 3), offset=15)
    document["passages"].insert(0, {"offset": 0, "text": title})
    [sentence], tally = read(write("c.json", json.dumps(document)))
    starts = [sentence.offset + mention.spans[0][0] for mention in sentence.mentions]
    whole = f"{title} {abstract}"
    assert (starts, tally.moved) == ([whole.index("p53"), whole.rindex("p53")], 0)


def test_a_passage_far_into_its_document_keeps_its_offset():
    far = 10**12
    document = bioc_document("A1 binds B1.", ("A1", far, 2), ("B1", far + 9, 2), offset=far)
    [sentence], _ = read(write("c.json", json.dumps(document)))
    assert sentence.offset == far


def test_a_full_text_goes_by_its_pmid_and_new_text_leaves_out_its_lists():
    passages = []
    for number, section in enumerate(["RESULTS", "ABBR", "REF"]):
        offset = 20 * number
        spans = ("A1", offset, 2), ("B1", offset + 9, 2)
        [passage] = bioc_document("A1 binds B1.", *spans, offset=offset)["passages"]
        passages.append({**passage, "infons": {"section_type": section, "type": "paragraph"}})
    document = {"id": "34", "pmcid": "PMC34", "passages": passages}
    path = write("c.json", json.dumps({**document, "pmid": 22}))
    [sentence], tally = read(path, new_text=True, strict=True)
    assert (sentence.document, sentence.section, sum(tally.excluded.values())) == (
        "22",
        "results",
        2,
    )
    assert read(path)[1].pairs == 3
    assert read(write("no-pmid.json", json.dumps(document)))[0][0].document == "PMC34"


def test_relations_between_annotations():
    nodes = [{"refid": "0", "role": "Arg2"}, {"refid": "1", "role": "Arg1"}]
    relations = [{"infons": {"type": "inhibits"}, "nodes": nodes}, {"nodes": nodes[:1]}]
    document = bioc_document("A1 by B1.", ("A1", 0, 2), ("B1", 6, 2), relations=relations)
    [sentence], tally = read(write("c.json", json.dumps(document)))
    assert sentence.pairs[0].relations == (("inhibits", 1),)
    assert tally.skipped == {"relation without two ends": 1}


CONCEPTS = """1|t|ERK1/2 binds MEK1 and aspirin.
1|a|TP53 is elsewhere.
1\t0\t6\tERK1/2\tGene\t5595,5594
1\t13\t17\tMEK1\tGene\t5604
1\t22\t29\taspirin\tChemical\tD1
1\t31\t35\tTP53\tGene\t7157
1\tBind\t5604\t5594\tNovel
1\tBind\t5594\t5604\tNovel
1\tAssociation\tD1\t7157

2|t|A1 and B1.
2\t0\t2\tA1\tGene\t1
2\t7\t9\tB1\tGene\t-
"""


def test_relations_between_concepts_are_labels():
    path = write("c.txt", CONCEPTS)
    [first, second], _ = candidates(path)
    [sentence] = first.sentences
    assert [pair.relations for pair in sentence.pairs] == [(("Bind", None),), (), ()]
    assert [gold[:3] for gold in first.concept_relations] == [
        ("5604", "5594", "Bind"),
        ("D1", "7157", "Association"),
    ]
    assert (second.sentences[0].pairs[0].label, second.concept_relations) == (False, ())
    [chosen, _], _ = candidates(path, pair_types="Gene:Chemical")
    assert [gold.type for gold in chosen.concept_relations] == ["Association"]
    [new, _], _ = candidates(path, new_text=True)
    assert new.concept_relations is None
    assert {pair.label for pair in new.sentences[0].pairs} == {None}


def test_a_large_file_without_relations_in_a_labelled_corpus_is_pointed_out():
    silent = write("silent.txt", "".join(pubtator(str(n)) for n in range(10, 30)))
    with pytest.warns(InputWarning, match="^silent.txt has no relations"):
        sentences, _ = read(write("c.txt", CONCEPTS), silent)
    assert sentences[-1].pairs[0].label is False


def test_mentions_on_one_span_are_joined_only_if_they_have_one_type():
    more = ["Gene\t9", "Gene\t9", "Family\t"]
    path = write("c.txt", CONCEPTS + "".join(f"2\t0\t2\tA1\t{rest}\n" for rest in more))
    [_, sentence], tally = read(path)
    assert [(m.type, m.concepts) for m in sentence.mentions] == [
        ("Gene", ("1", "9")),
        ("Gene", ()),
        ("Family", ()),
    ]
    assert tally.skipped == {"repeated mention": 1}


def test_a_file_whose_offsets_belong_to_another_text_is_refused_early():
    shuffled = [pubtator(str(n)).replace("|t|", "|t|" + "x" * 500) for n in range(200)]
    with pytest.raises(InputError, match="400 of the first 400 mentions miss their text"):
        read(write("c.txt", "".join(shuffled)))
    _, tally = read(write("c.txt", "".join([*shuffled[:3], *map(pubtator, "abcdefg")])))
    assert (tally.pairs, tally.skipped) == (35, {"mention misses its text": 24})


def test_tmvar(data):
    sentences, tally = read(data / "dialects" / "tmvar.pubtator.txt")
    assert (tally.documents, tally.skipped) == (158, {"damaged line": 1})
    assert any(". " in mention.text for s in sentences for mention in s.mentions)
