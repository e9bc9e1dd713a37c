"""Read the corpora that the model learns from, and those that it is chosen and scored on."""

import dataclasses
import functools
import tarfile
import zlib
from collections.abc import Iterable
from pathlib import Path

from score_assertions import Record, read_records

from pipeline.corpus.document import Document, GivenSentence, Mention, Relation, Section
from pipeline.corpus.options import is_gene_type, reading_options
from pipeline.corpus.reader import read_documents
from pipeline.corpus.tally import Tally
from pipeline.tagging.gene_info import read_gene_info
from ppi_training.phrases import written_documents

ARCHIVES = ("bc6-pm", "bionlp-2013-ge", "bionlp-2013-pc", "biored", "biorelex")
FIVE_CORPORA = {
    "aimed": "AImed-learning-format.xml.gz",
    "bioinfer": "BioInfer-learning-format.xml.gz",
    "hprd50": "HPRD50-learning-format.xml",
    "iepa": "IEPA-learning-format.xml.gz",
    "lll": "LLL-learning-format.xml",
}
BINDING, OTHER, DENIED, UNSURE = "binding", "other", "denied", "unsure"
BIORELEX_TYPES = {1: BINDING, -1: DENIED, 0: UNSURE}


class Corpora:
    """The public data. Its archives are unpacked into the folder `scratch`."""

    def __init__(self, data: Path, scratch: Path) -> None:
        self.data = data
        self.scratch = scratch
        for name in ARCHIVES:
            with tarfile.open(data / f"relations/{name}.tar.xz") as archive:
                archive.extractall(scratch, filter="data")

    def for_training(self) -> dict[str, list[Document]]:
        corpora = {
            "biorelex": self.biorelex(held_out=False),
            "genia": self.bionlp("ge"),
            "pathways": self.bionlp("pc"),
            "biored": self.biored("Train"),
            "written": written_documents(),
        }
        for name, file in FIVE_CORPORA.items():
            corpora[name] = read([self.data / "corpora" / file])
        return corpora

    def never_trained_on(self) -> list[Document]:
        return [
            *self.biorelex(held_out=True),
            *self.biored("Dev"),
            *self.biored("Test"),
            *self.biocreative(),
        ]

    def biorelex(self, held_out: bool) -> list[Document]:
        records = read_records(self.scratch / "biorelex/train.json", held_out)
        return [document_of(record) for record in records]

    def bionlp(self, task: str) -> list[Document]:
        folder = self.scratch / f"bionlp-2013-{task}"
        return [with_genes_only(found) for found in read(sorted(folder.glob("*/*-*.txt")))]

    def biored(self, split: str) -> list[Document]:
        return [with_genes_only(d) for d in read([self.scratch / f"biored/{split}.PubTator"])]

    def biocreative(self) -> list[Document]:
        return read([self.scratch / "bc6-pm/PMtask_Relations_TrainingSet.xml"])

    def biocreative_half(self, held_out: bool) -> list[Document]:
        documents = self.biocreative()
        return [d for d in documents if (zlib.crc32(d.id.encode()) % 2 == 0) == held_out]

    @functools.cached_property
    def human_genes(self) -> set[str]:
        genes = read_gene_info(self.data / "genes/Homo_sapiens.gene_info.gz")
        return {str(gene.id) for gene in genes}

    def only_human(self, documents: Iterable[Document]) -> list[Document]:
        """Keep the documents in which every gene with a gold relation is human."""
        return [
            document
            for document in documents
            if all({r.source, r.target} <= self.human_genes for r in document.relations)
        ]


def read(paths: Iterable[Path]) -> list[Document]:
    return list(read_documents(paths, reading_options(), Tally()))


def document_of(record: Record) -> Document:
    """Make a document of a BioRelEx sentence. Each of its protein entities is a concept."""
    mentions = []
    proteins = set()
    for number, entity in enumerate(record.entities):
        if entity.label.startswith("protein"):
            for name in entity.names.values():
                for span in name.mentions:
                    mentions.append(Mention("", "", (span,), "Protein", f"e{number}"))
                    proteins.add(number)
    relations = []
    for interaction in record.interactions:
        first, second = interaction.participants
        if first != second and {first, second} <= proteins:
            kind = BIORELEX_TYPES[interaction.label]
            relations.append(Relation(f"e{first}", f"e{second}", kind, False, True))
    mentions.sort(key=lambda mention: mention.spans)
    whole = Section("", 0, len(record.text), sentence=GivenSentence())
    return Document(
        record.id, record.text, mentions, relations, [whole], record.paperid, tagged=True
    )


def with_genes_only(document: Document) -> Document:
    """Keep the genes and proteins, and the relations between two of them."""
    mentions = [mention for mention in document.mentions if is_gene_type(mention.type)]
    ends = {end for mention in mentions for end in (mention.id, *mention.concepts)}
    relations = [found for found in document.relations if {found.source, found.target} <= ends]
    return dataclasses.replace(document, mentions=mentions, relations=relations, tagged=True)


def as_raw_text(document: Document) -> Document:
    return dataclasses.replace(document, mentions=(), tagged=False)
