"""A kernel on what the two mentions are: their types, names and concepts."""

import functools
import re
from dataclasses import dataclass
from typing import NamedTuple

from pipeline.arrays import Ints
from pipeline.corpus.records import Mention
from pipeline.kernels.engines.explicit import ExplicitKernel, Run, Vectorizer
from pipeline.kernels.engines.named import run_of
from pipeline.parsing.parses import Parses

WORD = re.compile(r"[^\W_]+")
SUFFIX_LETTERS = 3  # endings such as -ase and -mab tell what kind of thing is named


class Entity(NamedTuple):
    """What is known of one mention."""

    type: str
    name: str  # in lower case, with single spaces
    words: list[str]
    concepts: tuple[str, ...]


def entity_of(parses: Parses, mention: int) -> Entity:
    columns = parses.columns
    name = " ".join(parses.strings[columns.mention_name[mention]].lower().split())
    kind = parses.strings[columns.mention_type[mention]]
    concept = parses.strings[columns.mention_concept[mention]]
    concepts = Mention("", name, (), kind, concept).concepts
    return Entity(kind, name, WORD.findall(name), concepts)


def name_relation(first: Entity, second: Entity) -> str:
    """Say how the two names resemble each other."""
    if first.name == second.name or "".join(first.words) == "".join(second.words) != "":
        return "same"
    if first.name in second.name or second.name in first.name:
        return "nested"
    for short, long in ((first, second), (second, first)):
        if len(long.words) > 1 and "".join(short.words) == "".join(w[0] for w in long.words):
            return "initials"
    return "different" if set(first.words).isdisjoint(second.words) else "overlap"


def concept_relation(first: Entity, second: Entity) -> str:
    """Say whether the two mentions, which both have concepts, mean the same thing."""
    if set(first.concepts) == set(second.concepts):
        return "same"
    return "different" if set(first.concepts).isdisjoint(second.concepts) else "overlap"


def feature_names(first: Entity, second: Entity) -> list[str]:
    """List a pair's features. A model holds the hashes of these names, so they never change."""
    names = [f"types: {first.type} | {second.type}"]
    for role, entity in (("first", first), ("second", second)):
        names.append(f"{role} type: {entity.type}")
        if entity.name:
            names.append(f"{role} name: {entity.name}")
            names.append(f"{role} suffix: {entity.name[-SUFFIX_LETTERS:]}")
        if entity.words:
            names.append(f"{role} last word: {entity.words[-1]}")
        names += [f"{role} concept: {concept}" for concept in entity.concepts]
    if first.name and second.name:
        names.append(f"names: {first.name} | {second.name}")
        names.append(f"names are: {name_relation(first, second)}")
    if first.concepts and second.concepts:
        joined = sorted(",".join(sorted(entity.concepts)) for entity in (first, second))
        names.append(f"concepts: {joined[0]} | {joined[1]}")
        names.append(f"concepts are: {concept_relation(first, second)}")
    return names


@dataclass(frozen=True, kw_only=True)
class Mentions(ExplicitKernel):
    """Binary features of the two mentions' types, names and concepts, and not of the sentence."""

    name = "mentions"

    def vectorizer(self, parses: Parses) -> Vectorizer:
        self.check_mentions(parses)
        columns = parses.columns

        def vectorize(pairs: Ints) -> Run:
            entity = functools.cache(functools.partial(entity_of, parses))
            firsts = map(entity, columns.pair_first[pairs].tolist())
            seconds = map(entity, columns.pair_second[pairs].tolist())
            return run_of([dict.fromkeys(row, 1.0) for row in map(feature_names, firsts, seconds)])

        return vectorize
