"""`parse`: from corpus files to a data set in the cache."""

import json
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.cache.drafts import RESUME
from pipeline.cache.entry import Entry, key_of
from pipeline.cache.rows import HEADER, ROWS, write_tsv
from pipeline.cache.store import Cache, Draft, check_name, safe_name
from pipeline.corpus.reader import read_corpus
from pipeline.corpus.reading import Reading
from pipeline.corpus.records import Options, Sentence
from pipeline.corpus.sources import Source, find_sources
from pipeline.data.datasets import PARSES, SENTENCES
from pipeline.errors import InputError, warn
from pipeline.parsing.choices import read_parser
from pipeline.parsing.parser import Parser
from pipeline.parsing.parses import Parses
from pipeline.runtime.arguments import Folder, listed
from pipeline.runtime.executor import in_cluster, on_cluster, on_processes
from pipeline.runtime.progress import track

CHUNK_CHARACTERS = 120_000  # fixed, so that the result does not depend on the number of cores


@dataclass(frozen=True)
class Parsed:
    """File totals. `name` is the shortest name that the other verbs accept."""

    name: str
    parser: str
    documents: int
    sentences: int
    pairs: int
    positives: int
    skipped: dict[str, int]
    cached: bool


def parse(
    sources: str | Path | Sequence[str | Path] | None = None,
    *,
    name: str | None = None,
    parser: str = "builtin",
    offsets: str | None = None,
    entity_types: str | Sequence[str] | None = None,
    device: str | None = None,
    cache: Folder = None,
) -> list[Parsed]:
    """Parse each source: a file, a folder, or the name of a published corpus.

    `name` joins all sources into one corpus. With no sources, takes each corpus in ./corpora, or
    else the packaged sample.
    """
    store, chosen = Cache(cache), read_parser(parser, device)
    options = reading_options(chosen, offsets, entity_types)
    found = find_sources(listed(sources), None if name is None else check_name(name))
    names = [safe_name(source.name) for source in found]
    for twice in {one for one in names if names.count(one) > 1}:
        raise InputError(f"Two sources have the name {twice!r}. Parse them apart, with --name.")
    # Every source is read before any is parsed, so that a bad one leaves the cache as it was.
    plans = [Plan(store, source, chosen, options) for source in found]
    entries = [plan.carry_out() for plan in plans]
    return [
        summary(store, entry, plan.found is not None)
        for plan, entry in zip(plans, entries, strict=True)
    ]


def summary(store: Cache, entry: Entry, cached: bool) -> Parsed:
    dataset = entry.path.parent.name
    name, label = store.short_name(dataset), dataset.partition("@")[2]
    return Parsed(name, label, **entry.manifest["totals"], cached=cached)


def reading_options(
    parser: Parser, offsets: str | None, entity_types: str | Sequence[str] | None
) -> Options:
    if offsets not in (None, "inclusive", "exclusive"):
        raise InputError(f"offsets is {offsets!r}. It must be inclusive or exclusive.")
    types = {kind.strip().lower() for given in listed(entity_types) for kind in given.split(",")}
    return Options(offsets, tuple(sorted(types)), parser.analysis)


