"""`--parser spacy:MODEL`: any spaCy pipeline, with trees from the builtin parser."""

import functools
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pipeline.errors import InputError
from pipeline.parsing.builtin import BuiltinParser
from pipeline.parsing.parser import ModelParser
from pipeline.parsing.syntax import Syntax
from pipeline.runtime.checksums import folder_digest


@functools.lru_cache(1)
def load_model(model: str, digest: str) -> Any:
    import spacy

    try:
        return spacy.load(model, exclude=["ner", "senter", "sentencizer"])
    except (OSError, ValueError, ImportError) as error:
        raise InputError(f"spaCy cannot load {model!r}. Install what it lacks. {error}") from None


@dataclass(frozen=True)
class SpacyParser(ModelParser):
    model: str
    digest: str
    trees: BuiltinParser = field(default_factory=BuiltinParser)

    @classmethod
    def named(cls, model: str) -> "SpacyParser":
        from spacy.util import get_package_path, is_package

        if model and is_package(model):
            folder = get_package_path(model.replace("-", "_"))
        elif model and (Path(model) / "config.cfg").exists():
            folder = Path(model).absolute()
            model = str(folder)
        else:
            raise InputError(
                f"{model!r} is neither an installed spaCy pipeline nor the folder of one. "
                "Install one and name it, as in --parser spacy:en_core_web_sm."
            )
        return cls(model, folder_digest(folder))

    @property
    def label(self) -> str:
        return f"spacy-{Path(self.model).name}"

    @property
    def spec(self) -> str:
        return f"spacy:{self.model}"

    def identity(self) -> dict[str, Any]:
        return {
            "name": "spacy",
            "model": Path(self.model).name,
            "files": self.digest,
            "trees": self.trees.identity(),
        }

    def annotate(self, sentences: list[list[str]]) -> list[Syntax]:
        from pipeline.parsing.spacy_docs import run_pipeline

        found = run_pipeline(load_model(self.model, self.digest), sentences)
        if not all(len(s.tags) == len(s.words) and all(s.tags) and all(s.relations) for s in found):
            raise InputError(
                f"The spaCy pipeline {self.model!r} does not give each token a tag and a "
                "dependency. Use one with a tagger and a parser that merges no tokens."
            )
        trees = self.trees.annotate(sentences)
        return [
            own._replace(phrases=other.phrases) for own, other in zip(found, trees, strict=True)
        ]
