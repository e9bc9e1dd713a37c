"""The packaged gene tagger, other species' names, and the `tag` verb."""

import gzip
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tagger_training.corpora import biored, files_in
from tagger_training.scores import counts_of

import pipeline
from pipeline import Document, InputError, InputWarning, Section
from pipeline.corpus.options import Options
from pipeline.corpus.reader import read_documents
from pipeline.corpus.tally import Tally
from pipeline.tagging import tagger as tagger_module
from pipeline.tagging.pubtator_output import pubtator_block
from pipeline.tagging.tagger import load_tagger
from pipeline.workflow import tag as tag_module

HEADER = "#tax_id\tGeneID\tSymbol\tLocusTag\tSynonyms\tdbXrefs\tchromosome\tmap_location\tdescription\ttype_of_gene\tSymbol_from_nomenclature_authority\tFull_name_from_nomenclature_authority\tNomenclature_status\tOther_designations\tModification_date\tFeature_type\n"


def gene_line(gene, symbol, synonyms="-", description="-", taxon=10090):
    return f"{taxon}\t{gene}\t{symbol}\t-\t{synonyms}\t-\t1\t-\t{description}\tprotein-coding\t-\t-\t-\t-\t20200101\t-\n"


MOUSE = HEADER + gene_line(22059, "Trp53", "p53|Tp53") + gene_line(17246, "Mdm2")


def found_in(text, genes=None, **fields):
    tagged = load_tagger(genes).tag(Document("1", text, **fields))
    assert not tagged.raw
    for mention in tagged.mentions:
        assert text[slice(*mention.spans[0])] == mention.text
    return [(mention.text, mention.concept) for mention in tagged.mentions]


def read_back(path):
    tally = Tally()
    documents = list(read_documents([path], Options(strict=True), tally))
    assert not tally.moved
    return documents


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("MDM2 binds p53.", [("MDM2", "4193"), ("p53", "7157")]),
        (
            "No interaction between BRCA1 and BARD1 was detected.",
            [("BRCA1", "672"), ("BARD1", "580")],
        ),
        ("Naïve T cells make TNF‐α and IL-1β.", [("TNF‐α", "7124"), ("IL-1β", "3553")]),
        ("The cat was set to rest, and can not impact the patients.", []),
        ("Patients with coronary artery disease (CAD) were seen. CAD was severe.", []),
        ("CDK2 phosphorylates BRCA2¹² in cells.", [("CDK2", "1017"), ("BRCA2", "675")]),
        ("Cyclin\nD1 binds CDK4.", [("Cyclin\nD1", "595"), ("CDK4", "1019")]),
        ("", []),
        (" \n", []),
        ("细胞在培养基中生长。", []),
    ],
)
def test_genes_and_their_ids(text, expected):
    assert found_in(text) == expected


@pytest.mark.parametrize(
    ("name", "symbol"),
    [
        ("Tumor Necrosis Factor", "TNF"),
        ("interleukin (IL)-6", "IL6"),
        ("hMLH1", "MLH1"),
        ("PPARgamma", "PPARG"),
        ("miR-21-5p", "MIR21"),
        ("VEGF receptor 2", "KDR"),
        ("receptor for epidermal growth factor", "EGFR"),
        ("caspases", None),
        ("Wnt", None),
        ("p38 and JNK", None),
        ("Qzx77", None),
        ("CDK1/2", None),
        ("CDK1/2 protein", None),
        ("MMP-1/-3 genes", None),
        ("SytI/II", None),
        ("FGF1-4", None),
        ("Nkx2.5", "NKX2-5"),
        ("Nedd4-2", "NEDD4L"),
        ("miR-16-2", "MIR16-2"),
    ],
)
def test_a_name_is_linked_however_it_is_written_and_a_family_is_not(name, symbol):
    tagger = load_tagger()
    assert tagger.symbol(tagger.linker.link([name], {})[name] or "") == symbol


