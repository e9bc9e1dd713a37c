"""A data set in the cache: its rows, and the inputs that kernels read."""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipeline.cache.entry import Entry
from pipeline.cache.rows import ROWS, Rows, read_rows
from pipeline.cache.store import Cache
from pipeline.corpus.sources import Source
from pipeline.errors import InputError
from pipeline.parsing.parses import Parses
from pipeline.runtime.arguments import Folder, listed
from pipeline.tables.table import Table

PARSES, SENTENCES, TABLE = "parses.npz", "sentences.jsonl", "table.npz"


@dataclass(frozen=True)
class Dataset:
    cache: Cache
    full_name: str
    entry: Entry

    @classmethod
    def at(cls, root: Path, address: str) -> "Dataset":
        return cls(Cache(root), address.partition("/")[0], Entry.open(root / address))

    @property
    def address(self) -> str:
        return f"{self.full_name}/{self.entry.path.name}"

    @property
    def is_table(self) -> bool:
        return bool(self.entry.manifest["kind"] == "table")

    @property
    def name(self) -> str:
        return self.cache.short_name(self.full_name)

    def __len__(self) -> int:
        return int(self.entry.manifest["totals"]["pairs"])

    @property
    def parser(self) -> dict[str, Any]:
        return self.entry.manifest["parser"]

    @property
    def contents(self) -> set[str]:
        return set(self.entry.manifest["has"])

    def require(self, need: str, subject: str) -> None:
        if need not in self.contents:
            parsable = not self.is_table and need != "numeric columns"
            remedy = "Parse it with --parser builtin." if parsable else "Choose otherwise."
            raise InputError(f"{subject} needs {need}, and {self.full_name} has none. {remedy}")

    @functools.cached_property
    def rows(self) -> Rows:
        return read_rows(self.entry.verified(ROWS))

    @functools.cached_property
    def inputs(self) -> Any:
        """`Parses`, or a `Table`."""
        kind, file = (Table, TABLE) if self.is_table else (Parses, PARSES)
        return kind.load(self.entry.verified(file))

    @functools.cached_property
    def sentences(self) -> list[dict[str, Any]]:
        """The id, document, text and mentions of each sentence that has a pair."""
        content = b"" if self.is_table else self.entry.verified(SENTENCES).read_bytes()
        return [json.loads(line) for line in content.splitlines()]

    def row_of(self, pair: str) -> int:
        if pair not in self.rows.ids:
            raise InputError(
                f"{self.name} has no pair {pair!r}. Its ids, such as {self.rows.ids[0]!r}, "
                f"are in {self.entry.path / ROWS}."
            )
        return self.rows.ids.index(pair)


def load(name: str, *, cache: Folder = None) -> Dataset:
    """Open a parsed corpus by its name, bare or with its parser: "aimed" or "aimed@builtin"."""
    store = Cache(cache)
    full_name = store.resolve(name)
    pointer = store.current(full_name)
    entry = Entry.open(store.root / full_name / Path(pointer["entry"]).name)
    source = Source(name, [Path(path) for path in pointer["sources"]])
    if all(path.exists() for path in source.paths) and source.digest() != entry.manifest["content"]:
        raise InputError(
            f"{', '.join(pointer['sources'])} has changed since it was read as {full_name}. "
            f"Run `{entry.manifest['kind']}` on it again."
        )
    return Dataset(store, full_name, entry)


def load_all(names: str | Sequence[str] | None, cache: Folder) -> list[Dataset]:
    """The named data sets, or with no names all of them."""
    store = Cache(cache)
    chosen = listed(names) or store.datasets()
    if not chosen:
        raise InputError(f"{store.root} holds no corpus. Run `parse` first.")
    return list({one.full_name: one for one in (load(n, cache=cache) for n in chosen)}.values())


def check_same_parser(datasets: Sequence[Dataset]) -> None:
    """A kernel between parses in two conventions would be quietly meaningless."""
    first = datasets[0]
    for other in datasets[1:]:
        if other.parser != first.parser:
            differing = [key for key in first.parser if first.parser[key] != other.parser.get(key)]
            details = "; ".join(
                f"{k}: {first.parser[k]} and {other.parser.get(k)}" for k in differing
            )
            raise InputError(
                f"{first.full_name} and {other.full_name} come from different parsers ({details}). "
                "Parse both with the same one."
            )


def check_same_classes(datasets: Sequence[Dataset]) -> None:
    signs: dict[str, int] = {}
    for dataset in datasets:
        for label, sign in dataset.entry.manifest.get("classes", {}).items():
            if signs.setdefault(label, sign) != sign:
                raise InputError(
                    f"{label!r} is positive in one table and negative in another, {dataset.name}. "
                    "Run `table` on each with the same --positive."
                )
