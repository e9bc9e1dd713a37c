"""The report's charts, each an SVG image in a data URL."""

import base64
import io
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve, roc_curve

from pipeline.arrays import Floats, Ints
from pipeline.evaluation.experiment import Problem, Result
from pipeline.learn.metrics import calibration_bins

SPECTRUM_ROWS = 1500
STYLE: Any = {
    "text.parse_math": False,
    "svg.hashsalt": "report",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


class Chart(NamedTuple):
    caption: str
    url: str


def chart(caption: str, x: str, y: str, plot: Callable[..., None], *data: object) -> Chart:
    with mpl.rc_context(STYLE):
        figure = Figure((4.6, 3.4), layout="constrained")
        axes = figure.add_subplot(xlabel=x, ylabel=y)
        plot(axes, *data)
        axes.legend()
        image = io.BytesIO()
        figure.savefig(image, format="svg", metadata={"Date": None})
    return Chart(
        caption, "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()
    )


def roc(axes: Axes, labels: Ints, results: Sequence[Result]) -> None:
    axes.plot([0, 1], [0, 1], ":", color="0.7")
    for result in results:
        axes.plot(*roc_curve(labels, result.scores)[:2], lw=1.2, label=result.title)


def precision_recall(axes: Axes, labels: Ints, results: Sequence[Result]) -> None:
    axes.axhline(float(np.mean(labels > 0)), ls=":", color="0.7")
    for result in results:
        precision, recall, _ = precision_recall_curve(labels, result.scores)
        axes.plot(recall, precision, lw=1.2, label=result.title)
    axes.set_ylim(0, 1.02)


def weights_by_fold(axes: Axes, result: Result) -> None:
    folds = [fold["fold"] for fold in result.folds]
    weights = np.array([fold["weights"] for fold in result.folds]).T
    for kernel, own in zip(result.kernels, weights, strict=True):
        axes.plot(folds, own, "o-", lw=1, label=kernel)
    axes.set(xticks=folds[:: 1 + len(folds) // 20], ylim=(-0.02, 1.02))


def spectra(axes: Axes, problem: Problem) -> None:
    axes.set_xscale("log")
    axes.set_yscale("symlog", linthresh=1e-4)
    rows = np.sort(np.random.default_rng(0).permutation(problem.stack.shape[1])[:SPECTRUM_ROWS])
    for kernel, matrix in zip(problem.kernels, problem.stack, strict=True):
        values = np.linalg.eigvalsh(matrix[np.ix_(rows, rows)].astype(float))[::-1]
        axes.plot(np.arange(1, len(rows) + 1), values / (abs(values).max() or 1), label=kernel)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g}")


def calibration(axes: Axes, labels: Ints, result: Result, probabilities: Floats) -> None:
    axes.plot([0, 1], [0, 1], ":", color="0.7")
    axes.plot(*calibration_bins(labels, probabilities)[1:], "o-", label=result.title)


def traces(axes: Axes, trace: Floats) -> None:
    for number, chain in enumerate(trace, 1):
        axes.plot(chain, lw=0.5, label=f"chain {number}")


def charts(problem: Problem, results: Sequence[Result], labels: Ints) -> Iterator[Chart]:
    yield chart("ROC curves, pooled", "False positive rate", "Recall", roc, labels, results)
    yield chart(
        "Precision and recall, pooled", "Recall", "Precision", precision_recall, labels, results
    )
    for result in results:
        if result.weights and len(set(result.weights)) > 1:
            yield chart(
                f"Weights by fold: {result.title}", "Fold", "Weight", weights_by_fold, result
            )
        if result.probabilities is not None:
            data = labels, result, result.probabilities
            yield chart(
                "Calibration", "Predicted probability", "Share positive", calibration, *data
            )
        if result.trace is not None:
            caption = f"Traces in the first fold: {result.title}"
            yield chart(caption, "Draw", "Log likelihood", traces, result.trace)
    sample = f", on {SPECTRUM_ROWS:,} random rows" * (problem.stack.shape[1] > SPECTRUM_ROWS)
    yield chart(f"Each kernel's spectrum{sample}", "Rank", "Eigenvalue / largest", spectra, problem)
