"""A parsed corpus as flat integer arrays, the form that compiled kernels read."""

import functools
import itertools
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple, TypeVar

import numpy as np

from pipeline.arrays import Ints
from pipeline.corpus.records import Dependency, Span

Item = TypeVar("Item")

EMPTY = 0  # the id of "", which stands for whatever a parser or a file did not give


class Node(NamedTuple):
    """A node of a constituency tree. A tree is the list of its nodes in pre-order.

    A leaf has size 1, and its label is the word.
    """

    label: str
    size: int  # of the subtree, in nodes
    start: int  # it covers the tokens from `start` up to `end`
    end: int


class Parse(NamedTuple):
    """One parsed sentence. Its tokens and its mentions are numbered from 0.

    Attributes
    ----------
    words, tags, lemmas, stems : list of str
        Each token's text, part of speech, lemma and Porter stem.
    spans : list of (int, int)
        Each token's characters in the sentence, with an exclusive end.
    heads : list of int
        Each token's head in the basic dependency tree. The root's is -1.
    relations : list of str
        Each token's relation to its head.
    edges : list of (governor, dependent, label)
        The collapsed dependency graph.
    nodes : list of (label, size, start, end)
        The constituency tree in pre-order. It is empty if the parser gave none.
    mentions : list of list of int
        Each mention's tokens.
    pairs : list of (int, int)
        Each candidate pair's mentions, in reading order.
    mention_types, mention_names, mention_concepts : list of str
        Each mention's type, text and concept ids, as its file writes them.

    Examples
    --------
    >>> parse = pipeline.load("sample").inputs.sentence(0)
    >>> tagged = list(zip(parse.words, parse.tags))
    """

    words: list[str]
    tags: list[str]
    lemmas: list[str]
    stems: list[str]
    spans: list[Span]
    heads: list[int]
    relations: list[str]
    edges: list[Dependency]
    nodes: list[Node]
    mentions: list[list[int]]
    pairs: list[tuple[int, int]]
    mention_types: list[str]
    mention_names: list[str]
    mention_concepts: list[str]


