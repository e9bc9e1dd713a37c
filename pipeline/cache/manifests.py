"""The typed records of the cache: what `manifest.json` and `current.json` hold."""

from typing import TypeAlias

from msgspec import Struct, field

from pipeline.tables.reading import Layout

FORMAT = 2

# A JSON object that a parser or a kernel gives to describe itself. The cache only compares them.
Description: TypeAlias = dict[str, object]


class TextOrigin(Struct, frozen=True, tag="text"):
    """How text became a data set, which is how a model must read new text."""

    parser_spec: str
    parser: Description  # its signature
    entity_types: tuple[str, ...] = ()
    pair_types: tuple[str, ...] = ()  # each as "chemical:gene"

    @property
    def label(self) -> str:
        """Name the parser, for results."""
        return self.parser_spec


class TableOrigin(Struct, frozen=True, tag="table"):
    """How a table became a data set, which is how a model must read a new table."""

    layout: Layout
    classes: dict[str, int]  # 1 or -1 for each label
    columns: list[str] = []  # the features; a manifest leaves them to table.npz

    @property
    def label(self) -> str:
        """Name the kind of input, for results."""
        return "table"


Origin: TypeAlias = TextOrigin | TableOrigin


class Totals(Struct, frozen=True):
    """What a data set's sources hold. For a table, documents are groups and pairs are samples."""

    documents: int
    sentences: int
    pairs: int
    positives: int
    skipped: dict[str, int] = {}


class FileRecord(Struct, frozen=True):
    size: int = field(name="bytes")
    xxh128: str


class Manifest(Struct, frozen=True, kw_only=True, tag_field="kind"):
    """Vouches for an entry's files. A subclass says what they hold."""

    format: int = FORMAT
    files: dict[str, FileRecord] = {}


class ParseManifest(Manifest, frozen=True, kw_only=True, tag="parse"):
    """Parses. They depend on the text and the mentions, and on no id or label."""

    parser: Description
    has: list[str]


class TableManifest(Manifest, frozen=True, kw_only=True, tag="table"):
    """A table's numbers, without ids or labels."""


class LabelsManifest(Manifest, frozen=True, kw_only=True, tag="labels"):
    """A data set's ids, groups, labels and documents."""

    inputs: str  # the entry in the same folder that holds its parses or numbers
    origin: Origin
    has: list[str]  # what kernels can read in the inputs, such as "trees"
    totals: Totals
    content: str  # the digest of its source files
    corpus_content: str = ""  # the same, without any files of a folder that no reader takes
    request: str = ""  # the key of all that `parse` was given
    tagger: str | None = None  # the gene tagger's identity, if any text was raw


class GramManifest(Manifest, frozen=True, kw_only=True, tag="gram"):
    """A Gram matrix. `rows` and `columns` are the addresses of inputs, as DATASET/ENTRY."""

    kernel: Description
    parameters: Description
    parser: Description
    rows: str
    columns: str
    shape: tuple[int, int]
    dtype: str
    spec: str


class DerivedManifest(Manifest, frozen=True, kw_only=True, tag="derived"):
    """Anything else that a kernel gives: vectors, constants, features or landmarks."""

    spec: str
    kernel: Description
    inputs: list[str]  # their addresses
    settings: Description


AnyManifest: TypeAlias = (
    ParseManifest | TableManifest | LabelsManifest | GramManifest | DerivedManifest
)


class Pointer(Struct, frozen=True, kw_only=True):
    """Says which entries a data set's name stands for now, and where its sources are."""

    format: int = FORMAT
    entry: str  # the labels
    sources: list[str]
    inputs: str = ""  # format 1 has none: there, one entry holds both
    relative_sources: list[str] = []  # from the cache folder, for when a project is moved

    @property
    def entries(self) -> set[str]:
        return {self.entry, self.inputs or self.entry}
