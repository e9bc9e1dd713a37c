"""Standoff, PubMed XML, JATS and plain text, and how formats and folders are told apart."""

import gzip
import json
import random
import re
from pathlib import Path

import pytest
from support import candidates, corpus_xml, read, unmark, write
from test_tagged_text import CONCEPTS, FORMS

from pipeline import InputError
from pipeline.corpus.options import reading_options
from pipeline.corpus.reader import read_candidates, read_documents
from pipeline.corpus.sources import SAMPLE, files_in, find_sources
from pipeline.corpus.tally import Tally


def documents(*sources, **options):
    tally = Tally()
    return list(read_documents(sources, reading_options(**options), tally)), tally


def sections(document):
    return [(s.name, document.text[s.start : s.end]) for s in document.sections]


TEXT, SPANS = unmark(
    "Title\n[Abc1] ([Ab]) [binds] [Xyz2], and [Kin3] blocks its effect on [Tgt4].\n"
)
T = [f"T{n}\tProtein {a} {b}\t{TEXT[a:b]}\n" for n, (a, b) in enumerate(SPANS, 1)]
A1 = "".join(T[:2] + T[3:])
A2 = T[2] + (
    "*\tEquiv T1 T2\nE1\tBinding:T3 Theme:T1 Theme2:T4\nE2\tExpression:T3 Theme:T6\n"
    "E3\tInhibition:T3 Theme:E2 Cause:T5\nE4\tBinding:T3 Theme:T4 Theme2:T6\nM1\tNegation E4\n"
)
PUBMED = """<?xml version="1.0"?>
<!DOCTYPE PubmedArticleSet SYSTEM "absent.dtd">
<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>11</PMID><Article>
<ArticleTitle>On <i>Abc1</i> <i>in vivo</i></ArticleTitle>
<Abstract><AbstractText Label="AIM">Ca<sup>2+</sup> binds
  PKC&#x3b1;.</AbstractText><AbstractText>More.</AbstractText>
<CopyrightInformation>Ours</CopyrightInformation></Abstract></Article>
<OtherAbstract Language="ger"><AbstractText>Mehr.</AbstractText></OtherAbstract>
<CommentsCorrectionsList><CommentsCorrections><PMID>5</PMID></CommentsCorrections>
</CommentsCorrectionsList></MedlineCitation></PubmedArticle>
<PubmedBookArticle><BookDocument><PMID>12</PMID><Book><BookTitle>A book</BookTitle></Book>
</BookDocument></PubmedBookArticle>
</PubmedArticleSet>"""
JATS = """<!DOCTYPE article SYSTEM "absent.dtd">
<article><front><article-meta><article-id pub-id-type="pmc">34</article-id>
<article-id pub-id-type="pmid">22</article-id>
<title-group><article-title>On <italic>Abc1</italic></article-title></title-group>
<abstract><sec><title>Aim</title><p>TNF&alpha; acts.</p></sec></abstract></article-meta></front>
<body><sec><title>3. Results</title><sec><title>First</title>
<p>p53<sup><xref ref-type="bibr">1</xref>,<xref ref-type="bibr">2</xref></sup> binds <fig><caption><p>A blot.</p></caption></fig>MDM2<xref ref-type="bibr">3</xref>–<xref ref-type="bibr">5</xref>and
Rb [<xref ref-type="bibr">6</xref>].</p>
<table-wrap><table><tr><td>A1</td><td>B1</td></tr></table></table-wrap></sec></sec></body>
<back><glossary><def-list><def-item><term>Rb</term><def><p>a protein</p></def></def-item></def-list></glossary>
<ref-list><ref><element-citation><surname>X</surname><article-title>Cited.</article-title></element-citation></ref></ref-list>
</back></article>"""


def related(sentence):
    names = [mention.text for mention in sentence.mentions]
    return {
        (names[pair.e1], names[pair.e2], kind, None if source is None else names[source])
        for pair in sentence.pairs
        for kind, source in pair.relations
    }