class Columns(NamedTuple):
    """The fields of `Parse`, joined over sentences, with ids in place of strings.

    Sentence s has the tokens from `token_starts[s]` up to `token_starts[s + 1]`, and so on. Token
    numbers count within a sentence, and mention numbers over the corpus.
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
    """Return where each run of these lengths starts, and then where the last one ends."""
    return ints(itertools.accumulate(lengths, initial=0))


def joined(lists: Iterable[list[Item]]) -> list[Item]:
    return list(itertools.chain.from_iterable(lists))


class StringIds(dict[str, int]):
    """Numbers strings in the order in which they are first looked up."""

    def __init__(self) -> None:
        super().__init__({"": EMPTY})

    def __missing__(self, string: str) -> int:
        self[string] = len(self)
        return self[string]

    def of(self, strings: Iterable[str]) -> Ints:
        return ints(map(self.__getitem__, strings))


@dataclass(frozen=True, eq=False)
class Parses:
    """Parsed sentences with their candidate pairs. Its length is the number of pairs.

    Attributes
    ----------
    strings : list of str
        The string that each id in the columns stands for.
    columns : Columns
        The arrays.

    Examples
    --------
    >>> parses = pipeline.load("sample").inputs
    >>> parse = parses.sentence(parses.columns.pair_sentence[0])  # the first pair's sentence
    """

    strings: list[str]
    columns: Columns

    def __len__(self) -> int:
        return len(self.columns.pair_sentence)

    @functools.cached_property
    def lengths(self) -> Ints:
        """The number of tokens in each pair's sentence."""
        return np.diff(self.columns.token_starts)[self.columns.pair_sentence]

    @classmethod
    def pack(cls, parses: Sequence[Parse]) -> "Parses":
        """Lay out parsed sentences in columns."""
        ids = StringIds()
        spans = joined(parse.spans for parse in parses)
        edges = joined(parse.edges for parse in parses)
        nodes = joined(parse.nodes for parse in parses)
        mentions = joined(parse.mentions for parse in parses)
        pairs = joined(parse.pairs for parse in parses)
        mention_starts = starts_of(len(parse.mentions) for parse in parses)
        pair_sentence = ints(number for number, parse in enumerate(parses) for _ in parse.pairs)
        columns = Columns(
            token_starts=starts_of(len(parse.words) for parse in parses),
            word=ids.of(joined(parse.words for parse in parses)),
            tag=ids.of(joined(parse.tags for parse in parses)),
            lemma=ids.of(joined(parse.lemmas for parse in parses)),
            stem=ids.of(joined(parse.stems for parse in parses)),
            char_start=ints([start for start, _ in spans]),
            char_end=ints([end for _, end in spans]),
            head=ints(joined(parse.heads for parse in parses)),
            relation=ids.of(joined(parse.relations for parse in parses)),
            edge_starts=starts_of(len(parse.edges) for parse in parses),
            governor=ints([edge.governor for edge in edges]),
            dependent=ints([edge.dependent for edge in edges]),
            edge_label=ids.of([edge.label for edge in edges]),
            node_starts=starts_of(len(parse.nodes) for parse in parses),
            node_label=ids.of([node.label for node in nodes]),
            node_size=ints([node.size for node in nodes]),
            node_start=ints([node.start for node in nodes]),
            node_end=ints([node.end for node in nodes]),
            mention_starts=mention_starts,
            member_starts=starts_of(map(len, mentions)),
            member=ints(joined(mentions)),
            pair_sentence=pair_sentence,
            pair_first=ints([first for first, _ in pairs]) + mention_starts[pair_sentence],
            pair_second=ints([second for _, second in pairs]) + mention_starts[pair_sentence],
            mention_type=ids.of(joined(parse.mention_types for parse in parses)),
            mention_name=ids.of(joined(parse.mention_names for parse in parses)),
            mention_concept=ids.of(joined(parse.mention_concepts for parse in parses)),
        )
        return cls(list(ids), columns)

    @classmethod
    def join(cls, parts: Iterable["Parses"]) -> "Parses":
        """Put several sets of parses one after another."""
        ids = StringIds()
        pieces = {name: [ints([0] if name.endswith("_starts") else [])] for name in Columns._fields}
        sentences = mentions = 0
        for part in parts:
            new_ids = ids.of(part.strings)
            shifts = {"pair_sentence": sentences, "pair_first": mentions, "pair_second": mentions}
            for name, column in part.columns._asdict().items():
                if name in STRING_COLUMNS:
                    pieces[name].append(new_ids[column])
                elif not name.endswith("_starts"):
                    pieces[name].append(column + shifts.get(name, 0))
                elif len(column) > 1:
                    end_so_far = pieces[name][-1][-1]
                    pieces[name].append(column[1:] + end_so_far)
            sentences += len(part.columns.token_starts) - 1
            mentions += int(part.columns.mention_starts[-1])
        return cls(list(ids), Columns(*map(np.concatenate, pieces.values())))

    def sentence(self, number: int) -> Parse:
        """Unpack one sentence."""

        def strings(ids: Ints) -> list[str]:
            return [self.strings[string_id] for string_id in ids.tolist()]

        c = self.columns
        tokens = slice(*c.token_starts[number : number + 2])
        edges = slice(*c.edge_starts[number : number + 2])
        nodes = slice(*c.node_starts[number : number + 2])
        mentions = slice(*c.mention_starts[number : number + 2])
        pairs = slice(*np.searchsorted(c.pair_sentence, ints([number, number + 1])))
        member_starts = c.member_starts[mentions.start : mentions.stop + 1].tolist()
        firsts = (c.pair_first[pairs] - mentions.start).tolist()
        seconds = (c.pair_second[pairs] - mentions.start).tolist()
        edge_fields = (
            c.governor[edges].tolist(),
            c.dependent[edges].tolist(),
            strings(c.edge_label[edges]),
        )
        node_fields = (
            strings(c.node_label[nodes]),
            c.node_size[nodes].tolist(),
            c.node_start[nodes].tolist(),
            c.node_end[nodes].tolist(),
        )
        return Parse(
            words=strings(c.word[tokens]),
            tags=strings(c.tag[tokens]),
            lemmas=strings(c.lemma[tokens]),
            stems=strings(c.stem[tokens]),
            spans=list(
                zip(c.char_start[tokens].tolist(), c.char_end[tokens].tolist(), strict=True)
            ),
            heads=c.head[tokens].tolist(),
            relations=strings(c.relation[tokens]),
            edges=list(map(Dependency, *edge_fields)),
            nodes=list(map(Node, *node_fields)),
            mentions=[c.member[a:b].tolist() for a, b in itertools.pairwise(member_starts)],
            pairs=list(zip(firsts, seconds, strict=True)),
            mention_types=strings(c.mention_type[mentions]),
            mention_names=strings(c.mention_name[mentions]),
            mention_concepts=strings(c.mention_concept[mentions]),
        )

    def select(self, pairs: Ints) -> "Parses":
        """Keep only these pairs, given in rising order, and the sentences that they need."""
        pair_sentence = self.columns.pair_sentence
        kept = []
        for number, rows in itertools.groupby(pairs, lambda row: pair_sentence[row]):
            parse = self.sentence(number)
            first_row = np.searchsorted(pair_sentence, number)
            kept.append(parse._replace(pairs=[parse.pairs[row - first_row] for row in rows]))
        return Parses.pack(kept)

    def save(self, file: Path | IO[bytes]) -> None:
        """Write the columns, and the strings as JSON, to a NumPy archive."""
        strings = np.frombuffer(json.dumps(self.strings).encode(), np.uint8)
        np.savez(file, strings=strings, **self.columns._asdict())

    @classmethod
    def load(cls, file: Path | IO[bytes]) -> "Parses":
        """Read what `save` wrote."""
        with np.load(file) as archive:
            arrays = dict(archive)
        strings = json.loads(arrays.pop("strings").tobytes())
        for name in MENTION_COLUMNS:  # format 1 has none of them
            arrays.setdefault(name, np.full(arrays["mention_starts"][-1], EMPTY, np.int32))
        return cls(strings, Columns(**arrays))
