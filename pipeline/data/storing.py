"""Put a data set into the cache under its name: first its inputs, then its labels."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import xxhash

from pipeline.cache.documents import DOCUMENTS, write_documents
from pipeline.cache.drafts import draft_folder
from pipeline.cache.entry import DamagedEntry, key_of, read_manifest
from pipeline.cache.manifests import (
    GramManifest,
    LabelsManifest,
    TableManifest,
    TableOrigin,
    Totals,
)
from pipeline.cache.rows import COLUMNS, ROWS, Rows, write_rows
from pipeline.cache.store import Cache, Draft, bare_name, check_name
from pipeline.corpus.records import Candidates
from pipeline.data.dataset_kinds import TABLE
from pipeline.data.datasets import Dataset, current_dataset, dataset_of
from pipeline.errors import InputError
from pipeline.runtime.arguments import Folder
from pipeline.runtime.checksums import checksum_of, digest_of
from pipeline.tables.reading import Layout
from pipeline.tables.table import Table


@dataclass(frozen=True)
class Parsed:
    """What a data set's sources hold.

    Attributes
    ----------
    name : str
        The shortest name that the other verbs accept.
    parser : str
        What follows the @ in its full name.
    documents, sentences, pairs, positives : int
        For a table, `documents` counts groups and `pairs` samples.
    skipped : dict of str to int
        How much was left out, by reason.
    cached : bool
        Whether its parses or numbers were there already, so that its matrices still serve.

    Examples
    --------
    >>> [parsed] = pipeline.parse()
    >>> share = parsed.positives / parsed.pairs
    """

    name: str
    parser: str
    documents: int
    sentences: int
    pairs: int
    positives: int
    skipped: dict[str, int]
    cached: bool


def summary(dataset: Dataset, cached: bool) -> Parsed:
    totals = msgspec.structs.asdict(dataset.manifest.totals)
    return Parsed(dataset.name, dataset.full_name.partition("@")[2], **totals, cached=cached)


def check_name_is_free(cache: Cache, full_name: str, sources: Sequence[Path], content: str) -> None:
    """Refuse a name that another source has. An edited, moved or copied source keeps its own.

    Data that was given in Python has no file, so only its `content` shows that it is the same.
    """
    try:
        holders = cache.sources(full_name)
    except DamagedEntry:  # as it is when the name is new
        return
    if sources and {path.resolve() for path in holders} == {path.resolve() for path in sources}:
        return
    with suppress(DamagedEntry):
        if current_dataset(cache, full_name).manifest.content == content:
            return
    holder = ", ".join(map(str, holders)) or "other data that was given in Python"
    options = "--name, or pass --replace" if sources else "name=, or pass replace=True"
    raise InputError(
        f"The name {bare_name(full_name)!r} already stands for {holder}. "
        f"Choose another with {options}."
    )


def store_labels(
    cache: Cache,
    full_name: str,
    manifest: LabelsManifest,
    rows: Rows,
    documents: Sequence[Candidates] = (),
) -> Dataset:
    """Store the labels that go with inputs that are in the cache. `publish` comes next."""
    with draft_folder(cache.root) as scratch:
        write_rows(scratch / ROWS, rows)
        if documents:
            write_documents(scratch / DOCUMENTS, documents)
        files = sorted(scratch.iterdir())

        def fill(draft: Draft) -> LabelsManifest:
            for file in files:
                file.replace(draft.folder / file.name)
            return manifest

        key = key_of(msgspec.to_builtins(manifest), digest_of(files))
        entry, _ = cache.find_or_build(full_name, f"labels-{key}", fill)
    return dataset_of(cache, entry)


def publish(dataset: Dataset, sources: Sequence[Path]) -> None:
    """Let the data set's name stand for it, and give its matrices its labels."""
    cache = dataset.cache
    cache.set_current(dataset.full_name, dataset.entry.path.name, dataset.manifest.inputs, sources)
    against = f"-against-{bare_name(dataset.full_name)}-"
    for path in cache.entry_paths():
        if path.parent.name != dataset.full_name and against not in path.name:
            continue
        with suppress(DamagedEntry):
            manifest = read_manifest(path)
            if isinstance(manifest, GramManifest):
                for file, address in sides_of(manifest).items():
                    if address == dataset.address:
                        update_side(path / file, dataset)


def sides_of(manifest: GramManifest) -> dict[str, str]:
    """Map each file of rows beside a matrix to the address of the inputs that it describes."""
    if manifest.rows == manifest.columns:
        return {ROWS: manifest.rows}
    return {ROWS: manifest.rows, COLUMNS: manifest.columns}


def update_side(file: Path, dataset: Dataset) -> None:
    """Make a matrix's rows.tsv or columns.tsv a copy of the data set's own, if it is not."""
    if not file.is_file() or checksum_of(file) != dataset.manifest.files[ROWS].xxh128:
        original = dataset.entry.verified(ROWS)
        dataset.cache.replace_file(file, lambda draft: shutil.copyfile(original, draft))


def store_table(
    table: Table,
    rows: Rows,
    *,
    name: str,
    source: Path | None,
    layout: Layout,
    classes: Mapping[str, int],
    content: str | None = None,
    skipped: Mapping[str, int] | None = None,
    replace: bool = False,
    cache: Folder = None,
) -> Parsed:
    """Store a table as NAME@table. `source` is None for one that was given in Python.

    `content` is the source's `digest_of` from before it was read, so that a later edit shows.
    """
    store = Cache(cache)
    full_name = f"{check_name(name)}@table"
    sources = [source] if source else []
    values = np.ascontiguousarray(table.values)
    key = key_of(
        table.names, values.shape, values.dtype.str, xxhash.xxh3_128_hexdigest(values.data)
    )
    content = content or (digest_of(sources) if sources else key)
    if not replace:
        check_name_is_free(store, full_name, sources, content)

    def fill(draft: Draft) -> TableManifest:
        table.save(draft.folder / TABLE)
        return TableManifest()

    inputs, cached = store.find_or_build(full_name, f"table-{key}", fill)
    totals = Totals(
        documents=len(set(rows.groups)),
        sentences=0,
        pairs=len(rows.ids),
        positives=int((rows.labels > 0).sum()),
        skipped=dict(skipped or {}),
    )
    manifest = LabelsManifest(
        inputs=inputs.path.name,
        origin=TableOrigin(layout, dict(classes)),
        has=["numeric columns"],
        totals=totals,
        content=content,
    )
    dataset = store_labels(store, full_name, manifest, rows)
    publish(dataset, sources)
    return summary(dataset, cached)
