"""A candidate pair as a kernel that is written in plain Python sees it."""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from pipeline.kernels.structure.graphs import Graph, graph_of, one_shortest_path
from pipeline.parsing.parses import Parse, Parses

if TYPE_CHECKING:
    from networkx import MultiDiGraph
    from nltk import Tree


class ParsedPair:
    """Two mentions in a parsed sentence. Tokens are numbered from 0.

    Every pair has its own copy of each attribute, so a kernel may change them.

    Attributes
    ----------
    words, tags, stems, lemmas : list of str
        Each token's text, part of speech, lower-case stem and lemma.
    first, second : list of int
        The tokens of the two mentions, in reading order.
    mentions : list of list of int
        The tokens of every mention in the sentence, these two included.
    types, names, concepts : tuple of str
        The type, text and concept id of the first and of the second mention, or "".
    tree : nltk.Tree or None
        The constituency tree, if the parser gives one.
    graph : networkx.MultiDiGraph
        The dependencies. Nodes are tokens, and an edge has a `label` and runs from the governor.
    path : list of int
        The tokens along a shortest path in the graph from the first mention to the second,
        or none if there is no path.

    Examples
    --------
    >>> def path_words(pair):
    ...     return {pair.stems[token]: 1.0 for token in pair.path[1:-1]}
    """

    def __init__(
        self, parse: Parse, first: int, second: int, find_path: Callable[[], list[int]]
    ) -> None:
        self.words = list(parse.words)
        self.tags = list(parse.tags)
        self.stems = list(parse.stems)
        self.lemmas = list(parse.lemmas)
        self.first = list(parse.mentions[first])
        self.second = list(parse.mentions[second])
        self.types = parse.mention_types[first], parse.mention_types[second]
        self.names = parse.mention_names[first], parse.mention_names[second]
        self.concepts = parse.mention_concepts[first], parse.mention_concepts[second]
        self._parse = parse
        self._find_path = find_path

    @functools.cached_property
    def mentions(self) -> list[list[int]]:
        return [list(tokens) for tokens in self._parse.mentions]

    @functools.cached_property
    def tree(self) -> "Tree | None":
        from pipeline.parsing.views import tree_view

        return tree_view(self._parse)

    @functools.cached_property
    def graph(self) -> "MultiDiGraph":
        from pipeline.parsing.views import graph_view

        return graph_view(self._parse)

    @functools.cached_property
    def path(self) -> list[int]:
        return self._find_path()

    def __repr__(self) -> str:
        return f"ParsedPair({self.names[0]!r} and {self.names[1]!r} in {' '.join(self.words)!r})"


class PairMaker:
    """Makes the `ParsedPair` of any row. It is quickest if a sentence's rows come together."""

    def __init__(self, parses: Parses) -> None:
        self.columns = parses.columns
        self.sentence = functools.lru_cache(1)(parses.sentence)

    @functools.cached_property
    def graphs(self) -> Graph:
        return graph_of(self.columns)

    def path(self, row: int) -> list[int]:
        return one_shortest_path(self.columns, self.graphs, row)

    def __call__(self, row: int) -> ParsedPair:
        sentence = int(self.columns.pair_sentence[row])
        earlier_mentions = self.columns.mention_starts[sentence]
        return ParsedPair(
            self.sentence(sentence),
            int(self.columns.pair_first[row] - earlier_mentions),
            int(self.columns.pair_second[row] - earlier_mentions),
            functools.partial(self.path, row),
        )


def pairs_of(parses: Parses, rows: Iterable[int] | None = None) -> Iterator[ParsedPair]:
    """Yield the pairs in these rows, or in all."""
    return map(PairMaker(parses), range(len(parses)) if rows is None else rows)
