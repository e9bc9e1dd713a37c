"""`--parser corpus` takes the file's own analyses as they are."""

from collections.abc import Sequence
from dataclasses import dataclass

from pipeline import limits
from pipeline.arrays import Json
from pipeline.corpus.records import Mention, Sentence, Token
from pipeline.parsing.parser import TOO_LONG, Parser, pairs_in_reading_order, refusal
from pipeline.parsing.parses import Parse, Parses
from pipeline.parsing.stems import stem
from pipeline.parsing.syntax import NO_HEAD
from pipeline.parsing.trees import nodes_from_brackets

REMEDY = "--parser corpus needs the file's own analyses. Mend them, or use --parser builtin."


class UnusableAnalysis(Exception):
    """The message says what is wrong with a sentence's analysis."""


@dataclass(frozen=True)
class CorpusParser(Parser):
    """Takes the analyses that the parser named `source` made, or else the file's first."""

    source: str = ""

    @property
    def label(self) -> str:
        return f"corpus-{self.source}" if self.source else "corpus"

    @property
    def analysis(self) -> str:
        return self.source

    @property
    def forks(self) -> bool:
        return False

    def identity(self) -> dict[str, Json]:
        return {"name": "corpus", "analysis": self.source}

    def fault(self, sentence: Sentence) -> str | None:
        try:
            parse_from_analysis(sentence)
        except UnusableAnalysis as error:
            return str(error)
        return None

    def parse(self, sentences: Sequence[Sentence]) -> Parses:
        parses = []
        for sentence in sentences:
            try:
                parses.append(parse_from_analysis(sentence))
            except UnusableAnalysis as error:
                raise refusal(sentence, str(error), REMEDY) from None
        return Parses.pack(parses)


def tokens_of_mention(mention: Mention, tokens: list[Token]) -> list[int]:
    """Return the numbers of the tokens that share a character with the mention."""
    overlapping = {
        number
        for start, end in mention.spans
        for number, token in enumerate(tokens)
        if token.span[0] < end and start < token.span[1]
    }
    if not overlapping:
        raise UnusableAnalysis(f"has no token for the entity {mention.id!r}")
    return sorted(overlapping)


def parse_from_analysis(sentence: Sentence) -> Parse:
    if not sentence.analysis or not sentence.analysis.tokens:
        raise UnusableAnalysis("has no tokens")
    tokens, dependencies, bracketing = sentence.analysis
    if len(tokens) > limits.SENTENCE_TOKENS:
        raise UnusableAnalysis(TOO_LONG)
    mentions = [tokens_of_mention(mention, tokens) for mention in sentence.mentions]
    try:
        nodes = nodes_from_brackets(bracketing, tokens, sentence.text) if bracketing.strip() else []
    except (ValueError, RecursionError) as error:
        raise UnusableAnalysis(f"has a bad tree: {' '.join(str(error).split())}") from None
    return Parse(
        words=[token.text for token in tokens],
        tags=[token.tag for token in tokens],
        lemmas=[token.lemma for token in tokens],
        stems=[stem(token.text) for token in tokens],
        spans=[token.span for token in tokens],
        heads=[NO_HEAD] * len(tokens),
        relations=[""] * len(tokens),
        edges=dependencies,
        nodes=nodes,
        mentions=mentions,
        pairs=pairs_in_reading_order(sentence, mentions),
        mention_types=[mention.type for mention in sentence.mentions],
        mention_names=[mention.text for mention in sentence.mentions],
        mention_concepts=[mention.concept for mention in sentence.mentions],
    )
