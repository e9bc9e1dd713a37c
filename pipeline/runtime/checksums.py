"""Checksums of files, for cache keys and for finding damage. They do not stop forgery."""

from collections.abc import Iterable
from pathlib import Path

import xxhash


def hasher_of(path: Path) -> xxhash.xxh3_128:
    hasher = xxhash.xxh3_128()
    with path.open("rb") as file:
        while block := file.read(2**20):
            hasher.update(block)
    return hasher


def digest_of(paths: Iterable[Path]) -> str:
    """Of these files' contents, in this order."""
    return xxhash.xxh3_128_hexdigest(b"".join(hasher_of(path).digest() for path in paths))


def folder_digest(folder: Path) -> str:
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return digest_of(sorted(files))
