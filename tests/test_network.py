"""The edges, the GraphML and the network page."""

import itertools
import math
import random
import shutil
from collections import defaultdict
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from predicting import document, pubtator, read, trained
from support import write

import pipeline
from pipeline.model.evidence import End, Evidence, Findings
from pipeline.report import network_page
from pipeline.report.edges import write_edges
from pipeline.report.network import building_network
from pipeline.report.network_layout import layout

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
MARKUP = "<img src=x onerror=document.title=1>"


def edges_of(*sources, **options):
    """The edges if every pair is positive."""
    pipeline.predict(trained(), sources, out="o.tsv", edges="e.tsv", min_probability=0, **options)
    return pd.read_csv("e.tsv", sep="\t", keep_default_na=False, dtype=str)


def ends(edges):
    return sorted(zip(edges.source, edges.target, strict=True))


def findings(pmid, a, b, probability=0.8, kind="binding", text="A binds B."):
    first, second = End(a, a, f"G{a}", ((0, 1),)), End(b, b, f"G{b}", ((8, 9),))
    found = Evidence(first, second, kind, False, probability, pmid, pmid, text, "title", text)
    return Findings(pmid, "file", False, [found])


def written(write_network, path, all_findings):
    with building_network() as builder:
        for found in all_findings:
            builder.add(found)
        write_network(Path(path), builder.finish(lambda _: None))
    return Path(path).absolute()


def test_edges_equal_a_literal_merge_of_the_pairs():
    draw = random.Random(0)
    forms = ["[{}] binds [{}].", "[{}] does not bind [{}].", "[{}] and [{}] were measured."]
    names = ["MDM2", "p53", "TP53", "BRCA1", "BARD1"]
    papers = [
        document(
            str(n),
            " ".join(
                "Here " + draw.choice(forms).format(*draw.choices(names, k=2)) for _ in range(4)
            ),
        )
        for n in range(1, 31)
    ]
    result = pipeline.predict(trained(), papers, out="o.tsv", edges="e.tsv", network="n.graphml")
    pairs, edges, graph = read("o.tsv"), read("e.tsv"), nx.read_graphml("n.graphml")
    assert set(pairs.decision) == {-1, 1}
    expected = defaultdict(list)
    for pair in pairs.itertuples():
        if (pair.decision, pair.assertion) == (
            1,
            "asserted",
        ) and pair.e1_concept != pair.e2_concept:
            expected[tuple(sorted((pair.e1_concept, pair.e2_concept)))].append(pair)
    assert len(expected) == len(edges) == len(graph.edges) == result.edge_count == 6
    assert edges.probability.is_monotonic_decreasing
    for edge in edges.itertuples():
        evidence = pd.DataFrame(expected[edge.source_id, edge.target_id])
        best = evidence.groupby("document").probability.max()
        assert edge.probability == pytest.approx(1 - (1 - best).prod(), abs=1e-5)
        assert (edge.sentences, edge.documents) == (evidence.sentence.nunique(), len(best))
        assert sorted(map(int, edge.pmids.split("|"))) == list(best.index)
        assert edge.best_sentence in set(evidence.text[evidence.probability == best.max()])
        attributes = graph.edges[str(edge.source), str(edge.target)]
        assert attributes["pairs"] == len(evidence)
        assert attributes["probability"] == pytest.approx(best.max(), abs=1e-6)
        assert attributes["documents"] == " ".join(map(str, best.index))
    assert dict(graph.nodes(data="label")) == {
        "4193": "MDM2",
        "7157": "TP53",
        "672": "BRCA1",
        "580": "BARD1",
    }


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (("Gene", "NCBIGene:7157"), ("Gene", "4193(Tax:9606)"), [("4193", "7157")]),
        (("Gene", "7157"), ("Protein", "GeneID:7157"), []),
        (("Gene", "5595,5594"), ("Gene", "7157"), [("5594", "7157"), ("5595", "7157")]),
        (("Gene", "5595,5594"), ("Gene", "5594;5595"), []),
        (("Gene", "9606"), ("Species", "9606"), [("9606", "Species:9606")]),
        (("Gene", "-"), ("Chemical", "MESH:D1"), [("a", "MESH:D1")]),
    ],
    ids=str,
)
def test_nodes_are_concepts_where_ids_exist(a, b, expected):
    assert ends(edges_of(document("d", "[A] binds [B].", A=a, B=b))) == expected


