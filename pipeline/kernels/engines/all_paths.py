"""The features of the all-paths graph kernel.

A sentence is a graph in two parts, and a feature is two labels of one part. Its value is the
largest total weight of the paths from a node with the first label to one with the second. A pair
has thousands of features, so each part numbers its few labels and works on those numbers.
"""

from typing import NamedTuple

import numpy as np

from pipeline.arrays import Bools, Floats, Hashes, Ints
from pipeline.kernels.engines.keys import slot_of, table_size
from pipeline.kernels.structure.graphs import (
    Graph,
    sentence_graph,
    shortest_paths,
    token_labels,
)
from pipeline.kernels.structure.symbols import (
    is_candidate,
    mix,
    symbol_hashes,
)
from pipeline.parsing.parses import Columns
from pipeline.runtime.jit import compiled

STRONG, WEAK = 0.9, 0.3
ZONES = ("", "path:", "before:", "between:", "after:")
OFF_PATH, ON_PATH, BEFORE, BETWEEN, AFTER = range(5)


class Labels(NamedTuple):
    """The labels of one part, numbered as they appear. A label is a symbol in a zone."""

    numbers: Ints  # of token t's word at 2t, of its tag at 2t + 1, and then of each dependency
    zones: Ints  # by number, as are the rest
    symbols: Ints
    hashes: Hashes
    prefixes: Hashes  # [zone, number]: the key of a feature, up to its second symbol


class Output(NamedTuple):
    keys: Hashes
    values: Floats
    origins: Ints  # each feature's two zones and two symbols; empty unless names are wanted


class Ends(NamedTuple):
    """Where a path through a token may start, or end: at its word, its tag or a dependency."""

    starts: Ints  # by token
    labels: Ints
    weights: Floats  # of the step between the token and that end


@compiled
def number_labels(zones: Ints, symbols: Ints, string_hashes: Hashes) -> Labels:
    """Number the distinct labels. This overwrites `zones` and `symbols`."""
    hashes = symbol_hashes(symbols, string_hashes)
    numbers = np.empty(len(symbols), np.uint32)
    distinct = np.empty(len(symbols), np.uint64)
    table = np.full(table_size(len(symbols)), -1, np.int32)
    count = 0
    for n in range(len(symbols)):
        key = mix(np.uint64(zones[n]), hashes[n])
        slot = slot_of(key, table, distinct)
        if table[slot] < 0:
            table[slot] = count
            distinct[count] = key
            zones[count] = zones[n]
            symbols[count] = symbols[n]
            hashes[count] = hashes[n]
            count += 1
        numbers[n] = table[slot]
    prefixes = np.empty((len(ZONES), count), np.uint64)
    for zone in range(zones[:count].min(), zones[:count].max() + 1):
        for label in range(count):
            both_zones = mix(np.uint64(zones[label]), np.uint64(zone))
            prefixes[zone, label] = mix(both_zones, hashes[label])
    return Labels(numbers, zones[:count], symbols[:count], hashes[:count], prefixes)


@compiled
def note_origin(origins: Ints, entry: int, labels: Labels, source: int, target: int) -> None:
    """Record a feature's labels, from which its name is made."""
    origins[entry, 0], origins[entry, 1] = labels.zones[source], labels.symbols[source]
    origins[entry, 2], origins[entry, 3] = labels.zones[target], labels.symbols[target]


@compiled
def path_weights(
    governors: Ints, dependents: Ints, weights: Floats, tokens: int
) -> tuple[Floats, Bools]:
    """Total the weights of the paths, as [target, source]. Also say which dependencies are kept.

    This is (I − A)⁻¹ for the tokens. A new dependency adds to it the outer product of what reaches
    its governor and what its dependent reaches.
    """
    totals = np.eye(tokens)
    kept = np.zeros(len(weights), np.bool_)
    for edge in range(len(weights)):
        governor, dependent = governors[edge], dependents[edge]
        if totals[governor, dependent]:  # it would close a cycle
            continue
        kept[edge] = True
        into_governor = totals[governor]
        for target in range(tokens):
            if totals[target, dependent]:
                onward = weights[edge] * weights[edge] * totals[target, dependent]
                into_target = totals[target]
                for source in range(tokens):
                    into_target[source] += onward * into_governor[source]
    return totals, kept


@compiled
def ends_of(labels: Labels, edge_tokens: Ints, weights: Floats, kept: Bools) -> Ends:
    """List each token's word and tag, and then the dependencies that `edge_tokens` gives it."""
    tokens = (len(labels.numbers) - len(weights)) // 2
    starts = np.zeros(tokens + 2, np.int64)
    for edge in range(len(weights)):
        starts[edge_tokens[edge] + 2] += kept[edge]
    ends = Ends(starts[:-1], np.empty_like(labels.numbers), np.ones(len(labels.numbers)))
    for token in range(tokens):
        start = starts[token + 1]
        ends.labels[start] = labels.numbers[2 * token]
        ends.labels[start + 1] = labels.numbers[2 * token + 1]
        starts[token + 1] = start + 2
        starts[token + 2] += start + 2
    for edge in range(len(weights)):
        if kept[edge]:
            end = starts[edge_tokens[edge] + 1]
            ends.labels[end] = labels.numbers[2 * tokens + edge]
            ends.weights[end] = weights[edge]
            starts[edge_tokens[edge] + 1] = end + 1
    return ends


