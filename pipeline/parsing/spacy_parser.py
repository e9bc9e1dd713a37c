"""`--parser spacy:MODEL` runs any spaCy pipeline, and takes trees from the builtin parser."""

import functools
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.arrays import Json
from pipeline.errors import InputError
from pipeline.parsing.builtin import BuiltinParser
from pipeline.parsing.model_parser import ModelParser
from pipeline.parsing.syntax import NO_HEAD, Phrase, Syntax
from pipeline.runtime.checksums import folder_digest

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

pipeline_lock = threading.Lock()  # a cluster's worker may have several threads


@dataclass(frozen=True)
class SpacyParser(ModelParser):
    """Runs the spaCy pipeline `model`, a package or a folder, whose files have this `digest`."""

    model: str
    digest: str
    trees: BuiltinParser = field(default_factory=BuiltinParser)

    @classmethod
    def named(cls, model: str) -> "SpacyParser":
        """Find an installed pipeline, or the folder of one."""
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

    def identity(self) -> dict[str, Json]:
        return {
            "name": "spacy",
            "model": Path(self.model).name,
            "files": self.digest,
            "trees": self.trees.identity(),
        }

    def annotate(self, sentences: list[list[str]]) -> list[Syntax]:
        nlp = load_pipeline(self.model, self.digest)
        phrases = [syntax.phrases for syntax in self.trees.annotate(sentences)]
        # Outside a memory zone, the vocabulary would grow with every new word.
        with pipeline_lock, nlp.memory_zone():
            docs = nlp.pipe(one_sentence_doc(nlp, words) for words in sentences)
            return list(map(self.syntax_of, docs, sentences, phrases))

    def syntax_of(self, doc: "Doc", words: list[str], phrases: list[Phrase]) -> Syntax:
        tokens = list(doc)
        if len(tokens) != len(words) or not all(token.tag and token.dep for token in tokens):
            raise InputError(
                f"The spaCy pipeline {self.model!r} does not give each token a tag and a "
                "dependency. Use one with a tagger and a parser that merges no tokens."
            )
        return Syntax(
            words=words,
            tags=[token.tag_ for token in tokens],
            lemmas=[token.lemma_ for token in tokens],
            heads=[NO_HEAD if token.head.i == token.i else token.head.i for token in tokens],
            relations=["root" if token.dep_ == "ROOT" else token.dep_ for token in tokens],
            phrases=phrases,
        )


@functools.lru_cache(1)
def load_pipeline(model: str, digest: str) -> "Language":
    """Load a pipeline once. The digest makes a changed folder load again."""
    import spacy

    try:
        return spacy.load(model, exclude=["ner", "senter", "sentencizer"])
    except (OSError, ValueError, ImportError) as error:
        raise InputError(f"spaCy cannot load {model!r}. Install what it lacks. {error}") from None


def one_sentence_doc(nlp: "Language", words: list[str]) -> "Doc":
    """Make a document of our tokens, which the pipeline may not split into sentences."""
    from spacy.tokens import Doc

    return Doc(nlp.vocab, words, sent_starts=[token == 0 for token in range(len(words))])
