"""The cache folder: one subfolder a data set, and in it one subfolder an entry."""

import os
import re
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from pipeline.cache.drafts import RESUME, draft_folder, sweep, sync
from pipeline.cache.entry import (
    ENTRY_PATTERN,
    DamagedEntry,
    Entry,
    key_of,
    read_json,
    write_json,
    write_manifest,
)
from pipeline.cache.format1 import moved_source
from pipeline.cache.manifests import AnyManifest, DerivedManifest, GramManifest, Pointer
from pipeline.errors import InputError, warn
from pipeline.runtime.arguments import Folder

CURRENT = "current.json"
UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\@:*?"<>|\ud800-\udfff]|^[-. ]|[. ]$')
NAME_BYTES = 100


def safe_name(name: str) -> str:
    """Make a name that stays one folder inside the cache, on every system."""
    shortened = UNSAFE.sub("_", name).encode()[:NAME_BYTES].decode(errors="ignore")
    return UNSAFE.sub("_", shortened) or "_"  # again, as it may now end in a dot or a space


def check_name(name: str) -> str:
    if name != safe_name(name):
        raise InputError(
            f"{name!r} cannot name a folder in the cache. Use at most {NAME_BYTES} letters, digits "
            f"and dashes, as in --name {safe_name(name)!r}."
        )
    return name


def bare_name(full_name: str) -> str:
    """Return "aimed" for "aimed@builtin"."""
    return full_name.partition("@")[0]


def matching(name: str, full_names: Sequence[str]) -> list[str]:
    """List the data sets that a full or a bare name stands for. Case matters only in a tie."""
    if not isinstance(name, str):
        kind = type(name).__name__
        raise InputError(f'A data set goes by its name, such as "aimed". Give that, not a {kind}.')
    exact = [full for full in full_names if name in (full, bare_name(full))]
    return exact or [
        full for full in full_names if name.lower() in (full.lower(), bare_name(full).lower())
    ]


@dataclass
class Draft:
    """The folder that an entry is built in."""

    folder: Path
    # Checksums that are already known, and None for a file that the manifest must leave out.
    checksums: dict[str, str | None] = field(default_factory=dict)