def test_only_asserted_pairs_are_evidence():
    [edge] = edges_of(Path(__file__).with_name("cases") / "negation.pubtator").itertuples()
    assert sorted(edge.pmids.split("|")) == ["1", "6", "7"]
    judged = read("o.tsv").groupby("assertion").document.apply(list).to_dict()
    assert judged == {"asserted": [1, 6, 7], "negated": [2, 3, 5], "speculated": [4]}


def test_nodes_without_ids_are_names():
    edges = edges_of(
        document("d1", "[Foo] binds [FOO]. Also [Foo] binds [2]. Also [mdm2] binds [MDM2]."),
        document("d2", "[foo] binds [Bar]. Also [Foo] binds [bar]."),
        document("d3", "We studied [far-off oncogene] ([FOO])."),
    )
    assert ends(edges) == [("bar", "foo"), ("foo", "name:2")]
    assert set(edges.source_id) | set(edges.target_id) | set(edges.pmids) == {""}
    assert "Foo" in set(edges.target_symbol)


def test_a_name_without_an_id_shares_the_node_of_its_other_form():
    edges = edges_of(
        document("d1", "[Far-off oncogene] ([FOO]) is new. The [far-off oncogene] binds [p53]."),
        document("d2", "[Mouse double minute 2] ([MDM2]) binds [p53]."),
        document("d3", "[BRCA1] ([BC1]) is old. Then [BC1] binds [p53]."),
        document("d4", "A [kinase] ([BARD1]) is here. Another [kinase] binds [p53]."),
        document("d5", "The [far-off oncogene] binds [p53]."),
    )
    partners = {node for pair in ends(edges) for node in pair} - {"7157"}
    assert partners == {"foo", "4193", "672", "kinase", "far-off oncogene"}
    assert edges.documents.tolist() == ["1"] * 5


def test_symbols_come_from_the_users_genes():
    header = "#tax_id GeneID Symbol LocusTag Synonyms dbXrefs chromosome map_location description type_of_gene Symbol_from_nomenclature_authority Full_name_from_nomenclature_authority Nomenclature_status Other_designations Modification_date Feature_type"
    lines = [header] + [
        f"10090 {gene} - - - protein protein-coding - - - - - -"
        for gene in ("22059 Trp53 - p53", "17246 Mdm2 - -")
    ]
    genes = write("mouse.gene_info", "\n".join(lines).replace(" ", "\t") + "\n")
    edges = edges_of(write("a.txt", "MDM2 binds p53."), genes=genes)
    assert edges.iloc[0, 2:6].tolist() == ["17246", "22059", "Mdm2", "Trp53"]


def test_passages_of_one_file_add_up_and_a_later_file_replaces_them():
    first = write("a.txt", pubtator(1, "[A] binds [B].") + pubtator(1, "[A] binds [C] here."))
    assert ends(edges_of(first)) == [("a", "b"), ("a", "c")]
    assert ends(edges_of(first, write("b.txt", pubtator(1, "[A] binds [D].")))) == [("a", "d")]


def test_repeats_in_one_document_count_once():
    repeats = [findings("1", "3", "4", 0.7, "other", f"A binds B {n}.") for n in range(5)]
    others = [findings(pmid, "4", "3", 0.6) for pmid in "23"]
    [edge] = read(written(write_edges, "e.tsv", repeats + others)).itertuples()
    assert edge.probability == pytest.approx(1 - 0.3 * 0.4 * 0.4)
    assert (edge.type, edge.sentences, edge.documents, edge.pmids) == ("binding", 7, 3, "1|2|3")


def test_cells_fit_a_spreadsheet():
    many = [
        findings(str(10**8 + n), "1", "2", 1.0, text="=" + "x" * 40_000 * (n == 0))
        for n in range(4_000)
    ]
    [edge] = read(written(write_edges, "e.tsv", many)).itertuples()
    assert (edge.documents, edge.probability) == (4_000, 1)
    assert edge.best_sentence.startswith("'=x")
    assert max(len(edge.pmids), len(edge.best_sentence)) <= 32_767
    assert {len(pmid) for pmid in edge.pmids.split("|")} == {9}


