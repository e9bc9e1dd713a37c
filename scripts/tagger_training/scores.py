"""Score the tagger on labelled abstracts, and time it."""

import time
from collections import Counter

from pipeline.corpus.document import Document
from pipeline.tagging.spelling import respelled
from pipeline.tagging.tagger import GeneTagger
from tagger_training.corpora import Abstract
from tagger_training.usage import human_gene


def counts_of(tagger: GeneTagger, abstracts: list[Abstract]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for abstract in abstracts:
        tagged = tagger.tag(Document(abstract.pmid, abstract.text))
        found = {mention.spans[0]: mention.concept for mention in tagged.mentions}
        gold = {(mention.start, mention.end): mention for mention in abstract.genes()}
        counts.update(found=len(found), gold=len(gold), exact=len(found.keys() & gold.keys()))
        names = {span: respelled(abstract.text[slice(*span)]) for span in gold}
        _, long_forms = tagger.find(respelled(abstract.text), [])
        given_spans = tagger.linker.link(names.values(), long_forms)
        for span, mention in gold.items():
            if (gene := human_gene(mention, tagger.names)) is not None:
                counts["human"] += 1
                counts["linked"] += given_spans[names[span]] is not None
                counts["right id"] += given_spans[names[span]] == gene
                counts["right span and id"] += found.get(span) == str(gene)
    return counts


def report(tagger: GeneTagger, abstracts: list[Abstract]) -> str:
    counts = counts_of(tagger, abstracts)

    def percent(part: str, whole: str) -> str:
        return f"{100 * counts[part] / counts[whole]:.1f}"

    f1 = 200 * counts["exact"] / (counts["found"] + counts["gold"])
    return (
        f"{counts['gold']:,} mentions: exact-span precision {percent('exact', 'found')}, "
        f"recall {percent('exact', 'gold')}, F1 {f1:.1f}\n"
        f"{counts['human']:,} of them are one human gene. Given its span, "
        f"{percent('right id', 'human')}% get the right id, "
        f"and {percent('right id', 'linked')}% of the ids given are right. "
        f"From raw text, {percent('right span and id', 'human')}% get the right span and id."
    )


def words_a_second(tagger: GeneTagger, abstracts: list[Abstract]) -> float:
    """Time the tagging of these abstracts, with no name looked up beforehand."""
    documents = [Document(abstract.pmid, abstract.text) for abstract in abstracts]
    tagger.tag(documents[0])
    tagger.linker.costs.cache_clear()
    began = time.process_time()
    for document in documents:
        tagger.tag(document)
    seconds = time.process_time() - began
    return sum(len(document.text.split()) for document in documents) / seconds
