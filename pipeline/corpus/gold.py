"""A document's gold relations: which of them belong to the task, and which pairs they label."""

import itertools
from collections import defaultdict

from pipeline.corpus.concepts import concept_ids
from pipeline.corpus.document import Document, Relation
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
        self.found: set[tuple[str, str]] = set()  # ends in `between_mentions` that formed a pair
        if options.new_text or not document.relations:
            return
        self.mention_types = {mention.id: {mention.type} for mention in document.mentions}
        self.concept_types: defaultdict[str, set[str]] = defaultdict(set)
        for mention in document.mentions:
            for concept in mention.concepts:
                self.concept_types[concept].add(mention.type)
        for relation in document.relations:
            if relation.between_concepts:
                self.add_between_concepts(relation, tally)
            elif relation.source == relation.target:
                tally.skip("self pair", document.location, repr(relation.source))
            else:
                self.add_between_mentions(relation, tally)

    def add_between_mentions(self, relation: Relation, tally: Tally) -> None:
        source, target = relation.source, relation.target
        if self.in_task(self.mention_types.get(source), self.mention_types.get(target)):
            add(
                self.between_mentions,
                GoldRelation(source, target, relation.type, relation.directed),
            )
        else:
            tally.excluded[OTHER_TYPE] += 1

    def add_between_concepts(self, relation: Relation, tally: Tally) -> None:
        ends = itertools.product(concept_ids(relation.source), concept_ids(relation.target))
        for source, target in ends:
            if self.in_task(self.concept_types.get(source), self.concept_types.get(target)):
                add(
                    self.between_concepts,
                    GoldRelation(source, target, relation.type, relation.directed),
                )
            else:
                tally.excluded[OTHER_TYPE] += 1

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
        if self.between_concepts:
            for first, second in itertools.product(mentions[e1].concepts, mentions[e2].concepts):
                for gold in self.between_concepts.get(ends_of(first, second), ()):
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
