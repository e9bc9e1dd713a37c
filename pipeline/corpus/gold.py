"""A document's gold relations: which of them belong to the task, and which pairs they label."""

import itertools

from pipeline.corpus.concepts import concept_ids
from pipeline.corpus.document import Document
from pipeline.corpus.options import Options
from pipeline.corpus.records import GoldRelation, Mention, PairRelation
from pipeline.corpus.tally import Tally

OTHER_TYPE = "relation between other types"

# The relations between two ends, under those ends in sorted order.
RelationsByEnds = dict[tuple[str, str], list[GoldRelation]]


def ends_of(first: str, second: str) -> tuple[str, str]:
    return (first, second) if first <= second else (second, first)


class Gold:
    """The distinct relations of one document between mentions of the chosen types."""

    def __init__(self, document: Document, options: Options, tally: Tally) -> None:
        self.options = options
        self.between_mentions: RelationsByEnds = {}
        self.between_concepts: RelationsByEnds = {}
        # The same under single ids, as an end may join several. It is still one gold item.
        self.between_ids: RelationsByEnds = {}
        self.found: set[tuple[str, str]] = set()  # ends in `between_mentions` that formed a pair
        self.mention_types: dict[str, set[str]] = {}
        self.concept_types: dict[str, set[str]] = {}
        if options.new_text or not document.relations:
            return
        for mention in document.mentions:
            self.mention_types[mention.id] = {mention.type}
            for concept in mention.concepts:
                self.concept_types.setdefault(concept, set()).add(mention.type)
        for source, target, relation_type, directed, between_concepts in document.relations:
            gold = GoldRelation(source, target, relation_type, directed)
            if between_concepts:
                self.add_between_concepts(gold, tally)
            elif source == target:
                tally.skip("self pair", document.location, repr(source))
            elif self.in_task(self.mention_types.get(source), self.mention_types.get(target)):
                add(self.between_mentions, gold)
            else:
                tally.excluded[OTHER_TYPE] += 1

    def add_between_concepts(self, gold: GoldRelation, tally: Tally) -> None:
        ends = [
            (source, target)
            for source in concept_ids(gold.source)
            for target in concept_ids(gold.target)
            if self.in_task(self.concept_types.get(source), self.concept_types.get(target))
        ]
        if not ends:
            tally.excluded[OTHER_TYPE] += 1
            return
        add(self.between_concepts, gold)
        for source, target in ends:
            add(self.between_ids, gold._replace(source=source, target=target))

    def in_task(self, source_types: set[str] | None, target_types: set[str] | None) -> bool:
        """Tell whether ends of these types may pair. An end with no mention may have any type."""
        options = self.options
        chosen = set(options.entity_types) or {""}
        chosen.update(name for pair in options.pair_types for name in pair.split(":"))
        return any(
            options.keeps(first) and options.keeps(second) and options.pairs(first, second)
            for first, second in itertools.product(source_types or chosen, target_types or chosen)
        )

    def relations_of(self, mentions: list[Mention], e1: int, e2: int) -> tuple[PairRelation, ...]:
        """Give the relations that make a pair positive: one for each type and direction."""
        relations = []
        ends = ends_of(mentions[e1].id, mentions[e2].id)
        for gold in self.between_mentions.get(ends, ()):
            self.found.add(ends)
            source = e1 if gold.source == mentions[e1].id else e2
            relations.append(PairRelation(gold.type, source if gold.directed else None))
        if self.between_ids:
            for first, second in itertools.product(mentions[e1].concepts, mentions[e2].concepts):
                for gold in self.between_ids.get(ends_of(first, second), ()):
                    source = e1 if gold.source == first else e2
                    directed = gold.directed and first != second
                    relations.append(PairRelation(gold.type, source if directed else None))
        return tuple(dict.fromkeys(relations))

    def missed(self) -> tuple[GoldRelation, ...]:
        """Give the relations between mentions for which no pair has asked."""
        unpaired = (ends for ends in self.between_mentions if ends not in self.found)
        return tuple(gold for ends in unpaired for gold in self.between_mentions[ends])

    def concept_relations(self) -> tuple[GoldRelation, ...]:
        return tuple(itertools.chain.from_iterable(self.between_concepts.values()))


def add(relations: RelationsByEnds, gold: GoldRelation) -> None:
    """Add a relation unless it is there already, as an undirected one may be in reverse."""
    known = relations.setdefault(ends_of(gold.source, gold.target), [])
    reverse = gold._replace(source=gold.target, target=gold.source)
    if gold not in known and (gold.directed or reverse not in known):
        known.append(gold)
