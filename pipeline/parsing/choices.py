"""The values of `--parser`."""

from pipeline.errors import InputError
from pipeline.parsing.builtin import BuiltinParser
from pipeline.parsing.corpus_parser import CorpusParser
from pipeline.parsing.parser import Parser
from pipeline.parsing.spacy_parser import SpacyParser
from pipeline.parsing.stanza_parser import StanzaParser
from pipeline.runtime.extras import require, torch_device


def read_parser(spec: str, device: str | None = None) -> Parser:
    name, _, argument = spec.partition(":")
    if spec == "builtin":
        return BuiltinParser()
    if name == "corpus":
        return CorpusParser(argument)
    if name == "spacy":
        return SpacyParser.named(argument)
    if name == "stanza":
        require("stanza", "stanza")
        return StanzaParser(argument or "craft", torch_device(device, "stanza"))
    raise InputError(
        f"There is no parser named {spec!r}. "
        "Choose from: builtin, corpus[:PARSER], spacy:MODEL, stanza[:PACKAGE]."
    )
