"""`--parser stanza[:PACKAGE]` runs Stanza's biomedical models and its constituency parser."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipeline.arrays import Json
from pipeline.errors import InputError
from pipeline.parsing.model_parser import ModelParser
from pipeline.parsing.syntax import Phrase, Syntax
from pipeline.runtime.checksums import digest_of
from pipeline.runtime.extras import require

DEFAULT_PACKAGE = "genia"  # it keeps hyphenated words whole, as our tokens do


@functools.lru_cache(1)
def load_models(package: str, device: str) -> Any:
    """Load Stanza's pipeline once, and download the models that it lacks."""
    stanza = require("stanza", "stanza")
    # Stanza drops constituency, with only a warning, unless a dict names it.
    wanted = dict.fromkeys(("tokenize", "pos", "lemma", "depparse"), package)
    wanted["constituency"] = "default"
    remedy = (
        "Choose genia or craft. Offline, copy Stanza's resources folder here and point "
        "STANZA_RESOURCES_DIR at it."
    )
    try:
        models = stanza.Pipeline(
            "en",
            package=None,
            processors=wanted.copy(),
            tokenize_pretokenized=True,
            download_method="reuse_resources",
            device=device,
            logging_level="ERROR",
        )
    except (OSError, ValueError, stanza.pipeline.core.PipelineRequirementsException) as error:
        reason = " ".join(str(error).split())
        raise InputError(f"Stanza cannot load the package {package!r}: {reason} {remedy}") from None
    if lacking := wanted.keys() - models.processors.keys():
        raise InputError(f"Stanza has no {', '.join(sorted(lacking))} for {package!r}. {remedy}")
    return models


def phrases_below(node: Any, start: int) -> tuple[list[Phrase], int]:
    """Return the phrases under a node that starts at this word, and the word after them."""
    phrases = []
    end = start
    for child in node.children:
        if child.is_preterminal():
            end += 1
        else:
            first = end
            below, end = phrases_below(child, first)
            phrases += [Phrase(child.label, first, end), *below]
    return phrases, end


@dataclass(frozen=True)
class StanzaParser(ModelParser):
    """Runs the models of one of Stanza's English packages on a PyTorch device."""

    package: str
    device: str

    @property
    def label(self) -> str:
        return "stanza" if self.package == DEFAULT_PACKAGE else f"stanza-{self.package}"

    @property
    def forks(self) -> bool:
        return False  # PyTorch has its own threads, and the models are large

    def identity(self) -> dict[str, Json]:
        config = load_models(self.package, self.device).config
        files = [Path(config[key]) for key in sorted(config) if key.endswith("_path")]
        return {
            "name": "stanza",
            "package": self.package,
            "files": digest_of(filter(Path.is_file, files)),
        }

    def annotate(self, sentences: list[list[str]]) -> list[Syntax]:
        parsed = load_models(self.package, self.device)(sentences).sentences
        return [
            Syntax(
                words=words,
                tags=[word.xpos or word.upos or "" for word in sentence.words],
                lemmas=[word.lemma or word.text for word in sentence.words],
                heads=[word.head - 1 for word in sentence.words],
                relations=[word.deprel for word in sentence.words],
                phrases=phrases_below(sentence.constituency, 0)[0],
            )
            for words, sentence in zip(sentences, parsed, strict=True)
        ]
