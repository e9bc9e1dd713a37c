"""Benchmarks of the way from text to a network."""

import itertools
from pathlib import Path

from lxml import etree
from lxml.builder import E

import pipeline
from benchmarking.inputs import Inputs
from benchmarking.measure import Cost, call, line, median, verb
from pipeline.corpus.options import reading_options
from pipeline.corpus.reader import read_documents
from pipeline.corpus.tally import Tally

PEER_TEXTS = 150  # the peers are slow, so they get a sample, and their time is scaled up


def texts_in(source: Path) -> list[str]:
    documents = read_documents([source], reading_options(new_text=True), Tally())
    return [document.text for document in documents]


def words_in(texts: list[str]) -> int:
    return sum(len(text.split()) for text in texts)


def as_pubmed_xml(texts: list[str], path: Path) -> Path:
    articles = (
        E.PubmedArticle(
            E.MedlineCitation(E.PMID(str(pmid)), E.Article(E.Abstract(E.AbstractText(text))))
        )
        for pmid, text in enumerate(texts, 1)
    )
    etree.ElementTree(E.PubmedArticleSet(*articles)).write(path, encoding="utf-8")
    return path


def papers(inputs: Inputs) -> None:
    """From raw abstracts to edges with the `ppi` model. The peer only tags and parses the text."""
    import spacy

    pubmed = inputs.unpacked("articles/pubmed.tar.xz") / "pubmed"
    on_proteins = inputs.unpacked("articles/string-brat.tar.gz")
    texts = [path.read_text("utf-8") for path in sorted(on_proteins.glob("*.txt"))]
    abstracts = [text for text in texts if len(text) < 5000]
    sources = {
        "PubMed's baseline files": pubmed / "baseline",
        "abstracts that name proteins": as_pubmed_xml(abstracts, Path("proteins.xml")),
    }
    model = pipeline.load_model("ppi")
    nlp = spacy.load("en_core_web_sm", exclude=["ner"])
    outputs = {"out": "pairs.tsv", "edges": "edges.tsv"}
    with pipeline.jobs(1):
        pipeline.predict(model, pubmed / "efetch", **outputs)  # loads all that is needed
        nlp("This warms it up.")
        for name, source in sources.items():
            texts = texts_in(source)
            sample = texts[:: -(-len(texts) // PEER_TEXTS)]
            peer = call(list, nlp.pipe(sample)).seconds * words_in(texts) / words_in(sample)
            cost = call(pipeline.predict, model, source, **outputs)
            rates = f"{words_in(texts) / cost.seconds:,.0f} words and "
            rates += f"{len(texts) / cost.seconds:,.0f} records a second"
            line(f"{name}, one core", cost, {"en_core_web_sm": Cost(peer)}, rates)
        line("one sentence", median(call, model.predict, "MDM2 binds p53 in the nucleus.", runs=51))

    command = "predict", "ppi", "many.xml", "--out=pairs.tsv", "--edges=edges.tsv"
    as_pubmed_xml(list(itertools.islice(itertools.cycle(abstracts), 1500)), Path("many.xml"))
    line("1,500 such abstracts, one core, as a process", verb(*command, "--jobs=1"))
    as_pubmed_xml(list(itertools.islice(itertools.cycle(abstracts), 15_000)), Path("many.xml"))
    one_core = verb(*command, "--jobs=1")
    line("15,000, one core", one_core)
    line("15,000, all cores", verb(*command), {"one core": one_core})


def scoring(inputs: Inputs) -> None:
    """Scoring AIMed's tagged pairs with the fast preset on one core, parsing included."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    inputs.parsed("hprd50", "iepa", "aimed")
    pipeline.train(["hprd50", "iepa"], out="model")
    texts = [s.text for s in pipeline.load("aimed").sentences for _ in s.pairs]
    sample = sorted(texts[:: len(texts) // 48], key=len)
    tokenizer = AutoTokenizer.from_pretrained("FacebookAI/roberta-base")
    torch.set_num_threads(1)
    against = {}
    for dtype in ("bfloat16", "float32"):
        network = AutoModelForSequenceClassification.from_pretrained(
            "FacebookAI/roberta-base", dtype=getattr(torch, dtype)
        )
        seconds = 0.0
        for start in range(0, len(sample), 8):
            batch = tokenizer(sample[start : start + 8], padding=True, return_tensors="pt")
            with torch.inference_mode():
                seconds += call(network, **batch).seconds
        against[f"roberta-base in {dtype}"] = Cost(seconds * len(texts) / len(sample))
    with pipeline.jobs(1):
        model = pipeline.load_model("model")
        pipeline.predict(model, inputs.corpus("lll"), out="pairs.tsv")
        cost = call(pipeline.predict, model, inputs.corpus("aimed"), out="pairs.tsv")
    line("5,834 pairs", cost, against, f"{len(texts) / cost.seconds:,.0f} pairs a second")


def verbs(inputs: Inputs) -> None:
    """The remaining verbs, on a small and a larger input, as a command and as a Python call."""
    inputs.parsed("lll", "bioinfer")
    articles = {
        "lll": inputs.unpacked("articles/pubmed.tar.xz") / "pubmed" / "efetch",
        "bioinfer": inputs.unpacked("articles/string-brat.tar.gz"),
    }
    for name, source in articles.items():
        pair = pipeline.load(name).rows.ids[-1]
        pipeline.evaluate(name, "kbsps", "svm:C=1", save=name)
        calls = {
            f"show {name} {pair}": (pipeline.show, (name, pair), {}),
            f"compare {name} {name}": (pipeline.compare, (name, name), {}),
            f"cache verify {name}": (pipeline.verify_cache, (name,), {}),
            f"tag {source} --out=tagged": (pipeline.tag, (source,), {"out": "tagged"}),
            f"export {name} --kernel=st --format=features --out=st": (
                pipeline.export,
                (name, "st"),
                {"format": "features", "out": "st"},
            ),
        }
        for command, (function, arguments, options) in calls.items():
            call(function, *arguments, **options)
            in_python = call(function, *arguments, **options).seconds
            line(f"`{command}`", verb(*command.split()), note=f"Python call: {in_python:.3g} s")


SECTIONS = (papers, scoring, verbs)
