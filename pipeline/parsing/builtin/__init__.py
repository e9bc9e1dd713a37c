"""The parser that ships with the package. Importing this module loads none of it."""

import functools
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import xxhash

from pipeline.parsing.parser import ModelParser
from pipeline.parsing.syntax import Syntax

WEIGHTS = Path(__file__).with_name("weights.npz")
MEMBER = "parser.npz"  # their name inside a model file


@dataclass(frozen=True)
class BuiltinParser(ModelParser):
    weights: Path = WEIGHTS
    in_model: bool = False  # whether that path is a model file's

    @property
    def label(self) -> str:
        return "builtin"

    def read_weights(self) -> bytes:
        return (zipfile.Path(self.weights, MEMBER) if self.in_model else self.weights).read_bytes()

    def identity(self) -> dict[str, Any]:
        return {"name": "builtin", "weights": xxhash.xxh3_128_hexdigest(self.read_weights())}

    def annotate(self, sentences: list[list[str]]) -> list[Syntax]:
        from threadpoolctl import threadpool_limits

        from pipeline.parsing.spacy_docs import run_pipeline

        nlp = spacy_pipeline(self, self.weights.stat().st_mtime_ns)
        with threadpool_limits(
            1, "blas"
        ):  # the products are small; threads could change a rounding
            return run_pipeline(nlp, sentences)


@functools.lru_cache(2)
def spacy_pipeline(parser: BuiltinParser, modified: int) -> Any:
    from pipeline.parsing.builtin.component import make_pipeline

    return make_pipeline(parser.weights, parser.in_model)
