"""Checksums of files, for cache keys and for finding damage. They do not stop forgery."""

from collections.abc import Iterable
from pathlib import Path

import xxhash

BLOCK_BYTES = 2**18  # stays in the processor's cache between reading and hashing


def hasher_of(path: Path) -> xxhash.xxh3_128:
    """Return a hasher that has read the file, and can take more."""
    hasher = xxhash.xxh3_128()
    with path.open("rb", buffering=0) as file:
        while block := file.read(BLOCK_BYTES):
            hasher.update(block)
    return hasher


def checksum_of(path: Path) -> str:
    """Hash one file, as `xxhsum -H2` does."""
    return hasher_of(path).hexdigest()


def digest_of(paths: Iterable[Path]) -> str:
    """Hash the contents of several files, in this order."""
    return xxhash.xxh3_128_hexdigest(b"".join(hasher_of(path).digest() for path in paths))


def folder_digest(folder: Path) -> str:
    """Hash every file in a folder and below it, apart from Python's compiled ones."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return digest_of(sorted(files))
