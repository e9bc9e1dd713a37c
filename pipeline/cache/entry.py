"""A finished cache entry: a folder of files, and the manifest that vouches for them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import xxhash

from pipeline.errors import InputError
from pipeline.runtime.checksums import hasher_of

FORMAT = 1
MANIFEST = "manifest.json"


class DamagedEntry(InputError):
    """Takes a path, and what is wrong with it."""

    def __str__(self) -> str:
        return f"{self.args[0]} {self.args[1]}. Run the command that made it again."

    @property
    def fault(self) -> str:
        return f"{self.args[0].name} {self.args[1]}"


def key_of(*parts: Any) -> str:
    """A short name for everything that an entry's values depend on."""
    return xxhash.xxh3_64_hexdigest(json.dumps(parts, sort_keys=True).encode())


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    path.write_text(json.dumps({"format": FORMAT, **content}, indent=2) + "\n", "utf-8")


def read_json(path: Path, *required: str) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
        newer = content["format"] > FORMAT
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        raise DamagedEntry(path, "is missing or unreadable") from None
    if newer:
        raise InputError(
            f"{path} is in cache format {content['format']}, and this release reads format "
            f"{FORMAT}. Upgrade ppi-kernels, or choose another folder with --cache."
        )
    if not content.keys() >= set(required):
        raise DamagedEntry(path, "is incomplete")
    return content


@dataclass(frozen=True)
class Entry:
    path: Path
    manifest: dict[str, Any]

    @classmethod
    def open(cls, path: Path) -> "Entry":
        """Sizes are checked here. Reading every byte is left to `verify`."""
        manifest = read_json(path / MANIFEST, "files", "checksum")
        if manifest["checksum"] != manifest_checksum(manifest):
            raise DamagedEntry(path / MANIFEST, "does not match its checksum")
        for name, facts in manifest["files"].items():
            size = (path / name).stat().st_size if (path / name).exists() else 0
            if size != facts["bytes"]:
                raise DamagedEntry(path / name, f"has {size:,} bytes, not {facts['bytes']:,}")
        return cls(path, manifest)

    def verify(self) -> None:
        for name in self.manifest["files"]:
            self.verified(name)

    def verified(self, name: str) -> Path:
        path = self.path / name
        if hasher_of(path).hexdigest() != self.manifest["files"][name]["xxh128"]:
            raise DamagedEntry(path, "does not match its checksum")
        return path


def manifest_checksum(manifest: Mapping[str, Any]) -> str:
    return key_of({key: manifest[key] for key in manifest.keys() - {"format", "checksum"}})


def write_manifest(folder: Path, facts: Mapping[str, Any], known: Mapping[str, str]) -> None:
    """`known` holds the checksums of files that were hashed as they were written."""
    files = {
        path.name: {
            "bytes": path.stat().st_size,
            "xxh128": known.get(path.name) or hasher_of(path).hexdigest(),
        }
        for path in sorted(folder.iterdir())
        if path.name != MANIFEST
    }
    manifest = {**facts, "files": files}
    write_json(folder / MANIFEST, {**manifest, "checksum": manifest_checksum(manifest)})
