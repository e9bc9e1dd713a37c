"""The compiled loops that cut ASCII text into tokens and describe them.

A token is a run of letters and digits, or one other character. A word is a distinct token of the
text. A word's features are hashes of its spelling. A token's features, which depend on its
surroundings, are small numbers.
"""

import numpy as np

from pipeline.arrays import Array, Hashes, Ints
from pipeline.runtime.jit import compiled
from pipeline.tagging.hashing import HashIndex, extend, find_all, mix
from pipeline.tagging.names import WORD_MARK, Kind

ASCII = [chr(code) for code in range(128)]
LOWER = np.array([ord(character.lower()) for character in ASCII], np.uint8)
IS_ALPHANUMERIC = np.array([character.isalnum() for character in ASCII])
IS_DIGIT = np.array([character.isdigit() for character in ASCII])
JOINS_NAME = np.array([character in "-/(),'+" for character in ASCII])
SHAPE = np.arange(128, dtype=np.uint8)
SHAPE[ord("A") : ord("Z") + 1] = ord("X")
SHAPE[ord("a") : ord("z") + 1] = ord("x")
SHAPE[IS_DIGIT] = ord("0")

WORD_FEATURES = 14
IDENTITY_FEATURES = 3  # the first of them, which each say nearly what word it is
KINDS = len(Kind)
WORD_MARK_CODE = ord(WORD_MARK)
WORD_FORMS = 5
NAME_TOKENS = 10  # in the longest name that is looked up
# How many values each of a token's features takes: its spacing, its place in a gene's name, what
# name it is alone, and its place in a definition.
TOKEN_FEATURE_SIZES = (8, 1 + KINDS * 16, 1 + KINDS * WORD_FORMS, 5)
SPACING, IN_NAME, AS_NAME, IN_DEFINITION = range(4)


@compiled
def token_spans(text: Array) -> tuple[Ints, Ints]:
    starts = np.empty(len(text), np.int64)
    ends = np.empty(len(text), np.int64)
    count = 0
    for position in range(len(text)):
        if text[position] <= ord(" "):
            continue
        if position and IS_ALPHANUMERIC[text[position]] and IS_ALPHANUMERIC[text[position - 1]]:
            ends[count - 1] += 1
        else:
            starts[count] = position
            ends[count] = position + 1
            count += 1
    return starts[:count], ends[:count]