@pytest.mark.parametrize(
    "files", [{".a1": A1, ".a2": A2}, {".ann": A1 + A2}], ids=["BioNLP", "brat"]
)
def test_events_give_relations_between_mentions(files):
    paths = [
        write(f"c/PMC-7-01-Results{end}", text) for end, text in {".txt": TEXT, **files}.items()
    ]
    [sentence], tally = read("c", strict=True)
    assert related(sentence) == {
        ("Abc1", "Xyz2", "Binding", None),
        ("Ab", "Xyz2", "Binding", None),
        ("Kin3", "Tgt4", "Inhibition", "Kin3"),
    }
    assert (tally.pairs, sentence.group) == (10, "PMC-7")
    assert read(*paths, strict=True)[0] == read(paths[1])[0] == [sentence]
    assert set(files_in(paths[0])) == set(paths)


def test_brat_relations_concepts_and_damaged_lines():
    write("c/7.TXT", TEXT.replace("\n", "\r\n"))
    more = "R1\tBinds Arg2:T1 Arg1:T4\nN1\tReference T1 Gene:42\tAbc1\n#1\tNote T1\tx\nT9\tbroken\n"
    write("c/7.ANN", A1 + more)
    [sentence], tally = read("c")
    assert related(sentence) == {("Abc1", "Xyz2", "Binds", "Xyz2")}
    assert sentence.mentions[0] == ("7.m0", "Abc1", ((0, 4),), "Protein", "Gene:42")
    assert (tally.skipped, tally.moved) == ({"damaged line": 1}, 0)


def test_a_text_without_its_a2_is_unlabelled():
    for name, content in {"a.txt": TEXT, "a.a1": A1, "a.a2": A2, "b.txt": TEXT, "b.a1": A1}.items():
        write(f"c/{name}", content)
    assert [{pair.label for pair in s.pairs} for s in read("c")[0]] == [{True, False}, {None}]


def test_pubmed():
    [article, book], tally = documents(write("p", gzip.compress(PUBMED.encode())), strict=True)
    assert sections(article) == [
        ("title", "On Abc1 in vivo"),
        ("abstract", "Ca2+ binds PKCα."),
        ("abstract", "More."),
    ]
    assert (article.id, article.pmid, article.raw) == ("11", "11", True)
    assert (book.id, book.text, sum(tally.excluded.values())) == ("12", "A book", 1)


def test_pubmed_revisions_and_deletions():
    def record(title):
        article = f"<Article><ArticleTitle>{title}</ArticleTitle></Article>"
        return f"<MedlineCitation><PMID>1</PMID>{article}</MedlineCitation>"

    deletion = "<DeleteCitation><PMID>1</PMID><PMID>2</PMID></DeleteCitation>"
    records = "".join(map(record, "AABA")) + deletion + record("A")
    found, tally = documents(write("p.xml", f"<MedlineCitationSet>{records}</MedlineCitationSet>"))
    assert [document.text for document in found] == list("ABAA")
    assert (tally.deleted, tally.skipped) == (["1", "2"], {"repeated document": 1})


def test_jats():
    [article], _ = documents(write("a.nxml", JATS))
    assert sections(article) == [
        ("title", "On Abc1"),
        ("abstract", "Aim"),
        ("abstract", "TNFα acts."),
        ("results", "3. Results"),
        ("results", "First"),
        ("results", "p53 [1,2] binds MDM2 [3–5] and Rb [6]."),
        ("results", "A blot."),
        ("table", "A1"),
        ("table", "B1"),
        ("abbreviations", "Rb"),
        ("abbreviations", "a protein"),
        ("references", "Cited."),
    ]
    body = JATS.split("\n", 1)[1].replace("&alpha;", "")
    both = f"<pmc-articleset>{body}{body.replace('pmid', 'other')}</pmc-articleset>"
    assert [document.id for document in documents(write("set.xml", both))[0]] == ["22", "PMC34"]


