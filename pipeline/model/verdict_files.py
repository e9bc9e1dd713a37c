"""The TSV that `predict` writes: one line for each pair, or for each sample of a table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import msgspec

from pipeline.model.evidence import Findings
from pipeline.model.prediction import Prediction, SamplePrediction
from pipeline.model.streaming import Scored
from pipeline.runtime.outputs import text_cell, write_tsv


class Counts(msgspec.Struct):
    """How many lines a TSV has, and how many of them are positive."""

    pairs: int = 0
    positives: int = 0


def cells_of(prediction: Prediction | SamplePrediction) -> list[str]:
    """Give the cells of a prediction's line, in which text stays text."""
    cells = []
    for value in prediction:
        if isinstance(value, str):
            cells.append(text_cell(value))
        else:
            cells.append(f"{value:.6f}" if isinstance(value, float) else str(value))
    return cells


def write_pairs(
    path: Path, results: Iterable[Scored], keep: Callable[[Findings], object] | None
) -> Counts:
    """Write the TSV of pairs, and hand each document's findings to `keep`."""
    counts = Counts()

    def lines() -> Iterator[list[str]]:
        for scored in results:
            counts.pairs += len(scored.predictions)
            counts.positives += sum(found.decision > 0 for found in scored.predictions)
            yield from map(cells_of, scored.predictions)
            if keep is not None:
                for findings in scored.findings:
                    keep(findings)

    write_tsv(path, Prediction._fields, lines())
    return counts


def write_samples(path: Path, predictions: Sequence[SamplePrediction]) -> Counts:
    """Write the TSV of a table's samples."""
    write_tsv(path, SamplePrediction._fields, map(cells_of, predictions))
    return Counts(len(predictions), sum(found.decision > 0 for found in predictions))
