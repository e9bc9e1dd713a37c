"""kbsps where it is no dot product: with `combine=max`, or a strict kind of place.

A walk that many pairs share is scored once against a group of rows. The rows of the group then
lie side by side in memory, so that each column reduces its walks for all of them at once.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Floats, Hashes, Ints
from pipeline.kernels.blocks import LANES
from pipeline.kernels.engines.features import Features, feature_keys, reciprocal
from pipeline.kernels.engines.keys import look_up, number_keys
from pipeline.kernels.structure.symbols import BOTH, FIRST, OTHER, SECOND, symbol_hashes
from pipeline.runtime.jit import compiled

WORD, ROLE, EDGE = range(3)
ROLES = np.array([-FIRST, -SECOND, -BOTH, -OTHER], np.uint64)  # their hashes
ROLE_COUNT = len(ROLES)
STRIPE = 256  # distinct walks that are scored together


class Scoring(NamedTuple):
    matches: Floats  # by kind of place
    mismatches: Floats  # 0, or minus infinity if the kind is strict
    largest: bool


class WalkSets(NamedTuple):
    """The walks of one length. Pair p has the `members` from `starts[p]` up to `starts[p + 1]`."""

    starts: Ints
    members: Ints
    labels: Ints  # (place, distinct walk)

    @classmethod
    def by_length(
        cls, parts: list[Features], hashes: Hashes, lengths: Iterable[int]
    ) -> list["WalkSets"]:
        """Labels are hashes until `numbered` is called."""
        sets = []
        for q in lengths:
            counts, keys, labels = [np.zeros(1, np.int64)], [], []
            for walks in parts:
                chosen = walks.tuples[:, 0] == q
                counts.append(np.diff(np.concatenate(([0], chosen.cumsum()))[walks.starts]))
                keys.append(feature_keys(walks, hashes)[chosen])
                places = walks.tuples[chosen, 2, None] + np.arange(2 * q - 1)
                labels.append(symbol_hashes(walks.symbols, hashes)[places])
            members, distinct = number_keys(np.concatenate(keys))
            table = np.empty((2 * q - 1, len(distinct)), np.uint64)
            table[:, members] = np.concatenate(labels).T
            sets.append(cls(np.concatenate(counts).cumsum(), members, table))
        return sets

    def numbered(self, alphabet: Hashes) -> "WalkSets":
        return self._replace(
            labels=look_up(self.labels.ravel(), alphabet).reshape(self.labels.shape)
        )


@compiled
def score_walk(walk: Ints, labels: Ints, first: int, scoring: Scoring, scores: Floats) -> None:
    """Score one walk against the columns of `labels` from `first` on. Roles are numbered first."""
    scores[:] = 0
    for place in range(len(walk)):
        own, others = walk[place], labels[place, first:]
        kind = EDGE if place % 2 else ROLE if own < ROLE_COUNT else WORD
        match, mismatch = scoring.matches[kind], scoring.mismatches[kind]
        role_mismatch = scoring.mismatches[ROLE]
        for w in range(len(scores)):
            miss = role_mismatch if others[w] < ROLE_COUNT else mismatch
            scores[w] += match if others[w] == own else miss


@compiled
def combined(total: float, score: float, largest: bool) -> float:
    """Totals start at 0, so a score of minus infinity changes nothing."""
    return max(total, score if largest else total + score)


@compiled
def self_scores(walks: WalkSets, scoring: Scoring) -> Floats:
    totals = np.zeros(len(walks.starts) - 1)
    for pair in range(len(totals)):
        members = walks.members[walks.starts[pair] : walks.starts[pair + 1]]
        own = np.empty((len(walks.labels), len(members)), np.int32)
        scores = np.empty(len(members), scoring.matches.dtype)
        for place in range(len(own)):
            for n in range(len(members)):
                own[place, n] = walks.labels[place, members[n]]
        for member in members:
            score_walk(walks.labels[:, member], own, 0, scoring, scores)
            for score in scores:
                totals[pair] = combined(totals[pair], np.float64(score), scoring.largest)
    return totals


@compiled
def rows_against_walks(rows: WalkSets, first: int, labels: Ints, scoring: Scoring) -> Floats:
    """(distinct column walk, lane): its combined score against all walks of row `first + lane`."""
    table = np.empty((labels.shape[1], LANES), scoring.matches.dtype)
    stripe, scores = np.empty((LANES, STRIPE), table.dtype), np.empty(STRIPE, table.dtype)
    starts = rows.starts[first : first + LANES + 1]
    members, owners = (
        rows.members[starts[0] : starts[-1]],
        np.empty(starts[-1] - starts[0], np.int32),
    )
    for lane in range(len(starts) - 1):
        owners[starts[lane] - starts[0] : starts[lane + 1] - starts[0]] = lane
    order = np.argsort(members)
    for start in range(0, len(table), STRIPE):
        width, scored = min(STRIPE, len(table) - start), -1
        stripe[:] = 0
        for n in order:
            if members[n] != scored:
                scored = members[n]
                score_walk(rows.labels[:, scored], labels, start, scoring, scores[:width])
            lane = owners[n]
            for w in range(width):
                stripe[lane, w] = combined(stripe[lane, w], scores[w], scoring.largest)
        for w in range(width):
            for lane in range(LANES):
                table[start + w, lane] = stripe[lane, w]
    return table


@compiled
def add_columns(table: Floats, columns: WalkSets, largest: bool, totals: Floats) -> None:
    """`totals` is (column, lane)."""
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
    for start in range(0, len(totals), STRIPE):
        part, scales = totals[start : start + STRIPE], column_scales[start:]
        for lane in range(len(out)):
            target = out[lane, start:]
            for n in range(len(part)):
                target[n] = part[n, lane] * (row_scales[lane] * scales[n])


class WalkScorer:
    def __init__(
        self, rows: list[WalkSets], columns: list[WalkSets], scoring: Scoring, normalize: bool
    ) -> None:
        labels = [walks.labels.ravel() for walks in rows + columns]
        _, alphabet = number_keys(np.concatenate((ROLES, *labels)))
        self.scoring = scoring
        self.rows, self.columns = (
            [own.numbered(alphabet) for own in side] for side in (rows, columns)
        )
        self.row_scales, self.column_scales = (
            reciprocal(np.sqrt(sum(self_scores(walks, scoring) for walks in side)))
            if normalize
            else np.ones(len(side[0].starts) - 1)
            for side in (self.rows, self.columns)
        )

    def __call__(self, first: int, out: Floats) -> None:
        for start in range(0, len(out), LANES):
            totals = np.zeros((out.shape[1], LANES), out.dtype)
            for rows, columns in zip(self.rows, self.columns, strict=True):
                table = rows_against_walks(rows, first + start, columns.labels, self.scoring)
                add_columns(table, columns, self.scoring.largest, totals)
            scales = self.row_scales[first + start :]
            write_scaled(totals, scales, self.column_scales, out[start : start + LANES])
