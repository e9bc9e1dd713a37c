"""Read the tokens, dependencies and trees that a PPI XML file carries."""

from pathlib import Path

from lxml import etree

from pipeline.corpus.offsets import read_spans
from pipeline.corpus.reading import Reading
from pipeline.corpus.records import Analysis, Dependency, Token
from pipeline.corpus.survey import Dialect
from pipeline.errors import InputError


class AnalysisReader:
    def __init__(self, path: Path, dialect: Dialect, reading: Reading) -> None:
        self.path, self.faults = path, reading.faults
        self.parser = reading.options.analysis or next(iter(dialect.tokenizers), "")
        if reading.options.analysis and self.parser not in dialect.tokenizers:
            choices = ", ".join(f"corpus:{parser}" for parser in dialect.tokenizers) or "builtin"
            raise InputError(f"{path} has no analyses by {self.parser!r}. Choose from: {choices}.")
        self.tokenizer = dialect.tokenizers.get(self.parser, "")
        self.extra = dialect.tokens.extra(reading.options.offsets, f"{path}, tokens")
        reading.analyses.add(self.parser)

    def on_our_tokens(self, sentence: etree._Element, name: str) -> list[etree._Element]:
        found = sentence.iter(f"{{*}}{name}")
        return [
            one for one in found if self.tokenizer in ("", one.get("tokenizer", self.tokenizer))
        ]

    def read(self, sentence: etree._Element) -> Analysis | None:
        tokenizations = self.on_our_tokens(sentence, "tokenization")
        if not tokenizations:
            return None
        elements = list(tokenizations[0].iter("{*}token"))
        tokens = [self.token(element, sentence.get("text", "")) for element in elements]
        places = {element.get("id"): place for place, element in enumerate(elements)}
        parses = [p for p in self.on_our_tokens(sentence, "parse") if self.is_ours(p)][:1]
        dependencies = []
        for element in (one for parse in parses for one in parse.iter("{*}dependency")):
            ends = element.get("t1"), element.get("t2")
            if ends[0] in places and ends[1] in places:
                label = element.get("type", "")
                dependencies.append(Dependency(places[ends[0]], places[ends[1]], label))
            else:
                self.fault(element, f"a dependency names an unknown token, in {ends}")
        bracketings = sorted(
            self.on_our_tokens(sentence, "bracketing"), key=self.is_ours, reverse=True
        )
        trees = [p.get("pennstring") for p in parses] + [b.get("bracketing") for b in bracketings]
        return Analysis(tokens, dependencies, next(filter(None, trees), ""))

    def is_ours(self, element: etree._Element) -> bool:
        return bool(element.get("parser", "") == self.parser)

    def token(self, element: etree._Element, sentence: str) -> Token:
        spans = read_spans(element.get("charOffset", ""), self.extra)
        if not spans or spans[-1][1] > 2 * len(sentence):
            self.fault(element, f"token {element.get('id')!r} has no usable charOffset")
            spans = ((0, 0),)
        start, end = spans[0][0], spans[-1][1]
        text = element.get("text", sentence[start:end])
        return Token(text, (start, end), element.get("POS", ""), element.get("lemma", ""))

    def fault(self, element: etree._Element, fault: str) -> None:
        remedy = "Mend the file's analyses, or use --parser builtin."
        self.faults.add(f"{self.path}:{element.sourceline}", fault, remedy)