def test_text_stays_text_in_the_edges_and_the_graphml():
    edges = edges_of(document("-d", '[=A"&] binds [<b>\x0cB]\n\tthere.'), network="n.graphml")
    assert edges[["source_symbol", "target_symbol", "best_document"]].values.tolist() == [
        ["'=A\"&", "<b> B", "'-d"]
    ]
    assert len(Path("e.tsv").read_text().splitlines()) == 2
    assert sorted(label for _, label in nx.read_graphml("n.graphml").nodes(data="label")) == [
        "<b> B",
        '=A"&',
    ]


def test_the_layout_keeps_nodes_apart_and_partners_near():
    graph = nx.disjoint_union_all(
        [nx.connected_caveman_graph(6, 5), nx.star_graph(9)] + [nx.path_graph(2)] * 30
    )
    points = layout(len(graph), np.array(graph.edges))
    distances = [math.dist(a, b) for a, b in itertools.combinations(points, 2)]
    assert min(distances) > 0.3
    assert (
        np.mean([math.dist(points[a], points[b]) for a, b in graph.edges]) < np.mean(distances) / 4
    )


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)


@pytest.fixture
def page(browser):
    """A tab that fails its test on any error, and on any request for more than a local file."""
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))
    page.on(
        "request", lambda request: request.url.startswith("file:") or faults.append(request.url)
    )
    yield page
    page.close()
    assert faults == []


def test_the_page_leads_from_a_search_to_the_sentences(page):
    text = f"In 𝛼 cells, [MDM2] binds [p53] </script>{MARKUP}."
    edges_of(
        document("12345", text), document("notes", f"[{MARKUP}] binds [TP53]."), network="n.html"
    )
    page.goto(Path("n.html").absolute().as_uri())
    page.fill("#search", "P-53")
    assert page.locator(".row b").all_inner_texts() == ["TP53"]
    page.press("#search", "Enter")
    page.wait_for_selector("text=2 partners")
    assert sorted(page.locator(".row b").all_inner_texts()) == [MARKUP, "MDM2"]
    page.click(".row:has-text('MDM2')")
    assert page.locator("blockquote p").first.inner_text() == text.replace("[", "").replace("]", "")
    assert page.locator("blockquote mark").all_inner_texts() == ["MDM2", "p53"]
    assert page.get_attribute("blockquote a", "href") == "https://pubmed.ncbi.nlm.nih.gov/12345/"
    page.go_back()
    page.click(".row:has-text('onerror')")
    page.wait_for_selector("blockquote:has-text('notes')")
    assert page.locator("blockquote a, img").count() == 0
    assert page.title() == "Interaction network"


def test_a_click_on_a_line_of_the_picture_shows_its_sentences(page):
    page.goto(written(network_page.write_page, "n.html", [findings("7", "1", "2")]).as_uri())
    middle = "c => [...c.getContext('2d').getImageData(c.width / 2, c.height / 2, 1, 1).data]"
    page.wait_for_function(f"() => ({middle})(document.querySelector('canvas'))[3] > 0")
    page.click("canvas")
    assert page.inner_text("blockquote p") == "A binds B."


def test_a_page_of_ten_thousand_edges(page, monkeypatch):
    monkeypatch.setattr(network_page, "SHOWN_EDGES", 10_000)
    links = list(nx.barabasi_albert_graph(3_500, 3, seed=0).edges)
    found = [
        findings(str(n), str(a), str(b), 0.9 if n < 150 else 0.5) for n, (a, b) in enumerate(links)
    ]
    page.goto(written(network_page.write_page, "n.html", found).as_uri())
    assert f"10,000 interactions, the best supported of {len(links):,}" in page.inner_text("#size")
    page.fill("#probability", "0.6")
    page.click(".more")
    assert page.locator(".row").count() == 150
    page.fill("#search", "g2999")
    assert page.locator(".row b").all_inner_texts() == ["G2999"]


def test_an_empty_network(page):
    assert edges_of(document("1", "[A] does not bind [B]."), network="n.html").empty
    page.goto(Path("n.html").absolute().as_uri())
    assert "No interaction was found" in page.inner_text("#panel")
