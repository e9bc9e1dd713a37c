"""The two kinds of data set, corpora and tables: their rows, and the inputs that kernels read."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import xxhash

from pipeline.arrays import Hashes
from pipeline.cache import format1
from pipeline.cache.documents import DOCUMENTS, read_documents
from pipeline.cache.entry import Entry
from pipeline.cache.manifests import Description, LabelsManifest, Origin, TableOrigin, TextOrigin
from pipeline.cache.rows import ROWS, Rows, read_rows, rows_of, text_digest
from pipeline.cache.store import Cache
from pipeline.corpus.records import Candidates, Sentence
from pipeline.corpus.sources import Source, files_in, source_files
from pipeline.errors import InputError
from pipeline.parsing.parses import Parses
from pipeline.runtime.checksums import digest_of
from pipeline.tables.table import Table

PARSES = "parses.npz"
TABLE = "table.npz"


@dataclass(frozen=True, repr=False)
class Dataset(ABC):
    """A parsed corpus or a table, as `load` returns it. Files are read on first use.

    Attributes
    ----------
    name, full_name : str
        The shortest name that verbs accept, and the name with its parser, such as "lll@builtin".
    rows : Rows
        Each row's id, group and label. `len` gives their number.
    inputs : Parses or Table
        What kernels read.
    documents : list of Candidates
        A corpus's documents, with their sentences, mentions, pairs and relations.
    origin : TextOrigin or TableOrigin
        How it was read.

    Examples
    --------
    >>> dataset = pipeline.load("sample")
    >>> words = dataset.inputs.sentence(0).words
    """

    cache: Cache
    entry: Entry  # of the labels
    manifest: LabelsManifest

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.full_name}: {len(self):,} rows>"

    def __len__(self) -> int:
        return self.manifest.totals.pairs

    def __reduce__(self) -> tuple[object, ...]:
        """Go to a worker without what has been read: it reads the shared cache itself."""
        return type(self), (self.cache, self.entry, self.manifest)

    @property
    def full_name(self) -> str:
        return self.entry.path.parent.name

    @property
    def name(self) -> str:
        return self.cache.short_name(self.full_name)

    @property
    def address(self) -> str:
        """Name the entry of the inputs, which a change of labels leaves as it is."""
        return f"{self.full_name}/{self.manifest.inputs}"

    @property
    def contents(self) -> set[str]:
        """Say what the inputs hold, such as "trees"."""
        return set(self.manifest.has)

    @functools.cached_property
    def rows(self) -> Rows:
        return read_rows(self.entry.verified(ROWS))

    @property
    @abstractmethod
    def origin(self) -> Origin: ...

    @property
    @abstractmethod
    def parser(self) -> Description:
        """Describe what made the inputs. Data sets that differ in this cannot be compared."""

    @property
    @abstractmethod
    def inputs(self) -> Parses | Table: ...

    @property
    @abstractmethod
    def documents(self) -> list[Candidates]: ...

    @property
    @abstractmethod
    def fingerprints(self) -> Hashes:
        """Hash each row's sentence or sample, to find those that occur elsewhere too."""

    @abstractmethod
    def require(self, need: str, subject: str) -> None:
        """Refuse if the inputs lack something, such as "trees", that the subject needs."""

    @abstractmethod
    def check_sources(self) -> None:
        """Refuse if a source file has changed since it was read. One that has gone is no fault."""

    @functools.cached_property
    def sentences(self) -> list[Sentence]:
        """List the sentences that have a pair, in the order of the parses."""
        return [sentence for document in self.documents for sentence in document.sentences]

    def row_of(self, pair: str) -> int:
        """Find the row with this id."""
        if pair not in self.rows.ids:
            raise InputError(
                f"{self.name} has no pair {pair!r}. Its ids, such as {self.rows.ids[0]!r}, "
                f"are in {self.entry.path / ROWS}."
            )
        return self.rows.ids.index(pair)

    def input_file(self, name: str) -> Path:
        return Entry.open(self.cache.root / self.address).verified(name)

    def existing_sources(self) -> list[Path]:
        """Return the source files and folders if all are still there, and else none."""
        paths = self.cache.sources(self.full_name)
        return paths if all(path.exists() for path in paths) else []


