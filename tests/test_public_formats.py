"""Public corpora in their makers' formats, against counts made without our readers."""

import gzip
import inspect
import itertools
import json
import re
import tarfile
from pathlib import Path
from xml.etree import ElementTree

import chemprot
import pytest
from bioc import biocxml
from support import candidates

from pipeline import InputError
from pipeline.corpus.options import reading_options
from pipeline.corpus.reader import read_documents
from pipeline.corpus.tally import Tally


@pytest.fixture
def unpack(data, tmp_path):
    def unpacked(name, part=""):
        [archive] = data.glob(f"*/{name}.tar.*")
        with tarfile.open(archive) as tar:
            members = (member for member in tar if f"{name}/{part}" in member.name)
            tar.extractall(tmp_path, members, filter="data")
        return tmp_path / name

    return unpacked


def documents(*sources):
    tally = Tally()
    return list(read_documents(sources, reading_options(), tally)), tally


def mention_count(found):
    return sum(len(document.mentions) for document in found)


def count_lines(pattern, paths):
    return sum(len(re.findall(pattern, path.read_text("utf-8"), re.MULTILINE)) for path in paths)


def gold_count(found):
    pairs = [pair for document in found for s in document.sentences for pair in s.pairs]
    return sum(len(pair.relations) for pair in pairs) + sum(len(each.missed) for each in found)


@pytest.mark.parametrize(
    ("part", "pairs", "positives"), [("train", 27792, 4021), ("test", 5716, 979)]
)
def test_ddi(unpack, part, pairs, positives):
    folder = unpack("ddi2013", part) / part
    found, tally = candidates(folder, strict=True)
    assert (tally.pairs, tally.positives, tally.missed) == (pairs, positives, 0)
    elements = (e for path in folder.rglob("*.xml") for e in ElementTree.parse(path).iter("pair"))
    published = {
        e.get("id"): [e.get("type", "")] if e.get("ddi") == "true" else [] for e in elements
    }
    ours = (pair for document in found for s in document.sentences for pair in s.pairs)
    assert {pair.id: [relation.type for relation in pair.relations] for pair in ours} == published


def test_ddi_in_brat(unpack):
    folder = unpack("ddi2013", "brat") / "brat-train-medline"
    assert mention_count(documents(folder)[0]) == count_lines("^T", folder.glob("*.ann"))
    assert gold_count(candidates(folder)[0]) == count_lines("^R", folder.glob("*.ann")) == 232


def test_biored_is_the_same_in_both_formats(unpack):
    def without_locations(path):
        found, _ = candidates(path, strict=True)
        return [d._replace(sentences=[s._replace(location="") for s in d.sentences]) for d in found]

    folder = unpack("biored")
    test = without_locations(folder / "Test.PubTator")
    assert test == without_locations(folder / "Test.BioC.XML")
    assert sum(len(document.concept_relations) for document in test) == 1163
    genes, _ = candidates(folder / "Test.PubTator", entity_types="GeneOrGeneProduct")
    assert sum(len(document.concept_relations) for document in genes) == 240


@pytest.mark.parametrize(
    ("name", "abstracts"), [("biored", 600), ("nlm-gene", 550), ("gnormplus", 694)]
)
def test_pubtator_corpora(unpack, name, abstracts):
    paths = sorted(unpack(name).glob("*.PubTator"))
    found, tally = documents(*paths)
    assert (len(found), tally.skipped) == (abstracts, {})
    text = "".join(path.read_text("utf-8") for path in paths)
    # GNormPlus lists one mention twice, with an id on each line.
    distinct = set(re.findall(r"^\d+\t\d+\t\d+\t[^\t]*\t\w+", text, re.MULTILINE))
    assert mention_count(found) == len(distinct)
    assert sum(len(each.relations) for each in found) == count_lines(r"^\d+\t[A-Z]", paths)


