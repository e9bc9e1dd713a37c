"""Open data sets by name, and check that they can be used together."""

from collections.abc import Iterable, Sequence

from pipeline.cache.entry import MANIFEST, DamagedEntry, Entry
from pipeline.cache.manifests import LabelsManifest
from pipeline.cache.manifests import Origin as Origin
from pipeline.cache.manifests import TableOrigin as TableOrigin
from pipeline.cache.manifests import TextOrigin as TextOrigin
from pipeline.cache.store import Cache
from pipeline.data.dataset_kinds import CorpusDataset as CorpusDataset
from pipeline.data.dataset_kinds import Dataset as Dataset
from pipeline.data.dataset_kinds import TableDataset as TableDataset
from pipeline.errors import InputError
from pipeline.kernels.kernel import Kernel
from pipeline.runtime.arguments import Folder, listed


def dataset_of(cache: Cache, entry: Entry) -> Dataset:
    """Wrap an entry of labels in the right kind of data set."""
    manifest = entry.manifest
    if not isinstance(manifest, LabelsManifest):
        raise DamagedEntry(entry.path / MANIFEST, "is not a data set's")
    kind = TableDataset if isinstance(manifest.origin, TableOrigin) else CorpusDataset
    return kind(cache, entry, manifest)


def current_dataset(cache: Cache, full_name: str) -> Dataset:
    """Open what a full name stands for now, without looking at its sources."""
    return dataset_of(cache, Entry.open(cache.root / full_name / cache.current(full_name).entry))


def load(name: str, *, cache: Folder = None) -> Dataset:
    """Open a parsed corpus or a table in the cache.

    Parameters
    ----------
    name : str
        Its name, bare or with its parser: "aimed" or "aimed@builtin".
    cache : str or Path, optional
        The cache folder. By default $PIPELINE_CACHE, or else ./cache.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> labels = pipeline.load("sample").rows.labels
    """
    store = Cache(cache)
    dataset = current_dataset(store, store.resolve(name))
    dataset.check_sources()
    return dataset


def load_all(names: str | Sequence[str] | None, cache: Folder) -> list[Dataset]:
    """Open the named data sets, each once, or with no names all of them."""
    store = Cache(cache)
    full_names = [store.resolve(name) for name in listed(names)] or store.datasets()
    if not full_names:
        raise InputError(f"{store.root} holds no corpus. Run `parse` first.")
    return [load(full_name, cache=cache) for full_name in dict.fromkeys(full_names)]


def check_fit(datasets: Sequence[Dataset], kernels: Iterable[Kernel]) -> None:
    """Refuse data sets that cannot be compared, or that lack what a kernel reads."""
    for other in datasets[1:]:
        check_same_parser(datasets[0], other)
    check_same_classes(datasets)
    for kernel in kernels:
        for dataset in datasets:
            for need in kernel.needs:
                dataset.require(need, f"The kernel {kernel}")


def check_same_parser(first: Dataset, second: Dataset) -> None:
    """Refuse parses in two conventions, between which a kernel would be quietly meaningless."""
    both = f"{first.full_name} and {second.full_name}"
    if type(first) is not type(second):
        raise InputError(f"{both} cannot be compared: one is a table, and the other is text.")
    if first.parser != second.parser:
        details = "; ".join(
            f"{key}: {first.parser.get(key)} and {second.parser.get(key)}"
            for key in {**first.parser, **second.parser}
            if first.parser.get(key) != second.parser.get(key)
        )
        raise InputError(
            f"{both} come from different parsers ({details}). Parse both with the same one."
        )


def check_same_classes(datasets: Sequence[Dataset]) -> None:
    signs: dict[str, int] = {}
    for dataset in datasets:
        origin = dataset.manifest.origin
        classes = origin.classes if isinstance(origin, TableOrigin) else {}
        for label, sign in classes.items():
            if signs.setdefault(label, sign) != sign:
                raise InputError(
                    f"{label!r} is positive in one table and negative in another, {dataset.name}. "
                    "Run `table` on each with the same --positive."
                )
