"""Our tokens, word shapes and stems, against spaCy's and NLTK's."""

import gzip
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.stem.porter import PorterStemmer
from spacy.lang.lex_attrs import word_shape as spacy_shape
from spacy.tokenizer import Tokenizer
from spacy.util import compile_infix_regex, compile_prefix_regex, compile_suffix_regex
from spacy.vocab import Vocab

from pipeline.parsing import stems, words
from pipeline.parsing.builtin.features import word_shape

SPACY_TOKENIZER = Tokenizer(
    Vocab(),
    rules={word: [{"ORTH": word}] for word in words.ABBREVIATIONS},
    prefix_search=compile_prefix_regex(words.PREFIXES).search,
    suffix_search=compile_suffix_regex(words.SUFFIXES).search,
    infix_finditer=compile_infix_regex(words.INFIXES).finditer,
)
NLTK_STEMMER = PorterStemmer(PorterStemmer.MARTIN_EXTENSIONS)

WORD_PARTS = [*"()[]{}<=,;:.'’\"“-/—%?sAβ3", "--", "...", "ab", "AAAAA", "al", "e.g", "Fig.", "vs."]
ENDINGS = [
    *stems.PLURALS,
    *stems.DOUBLE_SUFFIXES,
    *stems.OUTER_SUFFIXES,
    *stems.INNER_SUFFIXES,
    *("", "y", "e", "ll", "eed", "ed", "ing", "ated", "bling", "ized"),
]


def assert_as_the_libraries(word):
    assert words.split_by_rules(word) == [token.text for token in SPACY_TOKENIZER(word)]
    assert word_shape(word) == spacy_shape(word)
    assert stems.stem(word) == NLTK_STEMMER.stem(word.lower())


@settings(max_examples=300)
@given(st.lists(st.sampled_from(WORD_PARTS), min_size=1, max_size=7).map("".join))
def test_words_full_of_punctuation(word):
    assert_as_the_libraries(word)


@pytest.mark.parametrize(
    "base", ["", "b", "y", "hop", "hopp", "fall", "sayy", "snow", "Relat", "genera"]
)
def test_every_ending(base):
    for ending in ENDINGS:
        for last in ("", "s", "ed", "ly"):
            word = base + ending + last
            assert stems.stem(word) == NLTK_STEMMER.stem(word.lower())


def test_every_word_of_aimed(data):
    (path,) = (path for path in (data / "corpora").iterdir() if "aimed" in path.name.lower())
    sentences = re.findall(
        r'<sentence [^>]*text="([^"]*)"', gzip.decompress(path.read_bytes()).decode()
    )
    vocabulary = set(" ".join(sentences).split())
    assert len(vocabulary) > 5000
    for word in vocabulary:
        assert_as_the_libraries(word)