def test_precision_medicine(unpack):
    [path] = unpack("bc6-pm").glob("*.xml")
    with path.open(encoding="utf-8") as file:
        published = biocxml.load(file).documents
    found, tally = documents(path)
    assert ([each.id for each in found], tally.skipped) == ([each.id for each in published], {})
    assert mention_count(found) == sum(len(p.annotations) for d in published for p in d.passages)
    assert [[relation[:2] for relation in each.relations] for each in found] == [
        [(r.infons["Gene1"], r.infons["Gene2"]) for r in each.relations] for each in published
    ]


@pytest.mark.parametrize("name", ["bionlp-2011-epi", "bionlp-2013-ge", "bionlp-2013-pc"])
def test_bionlp(unpack, name):
    folder = unpack(name)
    found, tally = documents(folder)
    given = list(folder.rglob("*.a1"))
    assert (len(found), mention_count(found)) == (len(given), count_lines("^T", given))
    assert (set(tally.skipped), tally.moved) == ({"file in no known format"}, 0)


def test_pubtator3(unpack):
    folder = unpack("pubtator3")
    for path in folder.glob("*.json"):
        [published] = json.loads(path.read_text("utf-8"))["PubTator3"]
        [document], tally = documents(path)
        assert (document.id, tally.skipped) == (str(published["pmid"]), {})
        assert [(m.text, m.concept) for m in document.mentions] == [
            (each["text"], each["infons"].get("identifier") or "")
            for passage in published["passages"]
            for each in passage["annotations"]
        ]
        assert len(document.relations) == len(published["relations"])
    [text], [structured] = (documents(path)[0] for path in folder.glob("pubtator3.*"))
    assert (text.mentions, text.relations) == (structured.mentions, structured.relations)
    [full], _ = candidates(*folder.glob("*full*"), new_text=True, strict=True)
    assert {"results", "abstract"} <= {s.section for s in full.sentences}
    assert not {"references", "abbreviations"} & {s.section for s in full.sentences}


def test_chemprot_as_documents(unpack):
    folder = unpack("chemprot", "chemprot_test_gs") / "chemprot_test_gs"
    found, tally = candidates(*chemprot.documents(folder), pair_types=chemprot.PAIR_TYPES)
    assert (len(found), gold_count(found), tally.moved) == (800, 3458, 0)
    for sentence in itertools.chain.from_iterable(document.sentences for document in found):
        for pair in sentence.pairs:
            assert all(sentence.mentions[r.source].type == "CHEMICAL" for r in pair.relations)


def test_the_manual_shows_the_chemprot_script_as_it_is():
    manual = (Path(__file__).parents[1] / "docs" / "corpora.md").read_text("utf-8")
    for function in (chemprot.rows, chemprot.documents):
        assert inspect.getsource(function) in manual


def test_pubmed(unpack):
    folder = unpack("pubmed")
    for path in sorted([*folder.glob("baseline/*"), *folder.glob("efetch/*")]):
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            root = ElementTree.parse(file).getroot()
        found, tally = documents(path)
        records = list(root.iter("MedlineCitation"))
        assert [document.id for document in found] == [each.findtext("PMID") for each in records]
        assert tally.deleted == [pmid.text for pmid in root.iterfind("DeleteCitation/PMID")]
        for document, record in zip(found, records, strict=True):
            for part in record.iterfind("Article/Abstract/AbstractText"):
                assert "".join("".join(part.itertext()).split()) in "".join(document.text.split())
    with pytest.raises(InputError, match="MEDLINE text"):
        documents(folder / "medline-text")


def test_jats_keeps_the_words_of_every_paragraph(unpack):
    for path in unpack("jats").iterdir():
        [document], _ = documents(path)
        root = ElementTree.parse(path).getroot()
        assert document.pmid == root.findtext(".//article-id[@pub-id-type='pmid']", "")
        for paragraph in root.iterfind("body//p"):
            assert " ".join((paragraph.text or "").split()) in document.text
