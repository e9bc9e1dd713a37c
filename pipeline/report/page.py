"""The HTML report: one file that needs nothing else."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import jinja2
import numpy as np

from pipeline.cache.rows import Rows
from pipeline.evaluation.experiment import Problem, Result
from pipeline.report.charts import Chart, charts
from pipeline.report.pair import COLOURS, Piece, marked_pieces
from pipeline.report.tables import Table, tables

MISTAKES = 10  # of each kind


class Mistake(NamedTuple):
    id: str
    score: float
    sentence: list[Piece]


class Section(NamedTuple):
    tables: list[Table]
    charts: list[Chart]
    best: str
    mistakes: dict[str, list[Mistake]]


def section(
    problem: Problem, results: Sequence[Result], rows: Rows, sentences: Sequence[Mapping[str, Any]]
) -> Section:
    best = max(results, key=lambda result: result.f1)
    by_id = {sentence["id"].strip(): sentence for sentence in sentences}

    def mistake(row: int) -> Mistake:
        pieces = []
        if sentence := by_id.get(rows.sentences[row]):
            own = [m for m in sentence["mentions"] if m["id"].strip() in rows.mentions[row]]
            pieces = marked_pieces(sentence["text"], *sorted(own, key=lambda m: m["spans"]))
        return Mistake(rows.ids[row], best.scores[row], pieces)

    wrong = np.flatnonzero((best.scores > 0) != (rows.labels > 0))
    wrong = wrong[np.argsort(-np.abs(best.scores[wrong]))]
    mistakes = {
        kind: list(map(mistake, wrong[rows.labels[wrong] == label][:MISTAKES]))
        for kind, label in (("False positives", -1), ("False negatives", 1))
    }
    return Section(
        list(tables(results)), list(charts(problem, results, rows.labels)), best.title, mistakes
    )


def render(sections: Sequence[Section], seed: int) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pipeline.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    template = environment.get_template("report.html")
    return template.render(sections=sections, seed=seed, colours=COLOURS)
