"""kbsps where it is no dot product: with `combine=max`, or a strict kind of label.

A walk that many pairs share is scored once against a group of rows. The rows of the group then
lie side by side in memory, so that each column reduces its walks for all of them at once.
"""

from typing import NamedTuple

import numpy as np

from pipeline.arrays import Floats, Hashes, Ints
from pipeline.kernels.blocks import LANES, Fill
from pipeline.kernels.engines.features import Features, feature_keys, reciprocal
from pipeline.kernels.engines.keys import KeyNumbers, number_keys
from pipeline.kernels.structure.symbols import BOTH, FIRST, OTHER, SECOND, symbol_hashes
from pipeline.runtime.jit import compiled

WORD, ROLE, EDGE = range(3)  # the kinds of label
ROLE_HASHES = np.array([-FIRST, -SECOND, -BOTH, -OTHER], np.uint64)
ROLE_COUNT = len(ROLE_HASHES)
STRIPE = 256  # distinct walks that are scored together


class Scoring(NamedTuple):
    matches: Floats  # by kind of label
    mismatches: Floats  # 0, or minus infinity if the kind is strict
    largest: bool


class HashedWalks(NamedTuple):
    """The walks of one length. Pair p has the `members` from `starts[p]` up to `starts[p + 1]`."""

    starts: Ints
    members: Ints
    labels: Hashes  # (position, distinct walk)


class WalkSets(NamedTuple):
    """`HashedWalks` whose labels are numbered, the roles first."""

    starts: Ints
    members: Ints
    labels: Ints


def walks_of_length(runs: list[Features], hashes: Hashes, q: int) -> HashedWalks:
    """Collect the walks of q tokens from runs of pairs."""
    counts = [np.zeros(1, np.int64)]
    keys = []
    labels = []
    for walks in runs:
        chosen = walks.tuples[:, 0] == q
        counts.append(np.diff(np.append(0, chosen.cumsum())[walks.starts]))
        keys.append(feature_keys(walks, hashes)[chosen])
        indices = walks.tuples[chosen, 2, None] + np.arange(2 * q - 1)
        labels.append(symbol_hashes(walks.symbols, hashes)[indices])
    members, distinct = number_keys(np.concatenate(keys))
    table = np.empty((2 * q - 1, len(distinct)), np.uint64)
    table[:, members] = np.concatenate(labels).T
    return HashedWalks(np.concatenate(counts).cumsum(), members, table)


def alphabet_of(lengths: list[HashedWalks]) -> KeyNumbers:
    """Number the roles, and then the other labels of these walks."""
    alphabet = KeyNumbers(ROLE_HASHES)
    for walks in lengths:
        alphabet.add(walks.labels.ravel())
    return alphabet


def numbered(lengths: list[HashedWalks], alphabet: KeyNumbers) -> list[WalkSets]:
    """Number the labels. All that the alphabet lacks get one more number."""
    sets = []
    for walks in lengths:
        numbers = alphabet.find(walks.labels.ravel())
        numbers[numbers < 0] = alphabet.count
        sets.append(WalkSets(walks.starts, walks.members, numbers.reshape(walks.labels.shape)))
    return sets


@compiled
def score_walk(walk: Ints, labels: Ints, first: int, scoring: Scoring, scores: Floats) -> None:
    """Score one walk against the columns of `labels` from `first` on."""
    scores[:] = 0
    role_mismatch = scoring.mismatches[ROLE]
    for position in range(len(walk)):
        label = walk[position]
        others = labels[position, first:]
        token_kind = ROLE if label < ROLE_COUNT else WORD
        kind = EDGE if position % 2 else token_kind
        match, mismatch = scoring.matches[kind], scoring.mismatches[kind]
        for other in range(len(scores)):
            miss = role_mismatch if others[other] < ROLE_COUNT else mismatch
            scores[other] += match if others[other] == label else miss


@compiled
def combined(total: float, score: float, largest: bool) -> float:
    """Add a score, or keep the largest. Totals start at 0, so minus infinity changes nothing."""
    return max(total, score if largest else total + score)


