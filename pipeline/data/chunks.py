"""Cut a stream of sentences or documents into chunks of bounded work and memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from pipeline.corpus.records import Candidates, Sentence

Item = TypeVar("Item")

# These are fixed, so that no result depends on the number of cores.
CHUNK_CHARACTERS = 120_000
CHUNK_PAIRS = 5_000


def chunks_of(
    items: Iterable[Item], sentences_of: Callable[[Item], Sequence[Sentence]]
) -> Iterator[list[Item]]:
    """End each chunk with the item that brings it to either bound."""
    chunk: list[Item] = []
    characters = pairs = 0
    for item in items:
        chunk.append(item)
        for sentence in sentences_of(item):
            characters += len(sentence.text)
            pairs += len(sentence.pairs)
        if characters >= CHUNK_CHARACTERS or pairs >= CHUNK_PAIRS:
            yield chunk
            chunk = []
            characters = pairs = 0
    if chunk:
        yield chunk


def sentence_chunks(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    return chunks_of(sentences, lambda sentence: [sentence])


def document_chunks(documents: Iterable[Candidates]) -> Iterator[list[Candidates]]:
    """Keep documents whole. One long document may pass the bounds: cut it by `sentence_chunks`."""
    return chunks_of(documents, lambda document: document.sentences)
