"""Give NCBI Gene ids to the names in one text.

A name is looked up as it is spelled, and then in looser forms, each at a cost. The gene of least
cost wins. The text's own definitions and its other names settle close calls. A name that still
fits two genes, or is a family's, gets no id.
"""

import functools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

import msgspec

from pipeline.tagging.names import (
    GeneNames,
    Kind,
    greek_as_initials,
    spelling_key,
    words_in,
    words_key,
)

Costs: TypeAlias = dict[int, float]  # by gene

USUAL_MEANING = -0.5  # the cost of the gene that labelled abstracts mean by a name
KIND_COSTS: dict[int, float] = {
    Kind.SYMBOL: 0,
    Kind.FULL_NAME: 0,
    Kind.SYNONYM: 1,
    Kind.DESIGNATION: 1,
    Kind.NON_CODING: 2,
    Kind.FAMILY: 4,
}
SCATTERED_WORDS = 8  # the cost of a gene that has the name's words only among several of its names
VAGUE = 10  # from this cost on, a gene is chosen only if the text names it in another way too
NEAR = 2  # how much more than the best a gene may cost, and still win if the text names it too
FAMILY_SIZE = 5  # so many numbered members make a name a family's
MOST_GENES = 40  # words that fit more genes than this say nothing

# A key has no punctuation, yet CDK1/2 is not CDK12, SytI/II is not SytIII, and FGF1-4 is not FGF14.
SEVERAL_GENES = re.compile(r"\d ?[/,] ?-?\d+$|[IVX] ?[/,] ?-?[IVX]+$")
NUMBERS_IN_A_ROW = re.compile(r"\d+(?:\W+\d+)+")
# Rewritings of a name that keep its gene, each with its cost.
REWRITINGS: list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str], float]] = [
    (re.compile(r" ?\([^()]*\)"), "", 0.5),  # interleukin (IL)-6 is interleukin-6
    (re.compile(r"^.*\((\w{2,})\)"), r"\1", 1.5),  # and also IL-6
    (re.compile(r"(?i)^(?:hsa-)?(?:mir|mirna|microrna)-?(\d+[a-z]?)(?:-[35]p)?$"), r"mir\1", 0.5),
    (re.compile(r"(?<=[A-Za-z]{2})[ -]?(I{1,3})$"), lambda found: str(len(found[1])), 2.5),
    (re.compile(r"(?<=[A-Z\d])[ -]receptor"), "R", 2.5),
    (
        re.compile(
            r"""
            ^(?: (?i: human | wild.type | mutant | recombinant | soluble | phospho | pro ) [ -]
               | (?: [hmrpsc] | rh | [Hh]u | pro ) -? (?=[A-Z][A-Za-z\d]{2}) | h (?=[a-z]{3,}\d) )
            | [ -] (?: genes? | proteins? | mRNA ) $ | (?<=[A-Z\d]) s $
            """,
            re.VERBOSE,
        ),
        "",
        3,
    ),
    # An isoform. R and L would make it a receptor or a ligand.
    (re.compile(r"(?<=\d)[ -]?(?:[a-km-qs-zA-KM-QS-Z]|alpha|beta)$|(?<=[A-Z\d])v\d+$"), "", 4.5),
    (re.compile(r"(?<=[a-z]{5})[ -]?1$"), "", 4.5),
]


class Usage(msgspec.Struct):
    """How labelled abstracts use the names of human genes."""

    meanings: dict[str, int]  # the gene that a spelling key nearly always stands for
    families: frozenset[str]  # the keys that mostly stand for several genes


def spellings_of(name: str) -> Iterator[tuple[str, float]]:
    """Yield the name and then its rewritings, each with its cost."""
    yield name, 0
    for pattern, replacement, cost in REWRITINGS:
        if pattern.search(name):
            yield pattern.sub(replacement, name), cost


def lookup_keys(spelling: str) -> dict[str, float]:
    """Give the keys to look a spelling up by, each with its cost."""
    key = spelling_key(spelling)
    keys = {greek_as_initials(key): 0.5, key: 0}
    if " " in spelling or len(key) > 6:
        keys[words_key(words_in(spelling))] = 0.75
    return keys


