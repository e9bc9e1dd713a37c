"""The one check that every verb makes before it writes a user's file."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from pipeline.cache.store import CURRENT, Cache
from pipeline.corpus.sources import SourceFile, files_in, source_files
from pipeline.errors import InputError
from pipeline.kernels.lookup import code_files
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
        roles = {
            path: f"a source of the data set {dataset}"
            for dataset, path in self.cache.all_sources()
        }
        roles |= {Path(path).expanduser(): "an input" for path in (*inputs, *code_files)}
        # What each protected folder or file is, for the message.
        self.folders = {path: role for path, role in roles.items() if path.is_dir()}
        self.files = {
            identity_of(file): role
            for path, role in roles.items()
            if path.is_file()
            for file in (path, *files_in(path))  # a standoff text comes with its annotations
        }

    def file(self, path: str | Path) -> Path:
        """Check a file that the user named."""
        path = self.checked_file(path)
        for source, role in self.folders.items():
            if lies_in(path, source):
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

    def is_output(self, path: Path) -> bool:
        return path.resolve() in self.outputs

    def without_outputs(self, source: Path) -> Sequence[Path | SourceFile]:
        """Give what to read of a source, so that a rerun does not read its own last results."""
        if not any(output.is_file() for output in self.outputs):
            return [source]
        files = source_files([source])
        inputs = [file for file in files if not self.is_output(file.path)]
        return inputs if 0 < len(inputs) < len(files) else [source]

    def checked_file(self, given: str | Path) -> Path:
        path = check_output(given)
        if ".." in path.parts and not path.exists():
            path = path.resolve()  # as `whole_file` will, which may lead to a file that does exist
        if path.exists() and not path.is_file():  # a pipe or a terminal holds nothing to lose
            return path
        self.check_outside_cache(path)
        if self.is_output(path):
            raise InputError(f"{path} is named for two outputs. Give each its own file.")
        self.outputs.add(path.resolve())
        if path.exists() and (role := self.files.get(identity_of(path))):
            raise InputError(f"{path} is {role}, and would be replaced. Choose another name.")
        return path

    def check_outside_cache(self, path: Path) -> None:
        target = path.resolve()
        for folder in (target, *target.parents):
            in_this_cache = folder.is_dir() and same_file(folder.parent, self.cache.root)
            if "@" in folder.name and (in_this_cache or (folder / CURRENT).exists()):
                raise InputError(f"{path} lies in the cache, in {folder}. Choose another place.")


def identity_of(path: Path) -> tuple[int, int] | None:
    """Identify a file through symbolic links, hard links and differences of case."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def same_file(first: Path, second: Path) -> bool:
    return first.exists() and identity_of(first) == identity_of(second)


def lies_in(path: Path, folder: Path) -> bool:
    """Tell whether a path is below a folder, or is a file that a link in the folder leads to."""
    if any(same_file(parent, folder) for parent in path.resolve().parents):
        return True
    return path.is_file() and any(same_file(path, file) for file in files_in(folder))