class Cache:
    """A cache folder. Nothing is created until something is stored."""

    def __init__(self, root: Folder = None) -> None:
        chosen = root or os.environ.get("PIPELINE_CACHE") or "cache"
        self.root = Path(chosen).expanduser().absolute()
        if self.root.exists() and not self.root.is_dir():
            raise InputError(f"{self.root} is a file. Give --cache a folder.")

    def datasets(self) -> list[str]:
        """List the data sets' full names, such as aimed@builtin."""
        return sorted(path.parent.name for path in self.root.glob(f"*@*/{CURRENT}"))

    def entry_paths(self, dataset: str | None = None) -> list[Path]:
        """List the entries' folders, of one data set or of all."""
        if dataset is None:
            return sorted(filter(Path.is_dir, self.root.glob(f"*@*/{ENTRY_PATTERN}")))
        return sorted(filter(Path.is_dir, (self.root / dataset).glob(ENTRY_PATTERN)))

    def resolve(self, name: str, among: Sequence[str] | None = None) -> str:
        """Return the one full name that a name stands for."""
        known = self.datasets() if among is None else among
        found = matching(name, known)
        if len(found) > 1:
            raise InputError(f"{name!r} has several parses. Choose from: {', '.join(found)}.")
        if not found:
            held = ", ".join(known) or "nothing"
            raise InputError(
                f"{name!r} is not in {self.root}, which holds {held}. Run `parse` on it."
            )
        return found[0]

    def short_name(self, dataset: str) -> str:
        """Return the bare name if it stands for this data set alone, and else the full name."""
        bare = bare_name(dataset)
        return bare if matching(bare, self.datasets()) == [dataset] else dataset

    def current(self, dataset: str) -> Pointer:
        """Read which entries the data set's name stands for now."""
        path = self.root / dataset / CURRENT
        try:
            pointer = msgspec.convert(read_json(path), Pointer)
        except msgspec.ValidationError:
            raise DamagedEntry(path, "is incomplete") from None
        if pointer.format > 1 and not pointer.inputs:
            raise DamagedEntry(path, "is incomplete")
        for name in pointer.entries:
            if Path(name).name != name or not (self.root / dataset / name).is_dir():
                raise DamagedEntry(path, f"names the entry {name!r}, which is not there")
        return pointer

    def set_current(self, dataset: str, labels: str, inputs: str, sources: Sequence[Path]) -> None:
        pointer = Pointer(
            entry=labels,
            inputs=inputs,
            sources=[str(path.absolute()) for path in sources],
            relative_sources=[self.relative_path(path) for path in sources],
        )
        with suppress(DamagedEntry):
            if self.current(dataset) == pointer:
                return
        content = msgspec.to_builtins(pointer)
        self.replace_file(self.root / dataset / CURRENT, lambda path: write_json(path, content))

    def relative_path(self, path: Path) -> str:
        try:
            return os.path.relpath(path, self.root)
        except ValueError:  # on another drive of Windows
            return str(path.absolute())

    def sources(self, dataset: str) -> list[Path]:
        """Locate a data set's sources, preferring any that were moved or copied with the cache."""
        pointer = self.current(dataset)
        if pointer.format == 1:
            return [moved_source(Path(path), self.root / dataset) for path in pointer.sources]
        located = [Path(path) for path in pointer.sources]
        for index, relative in enumerate(pointer.relative_sources[: len(located)]):
            nearby = Path(os.path.normpath(self.root / relative))
            if nearby.exists():
                located[index] = nearby
        return located

    def all_sources(self) -> list[tuple[str, Path]]:
        """List each data set's name with each of its source files and folders."""
        found = []
        for dataset in self.datasets():
            with suppress(InputError, OSError):
                found += [(dataset, path) for path in self.sources(dataset)]
        return found

    def find(self, dataset: str, name: str) -> Entry | None:
        """Return the entry if it is there and every byte matches its checksum."""
        sweep(self.root)
        with suppress(DamagedEntry):
            self.current(dataset)  # refuses a newer format before anything is written
        with suppress(DamagedEntry):
            entry = Entry.open(self.root / dataset / name)
            entry.verify()
            return entry
        return None

    def find_or_build(
        self, dataset: str, name: str, fill: Callable[[Draft], AnyManifest]
    ) -> tuple[Entry, bool]:
        """Return a verified entry, and whether it was there already.

        `fill` writes the files and returns the manifest. The entry appears whole or not at all.
        """
        if entry := self.find(dataset, name):
            return entry, True
        path = self.root / dataset / name
        with draft_folder(self.root, f"{name}-{key_of(dataset)[:6]}") as folder:
            if entry := self.find(dataset, name):  # another process has made it while we waited
                return entry, False
            if path.exists():
                warn(f"{path} was damaged, and is being made again.")
                self.remove(path)
            draft = Draft(folder)
            manifest = fill(draft)
            shutil.rmtree(folder / RESUME, ignore_errors=True)
            write_manifest(folder, manifest, draft.checksums)
            # What a kernel makes is large, and is made again unasked if a power cut damages it.
            if not isinstance(manifest, GramManifest | DerivedManifest):
                for file in folder.iterdir():
                    sync(file)
            path.parent.mkdir(exist_ok=True)
            folder.rename(path)
        return Entry.open(path), False

    def replace_file(self, path: Path, write: Callable[[Path], object]) -> None:
        """Replace one file by a rename, so that no reader meets half of it."""
        with draft_folder(self.root) as scratch:
            write(scratch / path.name)
            sync(scratch / path.name)
            (scratch / path.name).replace(path)

    def remove(self, path: Path) -> None:
        """Delete a folder, after moving it out of readers' sight."""
        with draft_folder(self.root) as scratch:
            path.rename(scratch / path.name)
