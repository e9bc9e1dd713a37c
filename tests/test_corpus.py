import gzip
import re

import pytest
from support import corpus_xml, read, sentence_xml, write

import pipeline
from pipeline import InputError, InputWarning, limits

TEXTS = ("Après ça, [KinA] binds [[Spo0F] kinase] alone.", "So [σE]-dependent 𝛼𝛽 [SpoIIID] acts.")
CLEAN = corpus_xml(*TEXTS)


def content(*paths, **options):
    return [sentence._replace(place="") for sentence in read(*paths, **options)[0]]


def one_document(*sentences):
    return f'<corpus>\n<document id="d">\n{"".join(sentences)}</document></corpus>'


def test_pairs_come_from_interactions_in_file_order():
    [first, _], totals = read(write("c.xml", CLEAN))
    assert [mention.text for mention in first.mentions] == ["KinA", "Spo0F kinase", "Spo0F"]
    assert first.pairs == [
        ("d0.s0.p0", 0, 1, True),
        ("d0.s0.p1", 0, 2, False),
        ("d0.s0.p2", 1, 2, False),
    ]
    assert (totals.documents, totals.sentences, totals.pairs, totals.positives) == (2, 2, 4, 2)


def test_listed_pairs_are_kept_and_the_rest_counted():
    pairs = "".join(
        f'<pair id="p{n}" e1="s.e{a}" e2="{b}" interaction="{label}"/>'
        for n, (a, b, label) in enumerate(
            [
                (1, "s.e0", "TRUE"),
                (0, "s.e1", "False"),
                (2, "s.e2", "1"),
                (0, "t.e0", "true"),
                (0, "s.e2", "0"),
            ]
        )
    )
    xml = one_document(
        sentence_xml("s", "[A] [B] [C] x", inside=pairs), sentence_xml("t", "[D] [E] x", inside="")
    )
    [sentence], totals = read(write("c.xml", xml))
    assert sentence.pairs == [("p0", 1, 0, True), ("p4", 0, 2, False)]
    assert totals.skipped == {"repeated pair": 1, "self pair": 1, "crosses sentences": 1}


def test_triggers_are_not_mentions_and_a_corpus_without_labels_is_unlabelled():
    xml = re.sub(r'(id="d0.s0.e[02]")', r'\1 given="True"', corpus_xml("[A] [binds] [B]."))
    [sentence], totals = read(write("c.xml", xml))
    assert [mention.text for mention in sentence.mentions] == ["A", "B"]
    assert [pair.label for pair in sentence.pairs] == [None]
    assert totals.skipped == {"touches an event trigger": 1}


def test_a_file_without_relations_follows_its_corpus():
    silent = write("b.xml", corpus_xml("[A] and [B].", inside="").replace("d0", "x"))
    assert [pair.label for pair in read(write("a.xml", CLEAN), silent)[0][-1].pairs] == [False]


@pytest.mark.parametrize("separator", ",;")
def test_discontinuous_mention(separator):
    xml = corpus_xml("[alpha] and [beta catenin] x").replace(
        '"0-4" text="alpha"', f'"0-4{separator}15-21" text="alpha catenin"'
    )
    assert read(write("c.xml", xml))[0][0].mentions[0].spans == ((0, 5), (15, 22))


