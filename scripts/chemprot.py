"""Read ChemProt's three TSV files as `Document`s: an example of bringing your own format.

python scripts/chemprot.py FOLDER... NAME
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pipeline
from pipeline import Document, Mention, Relation, Section

PAIR_TYPES = ["CHEMICAL:GENE-Y", "CHEMICAL:GENE-N"]


def rows(folder: str | Path, name: str) -> Iterator[list[str]]:
    [path] = Path(folder).glob(f"*_{name}*.tsv")
    with path.open(encoding="utf-8") as lines:
        yield from (line.rstrip("\n").split("\t") for line in lines if line.strip())


def documents(folder: str | Path) -> Iterator[Document]:
    """Yield the abstracts of one split. Each relation runs from a chemical to a gene."""
    mentions = defaultdict(list)
    for pmid, name, mention_type, start, end, text in rows(folder, "entities"):
        mentions[pmid].append(Mention(name, text, ((int(start), int(end)),), mention_type))
    relations = defaultdict(list)
    for pmid, group, chemical, gene in rows(folder, "gold_standard"):
        source, target = chemical.removeprefix("Arg1:"), gene.removeprefix("Arg2:")
        relations[pmid].append(Relation(source, target, group, directed=True))
    for pmid, title, abstract in rows(folder, "abstracts"):
        text = f"{title} {abstract}"  # the offsets count one character between the two
        sections = [Section("title", 0, len(title)), Section("abstract", len(title) + 1, len(text))]
        yield Document(pmid, text, mentions[pmid], relations[pmid], sections)


if __name__ == "__main__":
    *folders, corpus_name = sys.argv[1:]
    abstracts = [document for folder in folders for document in documents(folder)]
    print(pipeline.parse(abstracts, name=corpus_name, pair_types=PAIR_TYPES))