@compiled
def self_scores(walks: WalkSets, scoring: Scoring) -> Floats:
    """Score each pair against itself."""
    totals = np.zeros(len(walks.starts) - 1)
    for pair in range(len(totals)):
        members = walks.members[walks.starts[pair] : walks.starts[pair + 1]]
        labels = np.empty((len(walks.labels), len(members)), np.int32)
        scores = np.empty(len(members), scoring.matches.dtype)
        for position in range(len(labels)):
            for n in range(len(members)):
                labels[position, n] = walks.labels[position, members[n]]
        for member in members:
            score_walk(walks.labels[:, member], labels, 0, scoring, scores)
            for score in scores:
                totals[pair] = combined(totals[pair], np.float64(score), scoring.largest)
    return totals


@compiled
def rows_against_walks(rows: WalkSets, first: int, labels: Ints, scoring: Scoring) -> Floats:
    """Score each distinct column walk against the rows from `first` on, as (walk, lane)."""
    table = np.empty((labels.shape[1], LANES), scoring.matches.dtype)
    stripe = np.empty((LANES, STRIPE), table.dtype)
    scores = np.empty(STRIPE, table.dtype)
    starts = rows.starts[first : first + LANES + 1]
    members = rows.members[starts[0] : starts[-1]]
    lane_of_member = np.empty(len(members), np.int32)
    for lane in range(len(starts) - 1):
        lane_of_member[starts[lane] - starts[0] : starts[lane + 1] - starts[0]] = lane
    order = np.argsort(members)
    for start in range(0, len(table), STRIPE):
        width = min(STRIPE, len(table) - start)
        scored = -1
        stripe[:] = 0
        for n in order:
            if members[n] != scored:
                scored = members[n]
                score_walk(rows.labels[:, scored], labels, start, scoring, scores[:width])
            lane = lane_of_member[n]
            for walk in range(width):
                stripe[lane, walk] = combined(stripe[lane, walk], scores[walk], scoring.largest)
        for walk in range(width):
            for lane in range(LANES):
                table[start + walk, lane] = stripe[lane, walk]
    return table


@compiled
def add_columns(table: Floats, columns: WalkSets, largest: bool, totals: Floats) -> None:
    """Combine the scores of each column's walks, and add them to `totals[column, lane]`."""
    lanes = np.empty(table.shape[1], table.dtype)
    for column in range(len(totals)):
        lanes[:] = 0
        for n in range(columns.starts[column], columns.starts[column + 1]):
            walk = columns.members[n]
            for lane in range(len(lanes)):
                lanes[lane] = combined(lanes[lane], table[walk, lane], largest)
        for lane in range(len(lanes)):
            totals[column, lane] += lanes[lane]


@compiled
def write_scaled(totals: Floats, row_scales: Floats, column_scales: Floats, out: Floats) -> None:
    """Transpose and scale the totals, a stripe at a time so that they stay in the cache."""
    for start in range(0, len(totals), STRIPE):
        part = totals[start : start + STRIPE]
        scales = column_scales[start:]
        for lane in range(len(out)):
            target = out[lane, start:]
            for n in range(len(part)):
                target[n] = part[n, lane] * (row_scales[lane] * scales[n])


class WalkScorer:
    """Holds the columns' walks, with one item for each length, and scores any rows against them."""

    def __init__(self, columns: list[HashedWalks], scoring: Scoring, normalize: bool) -> None:
        self.scoring = scoring
        self.normalize = normalize
        self.alphabet = alphabet_of(columns)
        self.columns = numbered(columns, self.alphabet)
        self.column_scales = self.scales(columns)

    def scales(self, lengths: list[HashedWalks]) -> Floats:
        """Compute the factor that normalises each pair."""
        if not self.normalize:
            return np.ones(len(lengths[0].starts) - 1)
        sets = numbered(lengths, alphabet_of(lengths))
        return reciprocal(np.sqrt(sum(self_scores(walks, self.scoring) for walks in sets)))

    def __call__(self, rows: list[HashedWalks]) -> Fill:
        row_sets = numbered(rows, self.alphabet)
        row_scales = self.scales(rows)

        def fill(first: int, out: Floats) -> None:
            for start in range(0, len(out), LANES):
                totals = np.zeros((out.shape[1], LANES), out.dtype)
                for walks, columns in zip(row_sets, self.columns, strict=True):
                    table = rows_against_walks(walks, first + start, columns.labels, self.scoring)
                    add_columns(table, columns, self.scoring.largest, totals)
                scales = row_scales[first + start :]
                write_scaled(totals, scales, self.column_scales, out[start : start + LANES])

        return fill
