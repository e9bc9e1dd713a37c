"""PubTator and BioC."""

import json

import bioc
import pytest
from bioc import biocjson, biocxml
from support import read, unmark, write

import pipeline
from pipeline import InputError, InputWarning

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
    return "\n".join([*lines, f"{identifier}\tBind\t42\t43\n"])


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
    "no-concepts.txt": pubtator(concept=""),
    "bioc.xml": biocxml.dumps(collection()),
    "bioc.json": biocjson.dumps(collection()),
    "service.json": json.dumps({"PubTator3": DOCUMENTS}),
    "lines.jsonl": json.dumps(DOCUMENTS[0]) + "\n\n",
}


@pytest.mark.parametrize("name", FORMS)
def test_sentences_never_cut_a_mention(name):
    sentences, totals = read(write(name, FORMS[name]))
    assert [[mention.text for mention in s.mentions] for s in sentences] == EXPECTED
    assert (totals.documents, totals.sentences, totals.pairs) == (1, 4, 5)
    assert {pair.label for s in sentences for pair in s.pairs} == {None}
    for s in sentences:
        for mention in s.mentions:
            [(start, end)] = mention.spans
            assert TEXT[s.offset + start : s.offset + end] == mention.text


@pytest.mark.parametrize("name", ["plain.txt", "bioc.xml"])
def test_filter_on_entity_type(name):
    path = write(name, FORMS[name])
    assert pipeline.parse(path, entity_types="gene")[0].pairs == 3
    with pytest.raises(InputError, match=r"no pairs.*\(Chemical, Gene\)"):
        pipeline.parse(path, entity_types="Protein")


def test_documents_need_no_blank_line_and_damaged_lines_are_named():
    with pytest.warns(InputWarning, match="relation: 12"):
        _, totals = read(write("c.txt", pubtator() + "7\tbroken line\n" + pubtator("8")))
    assert (totals.documents, totals.pairs, totals.skipped) == (2, 10, {"damaged line": 1})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.txt", "Just some prose.", "c.txt:1 is not a title line"),
        ("c.txt", pubtator().encode("utf-16"), "not UTF-8"),
        ("c.txt", pubtator() + pubtator(), "c.txt:12: the document id '7' repeats"),
        ("c.txt", pubtator().replace("\tglucose", "\tsucrose"), "c.txt:7: entity '7.e4'"),
        ("c.json", "{", "not JSON"),
        ("c.json", '{"id": "7"}', "not a BioC document"),
    ],
)
def test_bad_files(name, content, message):
    with pytest.raises(InputError, match=message):
        read(write(name, content))


def test_tmvar(data):
    with pytest.warns(InputWarning, match="691"):
        sentences, totals = read(data / "dialects" / "tmvar.pubtator.txt")
    assert totals.documents == 158
    assert any(". " in mention.text for s in sentences for mention in s.mentions)
