"""The user's choices of how a corpus is read."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.errors import InputError
from pipeline.runtime.arguments import listed

# LLL calls its genes agents and targets, and HPRD50 writes accessions such as pm0104236.
GENE_TYPE = re.compile(r"(?<![a-z])(gene(?!r|t)|protein|familyname|complex$|pm\d)|^(agent|target)")
NOT_A_GENE = re.compile("mutation|variant|change|allele|domain|motif|residue")


@functools.lru_cache(1_000)
def is_gene_type(mention_type: str) -> bool:
    """Tell whether mentions of this type are genes or proteins, or have no type at all."""
    name = mention_type.lower()
    return not name or bool(GENE_TYPE.search(name) and not NOT_A_GENE.search(name))


@dataclass(frozen=True)
class Options:
    """How to read. `reading_options` builds one from what a user typed."""

    offsets: str | None = None  # "inclusive" or "exclusive", where `text` attributes cannot decide
    entity_types: tuple[str, ...] = ()  # in lower case; none means all
    analysis: str | None = None  # the parser whose analyses to read; "" for the file's first
    pair_types: tuple[str, ...] = ()  # each is "a:b", in lower case and with a <= b
    strict: bool = False  # whether anything skipped is an error
    new_text: bool = False  # `predict`'s reading: prose only, without labels, as a stream
    genes_only: bool = False

    def keeps(self, mention_type: str) -> bool:
        """Tell whether mentions of this type are kept."""
        if self.entity_types:
            return mention_type.lower() in self.entity_types
        return not self.genes_only or is_gene_type(mention_type)

    def pairs(self, first_type: str, second_type: str) -> bool:
        """Tell whether two kept mentions of these types form a pair."""
        return not self.pair_types or pair_type(first_type, second_type) in self.pair_types


def pair_type(first: str, second: str) -> str:
    return ":".join(sorted((first.lower(), second.lower())))


def reading_options(
    *,
    analysis: str | None = None,
    offsets: str | None = None,
    entity_types: str | Sequence[str] | None = None,
    pair_types: str | Sequence[str] | None = None,
    strict: bool = False,
    new_text: bool = False,
    genes_only: bool = False,
) -> Options:
    """Check a user's choices. `genes_only` gives way to any types that the user names."""
    if offsets not in (None, "inclusive", "exclusive"):
        raise InputError(f"offsets is {offsets!r}. It must be inclusive or exclusive.")
    kept = set(comma_separated(entity_types))
    paired = {read_pair_type(given, kept) for given in comma_separated(pair_types)}
    return Options(
        offsets=offsets,
        entity_types=tuple(sorted(kept)),
        analysis=analysis,
        pair_types=tuple(sorted(paired)),
        strict=strict,
        new_text=new_text,
        genes_only=genes_only and not kept and not paired,
    )


def comma_separated(given: str | Sequence[str] | None) -> list[str]:
    values: list[str] = listed(given)
    if not all(isinstance(value, str) for value in values):
        raise InputError(f"Give types as text, such as 'Gene' or 'Chemical:Gene', not {given!r}.")
    return [name.strip().lower() for value in values for name in value.split(",")]


def read_pair_type(given: str, kept: set[str]) -> str:
    names = [name.strip() for name in given.split(":")]
    if len(names) != 2 or not all(names):
        raise InputError(f"--pair-types is {given!r}. Give two types, as in Chemical:Gene.")
    if kept and not kept.issuperset(names):
        raise InputError(
            f"--pair-types {given} needs a type that --entity-type leaves out. Add it."
        )
    return pair_type(*names)
