"""Result tables as files: CSV for a spreadsheet, and LaTeX for a paper."""

import csv
from collections.abc import Sequence
from pathlib import Path

from pipeline.errors import InputError
from pipeline.evaluation.comparison import Comparison
from pipeline.evaluation.results import Result
from pipeline.report.tables import TextTable, comparison_table, score_table
from pipeline.runtime.outputs import printable, text_cell, whole_file

LATEX_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
    }
)


def check_table_name(path: str | Path) -> Path:
    if Path(path).suffix.lower() not in (".csv", ".tex"):
        raise InputError(f"{path} names no kind of table. End its name in .csv or .tex.")
    return Path(path)


def latex_of(table: TextTable, text_columns: int) -> str:
    def row(cells: Sequence[str]) -> str:
        # The braces keep a cell that starts with [ or * from being read as an option of \\.
        escaped = ("{" + printable(cell).translate(LATEX_ESCAPES) + "}" for cell in cells)
        return " & ".join(escaped) + r" \\"

    alignment = "l" * text_columns + "r" * (len(table.header) - text_columns)
    head = [rf"\begin{{tabular}}{{{alignment}}}", r"\hline", row(table.header), r"\hline"]
    return "\n".join([*head, *map(row, table.lines), r"\hline", r"\end{tabular}", ""])


def write_table(path: Path, table: TextTable, records: Sequence[dict[str, object]]) -> None:
    """Write the table as LaTeX, or the records, with every digit, as CSV."""
    with whole_file(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        if path.suffix.lower() == ".tex":
            file.write(latex_of(table, text_columns=2))
            return
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(records[0])
        for record in records:
            writer.writerow(text_cell(x) if isinstance(x, str) else x for x in record.values())


def write_result_table(path: Path, results: Sequence[Result]) -> None:
    scores = score_table(results)
    lines = [(result.name, *line) for result, line in zip(results, scores.lines, strict=True)]
    records: list[dict[str, object]] = []
    for result in results:
        f1_low, f1_high = result.f1_interval or (None, None)
        auc_low, auc_high = result.auc_interval or (None, None)
        records.append(
            {"name": result.name, "method": result.method, "kernels": " ".join(result.kernels)}
            | {"f1": result.f1, "f1_low": f1_low, "f1_high": f1_high}
            | {"auc": result.auc, "auc_low": auc_low, "auc_high": auc_high}
            | {"precision": result.precision, "recall": result.recall, "f1_macro": result.f1_macro}
        )
    write_table(path, TextTable("", ("Data set", *scores.header), lines), records)


def write_comparison_table(path: Path, comparisons: Sequence[Comparison]) -> None:
    records = []
    for comparison in comparisons:
        record = dict(vars(comparison))
        record["low"], record["high"] = record.pop("interval") or (None, None)
        records.append(record)
    write_table(path, comparison_table(comparisons), records)
