"""Read the tokens, dependencies and trees that a PPI XML file carries."""

from pathlib import Path

from lxml import etree

from pipeline.corpus.formats.char_offsets import Votes, read_spans
from pipeline.corpus.options import Options
from pipeline.corpus.records import Analysis, Dependency, Token
from pipeline.corpus.tally import Tally
from pipeline.errors import InputError


class AnalysisReader:
    """Reads one parser's analyses from one file: the parser that was chosen, or else the first."""

    def __init__(self, path: Path, options: Options, tally: Tally) -> None:
        self.path = path
        self.options = options
        self.tally = tally
        self.tokenizers: dict[str, str] = {}  # by parser, in file order
        self.votes = Votes()

    @property
    def parser(self) -> str:
        return self.options.analysis or next(iter(self.tokenizers), "")

    def read(self, sentence: etree._Element) -> Analysis | None:
        """Read a sentence's analysis, with the ends of its tokens as the file writes them."""
        for element in (*sentence.iter("{*}parse"), *sentence.iter("{*}bracketing")):
            self.tokenizers.setdefault(element.get("parser", ""), element.get("tokenizer", ""))
        tokenizations = self.on_parsers_tokens(sentence, "tokenization")
        if not tokenizations:
            return None
        elements = list(tokenizations[0].iter("{*}token"))
        tokens = self.tokens(elements, sentence.get("text", ""))
        if tokens is None:
            return None
        parses = list(filter(self.is_by_parser, self.on_parsers_tokens(sentence, "parse")))[:1]
        dependencies = self.dependencies(parses[0], elements) if parses else []
        bracketings = self.on_parsers_tokens(sentence, "bracketing")
        bracketings.sort(key=self.is_by_parser, reverse=True)
        trees = [parse.get("pennstring") for parse in parses]
        trees += [bracketing.get("bracketing") for bracketing in bracketings]
        return Analysis(tokens, dependencies, next(filter(None, trees), ""))

    def on_parsers_tokens(self, sentence: etree._Element, name: str) -> list[etree._Element]:
        tokenizer = self.tokenizers.get(self.parser, "")
        elements = sentence.iter(f"{{*}}{name}")
        return [each for each in elements if tokenizer in ("", each.get("tokenizer", tokenizer))]

    def is_by_parser(self, element: etree._Element) -> bool:
        return bool(element.get("parser", "") == self.parser)

    def tokens(self, elements: list[etree._Element], sentence: str) -> list[Token] | None:
        tokens = []
        for element in elements:
            spans = read_spans(element.get("charOffset", ""))
            if not spans or not spans[0][0] <= spans[-1][1] <= 2 * len(sentence):
                detail = f"token {element.get('id')!r} has no usable charOffset"
                self.tally.skip("damaged analysis", f"{self.path}:{element.sourceline}", detail)
                return None
            text = element.get("text", "")
            self.votes.count(sentence, spans, text)
            span = (spans[0][0], spans[-1][1])
            tokens.append(Token(text, span, element.get("POS", ""), element.get("lemma", "")))
        return tokens

    def dependencies(self, parse: etree._Element, tokens: list[etree._Element]) -> list[Dependency]:
        indices = {token.get("id"): index for index, token in enumerate(tokens)}
        dependencies = []
        for element in parse.iter("{*}dependency"):
            governor = indices.get(element.get("t1"))
            dependent = indices.get(element.get("t2"))
            if governor is None or dependent is None:
                location = f"{self.path}:{element.sourceline}"
                self.tally.skip("dependency on an unknown token", location)
            else:
                dependencies.append(Dependency(governor, dependent, element.get("type", "")))
        return dependencies

    def check_parser(self) -> None:
        """Refuse a choice of parser that the file lacks, and otherwise note whose were read."""
        if self.options.analysis and self.parser not in self.tokenizers:
            choices = ", ".join(f"corpus:{parser}" for parser in self.tokenizers) or "builtin"
            raise InputError(
                f"{self.path} has no analyses by {self.parser!r}. Choose from: {choices}."
            )
        self.tally.analyses.add(self.parser)

    def finished(self, analysis: Analysis, sentence: str) -> Analysis:
        """Give the tokens exclusive ends, now that the file's convention is known."""
        inclusive = self.votes.are_inclusive(self.options.offsets, f"{self.path}, tokens")
        tokens = []
        for text, (start, written_end), tag, lemma in analysis.tokens:
            end = written_end + 1 if inclusive else written_end
            tokens.append(Token(text or sentence[start:end], (start, end), tag, lemma))
        return analysis._replace(tokens=tokens)
