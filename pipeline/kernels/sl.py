"""The shallow linguistic kernel (Giuliano, Lavelli and Romano 2006)."""

import functools
import re
from collections.abc import Callable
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
FIRST_CONTEXT, SECOND_CONTEXT = 3, 4  # the local ones
KINDS = ("form", "base", "POS", "shape")
FORM, BASE, POS, SHAPE = range(4)
SHAPES = 5
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)")


def is_in_one_case(text: str, has_case: Callable[[str], bool]) -> bool:
    """Tell whether the text is a letter of that case, and then only such letters and hyphens."""
    return has_case(text[:1]) and all(has_case(letter) or letter == "-" for letter in text)


@functools.lru_cache(2**16)
def shape_bits(word: str) -> int:
    """Set a bit for each shape of the word, in the order of the shapes' symbols."""
    shapes = (
        is_in_one_case(word, str.isupper),
        is_in_one_case(word, str.islower),
        word[:1].isupper() and is_in_one_case(word[1:], str.islower),
        len(word) == 1 and word in "!,.:;?",
        NUMBER.fullmatch(word) is not None,
    )
    return sum(1 << bit for bit, holds in enumerate(shapes) if holds)


@compiled
def rewrite(c: Columns, pair: int, opens: Bools) -> tuple[Ints, Ints, int, int]:
    """Shorten each mention to one symbol.

    Returns the token and the role at each position that is left, and the candidates' positions.
    """
    origin = c.token_starts[c.pair_sentence[pair]]
    token_roles = roles_of(c, pair)
    first = c.member[c.member_starts[c.pair_first[pair]]]
    second = c.member[c.member_starts[c.pair_second[pair]]]
    tokens = np.empty(len(token_roles) + 1, np.int64)  # both candidates may start in one token
    roles = np.full(len(tokens), CANDIDATE)
    count = first_position = second_position = 0
    for token, role in enumerate(token_roles):
        if token == first:
            first_position = count
            tokens[count] = origin + token
            count += 1
        if token == second:
            second_position = count
            tokens[count] = origin + token
            count += 1
        if role == NO_ROLE or (role == OTHER and opens[origin + token]):
            tokens[count] = origin + token
            roles[count] = role
            count += 1
    return tokens[:count], roles[:count], first_position, second_position


@compiled
def emit_one(
    symbols: list[int], emitted: list[Emitted], group: int, detail: int, symbol: int
) -> None:
    """Emit a feature of one symbol."""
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
    """Emit the five contexts. With n = 0 there are no global ones, with window = -1 no local."""
    starts, symbols, emitted = new_lists()
    for pair in pairs:
        tokens, roles, i, j = rewrite(c, pair, opens)
        origin = len(symbols)
        length = len(tokens)
        for position in range(length):
            symbols.append(roles[position] or bases[tokens[position]])
        contexts = ((max(i - reach, 0), j), (i + 1, j), (i + 1, min(j + reach + 1, length)))
        for group, (start, stop) in enumerate(contexts):
            for position in range(start, stop):
                for end in range(position + 1, min(position + n, stop) + 1):
                    emitted.append((group, 0, origin + position, origin + end, 1.0))
        for group, centre in ((FIRST_CONTEXT, i), (SECOND_CONTEXT, j)):
            for position in range(max(centre - window, 0), min(centre + window + 1, length)):
                token = tokens[position]
                role = roles[position]
                detail = (position - centre) * len(KINDS)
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
        bases = c.stem if self.base == "stem" else c.lemma
        opens = opens_mention(c)
        n = 0 if self.part == "local" else self.n
        reach = SENTENCE_TOKENS if self.reach == "all" else self.reach
        window = -1 if self.part == "global" else self.window
        return lambda pairs: extract(c, pairs, bases, shapes, opens, n, reach, window)

    def feature_name(self, group: int, detail: int, symbols: list[str]) -> str:
        where = CONTEXTS[group]
        if group >= FIRST_CONTEXT:
            offset, kind = divmod(detail, len(KINDS))
            where += f"{offset:+} {KINDS[kind]}"
        return f"{where}: {' '.join(symbols)}"
