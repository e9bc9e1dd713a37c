"""`tag`: find the genes in documents, and write them as PubTator."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pipeline.corpus.document import Document
from pipeline.corpus.options import reading_options
from pipeline.corpus.reader import Readable, read_documents
from pipeline.corpus.sources import locate
from pipeline.corpus.tally import Tally
from pipeline.data.guard import OutputGuard
from pipeline.errors import InputError, warn
from pipeline.runtime.arguments import Folder, listed
from pipeline.runtime.executor import map_tasks
from pipeline.runtime.outputs import whole_file
from pipeline.runtime.progress import track
from pipeline.tagging.pubtator_output import pubtator_block
from pipeline.tagging.tagger import load_tagger

BATCH_CHARACTERS = 2_000_000  # about a second's work, which is what a new process costs


@dataclass(frozen=True)
class Tagged:
    """What `tag` wrote.

    Attributes
    ----------
    out : Path
        The PubTator file.
    documents, mentions : int
        How many documents it holds, and how many mentions of genes.
    linked : int
        How many of the mentions have an NCBI Gene id.
    skipped : dict of str to int
        How many records were left out, by reason.

    Examples
    --------
    >>> pipeline.tag(pipeline.Document("1", "MDM2 binds p53."), out="genes.pubtator").linked
    2
    """

    out: Path
    documents: int
    mentions: int
    linked: int
    skipped: dict[str, int]


class TaggedBatch(NamedTuple):
    pubtator: str
    documents: int
    mentions: int
    linked: int


def tag(
    sources: str | Path | Document | Sequence[str | Path | Document],
    *,
    out: str | Path,
    genes: str | Path | None = None,
    strict: bool = False,
    cache: Folder = None,
) -> Tagged:
    """Tag the genes and proteins in documents afresh, and write the result as PubTator.

    Parameters
    ----------
    sources : path, Document, or a sequence of them
        Files and folders in any format that `parse` reads. Their own mentions are not kept.
    out : path
        The file to write. Each mention has the type ``Gene``, and an NCBI Gene id or none.
    genes : path, optional
        An NCBI ``gene_info`` file to take ids from, in place of the packaged human genes.
    strict : bool
        Make anything that is skipped an error.
    cache : path, optional
        The cache, whose data sets' sources `out` may not replace.

    Returns
    -------
    Tagged

    Examples
    --------
    >>> pipeline.tag(pipeline.Document("1", "MDM2 binds p53."), out="genes.pubtator").mentions
    2
    """
    given: list[str | Path | Document] = listed(sources)
    if not given:
        raise InputError("There is nothing to tag. Give a file, a folder or a Document.")
    located = [source if isinstance(source, Document) else locate(source) for source in given]
    gene_file = None if genes is None else Path(genes).expanduser().absolute()
    inputs = [path for path in [*located, gene_file] if isinstance(path, Path)]
    guard = OutputGuard(inputs, cache)
    target = guard.file(out)
    readable: list[Readable] = []
    for source in located:
        readable += [source] if isinstance(source, Document) else guard.without_outputs(source)
    load_tagger(gene_file)  # a bad file is refused before any work

    tally = Tally()
    stream = read_documents(readable, reading_options(strict=strict, new_text=True), tally)
    batches = map_tasks(functools.partial(tag_batch, gene_file), batches_of(stream))
    documents = mentions = linked = 0
    with (
        whole_file(target) as draft,
        draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        for batch in track(batches, "Tagging"):
            file.write(batch.pubtator)
            documents += batch.documents
            mentions += batch.mentions
            linked += batch.linked
    if tally.skipped:
        warn(tally.skipped_summary())
    return Tagged(Path(target), documents, mentions, linked, dict(tally.skipped))


def batches_of(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch = []
    characters = 0
    for document in documents:
        batch.append(Document(document.id, document.text, sections=document.sections))
        characters += len(document.text)
        if characters >= BATCH_CHARACTERS:
            yield batch
            batch = []
            characters = 0
    if batch:
        yield batch


def tag_batch(genes: Path | None, documents: list[Document]) -> TaggedBatch:
    tagged = list(map(load_tagger(genes).tag, documents))
    concepts = [mention.concept for document in tagged for mention in document.mentions]
    linked = len(concepts) - concepts.count("")
    return TaggedBatch("".join(map(pubtator_block, tagged)), len(tagged), len(concepts), linked)