def test_a_doctype_reads_no_other_file():
    write("absent.dtd", '<!ENTITY secret "from the DTD">')
    [article], _ = documents(write("a.nxml", JATS.replace("&alpha;", "&secret;")))
    assert "TNF&secret;" in article.text


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_plain_text(line_end):
    text = "[A title]\r\n\r\nAbbreviations\r\nA, a gene\r\n\r\nProse.\r\n2. References\r\nCited."
    text = text.replace("\r\n", line_end)
    [document], _ = documents(write("my paper.v2.txt", text.encode("utf-8-sig")))
    assert (document.id, document.text, document.raw) == ("my paper.v2", text, True)
    assert [(name, body.strip()) for name, body in sections(document)][1::2] == [
        ("abbreviations", "A, a gene"),
        ("references", "Cited."),
    ]


UNKNOWN = {
    "empty.txt": ("\n", "is empty"),
    "paper.pdf": (b"%PDF-1.4\n\0\xff", "is not text"),
    "medline.txt": ("\nPMID- 12\nTI  - A title.\n", "is MEDLINE text.*efetch"),
    "README.txt": ("About.", "is a README"),
    "LICENSE-MIT.txt": ("Terms.", "is a README or a licence"),
    "table.csv": ("a,b\n", "is in no known format"),
    "edges.txt": ("4193\t7157\t4193\t7157\tMDM2\tTP53\n", "it is a table"),
    "page.txt": ("<!DOCTYPE html><html><p>a<br></p>", "its root is <html>"),
    "other.json": ('{"a": 1}', "is not BioC JSON"),
    "alone.ann": (A1, "Put their .txt beside them"),
}


@pytest.mark.parametrize("name", UNKNOWN)
def test_an_unknown_file_is_refused_alone_and_counted_in_a_folder(name):
    content, cause = UNKNOWN[name]
    for source in (write(f"c/{name}", content), "c"):
        with pytest.raises(InputError, match=f"{cause}.*PubTator, brat"):
            read(source)
    write("c/deep/batch.ppi", corpus_xml("[A] binds [B]."))
    write("c/licensing_factors.txt", "Cdt1 licenses origins.")
    write("c/.DS_Store", b"\0")
    Path("c/deep/loop").symlink_to(Path("c").absolute())
    _, tally = read("c")
    assert (tally.documents, tally.skipped) == (2, {"file in no known format": 1})
    assert name in tally.skipped_summary()


def test_damaged_pubtator_is_never_prose():
    _, tally = read(write("c.txt", "Exported today\n\n" + CONCEPTS.replace("1|t|", "1 t ")))
    assert tally.skipped["damaged line"] == 2


def test_a_damaged_file_in_a_folder_stops_a_corpus_but_not_new_text():
    write("c/a.xml", PUBMED[:200])
    write("c/b.txt", CONCEPTS)
    with pytest.raises(InputError, match=r"a\.xml:\d+: cannot be read as XML"):
        read("c")
    _, tally = read("c", new_text=True)
    assert (tally.pairs, tally.skipped) == (4, {"unreadable file": 1})


def test_bare_parse_takes_each_corpus_but_not_the_readme():
    write("corpora/README.md", "Put corpora here.")
    assert find_sources([]) == [("sample", [SAMPLE])]
    for name, content in {"bulk": CONCEPTS, "one.txt": TEXT, "one.ann": A1}.items():
        write(f"corpora/{name}", content)
    assert [source.name for source in find_sources([])] == ["bulk", "one"]


