"""`table`: from a numeric table to a data set in the cache."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from pipeline.cache.entry import key_of
from pipeline.cache.rows import HEADER, ROWS, sign_of, write_tsv
from pipeline.cache.store import Cache, Draft, check_name, safe_name
from pipeline.data.datasets import TABLE
from pipeline.errors import InputError, warn
from pipeline.runtime.arguments import Folder
from pipeline.runtime.checksums import digest_of
from pipeline.tables.reading import Layout, read_table
from pipeline.workflow.parse import Parsed, summary

REVISION = 1
MISSING = ("", "na", "n/a", "nan")


def table(
    file: str | Path,
    label: str,
    *,
    id: str | None = None,
    group: str | None = None,
    positive: str | None = None,
    name: str | None = None,
    transposed: bool = False,
    decimal: str | None = None,
    cache: Folder = None,
) -> Parsed:
    """Store a table of numbers, one sample a row or, if `transposed`, a column.

    `label`, `id` and `group` name columns. `positive` is the label of the positive class: by
    default 1, true or yes, or else the one that sorts last.
    """
    store, path = Cache(cache), table_file(file)
    stem = Path(path.name.removesuffix(".gz")).stem.lower()
    dataset = f"{safe_name(stem) if name is None else check_name(name)}@table"
    layout, content = Layout(label, id, group, transposed, decimal), digest_of([path])
    key = f"table-{key_of(content, dataclasses.asdict(layout), positive, REVISION)}"
    entry = found = store.find(dataset, key, thorough=True)
    if entry is None:
        samples = read_table(path, layout)
        signs = signs_of(samples.labels, positive, f"{path}, column {label!r},")
        labels = [signs.get(text, "") for text in samples.labels]

        if 0 < labels.count("") < len(labels):
            warn(f"{path}: {labels.count('')} of {len(labels)} samples have no label.")

        def fill(draft: Draft) -> None:
            samples.table.save(draft.folder / TABLE)
            lines = zip(samples.ids, samples.groups, labels, strict=True)
            write_tsv(draft.folder / ROWS, HEADER, ((i, g, y, g, "", "", "") for i, g, y in lines))
            counts = {"documents": len(set(samples.groups)), "sentences": 0, "pairs": len(labels)}
            draft.facts = {
                "kind": "table",
                "content": content,
                "parser": {"name": "table"},
                "options": dataclasses.asdict(layout),
                "classes": signs,
                "totals": {**counts, "positives": labels.count(1), "skipped": {}},
                "has": ["numeric columns"],
            }

        entry = store.build(dataset, key, fill, thorough=True)
    store.set_current(dataset, {"entry": key, "sources": [str(path.absolute())]})
    return summary(store, entry, found is not None)


def table_file(file: str | Path) -> Path:
    path = Path(file).expanduser()
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give a table saved as CSV or TSV.")
    return path


def signs_of(labels: Sequence[str], positive: str | None, subject: str) -> dict[str, int]:
    """1 or -1 for each label that is not missing."""
    found = sorted({label for label in labels if label.lower() not in MISSING})
    usual = {label: sign for label in found if (sign := sign_of(label))}
    if (
        positive is None
        and len(usual) == len(found)
        and len(set(usual.values())) == min(len(found), 2)
    ):
        return usual
    if len(found) > 2:
        raise InputError(f"{subject} has {len(found)} labels, such as {found[:5]}. Give two.")
    if (positive is None and len(found) == 1) or (
        len(found) == 2 and positive not in (None, *found)
    ):
        raise InputError(
            f"{subject} has the labels {found}. Name the positive one with --positive."
        )
    return {label: 1 if label == (positive or found[-1]) else -1 for label in found}
