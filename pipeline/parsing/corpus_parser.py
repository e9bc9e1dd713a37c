"""`--parser corpus`: the file's own analyses, as they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pipeline import limits
from pipeline.corpus.records import Sentence
from pipeline.errors import Faults
from pipeline.parsing.parser import Parser, candidates, stem
from pipeline.parsing.parses import Parse, Parses
from pipeline.parsing.syntax import NO_HEAD
from pipeline.parsing.trees import nodes_from_brackets

REMEDY = "--parser corpus needs the file's own analyses. Mend them, or use --parser builtin."


@dataclass(frozen=True)
class CorpusParser(Parser):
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

    def identity(self) -> dict[str, Any]:
        return {"name": "corpus", "analysis": self.source}

    def fault(self, sentence: Sentence) -> str | None:
        try:
            adopt(sentence)
        except Unusable as error:
            return str(error)
        return None

    def parse(self, sentences: Sequence[Sentence]) -> Parses:
        faults = Faults()
        parses = []
        for sentence in sentences:
            try:
                parses.append(adopt(sentence))
            except Unusable as error:
                faults.add(sentence.location, f"sentence {sentence.id!r} {error}", REMEDY)
        faults.raise_any()
        return Parses.pack(parses)


class Unusable(Exception):
    pass


def adopt(sentence: Sentence) -> Parse:
    if not sentence.analysis or not sentence.analysis.tokens:
        raise Unusable("has no tokens")
    tokens, dependencies, bracketing = sentence.analysis
    if len(tokens) > limits.SENTENCE_TOKENS:
        raise Unusable(f"is past the limit of {limits.SENTENCE_TOKENS:,} tokens")
    words, spans, tags, lemmas = map(list, zip(*tokens, strict=True))
    members = [
        [
            i
            for i, (a, b) in enumerate(spans)
            if any(a < end and start < b for start, end in m.spans)
        ]
        for m in sentence.mentions
    ]
    for mention, own in zip(sentence.mentions, members, strict=True):
        if not own:
            raise Unusable(f"has no token for the entity {mention.id!r}")
    try:
        nodes = nodes_from_brackets(bracketing, tokens, sentence.text) if bracketing.strip() else []
    except (ValueError, RecursionError) as error:
        raise Unusable(f"has a bad tree: {' '.join(str(error).split())}") from None
    return Parse(
        words=words,
        tags=tags,
        lemmas=lemmas,
        stems=list(map(stem, words)),
        spans=spans,
        heads=[NO_HEAD] * len(words),
        relations=[""] * len(words),
        edges=dependencies,
        nodes=nodes,
        mentions=members,
        pairs=candidates(sentence, members),
        mention_types=[mention.type for mention in sentence.mentions],
        mention_names=[mention.text for mention in sentence.mentions],
        mention_concepts=[mention.concept for mention in sentence.mentions],
    )
