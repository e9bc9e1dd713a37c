"""The network and the lemma rules as a spaCy component."""

import dataclasses
import functools
import io
import itertools
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
from spacy.lang.en import English
from spacy.language import Language
from spacy.tokens import Doc

from pipeline.parsing.builtin import WEIGHTS, BuiltinParser
from pipeline.parsing.builtin.lemmas import Rules, lemmatize
from pipeline.parsing.builtin.network import Inventory, Network
from pipeline.parsing.spacy_docs import annotate_doc
from pipeline.parsing.syntax import Syntax
from pipeline.parsing.tokens import KEPT_WORDS

COMPONENT = "ppi_syntax"


class SyntaxComponent:
    """Sets tags, lemmas, heads and relations, and puts the phrases in `doc.user_data`."""

    def __init__(self, network: Network, rules: Rules) -> None:
        self.network, self.rules = network, rules
        self.lemma = functools.lru_cache(KEPT_WORDS)(functools.partial(lemmatize, rules))

    def annotate(self, sentences: list[list[str]]) -> list[Syntax]:
        return [
            syntax._replace(lemmas=list(map(self.lemma, syntax.words, syntax.tags)))
            for syntax in self.network.predict(sentences)
        ]

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        remaining = iter(docs)
        while batch := list(itertools.islice(remaining, batch_size)):
            filled = [doc for doc in batch if len(doc)]
            found = self.annotate([[token.text for token in doc] for doc in filled])
            for doc, syntax in zip(filled, found, strict=True):
                annotate_doc(doc, syntax)
            yield from batch

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def save(self, path: Path) -> None:
        """Half precision halves the file and changes no score."""
        arrays: dict[str, Any] = {
            key: np.float16(node.get_param(name)) for key, node, name in self.network.parameters()
        }
        tables = {"inventory": dataclasses.asdict(self.network.inventory), "lemmas": self.rules}
        np.savez_compressed(path, tables=np.frombuffer(json.dumps(tables).encode(), "B"), **arrays)

    @classmethod
    def load(cls, file: Path | IO[bytes]) -> "SyntaxComponent":
        with np.load(file) as arrays:
            tables = json.loads(arrays["tables"].tobytes())
            network = Network(Inventory(**tables["inventory"]))
            for key, node, name in network.parameters():
                node.set_param(name, arrays[key].astype(np.float32))
        return cls(network, tables["lemmas"])


@Language.factory(COMPONENT, default_config={"weights": None, "in_model": False})
def make_component(
    nlp: Language, name: str, weights: str | None, in_model: bool
) -> SyntaxComponent:
    parser = BuiltinParser(Path(weights or WEIGHTS), in_model)
    return SyntaxComponent.load(io.BytesIO(parser.read_weights()))


def make_pipeline(weights: Path = WEIGHTS, in_model: bool = False) -> Language:
    """A spaCy pipeline for `Doc`s of one sentence each."""
    nlp = English(batch_size=2000)
    nlp.add_pipe(COMPONENT, config={"weights": str(weights), "in_model": in_model})
    return nlp
