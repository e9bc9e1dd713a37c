"""The unified PPI format and its dialects."""

import gzip
import re

import pytest
from support import candidates, corpus_xml, read, sentence_xml, write

from pipeline import InputError, InputWarning, limits
from pipeline.corpus.formats import ppi_xml
from pipeline.corpus.options import Options

TEXTS = ("Après ça, [KinA] binds [[Spo0F] kinase] alone.", "So [σE]-dependent 𝛼𝛽 [SpoIIID] acts.")
CLEAN = corpus_xml(*TEXTS)


def content(*paths, **options):
    return [sentence._replace(location="") for sentence in read(*paths, **options)[0]]


def one_document(*sentences):
    return f'<corpus>\n<document id="d">\n{"".join(sentences)}</document></corpus>'


def test_pairs_come_from_interactions_in_file_order():
    [first, _], totals = read(write("c.xml", CLEAN))
    assert [mention.text for mention in first.mentions] == ["KinA", "Spo0F kinase", "Spo0F"]
    assert first.pairs == [
        ("d0.s0.p0", 0, 1, True, (("", 0),)),
        ("d0.s0.p1", 0, 2, False, ()),
        ("d0.s0.p2", 1, 2, False, ()),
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
    [document], totals = candidates(write("c.xml", xml))
    [sentence] = document.sentences
    assert [pair[:4] for pair in sentence.pairs] == [("p0", 1, 0, True), ("p4", 0, 2, False)]
    assert document.missed == (("s.e0", "t.e0", "", True),)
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


def test_in_new_text_each_file_says_for_itself_whether_it_lists_pairs():
    pair = '<pair id="p" e1="d0.s0.e0" e2="d0.s0.e2" interaction="perhaps"/>'
    listing = write("a.xml", corpus_xml("[A] [B] [C] x", inside=pair))
    silent = write("b.xml", corpus_xml("[D] and [E].", inside="").replace("d0", "x"))
    sentences, _ = read(listing, silent, new_text=True)
    assert [s.pairs for s in sentences] == [[("p", 0, 2, None, ())], [("x.s0.p0", 0, 1, None, ())]]


def test_new_text_is_streamed_in_batches(monkeypatch):
    monkeypatch.setattr(ppi_xml, "BATCH_SENTENCES", 2)
    path = write("c.xml", corpus_xml(*["[A] and [B]."] * 2000) + "<broken")
    assert next(ppi_xml.read(path, Options(new_text=True), None)).id == "d0"


def test_relations_keep_their_type_and_direction():
    links = [
        'e1="s.e1" e2="s.e0" type="inhibits"',
        'e1="s.e1" e2="s.e0" type="inhibits"',
        'e1="s.e0" e2="s.e1" type="binds" directed="False"',
        'e1="s.e1" e2="s.e0" type="binds" directed="false"',
        'e1="s.e0" e2="s.e2" type="neg"',
    ]
    inside = "".join(f"<interaction {link}/>" for link in links)
    [sentence], _ = read(
        write("c.xml", one_document(sentence_xml("s", "[A] [B] [C] x", inside=inside)))
    )
    assert [pair.relations for pair in sentence.pairs] == [
        (("inhibits", 1), ("binds", None)),
        (),
        (),
    ]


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
    path = write("c.xml", clean.replace('"8-10"', '"6-8"'))
    assert content(path) == content(write("clean.xml", clean))
    with pytest.warns(InputWarning, match=r"c\.xml:3: d0\.s0\.e0 'Ras' in 'd0', at 6-9"):
        read(path)[1].finish(Options())


def test_a_discontinuous_near_miss_is_moved_although_it_overlaps_another_mention():
    clean = corpus_xml("[Drug] and [(R)-] or [(S)-toxin] x").replace(
        '"9-12" text="(R)-"', '"9-12;21-25" text="(R)-toxin"'
    )
    slipped = write("c.xml", clean.replace("9-12;21-25", "8-11;20-24"))
    assert content(slipped) == content(write("clean.xml", clean))


def test_an_entity_stays_in_its_own_sentence():
    xml = one_document(
        sentence_xml("s", "[A] binds [B] here."), sentence_xml("t", "[A] and [C].", inside="")
    ).replace('"0-0"', '"16-16"', 1)
    [first, second], _ = read(write("c.xml", xml))
    assert [m.spans for m in first.mentions] == [((0, 1),), ((8, 9),)]
    assert [m.id for m in second.mentions] == ["t.e0", "t.e1"]


@pytest.mark.parametrize(
    ("good", "bad", "skipped", "pairs", "missed"),
    [
        ('text="KinA"', 'text="KinB"', {"mention misses its text": 1, "names a missing mention": 1}, 2, 1),
        ('"10-13"', '"ten"', {"mention misses its text": 1, "names a missing mention": 1}, 2, 1),
        ('e2="d1.s0.e1"', 'e2="nobody"', {"names a missing mention": 1}, 4, 1),
        ('id="d0.s0.e2"', 'id="d0.s0.e1"', {"document with unusable ids": 1}, 1, 0),
        ('<sentence id="d1.s0"', '<sentence id="a&#9;b"', {"document with unusable ids": 1}, 3, 0),
    ],
)  # fmt: skip
def test_a_fault_costs_only_its_own_record(good, bad, skipped, pairs, missed):
    path = write("c.xml", CLEAN.replace(good, bad))
    _, tally = read(path)
    assert (tally.skipped, tally.pairs, tally.missed) == (skipped, pairs, missed)
    with pytest.raises(InputError, match=r"c\.xml:\d+: .*leave out --strict"):
        read(path, strict=True)


def test_files_that_use_the_same_ids_for_other_text_give_distinct_rows():
    first = write("a.xml", corpus_xml("[A] binds [B]."))
    sentences, tally = read(first, write("b.xml", corpus_xml("[C] binds [D].")), first)
    assert [(s.group, s.pairs[0].id) for s in sentences] == [
        ("d0", "d0.s0.p0"),
        ("d0", "d0.s0.part2.p0"),
    ]
    assert tally.skipped == {"repeated document": 1}


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        ("", "c.xml is empty"),
        (CLEAN[:-30], r"c.xml:\d+: cannot be read as XML"),
        (LATIN, "Save the file as UTF-8"),
        (gzip.compress(CLEAN.encode())[:-20], "gzip data is damaged"),
        ("<html/>", "its root is <html>. These formats are read"),
        ("<corpus/>", "holds no <document>"),
        (CLEAN.replace("<interaction", '<pair interaction="perhaps"'), "has the label 'perhaps'"),
        ('<!DOCTYPE corpus SYSTEM "a.dtd">' + CLEAN.replace("alone", "&alpha;"), "never expanded"),
        ('<!DOCTYPE corpus [<!ENTITY a "b">]>' + CLEAN.replace("alone", "&a;"), "never expanded"),
        ("<a>" * 300 + CLEAN + "</a>" * 300, "limit on XML depth is 256"),
    ],
    ids=range(10),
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
    sentences, tally = read(*(data / "dialects" / source for source in sources))
    assert (tally.pairs, tally.positives) == (pairs, positives)
    labels = {pair.label for sentence in sentences for pair in sentence.pairs}
    assert labels == ({True, False} if positives else {None})