@compiled
def emit_dependency_part(
    labels: Labels, totals: Floats, sources: Ends, targets: Ends, out: Output, count: int
) -> int:
    """Write the features from entry `count` on, and return the new count."""
    keys, values, origins = out
    entries = np.full((len(labels.zones), len(labels.zones)), -1, np.int32)
    for last in range(len(totals)):
        for first in range(len(totals)):
            if not totals[last, first]:
                continue
            for j in range(targets.starts[last], targets.starts[last + 1]):
                target = targets.labels[j]
                weight = totals[last, first] * targets.weights[j]
                is_same_node = first == last and j < targets.starts[last] + 2
                start = sources.starts[first] + (2 if is_same_node else 0)
                for i in range(start, sources.starts[first + 1]):
                    source = sources.labels[i]
                    entry = entries[target, source]
                    if entry >= 0:
                        values[entry] = max(values[entry], weight * sources.weights[i])
                        continue
                    entries[target, source] = count
                    prefix = labels.prefixes[labels.zones[target], source]
                    keys[count] = mix(prefix, labels.hashes[target])
                    values[count] = weight * sources.weights[i]
                    if len(origins):
                        note_origin(origins, count, labels, source, target)
                    count += 1
    return count


@compiled
def dependency_part(
    c: Columns, graphs: Graph, pair: int, words: Ints, hashes: Hashes, out: Output, count: int
) -> int:
    """Emit the part with a node for each token and each dependency."""
    sentence = c.pair_sentence[pair]
    edges = slice(c.edge_starts[sentence], c.edge_starts[sentence + 1])
    governors, dependents = c.governor[edges], c.dependent[edges]
    ahead, off_path = shortest_paths(c, sentence_graph(c, graphs, pair), pair)
    symbols = np.concatenate((words, c.edge_label[edges].astype(np.int64)))
    zones = np.full(len(symbols), OFF_PATH)
    weights = np.full(len(governors), WEAK)
    for token in range(len(ahead)):
        if not off_path[token]:
            zones[2 * token] = zones[2 * token + 1] = ON_PATH
    for edge in range(len(weights)):
        governor, dependent = governors[edge], dependents[edge]
        is_a_step = abs(ahead[governor] - ahead[dependent]) == 1
        if is_a_step and not off_path[governor] and not off_path[dependent]:
            zones[len(words) + edge] = ON_PATH
            weights[edge] = STRONG
    labels = number_labels(zones, symbols, hashes)
    totals, kept = path_weights(governors, dependents, weights, len(ahead))
    sources = ends_of(labels, dependents, weights, kept)
    targets = ends_of(labels, governors, weights, kept)
    return emit_dependency_part(labels, totals, sources, targets, out, count)


@compiled
def linear_part(words: Ints, hashes: Hashes, out: Output, count: int) -> int:
    """Emit the part that chains the tokens, in which the heaviest path is the shortest."""
    candidates = [n for n in range(0, len(words), 2) if is_candidate(words[n])]
    zones = np.full(len(words), BETWEEN)
    zones[: candidates[0]] = BEFORE
    zones[candidates[-1] + 2 :] = AFTER
    labels = number_labels(zones, words.copy(), hashes)
    size = len(labels.zones)
    largest = np.zeros((size, size))  # [target, source]
    source_counts = np.zeros(size, np.int64)  # a target's sources are the labels up to this one
    from_latest = np.zeros(size)  # the weight to here from where each label last stood
    seen = 0
    for token in range(len(words) // 2):
        word, tag = labels.numbers[2 * token], labels.numbers[2 * token + 1]
        for source in range(seen):
            from_latest[source] *= STRONG
        for target in (word, tag):
            source_counts[target] = seen
            for source in range(seen):
                old, new = largest[target, source], from_latest[source]
                largest[target, source] = new if new > old else old
        from_latest[word] = from_latest[tag] = 1
        seen = max(seen, word + 1, tag + 1)
    for target in range(size):
        prefixes, target_hash = labels.prefixes[labels.zones[target]], labels.hashes[target]
        keys, values = out.keys[count:], out.values[count:]
        for source in range(source_counts[target]):
            keys[source] = mix(prefixes[source], target_hash)
            values[source] = largest[target, source]
        if len(out.origins):
            for source in range(source_counts[target]):
                note_origin(out.origins, count + source, labels, source, target)
        count += source_counts[target]
    return count


@compiled
def extract(c: Columns, graphs: Graph, pairs: Ints, hashes: Hashes, out: Output) -> Ints:
    """Write the pairs' features, and return where each pair's start."""
    starts = np.zeros(len(pairs) + 1, np.int64)
    for row, pair in enumerate(pairs):
        origin = c.token_starts[c.pair_sentence[pair]]
        roles_or_words = token_labels(c, pair, c.word)
        words = np.empty(2 * len(roles_or_words), np.int64)  # each followed by its tag
        for token, word in enumerate(roles_or_words):
            words[2 * token], words[2 * token + 1] = word, c.tag[origin + token]
        count = dependency_part(c, graphs, pair, words, hashes, out, starts[row])
        starts[row + 1] = linear_part(words, hashes, out, count)
    return starts
