"""The one check that every verb makes before it writes a user's file."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from pipeline.cache.store import CURRENT, Cache
from pipeline.errors import InputError
from pipeline.runtime.arguments import Folder
from pipeline.runtime.outputs import RecordedPath, check_output, written_by_us


class OutputGuard:
    """Refuses, before any work, an output that would destroy something.

    No output replaces an input, a source of a cached data set, a file of the cache or another
    output. A file that the user did not name, or one in a folder of sources, is replaced only if
    this package wrote it and nobody has changed it. Pass each result, as it is, to `whole_file`.
    """

    def __init__(self, inputs: Iterable[Path], cache: Folder = None) -> None:
        self.cache = Cache(cache)
        self.outputs: set[Path] = set()
        # What each protected file or folder is, for the message.
        self.protected = {
            path: f"a source of the data set {dataset}"
            for dataset, path in self.cache.all_sources()
        }
        for path in inputs:
            self.protected[Path(path).expanduser()] = "an input"

    def file(self, path: str | Path) -> Path:
        """Check a file that the user named."""
        path = self.checked_file(path)
        for source, role in self.protected.items():
            if source.is_dir() and lies_in(path, source):
                if path.is_file() and not written_by_us(path):
                    raise InputError(
                        f"{path} lies in {source}, which is {role}, and would be replaced. "
                        "Choose another name."
                    )
                return RecordedPath(path)
        return path

    def folder(self, path: str | Path) -> Path:
        """Check a folder that the user named. Check each file for it with `inside`."""
        path = check_output(path, folder=True)
        self.check_outside_cache(path)
        return path

    def inside(self, folder: Path, name: str) -> Path:
        """Check a file that this package names, within the user's folder."""
        path = self.checked_file(folder / name)
        if path.is_file() and not written_by_us(path):
            raise InputError(
                f"{path} would be replaced, and this version of ppi-kernels did not write it, or "
                "it has been edited. Move it away, or choose another folder."
            )
        return RecordedPath(path)

    def checked_file(self, given: str | Path) -> Path:
        path = check_output(given)
        if ".." in path.parts and not path.exists():
            path = path.resolve()  # as `whole_file` will, which may lead to a file that does exist
        if path.exists() and not path.is_file():  # a pipe or a terminal holds nothing to lose
            return path
        self.check_outside_cache(path)
        if path.resolve() in self.outputs:
            raise InputError(f"{path} is named for two outputs. Give each its own file.")
        self.outputs.add(path.resolve())
        for source, role in self.protected.items():
            if same_file(path, source):
                raise InputError(f"{path} is {role}, and would be replaced. Choose another name.")
        return path

    def check_outside_cache(self, path: Path) -> None:
        target = path.resolve()
        for folder in (target, *target.parents):
            in_this_cache = folder.is_dir() and same_file(folder.parent, self.cache.root)
            if "@" in folder.name and (in_this_cache or (folder / CURRENT).exists()):
                raise InputError(f"{path} lies in the cache, in {folder}. Choose another place.")


def same_file(first: Path, second: Path) -> bool:
    """Compare two paths through symbolic links, hard links and differences of case."""
    try:
        return first.samefile(second)
    except OSError:
        return False


def lies_in(path: Path, folder: Path) -> bool:
    """Tell whether a path is below a folder, or is a file that a link in the folder leads to."""
    if any(same_file(parent, folder) for parent in path.resolve().parents):
        return True
    return path.is_file() and any(same_file(path, file) for file in files_below(folder))


def files_below(folder: Path) -> Iterator[Path]:
    visited = set()
    for parent, subfolders, names in os.walk(folder, followlinks=True):
        real = os.path.realpath(parent)
        if real in visited:  # links may form a circle
            subfolders.clear()
            continue
        visited.add(real)
        yield from (Path(parent, name) for name in names)
