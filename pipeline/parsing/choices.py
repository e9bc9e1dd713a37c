"""Choose a parser: by the value of `--parser`, or as a model recorded it."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path

from pipeline.errors import InputError, warn
from pipeline.parsing.builtin import WEIGHTS, BuiltinParser
from pipeline.parsing.corpus_parser import CorpusParser
from pipeline.parsing.parser import Parser
from pipeline.parsing.spacy_parser import SpacyParser
from pipeline.parsing.stanza_parser import DEFAULT_PACKAGE, StanzaParser
from pipeline.runtime.extras import require, torch_device

Signature = Mapping[str, object]


def read_parser(spec: str, device: str | None = None) -> Parser:
    """Return the parser that a value of `--parser` names."""
    name, _, argument = spec.partition(":")
    if spec == "builtin":
        return BuiltinParser()
    if name == "corpus":
        return CorpusParser(argument)
    if name == "spacy":
        return SpacyParser.named(argument)
    if name == "stanza":
        require("stanza", "stanza")
        return StanzaParser(argument or DEFAULT_PACKAGE, torch_device(device, "stanza"))
    raise InputError(
        f"There is no parser named {spec!r}. "
        "Choose from: builtin, corpus[:PARSER], spacy:MODEL, stanza[:PACKAGE]."
    )


def builtin_part(signature: Signature) -> Signature | None:
    """Return the part of a signature that describes the builtin parser, if that was used."""
    part = signature.get("trees", signature)
    return part if isinstance(part, Mapping) and part["name"] == "builtin" else None


def weights_to_store(signature: Signature) -> bytes | None:
    """Return the builtin parser's weights for a model file, if they made these parses."""
    recorded = builtin_part(signature)
    if recorded is None:
        return None
    parser = BuiltinParser()
    if recorded["weights"] != parser.digest:
        raise InputError(
            "These parses were made with other weights than the builtin parser has now, so a "
            "model could not parse new text like them. Run `parse` again."
        )
    return parser.read_weights()


def parser_of_model(
    spec: str, signature: Signature, model_file: Path | None, device: str | None = None
) -> Parser:
    """Return the parser that a model was trained with, with the settings that it had then.

    The builtin parser's weights come from `model_file`, or from the package if that is None.
    Other weights or another third-party model are refused. Another revision of our own code
    gives a warning.
    """
    if signature["name"] == "stanza":
        spec = f"stanza:{signature['package']}"  # whatever the default package is now
    parser = read_parser(spec, device)
    if recorded := builtin_part(signature):
        builtin = BuiltinParser(
            model_file.absolute() if model_file else WEIGHTS,
            in_model=model_file is not None,
            final_stop=bool(recorded.get("final_stop")),
        )
        if isinstance(parser, SpacyParser):
            parser = dataclasses.replace(parser, trees=builtin)
        else:
            parser = builtin

    model = model_file or "The model"
    current = parser.signature()
    # A file's own analyses come with the new text, and may have any name.
    if parser.analysis is None and {**signature, "revision": current["revision"]} != current:
        raise InputError(
            f"{model} was trained with the parser {dict(signature)}, and the one here is "
            f"{current}. Install that one, or parse and train again."
        )
    if signature["revision"] != current["revision"]:
        warn(
            f"{model} was trained with revision {signature['revision']} of the parsing code, and "
            f"this is revision {current['revision']}. It scores with the weights that it was "
            "trained with, but a few parses may differ. To bring it up to date, parse and train "
            "again."
        )
    return parser
