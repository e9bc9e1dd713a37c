"""Count what labelled abstracts mean by each name."""

from collections import Counter, defaultdict

from pipeline.tagging.linking import Usage
from pipeline.tagging.names import GeneNames, spelling_key
from pipeline.tagging.spelling import respelled
from tagger_training.corpora import Abstract, Labelled

Votes = defaultdict[str, set[tuple[str, int | None]]]  # by key: each abstract and what it means


def human_gene(mention: Labelled, names: GeneNames) -> int | None:
    """Return the mention's gene, if it has only one and the table of names knows it."""
    concept = mention.concept.strip()
    return int(concept) if concept.isdecimal() and names.symbol(int(concept)) else None


def usage_in(abstracts: list[Abstract], names: GeneNames) -> Usage:
    votes: Votes = defaultdict(set)  # None stands for a family, or for several genes
    ids_given: Votes = defaultdict(set)  # to genes and families alike
    plain_words = set()
    for abstract in abstracts:
        for mention in abstract.genes():
            name = respelled(abstract.text[mention.start : mention.end])
            key = spelling_key(name)
            gene = human_gene(mention, names)
            if gene is not None:
                ids_given[key].add((abstract.pmid, gene))
            if mention.type == "FamilyName" or "," in mention.concept:
                votes[key].add((abstract.pmid, None))
            elif gene is not None:
                votes[key].add((abstract.pmid, gene))
            if key.isalpha() and name.islower():
                plain_words.add(key)
    meanings = {}
    families = set()
    for key, voters in votes.items():
        gene, count = Counter(gene for _, gene in voters).most_common(1)[0]
        # What one abstract means by "the receptor" or by "AP" says little about the next.
        needed = 2 if gene is None or key in plain_words or len(key) <= 3 else 1
        if count >= needed and count > 0.6 * len(voters):
            if gene is None:
                families.add(key)
            else:
                meanings[key] = gene
    # By custom, some complexes have one gene's id: NF-kappaB has NFKB1's.
    for key, voters in ids_given.items():
        gene, count = Counter(gene for _, gene in voters).most_common(1)[0]
        if gene is not None and count >= 8 and count >= 0.9 * len(voters):
            meanings.setdefault(key, gene)
    return Usage(meanings, frozenset(families - meanings.keys()))
