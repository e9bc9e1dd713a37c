"""The HTML report: one file that needs nothing else."""

from collections.abc import Sequence
from typing import NamedTuple

import jinja2
import numpy as np

from pipeline.data.labels import reading_order
from pipeline.evaluation.experiment import tested_items
from pipeline.evaluation.problems import NEVER_TESTED, Problem
from pipeline.evaluation.results import Result
from pipeline.evaluation.runs import Run
from pipeline.report.charts import Chart, charts_of
from pipeline.report.pair import COLOURS, Piece, marked_pieces
from pipeline.report.tables import TextTable, confusion_table, tables_of

MISTAKES = 10  # of each kind


class Mistake(NamedTuple):
    id: str
    score: float
    sentence: list[Piece]


class Section(NamedTuple):
    """All that the page shows of one data set."""

    tables: list[TextTable]
    charts: list[Chart]
    best: str
    mistakes: dict[str, list[Mistake]]


def worst_mistakes(problem: Problem, result: Result) -> dict[str, list[Mistake]]:
    """List the most confident mistakes, each with the sentence of its best row."""
    items = problem.task.items
    item_numbers = np.flatnonzero(tested_items(problem)[1])
    first_row = int(np.argmax(problem.folds != NEVER_TESTED))
    pairs = [(s, p) for d in problem.tested.documents for s in d.sentences for p in s.pairs]
    scores, right, gold = result.outcomes

    def mistake(item: int) -> Mistake:
        pieces = []
        if pairs:
            rows = items.link_rows[items.link_items == item_numbers[item]] - first_row
            sentence, pair = pairs[rows[result.scores[rows].argmax()]]
            first, second = reading_order(sentence, pair)
            pieces = marked_pieces(
                sentence.text, sentence.mentions[first], sentence.mentions[second]
            )
        return Mistake(result.tested.ids[item], float(scores[item]), pieces)

    kinds = {
        "False positives": (scores > 0) & ~right,
        "False negatives": (scores <= 0) & (gold > 0) & np.isfinite(scores),
    }
    by_confidence = np.argsort(-np.abs(scores))
    return {
        kind: list(map(mistake, by_confidence[wrong[by_confidence]][:MISTAKES].tolist()))
        for kind, wrong in kinds.items()
    }


def section_of(problem: Problem, runs: Sequence[Run], results: Sequence[Result]) -> Section:
    best = max(results, key=lambda result: result.f1)
    tables = [*tables_of(results), *(confusion_table(r) for r in results if r.confusion)]
    charts = list(charts_of(problem, runs, results))
    return Section(tables, charts, best.title, worst_mistakes(problem, best))


def render(sections: Sequence[Section], seed: int) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pipeline.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    template = environment.get_template("report.html")
    return template.render(sections=sections, seed=seed, colours=COLOURS)