class Linker:
    """Links names to the genes of one species, and remembers its recent look-ups."""

    def __init__(self, names: GeneNames, usage: Usage) -> None:
        self.names = names
        self.usage = usage
        self.costs = functools.lru_cache(maxsize=2**15)(self.look_up)

    def look_up(self, name: str) -> Costs:
        """List the genes that a name may stand for, by the first spelling of it that any has."""
        costs: Costs = {}
        for spelling, spelling_cost in spellings_of(name):
            if SEVERAL_GENES.search(spelling):
                return {}
            keys = lookup_keys(spelling)
            for key, kinds in zip(keys, self.names.genes_named(list(keys)), strict=True):
                fitting = self.with_numbers_apart(spelling, kinds)
                for gene, kind_cost in self.key_costs(key, fitting).items():
                    cost = spelling_cost + keys[key] + kind_cost
                    costs[gene] = min(cost, costs.get(gene, cost))
            if costs:
                break
        if not costs and (words := words_in(name)):
            genes = self.names.genes_with_words(words)
            if len(genes) <= MOST_GENES:
                is_telling = len(genes) == 1 and len(spelling_key(name)) > 5
                return dict.fromkeys(genes, SCATTERED_WORDS if is_telling else VAGUE)
        if spelling_key(name) in self.usage.families and min(costs.values(), default=0) > 0:
            return dict.fromkeys(costs, VAGUE)
        return costs

    def with_numbers_apart(self, spelling: str, kinds: dict[int, int]) -> dict[int, int]:
        """If the spelling has numbers in a row, keep the genes whose names have each of them."""
        numbers = NUMBERS_IN_A_ROW.search(spelling)
        if not numbers or not kinds:
            return kinds
        fitting = set(self.names.genes_with_words(words_in(numbers[0])))
        # The table lacks the words of genes that code for no protein.
        return {g: kind for g, kind in kinds.items() if g in fitting or kind == Kind.NON_CODING}

    def key_costs(self, key: str, kinds: dict[int, int]) -> Costs:
        costs = {gene: KIND_COSTS[kind] for gene, kind in kinds.items()}
        # NCBI lists a family's name as a synonym of some member, or of an unrelated gene.
        if list(kinds.values()).count(Kind.FAMILY) >= FAMILY_SIZE:
            costs = {gene: VAGUE if cost > 0 else cost for gene, cost in costs.items()}
        elif len(key) < 5:  # OVA is not OVA66
            costs = {
                gene: VAGUE if kinds[gene] == Kind.FAMILY else cost for gene, cost in costs.items()
            }
        usual = self.usage.meanings.get(key)  # a human gene, which another species' table lacks
        if usual is not None and (usual in kinds or self.names.symbol(usual)):
            costs[usual] = USUAL_MEANING
        return costs

    def joint_costs(self, short: str, long: str) -> Costs:
        """Combine two names of one gene. If they disagree, the longer is believed."""
        by_short, by_long = self.costs(short), self.costs(long)
        # The better of the two names counts, and the worse one breaks ties.
        agreed = {
            gene: min(cost, by_long[gene]) + max(cost, by_long[gene]) / 10
            for gene, cost in by_short.items()
            if gene in by_long
        }
        if len(agreed) == 1:
            return dict.fromkeys(agreed, min(*agreed.values(), SCATTERED_WORDS))
        if agreed or min(by_long.values(), default=VAGUE) < KIND_COSTS[Kind.FAMILY]:
            return agreed or by_long
        # A synonym as short as FSH is often that of an unrelated gene.
        return {
            gene: cost
            for gene, cost in by_short.items()
            if cost <= 0 or self.names.shares_a_word(gene, long)
        } or by_long

    def link(self, names: Iterable[str], long_forms: dict[str, str]) -> dict[str, int | None]:
        """Find the gene of each of a text's names. `long_forms` has the text's abbreviations."""
        short_forms = {long.lower(): short for short, long in long_forms.items()}
        costs = {}
        for name in names:
            if name in long_forms:
                costs[name] = self.joint_costs(name, long_forms[name])
            elif name.lower() in short_forms:
                costs[name] = self.joint_costs(short_forms[name.lower()], name)
            else:
                costs[name] = self.costs(name)
        genes = {name: cheapest(options) for name, options in costs.items()}
        named = {gene for gene in genes.values() if gene is not None}
        certain = {gene for name, gene in genes.items() if gene and costs[name][gene] <= 0}
        for name, options in costs.items():
            if genes[name] in certain:
                continue
            limit = min(options.values(), default=0) + NEAR
            named_too = options.keys() & named
            rivals = [gene for gene in named_too if gene != genes[name] and options[gene] <= limit]
            if len(rivals) == 1:
                genes[name] = rivals[0]
        return genes


def cheapest(costs: Costs) -> int | None:
    """Return the one gene of least cost, unless there are several or the name is vague."""
    least = min(costs.values(), default=VAGUE)
    best = [gene for gene, cost in costs.items() if cost == least]
    return best[0] if len(best) == 1 and least < VAGUE else None
