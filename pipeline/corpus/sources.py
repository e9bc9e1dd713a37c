"""From what a user names to files on disk."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pipeline.corpus.download import PUBLISHED, fetch
from pipeline.errors import InputError
from pipeline.runtime.checksums import digest_of

CORPORA = Path("corpora")
SAMPLE = Path(__file__).with_name("sample.xml")
ENDINGS = re.compile(r"(\.(xml|bioc|jsonl?|pubtator|txt))+(\.gz)?$", re.IGNORECASE)
NOT_CORPORA = (".", "readme", "licen", "copying", "__macosx")


class Source(NamedTuple):
    """A corpus's name, and the files and folders that make it up."""

    name: str
    paths: list[Path]

    def files(self) -> list[Path]:
        return [file for path in self.paths for file in files_in(path)]

    def digest(self) -> str:
        return digest_of(self.files())


def entries_of(folder: Path) -> list[Path]:
    entries = (path for path in folder.iterdir() if not path.name.lower().startswith(NOT_CORPORA))
    return sorted(path for path in entries if path.is_dir() or ENDINGS.search(path.name))


def files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if "@" in path.name and (path / "current.json").exists():  # a cache inside the corpus's folder
        return []
    return [file for entry in entries_of(path) for file in files_in(entry)]


def default_name(path: Path) -> str:
    stem = ENDINGS.sub("", path.absolute().name or path.resolve().name)
    return stem.lower().removesuffix(".gz").removesuffix("-learning-format")


def locate(source: str | Path) -> Path:
    path = Path(source).expanduser()
    if str(source).lower() in PUBLISHED and not path.exists():
        return fetch(str(source).lower(), CORPORA)
    if not path.exists():
        raise InputError(
            f"{path} does not exist. Give a file, a folder or one of: {', '.join(PUBLISHED)}."
        )
    if path.is_dir() and not files_in(path):
        raise InputError(f"{path} holds no .xml, .json or .txt file. Put the corpus there.")
    if not path.is_dir() and not path.is_file():
        raise InputError(f"{path} is not a regular file. It is read twice: save it to disk first.")
    return path


def find_sources(sources: Sequence[str | Path], name: str | None = None) -> list[Source]:
    """With no sources: each corpus in ./corpora, or else the packaged sample."""
    paths = [locate(source) for source in sources]
    if not paths and CORPORA.is_dir():
        paths = [path for path in entries_of(CORPORA) if files_in(path)]
    paths = paths or [SAMPLE]
    if name is not None:
        return [Source(name, paths)]
    return [Source(default_name(path), [path]) for path in paths]
