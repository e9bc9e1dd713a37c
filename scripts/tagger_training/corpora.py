"""Read the labelled corpora from their archives, and leave out BioRED's Dev and Test abstracts."""

import re
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pipeline.corpus.splitting import sentence_starts
from pipeline.tagging.names import spelling_key

GENE_TYPES = {
    *("GeneOrGeneProduct", "Gene", "FamilyName", "Protein", "GENE-Y", "GENE-N"),
    *("Gene_or_gene_product", "Complex"),
}
SENTENCES_A_TEXT = 12  # BC2GM's loose sentences are joined into texts of an abstract's size


class Labelled(NamedTuple):
    start: int
    end: int
    type: str
    concept: str = ""


class Abstract(NamedTuple):
    pmid: str
    text: str
    mentions: list[Labelled]

    def genes(self) -> list[Labelled]:
        return [mention for mention in self.mentions if mention.type in GENE_TYPES]


def files_in(archive: Path, pattern: str) -> dict[str, str]:
    """Read the files of a tar archive whose paths match the pattern."""
    contents = {}
    with tarfile.open(archive) as tar:
        for member in tar:
            if re.search(pattern, member.name) and (file := tar.extractfile(member)):
                contents[member.name] = file.read().decode()
    return dict(sorted(contents.items()))


def rows_in(content: str, separator: str = "\t") -> list[list[str]]:
    return [line.rstrip("\r").split(separator) for line in content.split("\n") if line.strip()]


def pubtator(archive: Path, pattern: str) -> Iterator[Abstract]:
    for content in files_in(archive, pattern).values():
        for block in re.split(r"\n\s*\n", content.strip()):
            title, abstract, *rows = rows_in(block)
            pmid, _, title_text = title[0].split("|", 2)
            mentions = [
                Labelled(int(row[1]), int(row[2]), *row[4:6]) for row in rows if row[1].isdigit()
            ]
            yield Abstract(pmid, f"{title_text} {abstract[0].split('|', 2)[2]}", mentions)


def biored(data: Path, split: str) -> list[Abstract]:
    return list(pubtator(data / "relations/biored.tar.xz", rf"/{split}\.PubTator$"))


def standoff(archive: Path) -> Iterator[Abstract]:
    files = files_in(archive, r"/(train|devel)/.*\.(txt|a1)$")
    for name, text in files.items():
        if name.endswith(".txt"):
            fields = [row[1].split() for row in rows_in(files[name[:-3] + "a1"])]
            mentions = [Labelled(int(start), int(end), kind) for kind, start, end in fields]
            yield Abstract(Path(name).stem.removeprefix("PMID-"), text, mentions)


def chemprot(archive: Path) -> Iterator[Abstract]:
    mentions = defaultdict(list)
    for content in files_in(archive, r"_entities\.tsv$").values():
        for pmid, _, kind, start, end, *_ in rows_in(content):
            mentions[pmid].append(Labelled(int(start), int(end), kind))
    for content in files_in(archive, r"_abstracts\.tsv$").values():
        for pmid, title, abstract in rows_in(content):
            yield Abstract(pmid, f"{title} {abstract}", mentions[pmid])


def bc2gm(archive: Path, held_out_sentences: set[str]) -> Iterator[Abstract]:
    """Its offsets count the characters that are not spaces, and their ends are inclusive."""
    files = files_in(archive, r"/GENE\.eval$|\.in$")
    spans = defaultdict(list)
    sentences = []
    for name, content in files.items():
        if name.endswith(".in"):
            sentences += [line.partition(" ")[::2] for line in content.splitlines()]
        else:
            for sentence_id, offsets, *_ in rows_in(content, "|"):
                spans[sentence_id].append([int(offset) for offset in offsets.split()])
    sentences = [each for each in sentences if spelling_key(each[1]) not in held_out_sentences]
    for first in range(0, len(sentences), SENTENCES_A_TEXT):
        text = ""
        mentions = []
        for sentence_id, sentence in sentences[first : first + SENTENCES_A_TEXT]:
            offsets = [index for index, letter in enumerate(sentence, len(text)) if letter != " "]
            for start, end in spans[sentence_id]:
                mentions.append(Labelled(offsets[start], offsets[end] + 1, "Gene"))
            text += sentence + " "
        yield Abstract("", text, mentions)


def training_corpora(data: Path) -> dict[str, list[Abstract]]:
    """Read all that the tagger learns from. BioRED, whose conventions it follows, comes first."""
    held_out = biored(data, "Dev") + biored(data, "Test")
    pmids = {abstract.pmid for abstract in held_out}
    sentences = set()
    for _, text, _ in held_out:
        starts = sentence_starts(text)
        for start, end in zip(starts, [*starts[1:], None], strict=True):
            sentences.add(spelling_key(text[start:end]))
    corpora = {
        "BioRED": biored(data, "Train"),
        "NLM-Gene": pubtator(data / "genes/nlm-gene.tar.xz", "PubTator$"),
        "GNormPlus": pubtator(data / "genes/gnormplus.tar.xz", "PubTator$"),
        "ChemProt": chemprot(data / "relations/chemprot.tar.xz"),
        "BC2GM": bc2gm(data / "genes/bc2gm.tar.xz", sentences),
        "EPI": standoff(data / "genes/bionlp-2011-epi.tar.xz"),
        "PC": standoff(data / "relations/bionlp-2013-pc.tar.xz"),
        "GE": standoff(data / "relations/bionlp-2013-ge.tar.xz"),
    }
    return {
        name: [abstract for abstract in abstracts if abstract.pmid not in pmids]
        for name, abstracts in corpora.items()
    }
