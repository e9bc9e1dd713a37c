"""A finished cache entry: a folder of files, and the manifest that vouches for them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec
import xxhash

from pipeline.cache.format1 import upgrade_manifest
from pipeline.cache.manifests import FORMAT, AnyManifest, Description, FileRecord
from pipeline.errors import InputError
from pipeline.runtime.checksums import checksum_of

MANIFEST = "manifest.json"
ENTRY_PATTERN = "*-" + "[0-9a-f]" * 16


class DamagedEntry(InputError):
    """A file of the cache is not as it was written."""

    def __init__(self, path: Path, problem: str) -> None:
        super().__init__(path, problem)
        self.path = path
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.path} {self.problem}. Run the command that made it again."

    @property
    def fault(self) -> str:
        return f"{self.path.name} {self.problem}"


def key_of(*parts: object) -> str:
    """Make a short name for everything that an entry's values depend on."""
    return xxhash.xxh3_64_hexdigest(json.dumps(parts, sort_keys=True).encode())


def write_json(path: Path, content: Description) -> None:
    path.write_text(json.dumps(content, indent=2) + "\n", "utf-8")


def read_json(path: Path) -> Description:
    """Read a manifest or a pointer, and refuse one in a newer format."""
    try:
        content = json.loads(path.read_bytes())
        is_newer = content["format"] > FORMAT
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        raise DamagedEntry(path, "is missing or unreadable") from None
    if is_newer:
        raise InputError(
            f"{path} is in cache format {content['format']}, and this release reads formats up "
            f"to {FORMAT}. Upgrade ppi-kernels, or choose another folder with --cache."
        )
    return content


def manifest_checksum(content: Description) -> str:
    return key_of({key: content[key] for key in content.keys() - {"format", "checksum"}})


def read_manifest(folder: Path) -> AnyManifest:
    path = folder / MANIFEST
    content = read_json(path)
    if content.get("checksum") != manifest_checksum(content):
        raise DamagedEntry(path, "does not match its checksum")
    try:
        if content["format"] == 1:
            return upgrade_manifest(content, folder.name)
        return msgspec.convert(content, AnyManifest)
    except msgspec.ValidationError as error:
        raise DamagedEntry(path, f"is incomplete ({error})") from None


def write_manifest(
    folder: Path, manifest: AnyManifest, checksums: Mapping[str, str | None]
) -> None:
    """Add the folder's files to the manifest, and write it.

    `checksums` has those that were computed while a file was written, and None for a file that
    the manifest must not vouch for.
    """
    files = {}
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        name = path.relative_to(folder).as_posix()
        checksum = checksums[name] if name in checksums else checksum_of(path)
        if name != MANIFEST and checksum is not None:
            files[name] = FileRecord(path.stat().st_size, checksum)
    content = msgspec.to_builtins(msgspec.structs.replace(manifest, files=files))
    write_json(folder / MANIFEST, {**content, "checksum": manifest_checksum(content)})


@dataclass(frozen=True)
class Entry:
    path: Path
    manifest: AnyManifest

    @classmethod
    def open(cls, path: Path) -> "Entry":
        """Read the manifest and check the files' sizes. `verify` reads their bytes."""
        manifest = read_manifest(path)
        for name, record in manifest.files.items():
            size = (path / name).stat().st_size if (path / name).exists() else 0
            if size != record.size:
                raise DamagedEntry(path / name, f"has {size:,} bytes, not {record.size:,}")
        return cls(path, manifest)

    @property
    def address(self) -> str:
        """Name the entry within its cache, as DATASET/ENTRY."""
        return f"{self.path.parent.name}/{self.path.name}"

    def verify(self) -> None:
        """Compare every file with its checksum."""
        for name in self.manifest.files:
            self.verified(name)

    def verified(self, name: str) -> Path:
        """Return a file's path, after comparing the file with its checksum."""
        path = self.path / name
        if not path.is_file() or checksum_of(path) != self.manifest.files[name].xxh128:
            raise DamagedEntry(path, "does not match its checksum")
        return path
