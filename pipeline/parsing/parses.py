"""A parsed corpus as flat integer arrays, the form that compiled kernels read."""

import functools
import itertools
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from pipeline.arrays import Ints
from pipeline.corpus.records import Dependency, Span

EMPTY = 0  # the id of "", which stands for whatever a parser did not give


class Node(NamedTuple):
    """A tree is its nodes in pre-order. A leaf has size 1, and its label is the word."""

    label: str
    size: int  # of the subtree, in nodes
    start: int  # the tokens that it covers
    end: int


class Parse(NamedTuple):
    """One sentence. Tokens are numbered from 0."""

    words: list[str]
    tags: list[str]
    lemmas: list[str]
    stems: list[str]
    spans: list[Span]
    heads: list[int]  # with `relations`, the basic dependency tree
    relations: list[str]
    edges: list[Dependency]  # the collapsed graph
    nodes: list[Node]
    mentions: list[list[int]]  # each one's tokens
    pairs: list[tuple[int, int]]  # the first candidate, then the second
    mention_types: list[str]
    mention_names: list[str]
    mention_concepts: list[str]


class Columns(NamedTuple):
    """The fields of `Parse`, joined over sentences, with ids in place of strings.

    Sentence s has the tokens from `token_starts[s]` up to `token_starts[s + 1]`, and so on. Token
    numbers count within a sentence, mention numbers over the corpus.
    """

    token_starts: Ints
    word: Ints
    tag: Ints
    lemma: Ints
    stem: Ints
    char_start: Ints
    char_end: Ints
    head: Ints
    relation: Ints
    edge_starts: Ints
    governor: Ints
    dependent: Ints
    edge_label: Ints
    node_starts: Ints
    node_label: Ints
    node_size: Ints
    node_start: Ints
    node_end: Ints
    mention_starts: Ints
    member_starts: Ints  # by mention
    member: Ints  # the tokens of mentions
    pair_sentence: Ints
    pair_first: Ints
    pair_second: Ints
    mention_type: Ints  # by mention
    mention_name: Ints
    mention_concept: Ints


MENTION_COLUMNS = ("mention_type", "mention_name", "mention_concept")
STRING_COLUMNS = (
    *("word", "tag", "lemma", "stem", "relation", "edge_label", "node_label"),
    *MENTION_COLUMNS,
)


def ints(values: Iterable[int]) -> Ints:
    return np.fromiter(values, np.int32)


def starts_of(lengths: Iterable[int]) -> Ints:
    return ints(itertools.accumulate(lengths, initial=0))


