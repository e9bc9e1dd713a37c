"""Read a corpus in any formats: first into documents, and from those into candidate pairs."""

import contextlib
import dataclasses
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from pipeline.corpus import formats
from pipeline.corpus.document import Document
from pipeline.corpus.files import CONTROL, UnreadableFileError
from pipeline.corpus.identities import Seen
from pipeline.corpus.in_memory import well_formed
from pipeline.corpus.mentions import (
    BAD_MENTION,
    with_checked_mentions,
    with_made_ids,
    with_missing_ids_made,
    without_repeated_mentions,
)
from pipeline.corpus.options import Options
from pipeline.corpus.pairing import FaultFinder, Labelling, Tagger, candidates_of
from pipeline.corpus.records import Candidates
from pipeline.corpus.sources import SourceFile, source_files
from pipeline.corpus.tally import Tally
from pipeline.errors import InputError, warn

__all__ = ["Readable", "candidates_of", "read_candidates", "read_documents"]

Readable = str | Path | SourceFile | Document

MANY_DOCUMENTS = 20  # a labelled file with so many would hold a relation
MANY_MENTIONS = 20  # a file with fewer is never refused for their offsets
EARLY_DOCUMENTS = 50  # after which a file may be refused without reading on


def read_documents(
    sources: Iterable[Readable], options: Options, tally: Tally
) -> Iterator[Document]:
    """Stream the documents of files, folders and `Document`s, each once and checked."""
    tally.strict |= options.strict
    with contextlib.closing(Seen()) as seen:
        reader = Reader(options, tally, seen)
        for source in sources:
            if isinstance(source, Document):
                yield from reader.checked([well_formed(source)], source.id, None)
            elif isinstance(source, SourceFile):
                yield from reader.read_file(source)
            else:
                yield from reader.read_path(Path(source))


def read_candidates(
    sources: Iterable[Readable],
    options: Options,
    tally: Tally,
    tag: Tagger | None = None,
    fault: FaultFinder | None = None,
) -> Iterator[Candidates]:
    """Yield the sentences and pairs of each document, even of one that has none.

    `tag` finds the mentions of raw text, and `fault` names sentences that the parser would refuse.
    New text is streamed. Any other corpus is read whole first, because whether a document without
    relations is negative or unlabelled depends on the others.
    """
    documents = read_documents(sources, options, tally)
    if options.new_text:
        for document in documents:
            yield candidates_of(document, options, tally, tag, fault)
        return
    corpus = list(documents)
    labellings = {}
    taggers = {}
    for name in {document.format for document in corpus}:
        alike = [document for document in corpus if document.format == name]
        labellings[name] = Labelling.of(alike)
        # Where people marked mentions and relations, a document without any is not raw text.
        annotated = labellings[name].labelled and any(document.mentions for document in alike)
        taggers[name] = None if annotated else tag
        if annotated:
            warn_of_files_without_relations(alike)
    for document in corpus:
        name = document.format
        yield candidates_of(document, options, tally, taggers[name], fault, labellings[name])


def warn_of_files_without_relations(documents: list[Document]) -> None:
    """Warn of a large file that seems to be unlabelled, among others that are labelled."""
    counts = Counter(document.file for document in documents)
    for document in documents:
        if document.relations or document.pairs is not None or document.labelled is not None:
            del counts[document.file]
    for file, count in counts.items():
        if count >= MANY_DOCUMENTS:
            warn(
                f"{file} has no relations, unlike the rest of its corpus, so its {count:,} "
                "documents count as having none. If it is unlabelled, parse it apart."
            )


