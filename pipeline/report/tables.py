"""The tables of an evaluation, as plain text that the terminal and the page both lay out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pipeline.evaluation.experiment import Result
from pipeline.learn.metrics import Interval


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    lines: list[Sequence[str]]
    note: str = ""


def percent(value: float, interval: Interval | None = None, sign: str = "") -> str:
    low, high = (f"{100 * end:{sign}.1f}" for end in interval or (0, 0))
    return f"{100 * value:{sign}.1f}" + (f" [{low}, {high}]" if interval else "")


def heading(result: Result) -> str:
    if result.trained_on is None:
        return f"{result.name}, {len(result.folds)} folds"
    return f"{result.name}, trained on {' + '.join(result.trained_on)}"


def score_table(results: Sequence[Result]) -> Table:
    first = results[0]
    lines: list[Sequence[str]] = [
        (
            r.title,
            percent(r.f1, r.f1_interval),
            percent(r.auc, r.auc_interval),
            *map(percent, (r.precision, r.recall, r.f1_mean, r.auc_pooled)),
        )
        for r in results
    ]
    notes = [
        "Percent, with 95% bootstrap intervals over documents. F1 is pooled, and AUC the mean over "
        f"folds. Calling everything positive gives F1 {percent(first.baseline_f1)}."
    ]
    if first.left_out_sentences:
        notes.append(
            f"{first.left_out_sentences} training sentences in the test set were left out."
        )
    if repaired := dict.fromkeys(kernel for r in results for kernel in r.repaired):
        notes.append(f"Negative eigenvalues were clipped in {', '.join(repaired)}.")
    notes += [f"{r.title} did not converge." for r in results if not r.converged]
    header = ("Method", "F1", "AUC", "P", "R", "Mean F1", "Pooled AUC")
    return Table(heading(first), header, lines, " ".join(notes))


def tables(results: Sequence[Result]) -> Iterator[Table]:
    """Of one data set."""
    yield score_table(results)
    if weighed := [r for r in results if r.weights and len(r.kernels) > 1]:
        lines: list[Sequence[str]] = [
            (r.title, *(f"{w:.3f}" for w in r.weights or ())) for r in weighed
        ]
        yield Table("Kernel weights, mean over folds", ("Method", *weighed[0].kernels), lines)
    if gains := [(r.title, r.gain) for r in results if r.gain]:
        lines = [
            (title, *(percent(own["difference"], own["interval"], "+") for own in gain.values()))
            for title, gain in gains
        ]
        header = [f"{measure.upper()} minus {own['over']}" for measure, own in gains[0][1].items()]
        note = (
            "Points, with paired intervals. One that excludes 0 is a gain or a loss beyond chance."
        )
        yield Table("Against the best single kernel", ("Method", *header), lines, note)
    if sampled := [r for r in results if r.calibration_error is not None]:
        lines = [
            (
                r.title,
                f"{r.calibration_error:.3f}",
                f"{max(fold['rhat'] for fold in r.folds):.3f}",
                f"{min(fold['ess'] for fold in r.folds):.0f}",
                f"{sum(fold['log_cpo'] for fold in r.folds) / len(r.folds):.3f}",
            )
            for r in sampled
        ]
        header = ["Method", "Calibration error", "Worst R-hat", "Least ESS", "Mean log CPO"]
        yield Table("Probabilities and chains", header, lines)