def chunks_of(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    chunk: list[Sentence] = []
    characters = 0
    for sentence in sentences:
        chunk.append(sentence)
        characters += len(sentence.text)
        if characters >= CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    yield from filter(None, [chunk])


def spread(forks: bool) -> Callable[..., Iterator[Any]]:
    """The `map` that runs chunks: on a cluster, on this machine's cores, or just here."""
    return on_cluster if in_cluster() else on_processes if forks else map


class Plan:
    """One corpus, read and checked but not yet parsed."""

    def __init__(self, store: Cache, source: Source, parser: Parser, options: Options) -> None:
        self.store, self.source, self.parser = store, source, parser
        self.dataset = f"{safe_name(source.name)}@{safe_name(parser.label)}"
        self.facts: dict[str, Any] = {
            "kind": "parse",
            "content": source.digest(),
            "parser": parser.signature(),
            "options": {"offsets": options.offsets, "entity_types": list(options.entity_types)},
        }
        self.name = f"parse-{key_of(self.facts)}"
        self.found = store.find(self.dataset, self.name, thorough=True)
        if self.found is None:
            self.read(Reading(options))

    def read(self, reading: Reading) -> None:
        paths = ", ".join(map(str, self.source.paths))
        self.sentences = list(track(read_corpus(self.source.files(), reading), "Reading"))
        if self.source.digest() != self.facts["content"]:
            raise InputError(f"{paths} changed while it was being read. Run `parse` again.")
        if not self.sentences:
            types = ", ".join(sorted(filter(None, reading.types))) or "none"
            raise InputError(
                f"{paths} has no pairs: no sentence holds two mentions to pair. "
                f"Check the file, and --entity-type against its types ({types})."
            )
        self.facts["totals"] = vars(reading.totals)
        if reading.analyses:
            self.facts["parser"]["analysis"] = ", ".join(sorted(reading.analyses))

    def carry_out(self) -> Entry:
        entry = self.found or self.store.build(self.dataset, self.name, self.fill, thorough=True)
        sources = [str(path.absolute()) for path in self.source.paths]
        self.store.set_current(self.dataset, {"entry": self.name, "sources": sources})
        return entry

    def fill(self, draft: Draft) -> None:
        parses = parse_resumably(
            self.parser, list(chunks_of(self.sentences)), draft.folder / RESUME
        )
        parses.save(draft.folder / PARSES)
        write_tsv(draft.folder / ROWS, HEADER, row_lines(self.sentences))
        with (draft.folder / SENTENCES).open("w", encoding="ascii", newline="") as file:
            for sentence in self.sentences:
                fields = {
                    key: getattr(sentence, key) for key in ("id", "document", "text", "offset")
                }
                mentions = [mention._asdict() for mention in sentence.mentions]
                print(json.dumps({**fields, "mentions": mentions}), file=file)
        draft.facts = {**self.facts, "parser_spec": self.parser.spec, "has": self.contents(parses)}

    def contents(self, parses: Parses) -> list[str]:
        c = parses.columns
        has = ["sentences", *["lemmas"] * bool(c.lemma.all())]
        for what, starts in (("trees", c.node_starts), ("dependencies", c.edge_starts)):
            lacking = [self.sentences[number].id for number in np.flatnonzero(np.diff(starts) == 0)]
            if len(lacking) < len(self.sentences):
                has.append(what)
                if lacking:
                    warn(
                        f"These sentences have no {what}, so kernels that read {what} score "
                        f"their pairs 0: {', '.join(lacking)}."
                    )
        return has


def row_lines(sentences: Iterable[Sentence]) -> Iterator[tuple[str, ...]]:
    for s in sentences:
        for pair in s.pairs:
            label = {True: "1", False: "-1", None: ""}[pair.label]
            yield (
                pair.id,
                s.group,
                label,
                s.document,
                s.id,
                s.mentions[pair.e1].id,
                s.mentions[pair.e2].id,
            )


def parse_resumably(parser: Parser, chunks: list[list[Sentence]], saved: Path) -> Parses:
    """Keep each chunk's result on disk, and take up those that an interrupted run kept."""
    saved.mkdir(exist_ok=True)
    parts: dict[int, Parses] = {}
    for path in saved.glob("*.npz"):
        try:
            parts[int(path.stem)] = Parses.load(path)
        except (zipfile.BadZipFile, EOFError, ValueError):
            path.unlink()
    missing = [number for number in range(len(chunks)) if number not in parts]
    results = spread(parser.forks)(parser.parse, [chunks[number] for number in missing])
    for number, part in zip(missing, track(results, "Parsing", len(missing)), strict=True):
        parts[number] = part
        if len(chunks) > 1:
            part.save(saved / f"{number}.npz")
    return Parses.join(parts[number] for number in range(len(chunks)))
