"""Our own kernel on the cues that the others miss: lists, appositions, negation and distance.

A pair has four small groups of features, and each group is scaled to length 1:

- its shape: how far apart the candidates are, and what kinds of things lie between them;
- its path: the whole sequence of dependencies, also without those that only link a name to its
  phrase or its list, and the word at the top;
- its surroundings: what governs, and what depends on, that top word and the candidates;
- its outline: the text between the candidates, reduced to verbs, function words and mentions.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Ints
from pipeline.kernels.engines.feature_map import Extractor, FeatureMap
from pipeline.kernels.engines.features import Emitted, Features, new_lists, packed
from pipeline.kernels.structure.graphs import Graph, graph_of
from pipeline.kernels.structure.pair_view import (
    FUNCTION_TAG,
    JOINER,
    LINKING_EDGE,
    LIST_TAG,
    NEGATION,
    VERB,
    View,
    flags_of,
    is_top,
    tag_is,
    view_of,
    word_is,
)
from pipeline.kernels.structure.symbols import AGAINST, BOTH, FIRST, OTHER, SECOND, UNMARKED
from pipeline.parsing.parses import Columns, Parses
from pipeline.runtime.jit import compiled

GROUPS = 4
COUNTS = 16  # a feature's detail is its cue times this, plus any count
NO_PATH = 9  # the length that stands for a missing path, and for any longer one
SIZE_STEPS = (1, 2, 3, 4, 6, 9, 14, 22)  # larger counts are told apart less finely
FRAME_WORDS = 4


class Cue(IntEnum):
    """A kind of feature. Its hundreds are its group. Models hold hashes of these numbers."""

    PATH_LENGTH = 0
    PATH_LONGER_THAN = 1
    WORDS_BETWEEN = 2
    MENTIONS_BETWEEN = 3
    MENTIONS_ON_PATH = 4
    MENTIONS = 5
    ONLY_A_LIST_BETWEEN = 6
    OVERLAP = 7
    VERBS_ON_PATH = 8
    VERBS_BETWEEN = 9
    SAME_WORDS = 10
    NEGATED = 11
    EDGES = 100
    CORE = 101
    CORE_BIGRAM = 102
    TOP = 103
    TOP_AND_CORE = 104
    TAG_AND_CORE = 105
    PATH_WORD = 106
    GOVERNOR = 200
    GOVERNOR_AND_EDGE = 201
    GOVERNOR_AND_PATH = 202
    GOVERNOR_OF_GOVERNOR = 203
    DEPENDENT = 204
    DEPENDENT_EDGE = 205
    CANDIDATE_EDGE = 206
    CANDIDATE_GOVERNOR = 207
    OUTLINE = 300
    NEXT_WORD = 301
    NEAR_WORD = 302
    FRAME = 303


class Output(NamedTuple):
    symbols: list[int]
    emitted: list[Emitted]


@compiled
def emit(out: Output, cue: Cue, symbols: list[int], weight: float) -> None:
    start = len(out.symbols)
    for symbol in symbols:
        out.symbols.append(symbol)
    out.emitted.append((cue.value // 100, cue.value * COUNTS, start, len(out.symbols), weight))


@compiled
def emit_count(out: Output, cue: Cue, count: int, weight: float) -> None:
    out.emitted.append((0, cue.value * COUNTS + count, 0, 0, weight))


@compiled
def size_class(count: int) -> int:
    steps = 0
    for step in SIZE_STEPS:
        steps += count >= step
    return steps


@compiled
def edge_label(view: View, step: int) -> int:
    """Give a label as a 64-bit symbol, because all items of a compiled list have one type."""
    return np.int64(view.graph.label[step])  # type: ignore[return-value]


@compiled
def is_negated(view: View) -> bool:
    graph = view.graph
    for token in view.path:
        for step in range(graph.starts[token], graph.starts[token + 1]):
            label = graph.label[step]
            by_edge = view.flags[label & UNMARKED] & NEGATION != 0
            if label < AGAINST and (by_edge or word_is(view, graph.target[step], NEGATION)):
                return True
    return False


@compiled
def emit_shape(out: Output, view: View, mentions: int, same_words: bool) -> None:
    between = range(view.first[-1] + 1, view.second[0])
    mentions_between = verbs_between = list_words = 0
    for token in between:
        mentions_between += view.roles[token] != 0
        verbs_between += tag_is(view, token, VERB)
        in_list = tag_is(view, token, LIST_TAG) or word_is(view, token, JOINER)
        list_words += in_list or view.roles[token] != 0
    mentions_on_path = verbs_on_path = overlap = 0
    for token in view.path[1:-1]:
        mentions_on_path += view.roles[token] != 0
        verbs_on_path += tag_is(view, token, VERB)
    for token in view.first:
        overlap |= view.roles[token] == BOTH
    length = min(len(view.edges), NO_PATH) if len(view.path) else NO_PATH
    emit_count(out, Cue.PATH_LENGTH, length, 1.0)
    for shorter in range(length):
        emit_count(out, Cue.PATH_LONGER_THAN, shorter, 0.5)
    emit_count(out, Cue.WORDS_BETWEEN, size_class(len(between)), 1.0)
    emit_count(out, Cue.MENTIONS_BETWEEN, min(mentions_between, 4), 1.0)
    emit_count(out, Cue.MENTIONS_ON_PATH, min(mentions_on_path, 2), 1.0)
    emit_count(out, Cue.MENTIONS, size_class(mentions), 1.0)
    emit_count(out, Cue.ONLY_A_LIST_BETWEEN, int(list_words == len(between)), 1.0)
    emit_count(out, Cue.OVERLAP, overlap, 1.0)
    emit_count(out, Cue.VERBS_ON_PATH, min(verbs_on_path, 2), 1.0)
    emit_count(out, Cue.VERBS_BETWEEN, min(verbs_between, 3), 1.0)
    emit_count(out, Cue.SAME_WORDS, int(same_words), 1.0)
    if is_negated(view):
        emit_count(out, Cue.NEGATED, np.int64(1), 1.5)  # type: ignore[arg-type]


@compiled
def emit_path(out: Output, view: View) -> None:
    core = [edge for edge in view.edges if not view.flags[edge & UNMARKED] & LINKING_EDGE]
    emit(out, Cue.EDGES, list(view.edges), 1.0)
    emit(out, Cue.CORE, core, 1.0)
    for index in range(len(core) + 1):
        before = core[index - 1] if index else FIRST
        after = core[index] if index < len(core) else SECOND
        emit(out, Cue.CORE_BIGRAM, [before, after], 1.0)
    for index, token in enumerate(view.path):
        if is_top(view, index):
            emit(out, Cue.TOP, [view.words[token]], 1.0)
            emit(out, Cue.TOP_AND_CORE, [view.words[token]] + core, 1.0)  # noqa: RUF005
            emit(out, Cue.TAG_AND_CORE, [view.tags[token]] + core, 1.0)  # noqa: RUF005
        if 0 < index < len(view.edges):
            emit(out, Cue.PATH_WORD, [view.words[token]], 0.7)


@compiled
def emit_around_top(out: Output, view: View, top: int) -> None:
    graph = view.graph
    for step in range(graph.starts[top], graph.starts[top + 1]):
        neighbour, label = graph.target[step], edge_label(view, step)
        word = view.words[neighbour]
        if label >= AGAINST:
            emit(out, Cue.GOVERNOR, [word], 1.0)
            emit(out, Cue.GOVERNOR_AND_EDGE, [word, label], 1.0)
            emit(out, Cue.GOVERNOR_AND_PATH, [word, label] + list(view.edges), 1.0)  # noqa: RUF005
            for up in range(graph.starts[neighbour], graph.starts[neighbour + 1]):
                if graph.label[up] >= AGAINST:
                    emit(out, Cue.GOVERNOR_OF_GOVERNOR, [view.words[graph.target[up]]], 0.5)
        elif neighbour not in view.path:
            emit(out, Cue.DEPENDENT, [label, word], 0.7)
            emit(out, Cue.DEPENDENT_EDGE, [label], 0.5)


@compiled
def emit_surroundings(out: Output, view: View) -> None:
    graph = view.graph
    for index, token in enumerate(view.path):
        if is_top(view, index):
            emit_around_top(out, view, token)
    for role, token in ((FIRST, view.first[-1]), (SECOND, view.second[-1])):
        for step in range(graph.starts[token], graph.starts[token + 1]):
            label, word = edge_label(view, step), view.words[graph.target[step]]
            if label >= AGAINST:
                emit(out, Cue.CANDIDATE_EDGE, [role, label], 0.7)
                emit(out, Cue.CANDIDATE_GOVERNOR, [role, label, word], 1.0)


@compiled
def emit_outline(out: Output, view: View) -> None:
    words = view.words
    start, stop = view.first[0], view.second[-1] + 1
    between = range(view.first[-1] + 1, view.second[0])
    outline = [FIRST]
    for token in between:
        kept = tag_is(view, token, FUNCTION_TAG) or word_is(view, token, JOINER | NEGATION)
        if (kept or words[token] == OTHER) and outline[-1] != words[token]:
            outline.append(words[token])
    outline.append(SECOND)
    for length in (2, 3):
        for index in range(len(outline) - length + 1):
            emit(out, Cue.OUTLINE, outline[index : index + length], 1.0)
    for cue, reach in ((Cue.NEXT_WORD, 1), (Cue.NEAR_WORD, 2)):
        for word in words[max(start - reach, 0) : start]:
            emit(out, cue, [word, FIRST], 0.7)
        for word in words[stop : stop + reach]:
            emit(out, cue, [SECOND, word], 0.7)
    frame = list(words[max(start - 1, 0) : start])
    frame.append(FIRST)
    for token in between:
        if token < between.start + FRAME_WORDS:
            frame.append(words[token])
    frame.append(SECOND)
    emit(out, Cue.FRAME, frame + list(words[stop : stop + 1]), 1.0)


@compiled
def have_same_stems(c: Columns, pair: int, view: View) -> bool:
    stems = c.stem[c.token_starts[c.pair_sentence[pair]] :]
    same = len(view.first) == len(view.second)
    for index in range(len(view.first) if same else 0):
        same &= stems[view.first[index]] == stems[view.second[index]]
    return same


@compiled
def extract(c: Columns, graphs: Graph, flags: Ints, pairs: Ints) -> Features:
    starts, symbols, emitted = new_lists()
    out = Output(symbols, emitted)
    for pair in pairs:
        view = view_of(c, graphs, flags, pair)
        sentence = c.pair_sentence[pair]
        mentions = np.int64(c.mention_starts[sentence + 1] - c.mention_starts[sentence])
        emit_shape(out, view, mentions, have_same_stems(c, pair, view))  # type: ignore[arg-type]
        emit_path(out, view)
        emit_surroundings(out, view)
        emit_outline(out, view)
        starts.append(len(emitted))
    return packed(starts, symbols, emitted)


@dataclass(frozen=True, kw_only=True)
class Cues(FeatureMap):
    """Cues for lists, appositions, negation and distance, from the path and the words between."""

    name = "cues"

    @property
    def needs(self) -> tuple[str, ...]:
        return ("dependencies",)

    @property
    def takes_largest(self) -> bool:
        return True

    @property
    def unit_groups(self) -> int:
        return GROUPS

    def extractor(self, parses: Parses) -> Extractor:
        graphs = graph_of(parses.columns)
        flags = np.fromiter(map(flags_of, parses.strings), np.int64, len(parses.strings))
        return lambda pairs: extract(parses.columns, graphs, flags, pairs)

    def feature_name(self, group: int, detail: int, symbols: list[str]) -> str:
        cue, count = divmod(detail, COUNTS)
        value = " ".join(symbols) if group else str(count)
        return f"{Cue(cue).name.lower().replace('_', ' ')}: {value}"
