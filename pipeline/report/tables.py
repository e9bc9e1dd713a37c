"""The tables of an evaluation, as plain text that the terminal, a page and a notebook lay out."""

import html
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from pipeline.evaluation.comparison import Comparison
from pipeline.evaluation.metrics import Interval
from pipeline.evaluation.results import Result
from pipeline.runtime.records import Records


class TextTable(NamedTuple):
    title: str
    header: Sequence[str]
    lines: Sequence[Sequence[str]]
    note: str = ""

    def as_html(self) -> str:
        def row(tag: str, cells: Sequence[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{html.escape(c)}</{tag}>" for c in cells) + "</tr>"

        rows = row("th", self.header) + "".join(row("td", line) for line in self.lines)
        title, note = html.escape(self.title), html.escape(self.note)
        return f"<h4>{title}</h4><table>{rows}</table><p><small>{note}</small></p>"


class Results(Records[Result]):
    """A list of `Result`, which a notebook shows as the command line prints it."""

    def tables(self) -> Iterator[TextTable]:
        for _, on_dataset in itertools.groupby(self, lambda result: result.name):
            yield from tables_of(list(on_dataset))

    def _repr_html_(self) -> str:
        tables = "".join(table.as_html() for table in self.tables())
        return f'<div class="tex2jax_ignore mathjax_ignore">{tables}</div>'


def percent(value: float, interval: Interval | None = None, signed: bool = False) -> str:
    layout = "+.1f" if signed else ".1f"
    if interval is None:
        return f"{100 * value:{layout}}"
    return f"{100 * value:{layout}} [{100 * interval[0]:{layout}}, {100 * interval[1]:{layout}}]"


def heading(result: Result) -> str:
    if result.trained_on is None:
        text = f"{result.name}, {len(result.folds)} folds"
    else:
        text = f"{result.name}, trained on {' + '.join(result.trained_on)}"
    return f"{text}, helped by {' + '.join(result.helpers)}" if result.helpers else text


def score_notes(results: Sequence[Result]) -> Iterator[str]:
    first = results[0]
    yield "Percent, with 95% bootstrap intervals over documents."
    yield "F1 counts all folds together, and AUC is the mean over folds."
    guess = "positive" if first.labels == "binary" else "by the commonest type"
    yield f"Calling everything {guess} gives F1 {percent(first.baseline_f1)}."
    if first.positive is not None:
        yield f"The positive class is {first.positive!r}."
    elif first.parser is not None:
        yield f"The parser is {first.parser}."
    if first.unit == "concepts":
        yield "What is counted is a pair of concepts in a document."
    if first.missed:
        yield f"{first.missed:,} gold relations had no candidate pair, and count as misses."
    if first.left_out_sentences:
        noun = "sentences" if first.positive is None else "samples"
        yield f"{first.left_out_sentences:,} {noun} were kept out of training, being tested too."
    if repaired := dict.fromkeys(kernel for result in results for kernel in result.repaired):
        yield f"Negative eigenvalues were clipped in {', '.join(repaired)}."
    yield from (f"{result.title} did not converge." for result in results if not result.converged)


def score_table(results: Sequence[Result]) -> TextTable:
    header = ("Method", "F1", "AUC", "Precision", "Recall")
    lines = [
        (
            result.title,
            percent(result.f1, result.f1_interval),
            percent(result.auc, result.auc_interval),
            percent(result.precision),
            percent(result.recall),
        )
        for result in results
    ]
    return TextTable(heading(results[0]), header, lines, " ".join(score_notes(results)))


def type_table(result: Result) -> TextTable:
    lines = [
        (
            name,
            percent(figures["f1"]),
            percent(figures["precision"]),
            percent(figures["recall"]),
            f"{figures['gold']:,}",
        )
        for name, figures in (result.by_type or {}).items()
    ]
    note = f"Macro F1, the mean over the gold types, is {percent(result.f1_macro or 0)}."
    header = ("Type", "F1", "Precision", "Recall", "Gold")
    return TextTable(f"By type: {result.title}", header, lines, note)


def confusion_table(result: Result) -> TextTable:
    confusion = result.confusion or {}
    lines = [(gold, *(f"{n:,}" for n in row.values())) for gold, row in confusion.items()]
    note = "A line is a gold type, and a column is what it was called."
    return TextTable(f"Confusion matrix: {result.title}", ("Gold", *confusion), lines, note)


def weight_table(results: Sequence[Result]) -> TextTable:
    lines = [(r.title, *(f"{weight:.3f}" for weight in r.weights or ())) for r in results]
    return TextTable("Kernel weights, mean over folds", ("Method", *results[0].kernels), lines)


def gain_table(results: Sequence[Result]) -> TextTable:
    header, lines = ["Method"], []
    for measure, gain in (results[0].gain or {}).items():
        header.append(f"{measure.upper()} minus {gain['over']}")
    for result in results:
        gains = (result.gain or {}).values()
        lines.append(
            [result.title, *(percent(g["difference"], g["interval"], True) for g in gains)]
        )
    note = "Points, with paired intervals. One that excludes 0 is a gain or a loss beyond chance."
    return TextTable("Against the best single kernel", header, lines, note)


def search_table(result: Result) -> TextTable:
    lines = [
        (str(fold["fold"]), str(fold["method"]), " ".join(cast(list[str], fold["kernels"])))
        for fold in result.folds
    ]
    return TextTable(f"Chosen in each fold: {result.title}", ("Fold", "Method", "Kernels"), lines)


def chain_table(results: Sequence[Result]) -> TextTable:
    def by_fold(result: Result, name: str) -> list[float]:
        return [cast(float, fold[name]) for fold in result.folds]

    lines = [
        (
            result.title,
            f"{result.calibration_error:.3f}",
            f"{max(by_fold(result, 'rhat')):.3f}",
            f"{min(by_fold(result, 'ess')):.0f}",
            f"{sum(by_fold(result, 'log_cpo')) / len(result.folds):.3f}",
        )
        for result in results
    ]
    header = ("Method", "Calibration error", "Worst R-hat", "Least ESS", "Mean log CPO")
    return TextTable("Probabilities and chains", header, lines)


def tables_of(results: Sequence[Result]) -> Iterator[TextTable]:
    """Make the tables for the results on one data set."""
    yield score_table(results)
    yield from (type_table(result) for result in results if result.by_type)
    if learned := [r for r in results if r.weights and len(set(r.weights)) > 1]:
        yield weight_table(learned)
    if gained := [result for result in results if result.gain]:
        yield gain_table(gained)
    yield from (search_table(result) for result in results if result.searched)
    if sampled := [result for result in results if result.calibration_error is not None]:
        yield chain_table(sampled)


def comparison_table(comparisons: Sequence[Comparison]) -> TextTable:
    lines = [
        (
            f"{c.name}: {c.a}" if c.a == c.b else f"{c.name}: {c.a} against {c.b}",
            c.measure.upper(),
            percent(c.value_a),
            percent(c.value_b),
            percent(c.difference, c.interval, signed=True),
            f"{c.p_value:.4f}",
        )
        for c in comparisons
    ]
    note = "Percent, with 95% paired bootstrap intervals. p is from swapping whole documents."
    return TextTable("A against B", ("Systems", "Measure", "A", "B", "A - B", "p"), lines, note)