@dataclass(frozen=True, eq=False)
class Parses:
    strings: list[str]
    columns: Columns

    def __len__(self) -> int:
        """The number of pairs: a Gram matrix has one row for each."""
        return len(self.columns.pair_sentence)

    @functools.cached_property
    def lengths(self) -> Ints:
        """Of each pair's sentence, in tokens."""
        return np.diff(self.columns.token_starts)[self.columns.pair_sentence]

    @classmethod
    def pack(cls, parses: Sequence[Parse]) -> "Parses":
        ids = {"": EMPTY}

        def flat(field: str) -> list[Any]:
            return [item for parse in parses for item in getattr(parse, field)]

        def named(strings: Iterable[str]) -> Ints:
            return ints([ids.setdefault(string, len(ids)) for string in strings])

        def unzipped(field: str, width: int) -> list[tuple[Any, ...]]:
            return list(zip(*flat(field), strict=True)) or [()] * width

        def starts(field: str) -> Ints:
            return starts_of(len(getattr(parse, field)) for parse in parses)

        char_start, char_end = unzipped("spans", 2)
        governor, dependent, edge_label = unzipped("edges", 3)
        node_label, node_size, node_start, node_end = unzipped("nodes", 4)
        first, second = unzipped("pairs", 2)
        pair_sentence = ints(n for n, parse in enumerate(parses) for _ in parse.pairs)
        earlier_mentions = starts("mentions")[pair_sentence]
        columns = Columns(
            token_starts=starts("words"),
            word=named(flat("words")),
            tag=named(flat("tags")),
            lemma=named(flat("lemmas")),
            stem=named(flat("stems")),
            char_start=ints(char_start),
            char_end=ints(char_end),
            head=ints(flat("heads")),
            relation=named(flat("relations")),
            edge_starts=starts("edges"),
            governor=ints(governor),
            dependent=ints(dependent),
            edge_label=named(edge_label),
            node_starts=starts("nodes"),
            node_label=named(node_label),
            node_size=ints(node_size),
            node_start=ints(node_start),
            node_end=ints(node_end),
            mention_starts=starts("mentions"),
            member_starts=starts_of(map(len, flat("mentions"))),
            member=ints(itertools.chain.from_iterable(flat("mentions"))),
            pair_sentence=pair_sentence,
            pair_first=ints(first) + earlier_mentions,
            pair_second=ints(second) + earlier_mentions,
            mention_type=named(flat("mention_types")),
            mention_name=named(flat("mention_names")),
            mention_concept=named(flat("mention_concepts")),
        )
        return cls(list(ids), columns)

    @classmethod
    def join(cls, parts: Iterable["Parses"]) -> "Parses":
        ids = {"": EMPTY}
        pieces = {name: [ints([0] if name.endswith("_starts") else [])] for name in Columns._fields}
        sentences = mentions = 0
        for part in parts:
            renamed = ints([ids.setdefault(string, len(ids)) for string in part.strings])
            shifts = {"pair_sentence": sentences, "pair_first": mentions, "pair_second": mentions}
            for name, column in part.columns._asdict().items():
                if name in STRING_COLUMNS:
                    pieces[name].append(renamed[column])
                elif not name.endswith("_starts"):
                    pieces[name].append(column + shifts.get(name, 0))
                elif len(column) > 1:
                    pieces[name].append(column[1:] + pieces[name][-1][-1])
            sentences += len(part.columns.token_starts) - 1
            mentions += int(part.columns.mention_starts[-1])
        return cls(list(ids), Columns(*map(np.concatenate, pieces.values())))

    def sentence(self, number: int) -> Parse:
        c = self.columns

        def own(starts: Ints, name: str) -> list[Any]:
            values = getattr(c, name)[starts[number] : starts[number + 1]].tolist()
            return [self.strings[i] for i in values] if name in STRING_COLUMNS else values

        tokens = functools.partial(own, c.token_starts)
        edges = (own(c.edge_starts, name) for name in ("governor", "dependent", "edge_label"))
        nodes = (own(c.node_starts, f"node_{name}") for name in Node._fields)
        first, last = c.mention_starts[number : number + 2]
        bounds = itertools.pairwise(c.member_starts[first : last + 1])
        pairs = slice(*np.searchsorted(c.pair_sentence, ints([number, number + 1])))
        ends = ((column[pairs] - first).tolist() for column in (c.pair_first, c.pair_second))
        return Parse(
            words=tokens("word"),
            tags=tokens("tag"),
            lemmas=tokens("lemma"),
            stems=tokens("stem"),
            spans=list(zip(tokens("char_start"), tokens("char_end"), strict=True)),
            heads=tokens("head"),
            relations=tokens("relation"),
            edges=list(map(Dependency, *edges)),
            nodes=list(map(Node, *nodes)),
            mentions=[c.member[start:end].tolist() for start, end in bounds],
            pairs=list(zip(*ends, strict=True)),
            mention_types=own(c.mention_starts, "mention_type"),
            mention_names=own(c.mention_starts, "mention_name"),
            mention_concepts=own(c.mention_starts, "mention_concept"),
        )

    def select(self, pairs: Ints) -> "Parses":
        """Only these pairs, given in rising order, with the sentences that they need."""
        kept, owners = [], self.columns.pair_sentence
        for number, members in itertools.groupby(pairs, lambda pair: owners[pair]):
            parse, first = self.sentence(number), np.searchsorted(owners, number)
            kept.append(parse._replace(pairs=[parse.pairs[pair - first] for pair in members]))
        return Parses.pack(kept)

    def save(self, file: Path | IO[bytes]) -> None:
        strings = np.frombuffer(json.dumps(self.strings).encode(), np.uint8)
        np.savez(file, strings=strings, **self.columns._asdict())

    @classmethod
    def load(cls, file: Path | IO[bytes]) -> "Parses":
        with np.load(file) as arrays:
            stored = dict(arrays)
        strings = json.loads(stored.pop("strings").tobytes())
        for name in MENTION_COLUMNS:  # format 1 has none of them
            stored.setdefault(name, np.full(stored["mention_starts"][-1], EMPTY, np.int32))
        return cls(strings, Columns(**stored))
