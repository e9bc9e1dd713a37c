"""Stream a corpus, whatever its formats."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from pipeline.corpus.ppi_xml import XmlReader
from pipeline.corpus.reading import Reading
from pipeline.corpus.records import Sentence
from pipeline.errors import warn

JSON = re.compile(r"\.jsonl?(\.gz)?$", re.IGNORECASE)
PUBTATOR = re.compile(r"\.(txt|pubtator)(\.gz)?$", re.IGNORECASE)


def every_sentence(files: Sequence[Path], reading: Reading) -> Iterator[Sentence]:
    others = {path for path in files if JSON.search(path.name) or PUBTATOR.search(path.name)}
    readers = {path: XmlReader(path, reading) for path in files if path not in others}
    any_listed = any(reader.dialect.lists_pairs for reader in readers.values())
    labelled = any(reader.dialect.has_labels for reader in readers.values())
    for path in files:
        if PUBTATOR.search(path.name):
            from pipeline.corpus.pubtator import read_pubtator

            yield from read_pubtator(path, reading)
        elif path in others or readers[path].dialect.bioc:
            from pipeline.corpus.bioc_files import read_bioc

            yield from read_bioc(path, reading, as_json=path in others)
        else:
            dialect = readers[path].dialect
            # A file with no relation of either kind follows the rest of its corpus.
            listed = dialect.lists_pairs or (any_listed and not dialect.lists_interactions)
            yield from readers[path].sentences(listed, labelled)


def read_corpus(files: Sequence[Path], reading: Reading) -> Iterator[Sentence]:
    """Yield the sentences that have a pair, and count everything in `reading.totals`.

    Faults are raised together at the end, so nothing may be published before then.
    """
    totals = reading.totals
    for sentence in every_sentence(files, reading):
        totals.sentences += 1
        totals.pairs += len(sentence.pairs)
        totals.positives += sum(pair.label is True for pair in sentence.pairs)
        if sentence.pairs and not reading.faults.places:
            yield sentence
    reading.faults.raise_any()
    if reading.moved:
        warn(
            "The offsets of these entities missed their text, so each was moved to the nearest "
            f"place that holds it: {', '.join(reading.moved)}."
        )