def test_the_text_decides_what_an_abbreviation_means():
    text = "The expression of {} (AR) rose. AR binds HSP90AA1."
    assert ("AR", "367") in found_in(text.format("androgen receptor"))
    assert ("AR", "231") in found_in(text.format("aldose reductase"))


def test_an_ambiguous_name_has_an_id_only_if_the_text_names_the_gene_again():
    linker = load_tagger().linker
    assert linker.link(["p62"], {})["p62"] is None
    assert linker.link(["p62", "SQSTM1"], {})["p62"] == 8878
    assert linker.link(["p62", "NUP62"], {})["p62"] == 23636


def test_symbols():
    symbol = load_tagger().symbol
    assert symbol("7157") == "TP53"
    assert [symbol(other) for other in ("", "MESH:D1", "0", "9" * 30, "²")] == [None] * 5


def test_no_mention_leaves_its_section_or_paragraph():
    text = "Ünder study: cyclin D1 binds CDK4."
    assert ("cyclin D1", "595") in found_in(text)
    sections = [Section("title", 0, 19), Section("abstract", 20, len(text))]
    assert "cyclin D1" not in dict(found_in(text, sections=sections))
    assert not any("\n" in name for name, _ in found_in(text.replace(" D1", "\n\nD1")))


def test_a_long_text_is_tagged_in_pieces(monkeypatch):
    monkeypatch.setattr(tagger_module, "PIECE_CHARACTERS", 100)
    assert found_in("MDM2 binds p53. " * 40) == [("MDM2", "4193"), ("p53", "7157")] * 40


PIECES = ["MDM2", "p53", "TNF-α", "ﬁ", "e\u0301", "\u200b", "½", "(", ")", " ", "\n", "\r\n", "\t", ". ", " binds ", "|", "\x00", "\u2028"]  # fmt: skip


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_pubtator_offsets_index_the_text_whatever_it_holds(text):
    tagged = load_tagger().tag(Document("1", text))
    lines = pubtator_block(tagged).splitlines()[:-1]
    written = " ".join(line.split("|", 2)[2] for line in lines if line.startswith("1|"))
    rows = [line.split("\t") for line in lines if not line.startswith("1|")]
    assert [(int(row[1]), int(row[2])) for row in rows] == [m.spans[0] for m in tagged.mentions]
    assert all(written[int(row[1]) : int(row[2])] == row[3] != "" for row in rows)


def test_held_out_abstracts(data):
    counts = counts_of(load_tagger(), biored(data, "Dev"))
    assert 2 * counts["exact"] / (counts["found"] + counts["gold"]) > 0.88
    assert counts["right id"] / counts["human"] > 0.88
    assert counts["right id"] / counts["linked"] > 0.95


@pytest.mark.parametrize("content", [MOUSE.encode(), gzip.compress(MOUSE.encode()), MOUSE.replace("\n", "\r\n").encode("utf-8-sig")])  # fmt: skip
def test_another_species_gives_its_ids_and_never_a_human_one(content):
    Path("mouse").write_bytes(content)
    found = found_in("Mdm2 binds p53 and AKT1.", Path("mouse"))
    assert found == [("Mdm2", "17246"), ("p53", "22059"), ("AKT1", "")]
    assert load_tagger(Path("mouse")).symbol("22059") == "Trp53"


def test_a_changed_gene_file_is_another_tagger():
    path = Path("mouse")
    path.write_text(MOUSE)
    first = load_tagger(path)
    assert load_tagger(path) is first
    path.write_text(MOUSE + gene_line(11651, "Akt1"))
    assert len({load_tagger().identity, first.identity, load_tagger(path).identity}) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "is not a file"),
        (HEADER, "lists no gene"),
        ("TP53\nMDM2\n", "genes:1: the line has 1 of"),
        (MOUSE + gene_line("ENSG1", "A"), "genes:4: 'ENSG1' is no GeneID"),
        (MOUSE + gene_line(1, "A", description="a\tb"), "genes:4: the line has 17 cells"),
        (MOUSE.replace("\t1\t", "\t"), "no gene with protein-coding in column 10"),
        (MOUSE + gene_line(7157, "TP53", taxon=9606), "mixes the genes of 2 species"),
    ],
)
def test_a_bad_gene_file_is_refused_before_anything_is_written(content, message):
    if content is not None:
        Path("genes").write_text(content)
    with pytest.raises(InputError, match=re.escape(message)):
        pipeline.tag(Document("1", "MDM2 binds p53."), out="out", genes="genes")
    assert not Path("out").exists()


