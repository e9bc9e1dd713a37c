"""`parse`: from corpus files or documents in memory to a data set in the cache."""

import dataclasses
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from pipeline.cache.entry import DamagedEntry, key_of
from pipeline.cache.manifests import LabelsManifest, TextOrigin, Totals
from pipeline.cache.rows import rows_of
from pipeline.cache.store import Cache, check_name, safe_name
from pipeline.corpus.document import Document
from pipeline.corpus.options import Options, reading_options
from pipeline.corpus.reader import read_candidates
from pipeline.corpus.records import Candidates
from pipeline.corpus.sources import Source, find_sources
from pipeline.corpus.tally import Tally
from pipeline.data.dataset_kinds import corpus_digest
from pipeline.data.datasets import Dataset, current_dataset
from pipeline.data.parse_entries import store_parses
from pipeline.data.storing import Parsed, check_name_is_free, publish, store_labels, summary
from pipeline.errors import InputError
from pipeline.parsing.choices import read_parser
from pipeline.parsing.parser import Parser
from pipeline.runtime.arguments import Folder, listed
from pipeline.runtime.progress import track
from pipeline.runtime.records import Records

READING_REVISION = 1  # raise it when the same files and options give other documents or pairs


def parse(
    sources: str | Path | Document | Iterable[str | Path | Document] | None = None,
    *,
    name: str | None = None,
    parser: str = "builtin",
    offsets: str | None = None,
    entity_types: str | Sequence[str] | None = None,
    pair_types: str | Sequence[str] | None = None,
    genes: str | Path | None = None,
    strict: bool = False,
    replace: bool = False,
    device: str | None = None,
    cache: Folder = None,
) -> Records[Parsed]:
    """Read corpora, pair their mentions, parse their sentences, and keep the result in the cache.

    Parameters
    ----------
    sources : str, Path, Document or a list of them, optional
        Files, folders, names of published corpora, or documents built in Python. Text without
        mentions has its genes tagged. By default each corpus in ./corpora, or else the sample.
    name : str, optional
        Joins all sources into one corpus of this name. Documents need one.
    parser : str
        "builtin", "corpus[:PARSER]", "spacy:MODEL" or "stanza[:PACKAGE]".
    offsets : {"inclusive", "exclusive"}, optional
        How offsets end, where the file does not show it.
    entity_types : str or list of str, optional
        Keep only mentions of these types.
    pair_types : str or list of str, optional
        Pair only mentions of these types, each given as "Chemical:Gene".
    genes : str or Path, optional
        An NCBI gene_info file for the tagger's ids. By default human genes.
    strict : bool
        Make anything that would be skipped an error.
    replace : bool
        Let these sources take a name that another source has.
    device : str, optional
        For a parser that runs on PyTorch, such as "cuda".
    cache : str or Path, optional
        The cache folder. By default $PIPELINE_CACHE, or else ./cache.

    Returns
    -------
    list of Parsed
        One for each corpus.

    Examples
    --------
    >>> [parsed] = pipeline.parse(["train.xml", "devel.xml"], name="mine")
    >>> parsed.pairs
    """
    store = Cache(cache)
    chosen = read_parser(parser, device)
    options = reading_options(
        analysis=chosen.analysis,
        offsets=offsets,
        entity_types=entity_types,
        pair_types=pair_types,
        strict=strict,
    )
    given: list[str | Path | Document] = listed(sources)
    if sources is not None and not given and name is not None:
        raise InputError(f"The list of sources for {name!r} is empty. Give files or documents.")
    documents = [source for source in given if isinstance(source, Document)]
    paths = [source for source in given if not isinstance(source, Document)]
    gene_file = None if genes is None else Path(genes).expanduser()
    corpora = [
        Corpus(store, source, documents, chosen, options, gene_file)
        for source in named_sources(paths, documents, name)
    ]
    # Every source is read before any is parsed, so that a bad one leaves the cache as it was.
    for corpus in corpora:
        if not replace:
            check_name_is_free(store, corpus.full_name, corpus.source.paths, corpus.content)
        corpus.find_or_read()
    stored = [corpus.store() for corpus in corpora]
    return Records(summary(dataset, cached) for dataset, cached in stored)


