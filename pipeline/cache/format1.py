"""Read what cache format 1 stored, as format 2's records. Its files are never rewritten.

Format 1 kept a data set's labels in the same entry as its parses or numbers, stored only the
sentences that have a pair, and knew its sources by absolute paths alone.
"""

import itertools
import json
import re
from pathlib import Path

import msgspec
from msgspec import Struct

from pipeline.cache.manifests import (
    AnyManifest,
    DerivedManifest,
    Description,
    FileRecord,
    GramManifest,
    LabelsManifest,
    Origin,
    TableOrigin,
    TextOrigin,
    Totals,
)
from pipeline.cache.rows import Rows, text_digest
from pipeline.corpus.records import Candidates, Mention, Pair, PairRelation, Sentence, Span
from pipeline.tables.reading import Layout

SENTENCES = "sentences.jsonl"
ENDINGS = re.compile(r"\.(xml|bioc|jsonl?|pubtator|txt)(\.gz)?$", re.IGNORECASE)
NOT_CORPORA = (".", "readme", "licen", "copying", "__macosx")


class OldDataset(Struct):
    kind: str
    content: str
    parser: Description
    options: Description
    totals: Totals
    has: list[str]
    files: dict[str, FileRecord]
    parser_spec: str = ""
    classes: dict[str, int] = {}

    def origin(self) -> Origin:
        if self.kind == "table":
            return TableOrigin(msgspec.convert(self.options, Layout), self.classes)
        entity_types = msgspec.convert(self.options["entity_types"], tuple[str, ...])
        return TextOrigin(self.parser_spec, self.parser, entity_types)


class OldArray(Struct):
    """The encoder's vectors, which have `rows`, or its constants."""

    spec: str
    kernel: Description
    files: dict[str, FileRecord]
    rows: str | None = None
    model_revision: str | None = None


class OldMention(Struct):
    id: str
    text: str
    spans: tuple[Span, ...]


class OldSentence(Struct):
    id: str
    document: str
    text: str
    offset: int
    mentions: list[OldMention]


def upgrade_manifest(content: Description, entry_name: str) -> AnyManifest:
    """Convert the JSON of a format 1 manifest."""
    if content.get("kind") == "gram":
        return msgspec.convert(content, GramManifest)
    if content.get("kind") in ("vectors", "constants"):
        array = msgspec.convert(content, OldArray)
        return DerivedManifest(
            format=1,
            files=array.files,
            spec=array.spec,
            kernel=array.kernel,
            inputs=[array.rows] if array.rows else [],
            settings={"model_revision": array.model_revision},
        )
    dataset = msgspec.convert(content, OldDataset)
    return LabelsManifest(
        format=1,
        files=dataset.files,
        inputs=entry_name,
        origin=dataset.origin(),
        has=dataset.has,
        totals=dataset.totals,
        content=dataset.content,
    )


def read_documents(file: Path, rows: Rows) -> list[Candidates]:
    """Put documents together from `sentences.jsonl` and the rows, which are in the same order."""
    sentences = []
    row = 0
    for line in file.read_bytes().splitlines():
        old = msgspec.convert(json.loads(line), OldSentence)
        mentions = [Mention(mention.id, mention.text, mention.spans) for mention in old.mentions]
        index_of = {mention.id: index for index, mention in enumerate(mentions)}
        group = rows.groups[row]
        pairs = []
        while row < len(rows.ids) and is_in_sentence(rows, row, old, index_of):
            first, second = rows.mentions[row]
            label = bool(rows.labels[row] > 0) if rows.labels[row] else None
            relations = (PairRelation("", None),) if label else ()
            pairs.append(Pair(rows.ids[row], index_of[first], index_of[second], label, relations))
            row += 1
        location = f"document {old.document}"
        sentences.append(
            Sentence(old.id, old.document, group, old.text, old.offset, mentions, pairs, location)
        )
    documents = []
    for (name, group), run in itertools.groupby(sentences, lambda s: (s.document, s.group)):
        members = list(run)
        digest = text_digest("".join(sentence.text for sentence in members))
        documents.append(Candidates(name, group, f"{digest:016x}", members))
    return documents


def is_in_sentence(rows: Rows, row: int, sentence: OldSentence, index_of: dict[str, int]) -> bool:
    same_ids = rows.sentences[row] == sentence.id and rows.documents[row] == sentence.document
    return same_ids and all(mention in index_of for mention in rows.mentions[row])


def source_files(path: Path) -> list[Path]:
    """List the files of a source that format 1's digest covers, in its order."""
    if not path.is_dir():
        return [path]
    if "@" in path.name and (path / "current.json").exists():
        return []
    files = []
    for child in sorted(path.iterdir()):
        is_corpus = child.is_dir() or ENDINGS.search(child.name)
        if is_corpus and not child.name.lower().startswith(NOT_CORPORA):
            files += source_files(child)
    return files


def moved_source(source: Path, dataset_folder: Path) -> Path:
    """Find the source's counterpart, if the project that holds the cache was moved or copied."""
    root = dataset_folder.parent
    for old_project in reversed(source.parents):
        counterpart = root.parent / source.relative_to(old_project)
        was_copied = (old_project / root.name / dataset_folder.name).is_dir()
        if counterpart.exists() and (was_copied or not old_project.exists()):
            return counterpart
    return source
