"""The cache folder: one subfolder a data set, and in it one subfolder an entry."""

import os
import re
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pipeline.cache.drafts import RESUME, draft_folder, sweep, sync
from pipeline.cache.entry import DamagedEntry, Entry, key_of, read_json, write_json, write_manifest
from pipeline.errors import InputError, warn

CURRENT = "current.json"
UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\@:*?"<>|\ud800-\udfff]|^[-. ]|[. ]$')
NAME_BYTES = 100


def safe_name(name: str) -> str:
    """A name that stays one folder inside the cache, on every system."""
    return (
        UNSAFE.sub("_", UNSAFE.sub("_", name).encode()[:NAME_BYTES].decode(errors="ignore")) or "_"
    )


def check_name(name: str) -> str:
    if name != safe_name(name):
        raise InputError(
            f"{name!r} cannot name a folder in the cache. Use at most {NAME_BYTES} letters, digits "
            f"and dashes, as in --name {safe_name(name)!r}."
        )
    return name


@dataclass
class Draft:
    """What a builder fills: the folder with files, and the facts for the manifest."""

    folder: Path
    facts: dict[str, Any] = field(default_factory=dict)
    checksums: dict[str, str] = field(default_factory=dict)


class Cache:
    def __init__(self, root: str | Path | None = None) -> None:
        self.root = (
            Path(root or os.environ.get("PIPELINE_CACHE") or "cache").expanduser().absolute()
        )
        if self.root.exists() and not self.root.is_dir():
            raise InputError(f"{self.root} is a file. Give --cache a folder.")

    def datasets(self) -> list[str]:
        return sorted(path.parent.name for path in self.root.glob(f"*@*/{CURRENT}"))

    def matches(self, name: str) -> list[str]:
        """The data sets that a full name, such as aimed@builtin, or a bare one stands for."""
        known = self.datasets()
        exact = [own for own in known if name in (own, own.partition("@")[0])]
        return exact or [
            own for own in known if name.lower() in (own.lower(), own.lower().partition("@")[0])
        ]

    def resolve(self, name: str) -> str:
        found = self.matches(name)
        if len(found) > 1:
            raise InputError(f"{name!r} has several parses. Choose from: {', '.join(found)}.")
        if not found:
            held = ", ".join(self.datasets()) or "nothing"
            raise InputError(
                f"{name!r} is not in {self.root}, which holds {held}. Run `parse` on it."
            )
        return found[0]

    def short_name(self, dataset: str) -> str:
        bare = dataset.partition("@")[0]
        return bare if self.matches(bare) == [dataset] else dataset

    def current(self, dataset: str) -> dict[str, Any]:
        """Which entry the data set's name stands for now, and the files that it came from."""
        return read_json(self.root / dataset / CURRENT, "entry", "sources")

    def all_sources(self) -> list[tuple[str, Path]]:
        """List each data set's name with each of its source files and folders."""
        found = []
        for dataset in self.datasets():
            with suppress(InputError):
                found += [(dataset, Path(path)) for path in self.current(dataset)["sources"]]
        return found

    def set_current(self, dataset: str, pointer: Mapping[str, Any]) -> None:
        with suppress(DamagedEntry):
            if self.current(dataset).items() >= pointer.items():
                return
        with draft_folder(self.root) as scratch:
            write_json(scratch / CURRENT, pointer)
            sync(scratch / CURRENT)
            (scratch / CURRENT).replace(self.root / dataset / CURRENT)

    def find(self, dataset: str, name: str, thorough: bool = False) -> Entry | None:
        """The entry, if it is there and whole."""
        sweep(self.root)
        with suppress(DamagedEntry):
            self.current(dataset)  # refuses a newer format before anything is written
        with suppress(DamagedEntry):
            entry = Entry.open(self.root / dataset / name)
            if thorough:
                entry.verify()
            return entry
        return None

    def build(
        self, dataset: str, name: str, fill: Callable[[Draft], None], thorough: bool = False
    ) -> Entry:
        """Make an entry, unless another process just has. It appears whole or not at all."""
        path = self.root / dataset / name
        with draft_folder(self.root, f"{name}-{key_of(dataset)[:6]}") as folder:
            if found := self.find(dataset, name, thorough):
                return found
            if path.exists():
                warn(f"{path} was damaged, and is being made again.")
                self.remove(path)
            draft = Draft(folder)
            fill(draft)
            shutil.rmtree(folder / RESUME, ignore_errors=True)
            write_manifest(folder, draft.facts, draft.checksums)
            for file in folder.iterdir():
                sync(file)
            path.parent.mkdir(exist_ok=True)
            folder.rename(path)
        return Entry.open(path)

    def remove(self, path: Path) -> None:
        """Move it out of sight first, so that no reader meets half of it."""
        with draft_folder(self.root) as scratch:
            path.rename(scratch / path.name)
