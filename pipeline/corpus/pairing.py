"""Turn a document into candidate pairs with their labels, in the same way for every format."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from pipeline.corpus.document import Document, ListedPair
from pipeline.corpus.gold import Gold, ends_of
from pipeline.corpus.identities import text_digest
from pipeline.corpus.language import is_foreign
from pipeline.corpus.mentions import with_checked_mentions, with_missing_ids_made
from pipeline.corpus.options import Options
from pipeline.corpus.records import Candidates, Pair, Sentence
from pipeline.corpus.sentences import Limits, is_prose, split
from pipeline.corpus.tally import Tally

Tagger = Callable[[Document], Document]
FaultFinder = Callable[[Sentence], str | None]  # says why a parser would refuse a sentence


class Labelling(NamedTuple):
    """What the documents of one format in one corpus say together about their labels."""

    labelled: bool = False  # a pair that no relation joins is negative
    by_concepts: bool = False
    lists_pairs: bool = False  # a document that says nothing of pairs or relations has none

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "Labelling":
        relations = [relation for document in documents for relation in document.relations]
        return cls(
            labelled=bool(relations) or any(document.labelled for document in documents),
            by_concepts=any(relation.between_concepts for relation in relations),
            lists_pairs=any(document.pairs is not None for document in documents),
        )


UNLABELLED = Labelling()


def candidates_of(
    document: Document,
    options: Options,
    tally: Tally,
    tag: Tagger | None = None,
    fault: FaultFinder | None = None,
    labelling: Labelling = UNLABELLED,
) -> Candidates:
    """Tag, split and pair one document that `read_documents` gave."""
    tally.strict |= options.strict
    if document.raw and tag is not None:
        if is_foreign(document.text):
            tally.skip("document that is not in English", document.location, repr(document.id))
        else:
            document = with_checked_mentions(with_missing_ids_made(tag(document)), tally)
    tally.types.update(mention.type for mention in document.mentions)
    sentences = split(document, options)
    pairing = Pairing(document, sentences, options, tally, labelling)
    kept = pairing.paired_sentences(fault)
    missed = pairing.gold.missed()
    for relation in missed:
        pairing.report_unpaired(relation.source, relation.target)

    tally.sentences += len(sentences)
    tally.missed += len(missed)
    for sentence in kept:
        tally.pairs += len(sentence.pairs)
        tally.positives += sum(pair.label is True for pair in sentence.pairs)
    by_concepts = labelling.by_concepts and pairing.labelled
    return Candidates(
        id=document.id,
        group=document.group or document.id,
        digest=text_digest(document.text),
        sentences=kept,
        missed=missed,
        concept_relations=pairing.gold.concept_relations() if by_concepts else None,
    )


class Pairing:
    """Forms the pairs of one document."""

    def __init__(
        self,
        document: Document,
        sentences: list[Sentence],
        options: Options,
        tally: Tally,
        labelling: Labelling,
    ) -> None:
        self.document = document
        self.sentences = sentences
        self.options = options
        self.tally = tally
        self.gold = Gold(document, options, tally)
        labelled = labelling.labelled if document.labelled is None else document.labelled
        self.labelled = labelled and not options.new_text
        self.mention_ids = {mention.id for mention in document.mentions}
        self.positions: dict[str, tuple[int, int]] = {}  # a mention's sentence, and its index there
        for number, sentence in enumerate(sentences):
            for index, mention in enumerate(sentence.mentions):
                self.positions[mention.id] = (number, index)
        self.reported: set[tuple[str, str]] = set()
        self.listed: dict[int, list[ListedPair]] | None = None  # by sentence
        if document.pairs is not None:
            self.listed = self.by_sentence(document.pairs)
        elif labelling.lists_pairs and document.labelled is None and not document.relations:
            self.listed = {}

    def by_sentence(self, pairs: Iterable[ListedPair]) -> dict[int, list[ListedPair]]:
        """Sort the listed pairs into their sentences, and count those that can have none."""
        grouped: dict[int, list[ListedPair]] = {}
        seen = set()
        for pair in pairs:
            if pair.e1 == pair.e2:
                self.tally.skip("self pair", self.document.location, repr(pair.id or pair.e1))
            elif not self.share_a_sentence(pair.e1, pair.e2):
                self.report_unpaired(pair.e1, pair.e2)
            elif ends_of(pair.e1, pair.e2) in seen:
                self.tally.skip("repeated pair", self.document.location, repr(pair.id or pair.e1))
            else:
                seen.add(ends_of(pair.e1, pair.e2))
                grouped.setdefault(self.positions[pair.e1][0], []).append(pair)
        return grouped

    def share_a_sentence(self, first: str, second: str) -> bool:
        if first not in self.positions or second not in self.positions:
            return False
        return self.positions[first][0] == self.positions[second][0]

    def report_unpaired(self, first: str, second: str) -> None:
        """Count, once, why two mentions that the file joins form no pair.

        Nothing is counted for mentions of other types, or if their sentence is counted itself.
        """
        if ends_of(first, second) in self.reported:
            return
        self.reported.add(ends_of(first, second))
        detail = f"{first!r} and {second!r} in {self.document.id!r}"
        if first not in self.mention_ids or second not in self.mention_ids:
            self.tally.skip("names a missing mention", self.document.location, detail)
        elif first not in self.positions or second not in self.positions:
            return
        elif not self.share_a_sentence(first, second):
            self.tally.skip("crosses sentences", self.document.location, detail)

    def paired_sentences(self, fault: FaultFinder | None) -> list[Sentence]:
        limits = Limits.of(self.options)
        room = limits.document_pairs
        kept = []
        for number, sentence in enumerate(self.sentences):
            count = self.most_pairs(number)
            if not count:
                continue
            if self.options.new_text and not is_prose(sentence.section):
                self.tally.excluded["sentence among references or abbreviations"] += 1
                continue
            limit = limits.passed_by(sentence)
            if limit is None and count > room:
                limit = f"{limits.document_pairs:,} pairs in a document"
            if limit is not None:
                self.skip(sentence, "sentence past a limit", f"is past the limit of {limit}")
            elif fault is not None and (refusal := fault(sentence)):
                self.skip(sentence, "unparsable sentence", refusal)
            else:
                room -= count
                pairs = self.pairs_of(number)
                if pairs:
                    kept.append(sentence._replace(pairs=pairs))
        return kept

    def skip(self, sentence: Sentence, reason: str, detail: str) -> None:
        self.tally.skip(reason, sentence.location, f"sentence {sentence.id!r} {detail}")

    def most_pairs(self, number: int) -> int:
        """Count a sentence's pairs, whatever their types, without forming them."""
        if self.listed is not None:
            return len(self.listed.get(number, ()))
        count = len(self.sentences[number].mentions)
        return count * (count - 1) // 2

    def pairs_of(self, number: int) -> list[Pair]:
        sentence = self.sentences[number]
        mentions = sentence.mentions
        pairs = []
        for pair in self.unrelated_pairs(number):
            if not self.options.pairs(mentions[pair.e1].type, mentions[pair.e2].type):
                continue
            relations = None
            if not self.options.new_text:
                relations = self.gold.relations_of(mentions, pair.e1, pair.e2)
            pairs.append(pair._replace(label=True, relations=relations) if relations else pair)
        return pairs

    def unrelated_pairs(self, number: int) -> Iterable[Pair]:
        """Yield a sentence's pairs as they are if no relation joins them."""
        sentence = self.sentences[number]
        if self.listed is None:
            label = False if self.labelled else None
            combinations = itertools.combinations(range(len(sentence.mentions)), 2)
            for index, (e1, e2) in enumerate(combinations):
                yield Pair(f"{sentence.id}.p{index}", e1, e2, label)
            return
        for index, listed in enumerate(self.listed[number]):
            yield Pair(
                id=listed.id or f"{sentence.id}.listed{index}",
                e1=self.positions[listed.e1][1],
                e2=self.positions[listed.e2][1],
                label=False if listed.labelled and not self.options.new_text else None,
            )
