"""Count what labelled abstracts mean by each name."""

from collections import Counter, defaultdict

from pipeline.tagging.linking import Usage
from pipeline.tagging.names import GeneNames, spelling_key
from pipeline.tagging.spelling import respelled
from tagger_training.corpora import Abstract, Labelled


def human_gene(mention: Labelled, names: GeneNames) -> int | None:
    """Return the mention's gene, if it has only one and the table of names knows it."""
    concept = mention.concept.strip()
    return int(concept) if concept.isdecimal() and names.symbol(int(concept)) else None


def usage_in(abstracts: list[Abstract], names: GeneNames) -> Usage:
    votes: defaultdict[str, set[tuple[str, int | None]]] = defaultdict(set)
    plain_words = set()
    for abstract in abstracts:
        for mention in abstract.genes():
            name = respelled(abstract.text[mention.start : mention.end])
            key = spelling_key(name)
            gene = human_gene(mention, names)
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
        needed = 2 if key in plain_words or len(key) <= 3 else 1
        if gene is not None and count >= needed and count > 0.6 * len(voters):
            meanings[key] = gene
        elif gene is None and count >= 2 and count > 0.6 * len(voters):
            families.add(key)
    return Usage(meanings, frozenset(families))