def test_pubtator_is_tagged_afresh_at_its_own_offsets():
    text = "7|t|TNF-α in sepsis. \n7|a|MDM2 binds p53.\n"
    Path("in").write_text(
        f"{text}7\t9\t15\tsepsis\tDisease\tD018805\n\n8|t|Nothing here.\n8|a|\n", "utf-8"
    )
    result = pipeline.tag("in", out="out")
    assert Path("out").read_text("utf-8") == (
        f"{text}7\t0\t5\tTNF-α\tGene\t7124\n7\t18\t22\tMDM2\tGene\t4193\n7\t29\t32\tp53\tGene\t7157\n"
        "\n8|t|Nothing here.\n8|a|\n\n"
    )
    assert (result.documents, result.mentions, result.linked, result.skipped) == (2, 3, 3, {})


def test_a_full_text_reads_back_with_its_sections():
    text = "A study of MDM2\n\nResults\nMDM2 binds cyclin\nD1 in cells.\n\nReferences\nSmith J. BRCA1 binds BARD1.\n"
    Path("a|b.txt").write_text(text)
    pipeline.tag("a|b.txt", out="out")
    (document,) = read_back("out")
    assert document.id == "a_b"
    assert document.text == text.replace("\n", " ")
    assert list(dict.fromkeys(s.name for s in document.sections)) == [
        "title",
        "results",
        "references",
    ]
    assert [m.text for m in document.mentions] == ["MDM2", "MDM2", "cyclin D1", "BRCA1", "BARD1"]


def test_real_full_texts_read_back(data, tmp_path):
    name, content = next(iter(files_in(data / "articles/jats.tar.xz", "nxml$").items()))
    source = tmp_path / Path(name).name
    source.write_text(content, "utf-8")
    result = pipeline.tag(source, out="out")
    (before,), (after,) = read_back(source), read_back("out")
    assert after.text.split() == before.text.split()
    assert len(after.mentions) == result.mentions > 20


def test_batches_keep_their_order_and_a_repeat_is_counted(monkeypatch):
    monkeypatch.setattr(tag_module, "BATCH_CHARACTERS", 20)
    documents = [Document(str(number), "MDM2 binds p53.") for number in (1, 2, 3, 3, 4, 5)]
    with pipeline.jobs(1), pytest.warns(InputWarning, match="repeated document"):
        result = pipeline.tag(documents, out="out")
    assert [document.id for document in read_back("out")] == list("12345")
    assert (result.mentions, result.skipped) == (10, {"repeated document": 1})
    with pytest.raises(InputError, match="repeated document"):
        pipeline.tag(documents, out="strict", strict=True)
    assert not Path("strict").exists()


@pytest.mark.parametrize("out", ["paper.txt", "mouse"])
def test_no_input_is_replaced(out):
    Path("paper.txt").write_text("MDM2 binds p53.")
    Path("mouse").write_text(MOUSE)
    with pytest.raises(InputError, match="is an input"):
        pipeline.tag("paper.txt", out=out, genes="mouse")


def test_a_rerun_does_not_read_its_output_among_the_papers():
    Path("in").mkdir()
    for text in ("MDM2 binds p53.", "RAD51 binds BRCA2."):
        Path("in/a.txt").write_text(text)
        pipeline.tag("in", out="in/tagged.pubtator")
        assert [document.text.strip() for document in read_back("in/tagged.pubtator")] == [text]
