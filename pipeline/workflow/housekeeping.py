"""`cache list`, `cache verify` and `cache remove`."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.cache.drafts import sweep, unfinished
from pipeline.cache.store import CURRENT, Cache
from pipeline.data.inspection import Stored as Stored
from pipeline.data.inspection import inspect_entry, inspect_pointer, is_current, size_of
from pipeline.errors import InputError
from pipeline.kernels import KernelLike, read_kernel
from pipeline.runtime.arguments import Folder, listed
from pipeline.runtime.progress import track
from pipeline.runtime.records import Records

UNUSABLE = ("stale", "damaged", "unfinished")


def list_cache(
    names: str | Sequence[str] | None = None, *, cache: Folder = None
) -> Records[Stored]:
    """List the cache's entries, with their sizes and states.

    Parameters
    ----------
    names : str or list of str, optional
        Data sets, or single entries as "DATASET/ENTRY". By default all, and all unfinished work.
    cache : str or Path, optional
        The cache folder. By default $PIPELINE_CACHE, or else ./cache.

    Returns
    -------
    list of Stored

    Examples
    --------
    >>> pipeline.list_cache("sample").to_frame()
    """
    store = Cache(cache)
    found = inspect_all(store, listed(names), thorough=False)
    if not listed(names):
        for draft in filter(Path.exists, unfinished(store.root)):
            found.append(Stored("", draft.name, None, size_of(draft), "unfinished", draft))
    return found


def verify_cache(
    names: str | Sequence[str] | None = None, *, cache: Folder = None
) -> Records[Stored]:
    """Compare every byte of the cache's entries, and of their source files, with its checksum.

    Parameters
    ----------
    names : str or list of str, optional
        Data sets, or single entries as "DATASET/ENTRY". By default all.
    cache : str or Path, optional
        The cache folder. By default $PIPELINE_CACHE, or else ./cache.

    Returns
    -------
    list of Stored

    Examples
    --------
    >>> damaged = [stored for stored in pipeline.verify_cache() if stored.state == "damaged"]
    """
    return inspect_all(Cache(cache), listed(names), thorough=True)


def remove_from_cache(
    names: str | Sequence[str] | None = None,
    *,
    kernels: KernelLike | Sequence[KernelLike] | None = None,
    stale: bool = False,
    cache: Folder = None,
) -> Records[Stored]:
    """Delete entries from the cache. An entry must meet every condition that is given.

    Parameters
    ----------
    names : str or list of str, optional
        Data sets, or single entries as "DATASET/ENTRY".
    kernels : str, Kernel, function or a list of them, optional
        Only what these kernels made.
    stale : bool
        Only what is stale, damaged or unfinished. This reads every byte, to find damage.
    cache : str or Path, optional
        The cache folder. By default $PIPELINE_CACHE, or else ./cache.

    Returns
    -------
    list of Stored
        What was deleted.

    Examples
    --------
    >>> pipeline.remove_from_cache("sample", kernels="pt")
    """
    store = Cache(cache)
    given: list[KernelLike] = listed(kernels)
    specs = {str(read_kernel(kernel)) for kernel in given}
    if not (listed(names) or specs or stale):
        raise InputError("Say what to remove: a name from `cache list`, --kernel SPEC or --stale.")
    removed: Records[Stored] = Records()
    for stored in inspect_all(store, listed(names), thorough=stale):
        # A damaged current.json is the only trace of a data set, and `parse` mends it.
        is_unusable = stored.state in UNUSABLE and stored.entry != CURRENT
        if (not specs or stored.kernel in specs) and (not stale or is_unusable):
            remove_entry(store, stored)
            removed.append(stored)
    if stale and not (listed(names) or specs):
        sizes = {draft: size_of(draft) for draft in unfinished(store.root)}
        for draft in sweep(store.root, keep_seconds=0):
            removed.append(Stored("", draft.name, None, sizes.get(draft, 0), "unfinished", draft))
    return removed


def remove_entry(store: Cache, stored: Stored) -> None:
    """Delete an entry, a name that stands for it, and its data set's folder if that is empty."""
    folder = stored.path.parent
    if stored.entry == CURRENT or is_current(store, f"{stored.name}/{stored.entry}"):
        (folder / CURRENT).unlink(missing_ok=True)
    if stored.entry != CURRENT:
        store.remove(stored.path)
    if not any(folder.iterdir()):
        folder.rmdir()


def inspect_all(store: Cache, names: Sequence[str], thorough: bool) -> Records[Stored]:
    """Judge what the names stand for, or with no names everything."""
    everything = store.entry_paths() + [store.root / name / CURRENT for name in store.datasets()]
    folders = sorted({path.parent.name for path in everything})
    chosen = set() if names else set(everything)
    for name in names:
        dataset, _, entry = name.partition("/")
        folder = store.root / store.resolve(dataset, among=folders)
        named = {path for path in everything if path.parent == folder and entry in ("", path.name)}
        if not named:
            raise InputError(f"{store.root} has no entry {name!r}. `cache list` shows them all.")
        chosen |= named
    found: Records[Stored] = Records()
    for path in track(sorted(chosen), "Checking", len(chosen)):
        if path.name != CURRENT:
            found.append(inspect_entry(store, path, thorough))
        elif damaged := inspect_pointer(store, path.parent.name):
            found.append(damaged)
    return found
