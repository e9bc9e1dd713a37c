"""`cache list`, `cache verify` and `cache remove`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pipeline.cache.drafts import sweep, unfinished
from pipeline.cache.entry import DamagedEntry, Entry
from pipeline.cache.store import CURRENT, Cache
from pipeline.errors import InputError
from pipeline.kernels import KERNELS, read_kernel
from pipeline.runtime.arguments import Folder, listed
from pipeline.runtime.progress import track

State = Literal["ok", "stale", "damaged", "unfinished"]


@dataclass(frozen=True)
class Stored:
    """A stale entry belongs to a parse or a kernel revision that has since been replaced."""

    name: str
    entry: str
    kernel: str | None
    bytes: int
    state: State
    path: Path
    fault: str | None = None


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def is_current(store: Cache, address: str) -> bool:
    dataset, _, name = address.partition("/")
    return (store.root / dataset / CURRENT).exists() and store.current(dataset)["entry"] == name


def inspect(store: Cache, path: Path, thorough: bool) -> Stored:
    dataset = path.parent.name
    try:
        entry = Entry.open(path)
        if thorough:
            entry.verify()
        facts = entry.manifest
        needed = [facts[side] for side in ("rows", "columns") if side in facts]
        needed = needed or [f"{dataset}/{path.name}"]
        fresh = facts["kind"] == "constants" or all(
            is_current(store, address) for address in needed
        )
    except DamagedEntry as error:
        return Stored(dataset, path.name, None, size_of(path), "damaged", path, error.fault)
    if kernel := KERNELS.get(facts.get("kernel", {}).get("name")):
        fresh &= kernel.revision == facts["kernel"]["revision"]
    return Stored(
        dataset, path.name, facts.get("spec"), size_of(path), "ok" if fresh else "stale", path
    )


def entries(store: Cache, names: str | Sequence[str] | None) -> Iterator[Path]:
    """A name is a data set's, bare or full, or one entry's, as in aimed@builtin/sl-0123."""
    everything = sorted(
        path for path in store.root.glob("*@*/*-" + "[0-9a-f]" * 16) if path.is_dir()
    )
    for name in listed(names):
        dataset, _, entry = name.partition("/")
        folder = store.root / store.resolve(dataset)
        found = [path for path in everything if path.parent == folder and entry in ("", path.name)]
        if not found:
            raise InputError(f"{store.root} has no entry {name!r}. `cache list` shows them all.")
        yield from found
    if not listed(names):
        yield from everything


def list_cache(names: str | Sequence[str] | None = None, *, cache: Folder = None) -> list[Stored]:
    """The entries of the named data sets, or all entries and all unfinished work."""
    store = Cache(cache)
    found = [inspect(store, path, thorough=False) for path in entries(store, names)]
    drafts = [] if listed(names) else filter(Path.exists, unfinished(store.root))
    return found + [Stored("", d.name, None, size_of(d), "unfinished", d) for d in drafts]


def verify_cache(names: str | Sequence[str] | None = None, *, cache: Folder = None) -> list[Stored]:
    """As `list_cache`, but every byte is read and compared with its checksum."""
    store = Cache(cache)
    paths = list(entries(store, names))
    return [inspect(store, path, thorough=True) for path in track(paths, "Verifying", len(paths))]


def remove_from_cache(
    names: str | Sequence[str] | None = None,
    *,
    kernels: str | Sequence[str] | None = None,
    stale: bool = False,
    cache: Folder = None,
) -> list[Stored]:
    """Remove data sets or entries; or of them, only these kernels' or the unusable ones."""
    store, specs = Cache(cache), {str(read_kernel(spec)) for spec in listed(kernels)}
    if not (listed(names) or specs or stale):
        raise InputError("Say what to remove: a name from `cache list`, --kernel SPEC or --stale.")
    chosen = [
        stored
        for stored in dict.fromkeys(list_cache(names, cache=cache))
        if (not specs or stored.kernel in specs) and (not stale or stored.state != "ok")
    ]
    swept = sweep(store.root, 0) if any(one.state == "unfinished" for one in chosen) else []
    removed = [one for one in chosen if one.state != "unfinished" or one.path in swept]
    for stored in (one for one in removed if one.state != "unfinished"):
        if stored.state != "damaged" and is_current(store, f"{stored.name}/{stored.entry}"):
            (stored.path.parent / CURRENT).unlink()
        store.remove(stored.path)
        if {path.name for path in stored.path.parent.iterdir()} <= {CURRENT}:
            store.remove(stored.path.parent)
    return removed
