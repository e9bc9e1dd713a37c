"""The report's charts, each an SVG image in a data URL."""

import base64
import io
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve, roc_curve

from pipeline.arrays import Bools, Floats
from pipeline.evaluation.metrics import calibration_bins
from pipeline.evaluation.problems import Problem
from pipeline.evaluation.results import Result
from pipeline.evaluation.runs import Run

SPECTRUM_ROWS = 1000


class Chart(NamedTuple):
    caption: str
    url: str


def chart(caption: str, x_label: str, y_label: str, plot: Callable[[Axes], None]) -> Chart:
    with mpl.rc_context({"text.parse_math": False, "svg.hashsalt": "report", "font.size": 9}):
        figure = Figure((4.6, 3.4), layout="constrained")
        axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
        axes.spines[["top", "right"]].set_visible(False)
        plot(axes)
        axes.legend(frameon=False)
        image = io.BytesIO()
        figure.savefig(image, format="svg", metadata={"Date": None})
    encoded = base64.b64encode(image.getvalue()).decode()
    return Chart(caption, f"data:image/svg+xml;base64,{encoded}")


def ranked_items(result: Result) -> tuple[Bools, Floats]:
    """Give whether each item that has a score is related, and that score."""
    scores, _, gold = result.outcomes
    return gold[np.isfinite(scores)] > 0, scores[np.isfinite(scores)]


def plot_roc(results: Sequence[Result], axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], ":", color="0.7")
    for result in results:
        false_positive_rate, recall, _ = roc_curve(*ranked_items(result))
        axes.plot(false_positive_rate, recall, lw=1.2, label=result.title)


def plot_precision_recall(results: Sequence[Result], axes: Axes) -> None:
    axes.axhline(float(ranked_items(results[0])[0].mean()), ls=":", color="0.7")
    for result in results:
        precision, recall, _ = precision_recall_curve(*ranked_items(result))
        axes.plot(recall, precision, lw=1.2, label=result.title)
    axes.set_ylim(0, 1.02)


def plot_weights(result: Result, axes: Axes) -> None:
    folds = np.array([fold["fold"] for fold in result.folds])
    by_kernel = np.array([fold["weights"] for fold in result.folds]).T
    for kernel, weights in zip(result.kernels, by_kernel, strict=True):
        axes.plot(folds, weights, "o-", lw=1, label=kernel)
    axes.set(xticks=folds[:: 1 + len(folds) // 20], ylim=(-0.02, 1.02))


def plot_spectra(problem: Problem, runs: Sequence[Run], axes: Axes) -> None:
    axes.set_xscale("log")
    axes.set_yscale("symlog", linthresh=1e-4)
    for kernel in dict.fromkeys(kernel for run in runs for kernel in run.variants[0].kernels):
        values = np.linalg.eigvalsh(problem.sample_matrix(kernel, SPECTRUM_ROWS))[::-1]
        ranks = np.arange(1, len(values) + 1)
        axes.plot(ranks, values / (abs(values).max() or 1), label=str(kernel))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g}")


def plot_calibration(positive: Bools, probabilities: Floats, title: str, axes: Axes) -> None:
    bins = calibration_bins(positive, probabilities)
    axes.plot([0, 1], [0, 1], ":", color="0.7")
    axes.plot(bins.predicted, bins.observed, "o-", label=title)


def plot_traces(trace: Floats, axes: Axes) -> None:
    for number, chain in enumerate(trace, 1):
        axes.plot(chain, lw=0.5, label=f"chain {number}")


def charts_of(problem: Problem, runs: Sequence[Run], results: Sequence[Result]) -> Iterator[Chart]:
    yield chart(
        "ROC curves, all folds", "False positive rate", "Recall", partial(plot_roc, results)
    )
    plot = partial(plot_precision_recall, results)
    yield chart("Precision and recall, all folds", "Recall", "Precision", plot)
    for result in results:
        if result.weights and len(set(result.weights)) > 1:
            plot = partial(plot_weights, result)
            yield chart(f"Weights by fold: {result.title}", "Fold", "Weight", plot)
        if result.probabilities is not None:
            positive = problem.tested.rows.labels > 0
            plot = partial(plot_calibration, positive, result.probabilities, result.title)
            yield chart("Calibration", "Predicted probability", "Share positive", plot)
        if result.trace is not None:
            caption = f"Traces in the first fold: {result.title}"
            yield chart(caption, "Draw", "Log likelihood", partial(plot_traces, result.trace))
    caption = "Each kernel's spectrum"
    if problem.training_rows > SPECTRUM_ROWS:
        caption += f", on {SPECTRUM_ROWS:,} random rows"
    yield chart(caption, "Rank", "Eigenvalue / largest", partial(plot_spectra, problem, runs))
