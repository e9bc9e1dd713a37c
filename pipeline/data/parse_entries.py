"""Parse sentences into a cache entry, or find that they have been."""

import json
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import xxhash

from pipeline.cache.drafts import RESUME
from pipeline.cache.entry import key_of
from pipeline.cache.manifests import Description, ParseManifest
from pipeline.cache.store import Cache, Draft
from pipeline.corpus.records import Sentence
from pipeline.data.chunks import sentence_chunks
from pipeline.data.dataset_kinds import PARSES
from pipeline.errors import warn
from pipeline.parsing.builtin import BuiltinParser
from pipeline.parsing.parser import Parser
from pipeline.parsing.parses import Parses
from pipeline.runtime.executor import in_cluster, map_tasks, on_threads
from pipeline.runtime.progress import track

MOST_CHUNKS_ON_THREADS = 3
SENTENCES_NAMED = 20  # in a warning


def sentences_digest(sentences: Sequence[Sentence]) -> str:
    """Hash all that a parser reads of the sentences, which includes no id and no label."""
    hasher = xxhash.xxh3_128()
    for sentence in sentences:
        mentions = [(m.text, m.spans, m.type, m.concept) for m in sentence.mentions]
        pairs = [sorted((pair.e1, pair.e2)) for pair in sentence.pairs]
        hasher.update(json.dumps([sentence.text, mentions, pairs, sentence.analysis]).encode())
    return hasher.hexdigest()


def store_parses(
    cache: Cache,
    full_name: str,
    sentences: Sequence[Sentence],
    parser: Parser,
    signature: Description,
) -> tuple[str, list[str], bool]:
    """Return the entry's name, what its parses hold, and whether it was there already."""

    def fill(draft: Draft) -> ParseManifest:
        parses = parse_resumably(parser, list(sentence_chunks(sentences)), draft.folder / RESUME)
        parses.save(draft.folder / PARSES)
        return ParseManifest(parser=signature, has=contents_of(parses, sentences))

    name = f"parse-{key_of(signature, sentences_digest(sentences))}"
    entry, cached = cache.find_or_build(full_name, name, fill)
    assert isinstance(entry.manifest, ParseManifest)
    return name, entry.manifest.has, cached


def parse_resumably(parser: Parser, chunks: list[list[Sentence]], saved: Path) -> Parses:
    """Keep each chunk's result on disk, and take up those that an interrupted run kept."""
    saved.mkdir(exist_ok=True)
    parts: dict[int, Parses] = {}
    for path in saved.glob("*.npz"):
        try:
            parts[int(path.stem)] = Parses.load(path)
        except (zipfile.BadZipFile, EOFError, ValueError):  # the run was killed while it wrote
            path.unlink()
    missing = [number for number in range(len(chunks)) if number not in parts]
    results = parse_chunks(parser, [chunks[number] for number in missing])
    for number, part in zip(missing, track(results, "Parsing", len(missing)), strict=True):
        parts[number] = part
        if len(parts) < len(chunks):
            part.save(saved / f"{number}.npz")
    return Parses.join(parts[number] for number in range(len(chunks)))


def parse_chunks(parser: Parser, chunks: list[list[Sentence]]) -> Iterator[Parses]:
    """Parse on all cores. The builtin parser is through a few chunks before workers could start."""
    is_brief = isinstance(parser, BuiltinParser) and len(chunks) <= MOST_CHUNKS_ON_THREADS
    if is_brief and not in_cluster():
        return on_threads(parser.parse, chunks)
    return map_tasks(parser.parse, chunks, parser.forks)


def contents_of(parses: Parses, sentences: Sequence[Sentence]) -> list[str]:
    """List what kernels can read in the parses, and warn of sentences that lack some of it."""
    columns = parses.columns
    contents = ["sentences"]
    if columns.lemma.all():
        contents.append("lemmas")
    for part, starts in (("trees", columns.node_starts), ("dependencies", columns.edge_starts)):
        numbers = np.flatnonzero(np.diff(starts) == 0).tolist()
        lacking = [sentences[number].id for number in numbers]
        if len(lacking) == len(sentences):
            continue
        contents.append(part)
        if lacking:
            more = len(lacking) - SENTENCES_NAMED
            named = ", ".join(lacking[:SENTENCES_NAMED]) + (
                f" and {more:,} more" if more > 0 else ""
            )
            warn(
                f"These sentences have no {part}, so kernels that read {part} score "
                f"their pairs 0: {named}."
            )
    return contents