def named_sources(
    paths: Sequence[str | Path], documents: Sequence[Document], name: str | None
) -> list[Source]:
    """Find the files of each corpus, and give it its name."""
    if name is not None:
        check_name(name)
    if documents and name is None:
        raise InputError('Documents need a name for their corpus, as in name="mine".')
    if documents and name and not paths:
        return [Source(name, [])]
    sources = find_sources(paths, name)
    names = [safe_name(source.name) for source in sources]
    for taken in names:
        if names.count(taken) > 1:
            raise InputError(f"Two sources have the name {taken!r}. Parse them apart, with --name.")
    return sources


def texts_digest(documents: Sequence[Document]) -> str:
    """Hash the documents' texts, which stay the same when a user corrects their annotations."""
    return key_of([str(document.text) for document in documents])


class Corpus:
    """One corpus on its way into the cache."""

    def __init__(
        self,
        cache: Cache,
        source: Source,
        in_memory: Sequence[Document],
        parser: Parser,
        options: Options,
        genes: Path | None,
    ) -> None:
        self.cache = cache
        self.source = source
        self.in_memory = in_memory
        self.parser = parser
        self.options = options
        self.genes = genes
        self.full_name = f"{safe_name(source.name)}@{safe_name(parser.label)}"
        self.signature: dict[str, object] = dict(parser.signature())
        self.content = source.digest() if source.paths else texts_digest(in_memory)
        self.request = "" if in_memory else self.request_key()
        self.found: Dataset | None = None
        self.documents: list[Candidates] = []
        self.corpus_content = ""
        self.tally = Tally()
        self.tagger: str | None = None

    def request_key(self) -> str:
        """Hash all that decides the data set, apart from the tagger, which is slow to load."""
        file_names = [file.name for file in self.source.files()]  # some formats take ids from them
        options = dataclasses.asdict(dataclasses.replace(self.options, strict=False))
        return key_of(self.content, file_names, options, self.signature, READING_REVISION)

    def find_or_read(self) -> None:
        with suppress(DamagedEntry):
            current = current_dataset(self.cache, self.full_name)
            if self.is_unchanged(current.manifest) and self.is_whole(current):
                self.found = current
                return
        self.read()

    def is_unchanged(self, stored: LabelsManifest) -> bool:
        if self.in_memory or stored.request != self.request:
            return False
        if self.options.strict and stored.totals.skipped:
            return False  # reading again says what and where
        if stored.tagger is None:
            return True
        from pipeline.tagging.tagger import load_tagger

        return stored.tagger == load_tagger(self.genes).identity

    def is_whole(self, dataset: Dataset) -> bool:
        names = (dataset.entry.path.name, dataset.manifest.inputs)
        return all(self.cache.find(self.full_name, name) for name in names)

    def tag(self, document: Document) -> Document:
        from pipeline.tagging.tagger import load_tagger

        tagger = load_tagger(self.genes)
        self.tagger = tagger.identity
        return tagger.tag(document)

    def read(self) -> None:
        sources: list[Path | Document] = [*self.source.paths, *self.in_memory]
        stream = read_candidates(sources, self.options, self.tally, self.tag, self.parser.fault)
        self.documents = list(track(stream, "Reading"))
        self.corpus_content = corpus_digest(self.source.paths)
        subject = ", ".join(map(str, self.source.paths)) or self.source.name
        if self.source.paths and self.source.digest() != self.content:
            raise InputError(f"{subject} changed while it was being read. Run `parse` again.")
        self.tally.finish(self.options)
        if not any(document.sentences for document in self.documents):
            raise self.tally.no_pairs(subject)
        if self.tally.analyses:
            self.signature["analysis"] = ", ".join(sorted(self.tally.analyses))

    def store(self) -> tuple[Dataset, bool]:
        """Parse and store what was read. Also say whether the parses were there already."""
        dataset, cached = (self.found, True) if self.found else self.store_entries()
        publish(dataset, self.source.paths)
        return dataset, cached

    def store_entries(self) -> tuple[Dataset, bool]:
        sentences = [sentence for document in self.documents for sentence in document.sentences]
        parses, contents, cached = store_parses(
            self.cache, self.full_name, sentences, self.parser, self.signature
        )
        options, tally = self.options, self.tally
        manifest = LabelsManifest(
            inputs=parses,
            origin=TextOrigin(
                self.parser.spec, self.signature, options.entity_types, options.pair_types
            ),
            has=contents,
            totals=Totals(
                tally.documents, tally.sentences, tally.pairs, tally.positives, dict(tally.skipped)
            ),
            content=self.content,
            corpus_content=self.corpus_content,
            request=self.request,
            tagger=self.tagger,
        )
        rows = rows_of(self.documents)
        return store_labels(self.cache, self.full_name, manifest, rows, self.documents), cached