VALID = {
    "ppi.xml": corpus_xml("[A1] binds [[B1] kinase].", "So [σE] and [C1] act."),
    "analyses.xml": corpus_xml("[A1] [B1].").replace(
        "</sentence>",
        '<tokenization tokenizer="t"><token id="a" charOffset="0-1" text="A1"/>'
        '<token id="b" charOffset="3-4" text="B1"/></tokenization>'
        '<parse parser="p" tokenizer="t"><dependency t1="a" t2="b" type="nn"/></parse></sentence>',
    ),
    "pubtator.txt": CONCEPTS,
    "bioc.xml": FORMS["bioc.xml"],
    "bioc.json": FORMS["bioc.json"],
    "lines.jsonl": FORMS["lines.jsonl"] * 2,
    "standoff.ann": A1 + A2 + "R1\tBinds Arg1:T1 Arg2:T4\nN1\tReference T1 Gene:42\tAbc1\n",
    "pubmed.xml": PUBMED,
    "jats.xml": JATS,
    "plain.txt": TEXT + "References\nCited.",
}
NUMBERS = [b"-1", b"0", b"1", b"7", b"19", b"500", b"9" * 30, b"1e999", b"2.5"]
WORDS = [b"", b" ", b"A1", b"T1", b"0", b"3-1", b"-", b";", b"true", "²٣α".encode(), rb"\ud835"]
SPLINTERS = [b"", b"\n", b"\t", b"|", b"null", b"[]", b"{}", b"<", b'"', b"&", b"\0", b"\xff"]
DAMAGE = [
    (rb"\d+", NUMBERS),
    (rb'(?:(?<==")|(?<=: "))[^"]*|(?<=>)[^<]+|(?<=\t)[^\t\n]*', WORDS),
    (rb'(?<=: )(?:"[^"]*"|\d+|\[\]|\{\})|\S+:[TE]\d', [b"null", b"[]", b"{}", b"7", b'"x"']),
    (rb'<\w[^>]*/>|<(\w+)[^>]*>[^<]*</\1>| \w+="[^"]*"|"\w+": [^,{[]*,|.*\t.*\n', [b""]),
    (rb"(?s).", SPLINTERS),
    (rb"(?s).{1,40}", SPLINTERS),
]


def damaged(content, generator):
    """Replace a few values, parts or bytes. Most of these changes leave the syntax whole."""
    for _ in range(generator.randint(1, 3)):
        pattern, replacements = generator.choice(DAMAGE)
        if found := list(re.finditer(pattern, content)):
            start, end = generator.choice(found).span()
            content = content[:start] + generator.choice(replacements) + content[end:]
    if generator.random() < 0.05:
        return content[: generator.randrange(len(content) + 1)]
    return content


@pytest.mark.parametrize("name", VALID)
def test_a_damaged_file_gives_a_sound_result_or_an_input_error(name, rounds=150):
    write("standoff.txt", TEXT)
    generator = random.Random(name)
    results = 0
    for _ in range(rounds):
        path = write(name, damaged(VALID[name].encode(), generator))
        options = reading_options(analysis="", new_text=generator.random() < 0.3)
        try:
            found = list(read_candidates([path], options, Tally()))
        except InputError:
            continue
        results += 1
        sentences = [sentence for document in found for sentence in document.sentences]
        ids = [pair.id for sentence in sentences for pair in sentence.pairs]
        assert len(set(ids)) == len(ids)
        for sentence in sentences:
            for mention in sentence.mentions:
                assert all(0 <= a < b <= len(sentence.text) for a, b in mention.spans)
                assert " ".join(sentence.text[a:b] for a, b in mention.spans) == mention.text
    assert results > rounds // 10


def test_every_document_is_yielded_even_without_a_pair():
    found, _ = candidates(write("p.xml", PUBMED))
    assert [(document.id, document.sentences) for document in found] == [("11", []), ("12", [])]


@pytest.mark.parametrize(
    ("written", "name"),
    [("Background", "introduction"), ("Materials and Methods", "methods"), ("Figures", "figure")],
)
def test_a_section_has_one_name_in_every_format(written, name):
    section_type = {"introduction": "INTRO", "methods": "METHODS", "figure": "FIG"}[name]
    files = {
        "a.txt": f"{written}\nText.",
        "b.xml": f"<article><body><sec><title>{written}</title><p>Text.</p></sec></body></article>",
        "c.json": json.dumps({"passages": [{"text": "Text.", "infons": {"type": section_type}}]}),
        "d.pubtator": f"1|{section_type}|Text.",
    }
    found, _ = documents(*(write(file, content) for file, content in files.items()))
    assert [document.sections[-1].name for document in found] == [name] * 4
