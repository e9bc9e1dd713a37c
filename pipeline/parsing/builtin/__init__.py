"""The parser that ships with the package. Importing this module loads none of it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipeline.checksums import digest_of
from pipeline.parsing.parser import ModelParser
from pipeline.parsing.syntax import Syntax

WEIGHTS = Path(__file__).with_name("weights.npz")


@dataclass(frozen=True)
class BuiltinParser(ModelParser):
    weights: Path = WEIGHTS

    @property
    def label(self) -> str:
        return "builtin"

    def identity(self) -> dict[str, Any]:
        return {"name": "builtin", "weights": digest_of([self.weights])}

    def annotate(self, sentences: list[list[str]]) -> list[Syntax]:
        from threadpoolctl import threadpool_limits

        from pipeline.parsing.builtin.component import load_pipeline
        from pipeline.parsing.spacy_docs import run_pipeline

        nlp = load_pipeline(self.weights)
        with threadpool_limits(1):  # the products are small, and threads could change a rounding
            return run_pipeline(nlp, sentences)
