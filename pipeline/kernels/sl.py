"""The shallow linguistic kernel (Giuliano, Lavelli and Romano 2006)."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pipeline.arrays import Bools, Ints
from pipeline.kernels.engines.feature_map import Extractor, FeatureMap
from pipeline.kernels.engines.features import Emitted, Features, new_lists, packed
from pipeline.kernels.structure.symbols import (
    CANDIDATE,
    FIRST_SHAPE,
    NO_ROLE,
    OTHER,
    opens_mention,
    roles_of,
)
from pipeline.limits import SENTENCE_TOKENS
from pipeline.parsing.parses import Columns, Parses
from pipeline.runtime.jit import compiled
from pipeline.specs import bounded

CONTEXTS = ("fore-between", "between", "between-after", "first", "second")
KINDS = ("form", "base", "POS", "shape")
FORM, BASE, POS, SHAPE = range(4)
SHAPES = 5
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)")


def shape_bits(word: str) -> int:
    """Upper, lower, capitalised, punctuation and number, from the lowest bit."""

    def is_lower(text: str) -> bool:
        return text[:1].islower() and all(c.islower() or c == "-" for c in text)

    upper = word[:1].isupper()
    return (
        (upper and all(c.isupper() or c == "-" for c in word))
        | is_lower(word) << 1
        | (upper and is_lower(word[1:])) << 2
        | (len(word) == 1 and word in "!,.:;?") << 3
        | bool(NUMBER.fullmatch(word)) << 4
    )


@compiled
def rewrite(c: Columns, pair: int, opens: Bools) -> tuple[Ints, Ints, int, int]:
    """The places of the rewritten sentence: their tokens, their symbols, and the candidates'."""
    origin, roles = c.token_starts[c.pair_sentence[pair]], roles_of(c, pair)
    first = c.member[c.member_starts[c.pair_first[pair]]]
    second = c.member[c.member_starts[c.pair_second[pair]]]
    tokens, symbols = np.empty(len(roles) + 1, np.int64), np.empty(len(roles) + 1, np.int64)
    count = i = j = 0
    for token in range(len(roles)):
        if token == first:
            i, tokens[count], symbols[count] = count, origin + token, CANDIDATE
            count += 1
        if token == second:
            j, tokens[count], symbols[count] = count, origin + token, CANDIDATE
            count += 1
        if roles[token] == NO_ROLE or (roles[token] == OTHER and opens[origin + token]):
            tokens[count], symbols[count] = origin + token, roles[token]
            count += 1
    return tokens[:count], symbols[:count], i, j


@compiled
def emit_one(
    symbols: list[int], emitted: list[Emitted], group: int, detail: int, symbol: int
) -> None:
    emitted.append((group, detail, len(symbols), len(symbols) + 1, 1.0))
    symbols.append(symbol)


@compiled
def extract(
    c: Columns,
    pairs: Ints,
    bases: Ints,
    shapes: Ints,
    opens: Bools,
    n: int,
    reach: int,
    window: int,
) -> Features:
    """With n = 0 there are no global features, and with window = -1 no local ones."""
    starts, symbols, emitted = new_lists()
    for pair in pairs:
        tokens, roles, i, j = rewrite(c, pair, opens)
        origin, length = len(symbols), len(tokens)
        for place in range(length):
            symbols.append(roles[place] or bases[tokens[place]])
        contexts = ((max(i - reach, 0), j), (i + 1, j), (i + 1, min(j + reach + 1, length)))
        for group, (start, stop) in enumerate(contexts):
            for place in range(start, stop):
                for end in range(place + 1, min(place + n, stop) + 1):
                    emitted.append((group, 0, origin + place, origin + end, 1.0))
        for group, centre in ((3, i), (4, j)):
            for place in range(max(centre - window, 0), min(centre + window + 1, length)):
                token, role, detail = tokens[place], roles[place], (place - centre) * len(KINDS)
                emit_one(symbols, emitted, group, detail + FORM, role or c.word[token])
                emit_one(symbols, emitted, group, detail + BASE, role or bases[token])
                emit_one(symbols, emitted, group, detail + POS, c.tag[token])
                for shape in range(SHAPES):
                    if role == NO_ROLE and shapes[c.word[token]] >> shape & 1:
                        emit_one(symbols, emitted, group, detail + SHAPE, FIRST_SHAPE - shape)
        starts.append(len(emitted))
    return packed(starts, symbols, emitted)


@dataclass(frozen=True, kw_only=True)
class ShallowLinguistic(FeatureMap):
    """A sum of cosines: of n-grams in three global contexts, and of two local contexts."""

    name = "sl"
    n: int = bounded(3, 1, 20)
    window: int = bounded(2, 0, 100)
    reach: int | Literal["all"] = bounded("all", 0)
    binary: bool = False
    base: Literal["stem", "lemma"] = "stem"
    part: Literal["both", "global", "local"] = "both"

    @property
    def needs(self) -> tuple[str, ...]:
        return ("lemmas",) if self.base == "lemma" else ("sentences",)

    @property
    def takes_largest(self) -> bool:
        return self.binary

    @property
    def unit_groups(self) -> int:
        return len(CONTEXTS)

    def extractor(self, parses: Parses) -> Extractor:
        c = parses.columns
        shapes = np.zeros(len(parses.strings), np.int32)
        words = np.flatnonzero(np.bincount(c.word))
        shapes[words] = [shape_bits(parses.strings[word]) for word in words.tolist()]
        bases, opens = c.stem if self.base == "stem" else c.lemma, opens_mention(c)
        n = 0 if self.part == "local" else self.n
        reach = SENTENCE_TOKENS if self.reach == "all" else self.reach
        window = -1 if self.part == "global" else self.window
        return lambda pairs: extract(c, pairs, bases, shapes, opens, n, reach, window)

    def feature_name(self, group: int, detail: int, symbols: list[str]) -> str:
        offset, kind = divmod(detail, len(KINDS))
        where = f"{CONTEXTS[group]}{offset:+} {KINDS[kind]}" if group > 2 else CONTEXTS[group]
        return f"{where}: {' '.join(symbols)}"
