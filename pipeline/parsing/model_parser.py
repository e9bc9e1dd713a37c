"""The steps around a statistical model: cut tokens, hide mentions, annotate, collapse and stem."""

import gc
import itertools
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pipeline import limits
from pipeline.corpus.records import Sentence
from pipeline.parsing.collapse import collapse
from pipeline.parsing.parser import TOO_LONG, Parser, pairs_in_reading_order, refusal
from pipeline.parsing.parses import Parse, Parses
from pipeline.parsing.stems import stem
from pipeline.parsing.syntax import NO_HEAD, PLACEHOLDER, Phrase, Syntax
from pipeline.parsing.tokens import Tokens, tokenize
from pipeline.parsing.trees import nodes_from_phrases

WINDOW = 250  # the most words that a model sees at once, as decoding takes cubic time


class ModelParser(Parser):
    """A parser that runs a statistical model on our tokens."""

    @abstractmethod
    def annotate(self, sentences: list[list[str]]) -> list[Syntax]:
        """Run the model on sentences that are given as lists of at least one word."""

    def fault(self, sentence: Sentence) -> str | None:
        limit = limits.SENTENCE_TOKENS
        if len(sentence.text) > limit and len(tokenize(sentence).spans) > limit:
            return TOO_LONG
        return None

    def parse(self, sentences: Sequence[Sentence]) -> Parses:
        for sentence in sentences:
            if fault := self.fault(sentence):
                raise refusal(sentence, fault, "Split the sentence or remove it.")
        with collector_paused():
            return Parses.pack(list(self.parse_each(sentences)))

    def parse_each(self, sentences: Sequence[Sentence]) -> Iterator[Parse]:
        tokenized = [tokenize(sentence) for sentence in sentences]
        windowed = [
            windows(masked_words(sentence.text, tokens))
            for sentence, tokens in zip(sentences, tokenized, strict=True)
        ]
        annotated = iter(self.annotate([window for pieces in windowed for window in pieces]))
        for sentence, tokens, pieces in zip(sentences, tokenized, windowed, strict=True):
            syntax = rejoin(list(itertools.islice(annotated, len(pieces))))
            yield assemble(sentence, tokens, syntax)


def masked_words(text: str, tokens: Tokens) -> list[str]:
    """Return the words as a model sees them, with a placeholder for each token of a mention."""
    words = [text[start:end] for start, end in tokens.spans]
    for token in itertools.chain.from_iterable(tokens.mentions):
        words[token] = PLACEHOLDER
    return words


def windows(words: list[str]) -> list[list[str]]:
    """Cut a very long sentence, such as a flattened table, after punctuation if possible."""
    pieces = []
    while len(words) > WINDOW:
        breaks = [token + 1 for token in range(WINDOW // 2, WINDOW) if words[token] in ".;,:"]
        cut = breaks[-1] if breaks else WINDOW
        pieces.append(words[:cut])
        words = words[cut:]
    return [*pieces, words]


def rejoin(pieces: list[Syntax]) -> Syntax:
    """Join windows into one sentence with one root. Any later root hangs from the first."""
    if len(pieces) == 1 and pieces[0].heads.count(NO_HEAD) == 1:
        return pieces[0]
    whole = Syntax([], [], [], [], [], [])
    root = pieces[0].heads.index(NO_HEAD)
    for piece in pieces:
        shift = len(whole.words)
        for token, (head, relation) in enumerate(zip(piece.heads, piece.relations, strict=True)):
            is_later_root = head == NO_HEAD and token + shift != root
            whole.heads.append(root if is_later_root else head + shift)
            whole.relations.append("dep" if is_later_root else relation)
        for label, start, end in piece.phrases:
            whole.phrases.append(Phrase(label, start + shift, end + shift))
        whole.words.extend(piece.words)
        whole.tags.extend(piece.tags)
        whole.lemmas.extend(piece.lemmas)
    return whole


def assemble(sentence: Sentence, tokens: Tokens, syntax: Syntax) -> Parse:
    """Put the mentions' words back, and derive the stems, the graph and the flat tree."""
    mention_tokens = set(itertools.chain.from_iterable(tokens.mentions))
    words = list(syntax.words)
    lemmas = list(syntax.lemmas)
    for token in mention_tokens:
        start, end = tokens.spans[token]
        words[token] = lemmas[token] = sentence.text[start:end]
    return Parse(
        words=words,
        tags=syntax.tags,
        lemmas=lemmas if all(syntax.lemmas) else [""] * len(words),
        stems=list(map(stem, words)),
        spans=tokens.spans,
        heads=syntax.heads,
        relations=syntax.relations,
        edges=collapse(syntax, mention_tokens),
        nodes=nodes_from_phrases(syntax.phrases, words, syntax.tags),
        mentions=tokens.mentions,
        pairs=pairs_in_reading_order(sentence, tokens.mentions),
        mention_types=[mention.type for mention in sentence.mentions],
        mention_names=[mention.text for mention in sentence.mentions],
        mention_concepts=[mention.concept for mention in sentence.mentions],
    )


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the garbage collector, which would scan a chunk's million tuples again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