@compiled
def number_words(text: Array, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Return the word of each token, and the first token of each word."""
    words = np.empty(len(starts), np.int64)
    first_tokens = np.empty(len(starts), np.int64)
    keys = np.empty(len(starts), np.uint64)
    slots = np.full(2 * len(starts) + 1, -1)  # an open-addressing table of words
    count = 0
    for token in range(len(starts)):
        key = extend(0, text, starts[token], ends[token])
        slot = np.int64(key >> np.uint64(32)) % len(slots)
        while slots[slot] >= 0 and keys[slots[slot]] != key:
            slot = (slot + 1) % len(slots)
        if slots[slot] < 0:
            slots[slot] = count
            keys[count] = key
            first_tokens[count] = token
            count += 1
        words[token] = slots[slot]
    return words, first_tokens[:count]


@compiled
def word_features(text: Array, lower: Array, starts: Ints, ends: Ints) -> Hashes:
    """Hash each word's spelling, letters, shapes and affixes. A 0 stands for no feature."""
    features = np.zeros((len(starts), WORD_FEATURES), np.uint64)
    for word in range(len(starts)):
        start, end = starts[word], ends[word]
        letters, shape, short_shape = mix(0, 3), mix(0, 4), mix(0, 5)
        for position in range(start, end):
            letter_shape = SHAPE[text[position]]
            if not IS_DIGIT[text[position]]:
                letters = mix(letters, lower[position])
            if position < start + 10:
                shape = mix(shape, letter_shape)
            if position == start or letter_shape != SHAPE[text[position - 1]]:
                short_shape = mix(short_shape, letter_shape)
        row = features[word]
        row[0] = extend(mix(0, 1), text, start, end)
        row[1] = extend(mix(0, 2), lower, start, end)
        row[2] = letters
        row[3] = shape
        row[4] = short_shape
        for size in range(1, min(end - start, 6)):
            row[4 + size] = extend(mix(0, 6), lower, end - size, end)
            if size > 1:
                row[8 + size] = extend(mix(0, 7), lower, start, start + size)
    return features


@compiled
def as_names(names: HashIndex, kinds: Array, lower: Array, starts: Ints, ends: Ints) -> Ints:
    """Say what kind of name each word is, and in which of five forms it was first found.

    They are: whole; without a plural s, a species' initial or its number; and as a name's word.
    """
    keys = np.zeros((len(starts), WORD_FORMS), np.uint64)
    for word in range(len(starts)):
        start, end = starts[word], ends[word]
        singular_end = end - 1 if lower[end - 1] == ord("s") else end
        stem_end = end
        while stem_end > start and IS_DIGIT[lower[stem_end - 1]]:
            stem_end -= 1
        keys[word, 0] = extend(0, lower, start, end)
        if end - start > 3:
            keys[word, 1] = extend(0, lower, start, singular_end)
            keys[word, 2] = extend(0, lower, start + 1, end)
        if stem_end - start >= 3:
            keys[word, 3] = extend(0, lower, start, stem_end)
        keys[word, 4] = extend(mix(0, WORD_MARK_CODE), lower, start, singular_end)
    rows = find_all(names, keys.ravel()).reshape(keys.shape)
    values = np.zeros(len(starts), np.int64)
    for word in range(len(starts)):
        for form in range(WORD_FORMS):
            if rows[word, form] >= 0:
                values[word] = 1 + WORD_FORMS * kinds[rows[word, form]] + form
                break
    return values


@compiled
def token_runs(lower: Array, starts: Ints, ends: Ints) -> tuple[Hashes, Ints]:
    """Hash each run of tokens that could be a name, and list its first token, last and length."""
    keys = np.empty(2 * NAME_TOKENS * len(starts), np.uint64)
    runs = np.empty((len(keys), 3), np.int32)
    count = 0
    for first in range(len(starts)):
        if not IS_ALPHANUMERIC[lower[starts[first]]]:
            continue
        key = extend(0, lower, starts[first], ends[first])
        length = ends[first] - starts[first]
        for last in range(first + 1, min(first + NAME_TOKENS, len(starts))):
            start, end = starts[last], ends[last]
            if JOINS_NAME[lower[start]]:
                continue
            if not IS_ALPHANUMERIC[lower[start]]:
                break
            singular = extend(key, lower, start, end - 1)
            key = mix(singular, lower[end - 1])
            length += end - start
            may_be_plural = lower[end - 1] == ord("s") and length > 8
            for form in range(2 if may_be_plural else 1):
                keys[count] = singular if form else key
                runs[count, 0] = first
                runs[count, 1] = last
                runs[count, 2] = length
                count += 1
    return keys[:count], runs[:count]


@compiled
def in_names(names: HashIndex, kinds: Array, lower: Array, starts: Ints, ends: Ints) -> Ints:
    """Describe each token's place in the longest name of several tokens that covers it."""
    keys, runs = token_runs(lower, starts, ends)
    rows = find_all(names, keys)
    values = np.zeros(len(starts), np.int64)
    longest = np.zeros(len(starts), np.int64)
    for run in range(len(rows)):
        if rows[run] < 0:
            continue
        first, last, length = runs[run]
        size = 0 if length < 5 else 1 if length < 10 else 2 if length < 20 else 3
        for token in range(first, last + 1):
            if length > longest[token]:
                longest[token] = length
                position = (token == first) + 2 * (token == last)
                values[token] = 1 + 16 * kinds[rows[run]] + 4 * size + position
    return values


@compiled
def describe(text: Array, names: HashIndex, kinds: Array) -> tuple[Ints, Ints, Ints, Hashes, Ints]:
    """Return the tokens' starts, ends and words, the words' features and the tokens' features."""
    lower = np.empty_like(text)
    for position in range(len(text)):
        lower[position] = LOWER[text[position]]
    starts, ends = token_spans(text)
    words, first_tokens = number_words(text, starts, ends)
    token_features = np.zeros((len(starts), len(TOKEN_FEATURE_SIZES)), np.int64)
    word_starts, word_ends = starts[first_tokens], ends[first_tokens]
    as_name = as_names(names, kinds, lower, word_starts, word_ends)
    in_name = in_names(names, kinds, lower, starts, ends)
    for token in range(len(starts)):
        joins_last = token > 0 and ends[token - 1] == starts[token]
        joins_next = token + 1 < len(starts) and ends[token] == starts[token + 1]
        opens_sentence = token == 0 or (not joins_last and text[ends[token - 1] - 1] == ord("."))
        token_features[token, SPACING] = joins_last + 2 * joins_next + 4 * opens_sentence
        token_features[token, IN_NAME] = in_name[token]
        token_features[token, AS_NAME] = as_name[words[token]]
    return starts, ends, words, word_features(text, lower, word_starts, word_ends), token_features


@compiled
def mark_definitions(definitions: Ints, starts: Ints, words: Ints, token_features: Ints) -> Ints:
    """Put the long form of definition d in group 2d, and each use of its short form in 2d + 1.

    A row of `definitions` has the short form's span and the long form's. Other tokens get -1.
    """
    groups = np.full(len(words), -1)
    for number in range(len(definitions)):
        first, end, long_first, long_end = np.searchsorted(starts, definitions[number])
        for token in range(long_first, long_end):
            groups[token] = 2 * number
            position = 3 if token == long_end - 1 else 1 if token == long_first else 2
            token_features[token, IN_DEFINITION] = position
        size = end - first
        for use in range(len(words) - size + 1):
            matched = 0
            while matched < size and words[use + matched] == words[first + matched]:
                matched += 1
            if matched < size:
                continue
            for token in range(use, use + size):
                if groups[token] < 0:
                    groups[token] = 2 * number + 1
                    token_features[token, IN_DEFINITION] = 4
    return groups


def feature_rows(vocabulary: HashIndex, features: Hashes) -> Ints:
    """Replace each feature by its row in the vocabulary, or by -1."""
    return find_all(vocabulary, features.ravel()).reshape(features.shape)
