"""From what a user names to files on disk."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from pipeline.corpus.download import PUBLISHED, fetch
from pipeline.corpus.standoff_files import annotation_files, text_file
from pipeline.errors import InputError
from pipeline.runtime.checksums import digest_of

CORPORA = Path("corpora")
SAMPLE = Path(__file__).with_name("sample.xml")
ENDINGS = re.compile(r"(\.(n?xml|bioc(json|xml)?|jsonl?|pubtator|txt))+(\.gz)?$", re.IGNORECASE)
HIDDEN = (".", "__MACOSX")
SHOWN_CHARACTERS = 300  # of a path in a message


class Source(NamedTuple):
    """A corpus's name, and the files and folders that make it up."""

    name: str
    paths: list[Path]

    def files(self) -> list[Path]:
        return [file for path in self.paths for file in files_in(path)]

    def digest(self) -> str:
        return digest_of(self.files())


class SourceFile(NamedTuple):
    """A file that can be read alone. Standoff annotations go with their text."""

    path: Path
    in_folder: bool  # whether it was found in a folder, rather than named by the user


def entries_of(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith(HIDDEN))


def is_cache_entry(folder: Path) -> bool:
    """Tell a cached data set, which lies in the corpus's folder if the cache does."""
    return "@" in folder.name and (
        (folder / "current.json").exists() or any(folder.glob("*/manifest.json"))
    )


def files_under(folder: Path, above: frozenset[Path] = frozenset()) -> list[Path]:
    """List a folder's files in order. `above` holds the folders to which a link may lead back."""
    if folder.resolve() in above or is_cache_entry(folder):
        return []
    files = []
    for entry in entries_of(folder):
        if entry.is_file():
            files.append(entry)
        elif entry.is_dir():
            files += files_under(entry, above | {folder.resolve()})
    return files


def files_in(path: Path) -> list[Path]:
    """List every file that reading this path may open."""
    if path.is_dir():
        return files_under(path)
    text = text_file(path)
    return [text, *annotation_files(text)]


def source_files(paths: Iterable[Path]) -> list[SourceFile]:
    """List the files that can each be read alone, in reading order."""
    found = []
    for path in paths:
        if path.is_dir():
            found += [
                SourceFile(file, True) for file in files_under(path) if text_file(file) == file
            ]
        else:
            found.append(SourceFile(text_file(path), False))
    return list(dict.fromkeys(found))


def default_name(path: Path) -> str:
    stem = ENDINGS.sub("", path.absolute().name or path.resolve().name)
    return stem.lower().removesuffix(".gz").removesuffix("-learning-format")


def locate(source: str | Path) -> Path:
    """Find a file or folder, or fetch a published corpus by its name."""
    path = Path(source).expanduser()
    if str(source).lower() in PUBLISHED and not path.exists():
        return fetch(str(source).lower(), CORPORA)
    if not os.path.exists(path):  # `Path.exists` raises on a name that is too long, as a text is
        raise InputError(
            f"{str(path)[:SHOWN_CHARACTERS]} does not exist. Give a file, a folder or one of: "
            f"{', '.join(PUBLISHED)}. In Python, give a text as a pipeline.Document."
        )
    if path.is_dir() and not files_in(path):
        raise InputError(f"{path} holds no file. Put the corpus there.")
    if not path.is_dir() and not path.is_file():
        raise InputError(f"{path} is not a regular file. It is read twice: save it to disk first.")
    return path


def is_corpus(path: Path) -> bool:
    """Tell whether an entry of ./corpora has anything to read, unlike its README."""
    from pipeline.corpus import formats  # verbs that only check a digest need no readers

    if not (path.is_dir() or path.is_file()) or text_file(path) != path:
        return False
    return any(formats.is_known(file.path) for file in source_files([path]))


def find_sources(sources: Sequence[str | Path], name: str | None = None) -> list[Source]:
    """Locate the sources. With none, take each corpus in ./corpora, or else the packaged sample."""
    paths = [locate(source) for source in sources]
    if not paths and CORPORA.is_dir():
        paths = list(filter(is_corpus, entries_of(CORPORA)))
    paths = paths or [SAMPLE]
    if name is not None:
        return [Source(name, paths)]
    return [Source(default_name(path), [path]) for path in paths]
