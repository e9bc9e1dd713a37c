"""What kernels and learners keep in the cache besides matrices."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pipeline.arrays import Array, Floats, Json
from pipeline.cache.entry import DamagedEntry, Entry, key_of
from pipeline.cache.manifests import DerivedManifest
from pipeline.cache.store import Cache, Draft, safe_name
from pipeline.data.datasets import Dataset
from pipeline.kernels.kernel import Kernel


def stored_folder(
    cache: Cache, folder: str, name: str, manifest: DerivedManifest, write: Callable[[Path], None]
) -> Path:
    """Return a verified entry's folder, after calling `write` if it is missing or damaged."""

    def fill(draft: Draft) -> DerivedManifest:
        shutil.rmtree(draft.folder)  # `write` cannot resume, so half of its work is worth nothing
        draft.folder.mkdir()
        try:
            write(draft.folder)
        except BaseException:
            shutil.rmtree(draft.folder)
            raise
        return manifest

    entry, _ = cache.find_or_build(folder, name, fill)
    return entry.path


def derived_entry(
    datasets: Sequence[Dataset],
    kind: str,
    kernel: Kernel,
    settings: Mapping[str, Json],
    write: Callable[[Path], None],
) -> Path:
    """Return a verified folder of files that depend on a bound kernel and these data sets' inputs.

    `write` fills an empty folder when the cache lacks it. What it writes must not depend on
    labels, and whatever else it depends on must be in `settings`.
    """
    addresses = [dataset.address for dataset in datasets]
    key = key_of(kind, kernel.identity, kernel.key_parameters, addresses, dict(settings))
    manifest = DerivedManifest(
        spec=str(kernel), kernel=dict(kernel.identity), inputs=addresses, settings=dict(settings)
    )
    first = datasets[0]
    return stored_folder(first.cache, first.full_name, f"{safe_name(kind)}-{key}", manifest, write)


def stored_vectors(kernel: Kernel, dataset: Dataset, compute: Callable[[], Floats]) -> Floats:
    """Map the vectors of a kernel that keeps them, with a row for each pair."""
    identity = dict(kernel.vectors_identity)
    key = key_of({"kind": "vectors", **identity, "rows": dataset.address})
    manifest = DerivedManifest(
        spec=str(identity.get("spec", kernel)),
        kernel=dict(kernel.identity),
        inputs=[dataset.address],
        settings={},
    )
    folder = stored_folder(
        dataset.cache,
        dataset.full_name,
        f"vectors-{key}",
        manifest,
        lambda folder: np.save(folder / "vectors.npy", compute(), allow_pickle=False),
    )
    return np.load(folder / "vectors.npy", mmap_mode="r")


@dataclass(frozen=True)
class KernelArrays:
    """A kernel's `ArrayStore`: arrays that belong to no data set, in KERNEL@constants."""

    cache: Cache
    kernel: Kernel
    format1: bool  # whether the kernel is for a data set of cache format 1

    @property
    def folder(self) -> str:
        return f"{safe_name(self.kernel.name)}@constants"

    def array(self, kind: str, identity: Mapping[str, Json], compute: Callable[[], Array]) -> Array:
        file = f"{kind}.npy"
        if self.format1 and (path := self.format1_array(file, identity)):
            return np.load(path)
        manifest = DerivedManifest(
            spec=str(identity.get("spec", self.kernel)),
            kernel={"name": self.kernel.name, "revision": self.kernel.revision},
            inputs=[],
            settings=dict(identity),
        )
        folder = stored_folder(
            self.cache,
            self.folder,
            f"{kind}-{key_of({'kind': kind, **identity})}",
            manifest,
            lambda folder: np.save(folder / file, compute(), allow_pickle=False),
        )
        return np.load(folder / file)

    def format1_array(self, file: str, identity: Mapping[str, Json]) -> Path | None:
        """Find the constants of format 1's matrices, whichever parser and sample made them."""
        for path in self.cache.entry_paths(self.folder):
            with suppress(DamagedEntry):
                entry = Entry.open(path)
                old = entry.manifest
                if isinstance(old, DerivedManifest) and old.format == 1 and file in old.files:
                    stored = {"spec": old.spec, "kernel": old.kernel, **old.settings}
                    if all(identity.get(key) == value for key, value in stored.items()):
                        return entry.verified(file)
        return None