class SourceChanged(InputError):
    """A data set no longer says what its source files say."""


class CorpusDataset(Dataset):
    """A data set whose rows are pairs of mentions in parsed sentences."""

    @property
    def origin(self) -> TextOrigin:
        assert isinstance(self.manifest.origin, TextOrigin)
        return self.manifest.origin

    @property
    def parser(self) -> Description:
        return self.origin.parser

    @functools.cached_property
    def inputs(self) -> Parses:
        return Parses.load(self.input_file(PARSES))

    @functools.cached_property
    def documents(self) -> list[Candidates]:
        if self.manifest.format == 1:
            stored_rows = read_rows(self.entry.verified(ROWS))
            return format1.read_documents(self.entry.verified(format1.SENTENCES), stored_rows)
        return read_documents(self.entry.verified(DOCUMENTS))

    @functools.cached_property
    def rows(self) -> Rows:
        if self.manifest.format == 1:  # its file does not join identical documents into one group
            return rows_of(self.documents)
        return read_rows(self.entry.verified(ROWS))

    @functools.cached_property
    def fingerprints(self) -> Hashes:
        digests = np.array([text_digest(sentence.text) for sentence in self.sentences], np.uint64)
        return digests.repeat([len(sentence.pairs) for sentence in self.sentences])

    def require(self, need: str, subject: str) -> None:
        if need not in self.contents:
            for_tables = need == "numeric columns"
            remedy = (
                "Choose a kernel for text." if for_tables else "Parse it with --parser builtin."
            )
            raise InputError(f"{subject} needs {need}, and {self.full_name} has none. {remedy}")

    def check_sources(self) -> None:
        paths = self.existing_sources()
        if not paths:
            return
        if self.manifest.format == 1:
            digest = digest_of(file for path in paths for file in format1.source_files(path))
        else:
            digest = Source(self.full_name, paths).digest()
        # A report that is saved in a corpus's folder does not change the corpus.
        if digest != self.manifest.content and corpus_digest(paths) != self.manifest.corpus_content:
            raise SourceChanged(
                f"{', '.join(map(str, paths))} has changed since it was read as "
                f"{self.full_name}. Run `parse` on it again."
            )


class TableDataset(Dataset):
    """A data set whose rows are samples of numbers."""

    @functools.cached_property
    def origin(self) -> TableOrigin:
        assert isinstance(self.manifest.origin, TableOrigin)
        return msgspec.structs.replace(self.manifest.origin, columns=self.inputs.names)

    @property
    def parser(self) -> Description:
        return {"name": "table"}

    @functools.cached_property
    def inputs(self) -> Table:
        return Table.load(self.input_file(TABLE))

    @property
    def documents(self) -> list[Candidates]:
        return []

    @functools.cached_property
    def fingerprints(self) -> Hashes:
        return sample_fingerprints(self.inputs)

    def require(self, need: str, subject: str) -> None:
        if need not in self.contents:
            raise InputError(
                f"{subject} needs {need}, and {self.full_name} has none: it is a table. "
                "Choose what works on numbers, such as the kernels linear and gaussian."
            )

    def check_sources(self) -> None:
        paths = self.existing_sources()
        if paths and digest_of(paths) != self.manifest.content:
            raise SourceChanged(
                f"{paths[0]} has changed since it was read as {self.full_name}. "
                "Run `table` on it again."
            )


def corpus_digest(paths: Sequence[Path]) -> str:
    """Hash the source files that a reader takes. This opens each file of a folder to tell."""
    from pipeline.corpus.formats import is_known

    texts = [file.path for file in source_files(paths) if not file.in_folder or is_known(file.path)]
    return digest_of(file for text in texts for file in files_in(text))


def sample_fingerprints(table: Table) -> Hashes:
    """Hash each sample's values, whatever the order of the columns.

    Only seven digits count, because a copy that went through R or a spreadsheet has lost the last.
    """
    order = np.argsort(table.names)
    samples = (sample[order].astype(np.float32) + 0.0 for sample in table.values)  # -0.0 is 0.0
    with np.errstate(over="ignore"):
        digests = [xxhash.xxh3_64_intdigest(sample.tobytes()) for sample in samples]
    return np.array(digests, np.uint64)
