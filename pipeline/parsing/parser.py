"""What every parser does around its own model: cut tokens, hide mentions, collapse, stem."""

import functools
import gc
import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pipeline import limits
from pipeline.corpus.records import Sentence
from pipeline.errors import InputError
from pipeline.parsing.collapse import collapse
from pipeline.parsing.parses import Parse, Parses
from pipeline.parsing.syntax import NO_HEAD, PLACEHOLDER, Phrase, Syntax
from pipeline.parsing.tokens import KEPT_WORDS, tokenize
from pipeline.parsing.trees import nodes_from_phrases

REVISION = 1  # of the code around the models; raise it when any parse changes
WINDOW = 250  # words that a model sees at once


@functools.cache
def stemmer() -> Any:
    from nltk.stem.porter import PorterStemmer

    return PorterStemmer(PorterStemmer.MARTIN_EXTENSIONS)


@functools.lru_cache(KEPT_WORDS)
def stem(word: str) -> str:
    return str(stemmer().stem(word.lower()))


def candidates(sentence: Sentence, members: list[list[int]]) -> list[tuple[int, int]]:
    """Each pair's mentions in reading order. The file's own order can give the label away."""
    ends = ((pair.e1, pair.e2) for pair in sentence.pairs)
    return [(a, b) if (members[a], a) < (members[b], b) else (b, a) for a, b in ends]


class Parser(ABC):
    """Instances are small and hashable, and load their models on first use in each process."""

    @property
    @abstractmethod
    def label(self) -> str:
        """What follows the @ in the name of a parsed corpus."""

    @abstractmethod
    def identity(self) -> dict[str, Any]:
        """All that the parses depend on, besides the corpus and our own code."""

    def signature(self) -> dict[str, Any]:
        return {**self.identity(), "revision": REVISION}

    def fault(self, sentence: Sentence) -> str | None:
        """Say why `parse` would refuse this sentence, or return None if it would not."""
        if len(sentence.text) > limits.SENTENCE_TOKENS:
            try:
                tokenize(sentence)
            except InputError:
                return f"is past the limit of {limits.SENTENCE_TOKENS:,} tokens"
        return None

    @abstractmethod
    def parse(self, sentences: Sequence[Sentence]) -> Parses: ...

    @property
    def spec(self) -> str:
        """The value of `--parser` that gives this parser."""
        return self.label.replace("-", ":", 1)

    @property
    def analysis(self) -> str | None:
        """Which of the file's own analyses the reader must supply, if any."""
        return None

    @property
    def forks(self) -> bool:
        """Whether one process a core is the way to use all cores."""
        return True


def windows(words: list[str]) -> Iterator[list[str]]:
    """Cut a flattened table or the like, after punctuation if possible. Decoding time is cubic."""
    while len(words) > WINDOW:
        breaks = [i + 1 for i in range(WINDOW // 2, WINDOW) if words[i] in ".;,:"]
        cut = breaks[-1] if breaks else WINDOW
        yield words[:cut]
        words = words[cut:]
    yield words


def rejoin(pieces: list[Syntax]) -> Syntax:
    """One sentence with one root: any later root hangs from the first."""
    if len(pieces) == 1 and pieces[0].heads.count(NO_HEAD) == 1:
        return pieces[0]
    whole = Syntax([], [], [], [], [], [])
    root = pieces[0].heads.index(NO_HEAD)
    for piece in pieces:
        shift = len(whole.words)
        for token, (head, relation) in enumerate(zip(piece.heads, piece.relations, strict=True)):
            extra_root = head == NO_HEAD and token + shift != root
            whole.heads.append(root if extra_root else head + shift)
            whole.relations.append("dep" if extra_root else relation)
        whole.phrases.extend(Phrase(name, a + shift, b + shift) for name, a, b in piece.phrases)
        whole.words.extend(piece.words)
        whole.tags.extend(piece.tags)
        whole.lemmas.extend(piece.lemmas)
    return whole


@contextmanager
def collector_paused() -> Iterator[None]:
    """A chunk makes a million short-lived tuples, which cost a third of the time to scan."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


class ModelParser(Parser):
    """A parser that runs a statistical model on our tokens."""

    @abstractmethod
    def annotate(self, sentences: list[list[str]]) -> list[Syntax]: ...

    @collector_paused()
    def parse(self, sentences: Sequence[Sentence]) -> Parses:
        cut = [tokenize(sentence) for sentence in sentences]
        hidden = [{token for tokens in members for token in tokens} for _, members in cut]
        words = [
            [s.text[a:b] for a, b in spans] for s, (spans, _) in zip(sentences, cut, strict=True)
        ]
        pieces = [
            list(windows([PLACEHOLDER if i in own else word for i, word in enumerate(shown)]))
            for shown, own in zip(words, hidden, strict=True)
        ]
        annotated = iter(self.annotate([piece for own in pieces for piece in own]))
        parses = []
        for n, (spans, members) in enumerate(cut):
            syntax = rejoin(list(itertools.islice(annotated, len(pieces[n]))))
            lemmas = [words[n][i] if i in hidden[n] else x for i, x in enumerate(syntax.lemmas)]
            parse = Parse(
                words=words[n],
                tags=syntax.tags,
                lemmas=lemmas if all(syntax.lemmas) else [""] * len(spans),
                stems=list(map(stem, words[n])),
                spans=spans,
                heads=syntax.heads,
                relations=syntax.relations,
                edges=collapse(syntax, hidden[n]),
                nodes=nodes_from_phrases(syntax.phrases, words[n], syntax.tags),
                mentions=members,
                pairs=candidates(sentences[n], members),
                mention_types=[mention.type for mention in sentences[n].mentions],
                mention_names=[mention.text for mention in sentences[n].mentions],
                mention_concepts=[mention.concept for mention in sentences[n].mentions],
            )
            parses.append(parse)
        return Parses.pack(parses)