LATIN = CLEAN.encode("latin-1", "xmlcharrefreplace")
AS_SAVED = {
    "exclusive ends": corpus_xml(*TEXTS, inclusive=False),
    "gzip": gzip.compress(CLEAN.encode()),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": ('<?xml version="1.0" encoding="UTF-16"?>' + CLEAN).encode("utf-16"),
    "utf-16 undeclared": CLEAN.encode("utf-16"),
    "latin-1": b'<?xml version="1.0" encoding="ISO-8859-1"?>' + LATIN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "one line": CLEAN.replace("\n", ""),
    "indented": CLEAN.replace("\n", "\n\n\t  "),
    "comments": "<!-- a -->" + CLEAN.replace("\n", "<!-- <entity/> --><?note x?>"),
    "doctype": '<!DOCTYPE corpus SYSTEM "absent.dtd">' + CLEAN,
    "namespace": CLEAN.replace("<corpus", '<corpus xmlns="urn:ppi"'),
    "prefix": re.sub("<(/?)", r"<\1p:", CLEAN).replace("<p:corpus", '<p:corpus xmlns:p="urn:ppi"'),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(form):
    assert content(write("my files/c 1.xml", AS_SAVED[form])) == content(write("c.xml", CLEAN))


def test_offsets_that_cannot_be_decided_are_asked_for():
    path = write("c.xml", re.sub(r'(charOffset="\S+") text="[^"]+"', r"\1", CLEAN))
    with pytest.raises(InputError, match="--offsets inclusive"):
        read(path)
    assert content(path, offsets="inclusive") == content(write("clean.xml", CLEAN))


def test_a_near_miss_is_moved_to_the_nearest_occurrence():
    clean = corpus_xml("Ras and [Ras] bind [Raf] and [Mek].")
    with pytest.warns(InputWarning, match=r"moved .*: d0\.s0\.e0\.$"):
        moved = content(write("c.xml", clean.replace('"8-10"', '"6-8"')))
    assert moved == content(write("clean.xml", clean))


def test_every_fault_is_listed_with_its_line():
    xml = (
        CLEAN.replace('text="KinA"', 'text="KinB"')
        .replace('e2="d1.s0.e1"', 'e2="nobody"')
        .replace('<document id="d1"', '<document id="d0"')
        .replace('id="d0.s0.e2"', 'id="d0.s0.e1"')
        .replace('<sentence id="d1.s0"', '<sentence id="a&#9;b"')
    )
    with pytest.raises(InputError) as caught:
        read(write("c.xml", xml))
    for fault in (
        "c.xml:4: entity 'd0.s0.e0' has the text 'KinB'",
        "c.xml:6: the entity id 'd0.s0.e1' repeats",
        "c.xml:10: the document id 'd0' repeats",
        "c.xml:11: the id 'a\\tb' would break a table",
        "c.xml:14: 'd1.s0.i0' names the entity 'nobody'",
    ):
        assert fault in str(caught.value)


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        ("", "c.xml:1: cannot be read as XML"),
        (CLEAN[:-30], r"c.xml:\d+: cannot be read as XML"),
        (LATIN, "Save the file as UTF-8"),
        (gzip.compress(CLEAN.encode())[:-20], "gzip data is damaged"),
        ("<html/>", "holds no <document>"),
        (CLEAN.replace("<interaction", '<pair interaction="perhaps"'), "has the label 'perhaps'"),
        (CLEAN.replace('"10-13"', '"ten"'), "covers no text"),
        ('<!DOCTYPE corpus SYSTEM "a.dtd">' + CLEAN.replace("alone", "&alpha;"), "never expanded"),
        ('<!DOCTYPE corpus [<!ENTITY a "b">]>' + CLEAN.replace("alone", "&a;"), "never expanded"),
        ("<a>" * 300 + CLEAN + "</a>" * 300, "limit on XML depth is 256"),
        (corpus_xml("[a] " * 1001 + "."), "1,001 mentions, past the limit"),
    ],
    ids=range(11),
)
def test_bad_files_are_refused_with_the_cause(xml, message):
    with pytest.raises(InputError, match=message):
        read(write("c.xml", xml))


def test_limit_on_file_size(monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 100)
    with pytest.raises(InputError, match="Split the file"):
        read(write("c.xml", CLEAN))


def test_documents_with_one_origin_are_one_group():
    xml = corpus_xml(*TEXTS, TEXTS[0]).replace('id="d0">', 'id="d0" origId="7">')
    xml = xml.replace('id="d1">', 'id="d1" origId="">').replace('id="d2">', 'id="d2" origId="7">')
    assert [sentence.group for sentence in read(write("c.xml", xml))[0]] == ["7", "d1", "7"]


@pytest.mark.parametrize(
    ("sources", "pairs", "positives"),
    [
        (["LLL-train.xml", "LLL-test.xml"], 330, 164),
        (["AIMed-test.xml"], 1095, 191),
        (["aimed-sample.xml"], 76, 9),
        (["CPI-DS1-with-parses.xml"], 112, 80),
        (["medline15n0572-s10.xml.gz"], 294, 0),
        (["ddi2013"], 86, 12),
    ],
)
def test_published_dialects(data, sources, pairs, positives):
    [parsed] = pipeline.parse([data / "dialects" / source for source in sources], name="c")
    assert (parsed.pairs, parsed.positives) == (pairs, positives)
    assert set(pipeline.load("c").rows.labels) == ({1, -1} if positives else {0})