class Reader:
    """Applies the rules that hold for the documents of every format."""

    def __init__(self, options: Options, tally: Tally, seen: Seen) -> None:
        self.options = options
        self.tally = tally
        self.seen = seen
        self.deletions = len(tally.deleted)  # how many of them `seen` has been told of
        self.files_read: set[Path] = set()  # a standoff text may also be named by its annotations
        self.known_files = 0

    def read_path(self, path: Path) -> Iterator[Document]:
        known_before = self.known_files
        files = source_files([path])
        for file in files:
            yield from self.read_file(file)
        if self.known_files == known_before:
            cause = formats.unknown_format(files[0].path) if files else formats.FORMAT_LIST
            raise InputError(f"{path} holds no file that can be read. {cause}")

    def read_file(self, file: SourceFile) -> Iterator[Document]:
        try:
            found = formats.detect(file.path)
            self.known_files += 1
            if found is formats.STANDOFF:
                if file.path in self.files_read:
                    return
                self.files_read.add(file.path)
            documents = (
                dataclasses.replace(document, format=found.name, file=str(file.path))
                for document in found.read(file.path, self.options, self.tally)
            )
            yield from self.checked(documents, str(file.path), found)
        except UnreadableFileError as error:
            unknown = isinstance(error, formats.UnknownFormatError)
            # Labels from part of a corpus would give wrong figures, so only new text goes on.
            if not file.in_folder or not (unknown or self.options.new_text):
                raise
            reason = "file in no known format" if unknown else "unreadable file"
            self.tally.skip(reason, str(error).removesuffix(formats.FORMAT_LIST).rstrip())

    def checked(
        self, documents: Iterable[Document], source: str, found: formats.Format | None
    ) -> Iterator[Document]:
        """Yield those documents that are usable and new, unless most mentions miss their text.

        `found` is the format of their file, or None if they were built in Python.
        """
        mentions = 0
        misses = 0
        for count, given in enumerate(documents, 1):
            if not self.is_usable(given, found) or self.is_repeat(given, found):
                continue
            misses_before = self.misses()
            document = self.mended(given, found)
            misses += self.misses() - misses_before
            mentions += len(given.mentions)
            if count >= EARLY_DOCUMENTS:
                self.check_misses(source, misses, mentions)
            self.tally.documents += 1
            yield document
        if found is not None:
            self.check_misses(source, misses, mentions)

    def is_usable(self, document: Document, found: formats.Format | None) -> bool:
        fault = id_fault(document, keeps_mention_ids=found is None or found.keeps_ids)
        if fault:
            self.tally.skip("document with unusable ids", document.location, fault)
        return not fault

    def is_repeat(self, document: Document, found: formats.Format | None) -> bool:
        for pmid in self.tally.deleted[self.deletions :]:
            self.seen.forget(pmid)
        self.deletions = len(self.tally.deleted)
        repeat = self.seen.is_repeat(document, supersedes=found is formats.PUBMED)
        if repeat:
            self.tally.skip("repeated document", document.location, repr(document.id))
        return repeat

    def mended(self, document: Document, found: formats.Format | None) -> Document:
        document = self.seen.with_distinct_ids(document)
        if not document.mentions:
            return document
        if found is None or found.keeps_ids:
            return with_checked_mentions(with_missing_ids_made(document), self.tally)
        document = with_checked_mentions(with_made_ids(document), self.tally)
        return without_repeated_mentions(document, self.tally)

    def misses(self) -> int:
        return self.tally.moved + self.tally.skipped[BAD_MENTION]

    def check_misses(self, source: str, misses: int, mentions: int) -> None:
        if mentions >= MANY_MENTIONS and 2 * misses > mentions:
            examples = self.tally.skip_examples.get(BAD_MENTION, []) + self.tally.move_examples
            lines = [
                f"{source}: {misses:,} of the first {mentions:,} mentions miss their text, "
                "so the offsets do not belong to it. Correct them, or export the file again."
            ]
            lines += [example for example in examples if example.startswith(source)]
            raise UnreadableFileError("\n  ".join(lines))


def id_fault(document: Document, keeps_mention_ids: bool) -> str | None:
    """Say what is wrong with the ids of a document, if anything is."""
    if not document.id.strip():
        return "it has no id"
    ids = [document.id, document.group]
    ids += [section.sentence.id for section in document.sections if section.sentence]
    ids += [pair.id for pair in document.pairs or ()]
    if keeps_mention_ids:
        mention_ids = set()
        for mention in document.mentions:
            if mention.id and mention.id in mention_ids:
                return f"two of its mentions have the id {mention.id!r}"
            mention_ids.add(mention.id)
            ids.append(mention.id)
    if CONTROL.search("".join(ids)):
        return f"the id {next(filter(CONTROL.search, ids))!r} would break a table"
    return None
