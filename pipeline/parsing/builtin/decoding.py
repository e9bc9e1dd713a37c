"""Find the best dependency tree and the best set of phrases under the network's scores.

Position 0 is the root symbol, and the words have positions 1 to n.
"""

import numpy as np

from pipeline.arrays import Floats, Ints
from pipeline.runtime.jit import compiled


@compiled
def best_split(
    first: Floats, second: Floats, start: int, stop: int, shift: int
) -> tuple[float, int]:
    """Return the largest first[k] + second[k + shift] for start <= k < stop, and its k."""
    best, split = -np.inf, start
    for k in range(start, stop):
        score = first[k] + second[k + shift]
        if score > best:
            best, split = score, k
    return best, split


@compiled
def best_heads(scores: Floats, n: int) -> Ints:
    """Return each word's head in the best projective tree with one root (Eisner 1996).

    `scores` is indexed [dependent, head], and the charts [head, far end]. `complete` holds the best
    score of a head with all that hangs from it on one side, and `arc` that of a span whose far end
    hangs from its head.
    """
    complete = np.zeros((n + 1, n + 1))
    by_end = np.zeros((n + 1, n + 1))  # `complete` transposed, so that splits read along rows
    arc = np.zeros((n + 1, n + 1))
    complete_split = np.zeros((n + 1, n + 1), np.int64)
    arc_split = np.zeros((n + 1, n + 1), np.int64)
    for width in range(1, n):
        for i in range(1, n - width + 1):
            j = i + width
            best, arc_split[i, j] = best_split(complete[i], complete[j], i, j, 1)
            arc[i, j] = best + scores[j, i]
            arc[j, i] = best + scores[i, j]
            complete[i, j], complete_split[i, j] = best_split(arc[i], by_end[j], i + 1, j + 1, 0)
            complete[j, i], complete_split[j, i] = best_split(arc[j], by_end[i], i, j, 0)
            by_end[j, i] = complete[i, j]
            by_end[i, j] = complete[j, i]
    root, best = 1, -np.inf
    for word in range(1, n + 1):
        score = complete[word, 1] + complete[word, n] + scores[word, 0]
        if score > best:
            root, best = word, score
    heads = np.zeros(n, np.int32)
    pending = [(root, 1), (root, n)]
    while pending:
        head, end = pending.pop()
        if head != end:
            child = complete_split[head, end]
            heads[child - 1] = head
            left, right = min(head, child), max(head, child)
            split = arc_split[left, right]
            pending.append((child, end))
            pending.append((left, split))
            pending.append((right, split + 1))
    return heads


@compiled
def best_phrases(scores: Floats, n: int) -> Ints:
    """Return the (first, last) words of the nested spans with the largest total score.

    They are in pre-order, and the whole sentence is always one of them.
    """
    by_first = np.zeros((n + 1, n + 1))
    by_last = np.zeros((n + 1, n + 1))
    splits = np.zeros((n + 1, n + 1), np.int64)
    for width in range(n):
        for i in range(1, n - width + 1):
            j = i + width
            inside = 0.0
            if width:
                inside, splits[i, j] = best_split(by_first[i], by_last[j], i, j, 1)
            by_first[i, j] = by_last[j, i] = inside + max(scores[i, j], 0.0)
    phrases = np.empty((2 * n, 2), np.int32)
    count = 0
    pending = [(1, n)]
    while pending:
        i, j = pending.pop()
        if scores[i, j] > 0 or count == 0:
            phrases[count, 0], phrases[count, 1] = i, j
            count += 1
        if i < j:
            split = splits[i, j]
            pending.append((split + 1, j))
            pending.append((i, split))
    return phrases[:count]
