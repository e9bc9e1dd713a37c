"""Small models, and papers written inline, for the tests of `predict`."""

import functools
import tempfile
from pathlib import Path

import pandas as pd
from support import unmark

import pipeline
from pipeline.corpus.sources import SAMPLE

IDS = {"MDM2": "4193", "p53": "7157", "TP53": "7157", "BRCA1": "672", "BARD1": "580"}
FOLDER = tempfile.TemporaryDirectory()  # removed when the process ends


@functools.cache
def trained(method="svm:C=1", *kernels):
    """The file of a model that was trained on the packaged sample, once a process."""
    cache = Path(FOLDER.name, "cache")
    out = Path(FOLDER.name, f"{trained.cache_info().currsize}.model")
    pipeline.parse(SAMPLE, cache=cache)
    return pipeline.train("sample", kernels or "sl", method, out=out, cache=cache).model


def read(path):
    return pd.read_csv(path, sep="\t", keep_default_na=False, dtype={"pmids": str})


def document(identifier, marked, **known):
    """A `Document` of "[A] binds [B].". `known` gives a name's (type, concept)."""
    text, spans = unmark(marked)
    mentions = []
    for start, end in spans:
        name = text[start:end]
        kind, concept = known.get(name, ("Gene", IDS.get(name, "")))
        mentions.append(pipeline.Mention("", name, ((start, end),), kind, concept))
    pmid = identifier if identifier.isdecimal() else ""
    return pipeline.Document(identifier, text, mentions, pmid=pmid)


def pubtator(pmid, marked, **known):
    """One PubTator record, with the marked text as its title."""
    made = document(str(pmid), marked, **known)
    lines = [f"{pmid}|t|{made.text}", f"{pmid}|a|Nothing more."]
    for mention in made.mentions:
        [(start, end)] = mention.spans
        lines.append(f"{pmid}\t{start}\t{end}\t{mention.text}\t{mention.type}\t{mention.concept}")
    return "\n".join(lines) + "\n\n"


def pubmed(*records, deleted=()):
    """PubMed XML of (PMID, title) records, which ends by deleting some PMIDs."""
    parts = [
        f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article>"
        f"<ArticleTitle>{title}</ArticleTitle></Article></MedlineCitation></PubmedArticle>"
        for pmid, title in records
    ]
    parts += [f"<DeleteCitation><PMID>{pmid}</PMID></DeleteCitation>" for pmid in deleted]
    return "\n".join(["<PubmedArticleSet>", *parts, "</PubmedArticleSet>\n"])
