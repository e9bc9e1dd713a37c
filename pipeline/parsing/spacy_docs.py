"""Between our `Syntax` and spaCy's `Doc`."""

import threading

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from pipeline.parsing.syntax import NO_HEAD, Syntax

ATTRIBUTES = ["TAG", "LEMMA", "DEP", "HEAD"]
PHRASES = "phrases"
running = threading.Lock()  # a cluster's worker may have several threads


def annotate_doc(doc: Doc, syntax: Syntax) -> None:
    add = doc.vocab.strings.add
    rows = [list(map(add, column)) for column in (syntax.tags, syntax.lemmas, syntax.relations)]
    rows.append(
        [0 if head == NO_HEAD else (head - i) % 2**64 for i, head in enumerate(syntax.heads)]
    )
    doc.from_array(ATTRIBUTES, np.array(rows, np.uint64).T)
    doc.user_data[PHRASES] = syntax.phrases


def syntax_of(doc: Doc, words: list[str]) -> Syntax:
    *columns, offsets = doc.to_array(ATTRIBUTES).T
    tags, lemmas, relations = (
        list(map(doc.vocab.strings.__getitem__, c.tolist())) for c in columns
    )
    heads = [
        i + step if step else NO_HEAD for i, step in enumerate(offsets.astype(np.int64).tolist())
    ]
    relations = ["root" if name == "ROOT" else name for name in relations]
    return Syntax(words, tags, lemmas, heads, relations, doc.user_data.get(PHRASES, []))


def run_pipeline(nlp: Language, sentences: list[list[str]]) -> list[Syntax]:
    """Annotate our tokens, and keep the pipeline from splitting a sentence."""
    docs = (Doc(nlp.vocab, w, sent_starts=[True] + [False] * (len(w) - 1)) for w in sentences)
    with running, nlp.memory_zone():  # or the vocabulary would grow with every new word
        return list(map(syntax_of, nlp.pipe(docs), sentences))
