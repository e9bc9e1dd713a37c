"""Judge the cache's entries. An entry is called stale or damaged only on evidence."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pipeline.cache.entry import DamagedEntry, Entry, read_manifest
from pipeline.cache.manifests import DerivedManifest, GramManifest, LabelsManifest
from pipeline.cache.rows import ROWS
from pipeline.cache.store import CURRENT, Cache
from pipeline.data.dataset_kinds import SourceChanged
from pipeline.data.datasets import dataset_of
from pipeline.data.storing import sides_of
from pipeline.kernels import KERNELS
from pipeline.runtime.checksums import checksum_of

State = Literal["ok", "changed", "stale", "damaged", "unfinished"]


@dataclass(frozen=True)
class Stored:
    """One entry of the cache.

    Attributes
    ----------
    name, entry : str
        The data set's full name, and the entry's name within its folder.
    kernel : str or None
        The spec of the kernel that made it, if one did.
    bytes : int
        Its size.
    state : {"ok", "changed", "stale", "damaged", "unfinished"}
        "changed" labels come from a file that has been edited since. A "stale" entry belongs to
        a parse, labels or a kernel revision that has been replaced.
    path : Path
        Its folder.
    fault : str or None
        What is damaged or has changed.

    Examples
    --------
    >>> total = sum(stored.bytes for stored in pipeline.list_cache())
    """

    name: str
    entry: str
    kernel: str | None
    bytes: int
    state: State
    path: Path
    fault: str | None = None


def size_of(folder: Path) -> int:
    size = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):  # a live run's draft changes as it is listed
            size += path.stat().st_size if path.is_file() else 0
    return size


def inspect_entry(cache: Cache, path: Path, thorough: bool) -> Stored:
    """Judge an entry. If `thorough`, read its every byte, and its sources'."""
    spec = fault = None
    state: State
    try:
        entry = Entry.open(path)
        if isinstance(entry.manifest, GramManifest | DerivedManifest):
            spec = entry.manifest.spec
        state = "stale" if is_stale(cache, entry) else "ok"
        if thorough:
            entry.verify()
            verify_sides(cache, entry)
            if isinstance(entry.manifest, LabelsManifest) and is_current(cache, entry.address):
                dataset_of(cache, entry).check_sources()
    except DamagedEntry as error:
        state, fault = "damaged", error.fault
    except SourceChanged as error:
        state, fault = "changed", str(error)
    return Stored(path.parent.name, path.name, spec, size_of(path), state, path, fault)


def inspect_pointer(cache: Cache, dataset: str) -> Stored | None:
    """Report a data set's current.json if it is damaged."""
    path = cache.root / dataset / CURRENT
    try:
        cache.current(dataset)
    except DamagedEntry as error:
        if path.exists():
            return Stored(dataset, CURRENT, None, path.stat().st_size, "damaged", path, error.fault)
    return None


def current_entries(cache: Cache, dataset: str) -> set[str] | None:
    """Name the entries that a data set stands for, or give None if nothing says."""
    try:
        return cache.current(dataset).entries
    except DamagedEntry:
        return None


def is_current(cache: Cache, address: str) -> bool:
    dataset, _, name = address.partition("/")
    return name in (current_entries(cache, dataset) or ())


def is_replaced(cache: Cache, address: str) -> bool:
    """Tell whether an entry has gone, or its data set's name now stands for another."""
    dataset, _, name = address.partition("/")
    current = current_entries(cache, dataset)
    return not (cache.root / address).exists() or (current is not None and name not in current)


def is_stale(cache: Cache, entry: Entry) -> bool:
    manifest = entry.manifest
    if isinstance(manifest, GramManifest):
        inputs = [manifest.rows, manifest.columns]
    elif isinstance(manifest, DerivedManifest):
        inputs = manifest.inputs
    else:
        return is_replaced(cache, entry.address)
    kernel = KERNELS.get(str(manifest.kernel.get("name")))
    revision = manifest.kernel.get("revision")
    if kernel and isinstance(revision, int) and revision < kernel.revision:
        return True
    return any(is_replaced(cache, address) for address in inputs)


def verify_sides(cache: Cache, entry: Entry) -> None:
    """Check that a matrix's rows.tsv and columns.tsv are copies of their data sets' labels."""
    if not isinstance(entry.manifest, GramManifest):
        return
    for name, address in sides_of(entry.manifest).items():
        file = entry.path / name
        checksums = rows_checksums(cache, address)
        if checksums and not (file.is_file() and checksum_of(file) in checksums):
            raise DamagedEntry(file, "does not match its checksum")


def rows_checksums(cache: Cache, address: str) -> set[str]:
    """Collect the checksums of the rows.tsv of every set of labels for these inputs."""
    dataset, _, inputs = address.partition("/")
    checksums = set()
    for path in cache.entry_paths(dataset):
        with suppress(DamagedEntry):
            manifest = read_manifest(path)
            if isinstance(manifest, LabelsManifest) and manifest.inputs == inputs:
                checksums.add(manifest.files[ROWS].xxh128)
    return checksums
