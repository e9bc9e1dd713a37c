"""Print the tables of docs/accuracy.md, as Markdown.

    python scripts/accuracy.py                    # downloads the five corpora
    python scripts/accuracy.py --corpora FOLDER --table helped --preset fast

The `best` preset and the encoder's row need the `encoder` extra. Everything takes up to an hour on
two cores.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

import pipeline
from pipeline.corpus.download import PUBLISHED, fetch
from pipeline.evaluation.metrics import interval
from pipeline.evaluation.presets import PRESETS
from pipeline.evaluation.results import Result
from pipeline.report.tables import percent

NAMES = [f"{name}@builtin" for name in PUBLISHED]
KERNELS = [
    "sl",
    "st",
    "sst",
    "pt",
    "spt",
    "kbsps",
    "cosine",
    "edit",
    "apg",
    "cues",
    "subword",
    "encoder",
]
SEEDS = range(3)
Line = Sequence[str]


def others(name: str) -> list[str]:
    return [other for other in NAMES if other != name]


def cell(results: Sequence[Result], with_interval: bool = False) -> str:
    """Write the mean F1 and AUC. The interval is over the resamples of all runs together."""
    f1, auc = np.mean([(result.f1, result.auc) for result in results], axis=0)
    resampled = np.concatenate([result.resampled.f1 for result in results])
    return f"{percent(f1, interval(resampled) if with_interval else None)} ({percent(auc)})"


def preset_lines(
    presets: Sequence[str], run: Callable[[str, str], Sequence[Result]]
) -> Iterator[Line]:
    yield "Preset", *PUBLISHED, "Mean F1"
    for preset in presets:
        by_corpus = [run(name, preset) for name in NAMES]
        mean = np.mean([result.f1 for results in by_corpus for result in results])
        yield preset, *(cell(results, with_interval=True) for results in by_corpus), percent(mean)


def alone(presets: Sequence[str]) -> Iterator[Line]:
    """Each corpus by itself: the mean of three seeds."""
    return preset_lines(
        presets,
        lambda name, preset: [pipeline.evaluate(name, preset=preset, seed=s)[0] for s in SEEDS],
    )


def helped(presets: Sequence[str]) -> Iterator[Line]:
    """With the other four corpora as helpers: the mean of three seeds."""
    return preset_lines(
        presets,
        lambda name, preset: [
            pipeline.evaluate(name, preset=preset, helpers=others(name), seed=s)[0] for s in SEEDS
        ],
    )


def unseen(presets: Sequence[str]) -> Iterator[Line]:
    """Trained on four corpora, and tested on the fifth."""
    return preset_lines(
        presets, lambda name, preset: pipeline.evaluate(others(name), preset=preset, test=name)
    )


def kernels(presets: Sequence[str]) -> Iterator[Line]:
    """An SVM on each kernel."""
    yield "Kernel", *PUBLISHED
    for kernel in KERNELS:
        yield kernel, *(cell(pipeline.evaluate(name, kernel, "svm")) for name in NAMES)


def report(presets: Sequence[str]) -> Iterator[Line]:
    """Erdoğan's experiment. AIMed has seed 0, and LLL is the mean of five seeds."""
    yield "Method", "aimed", "weights", "lll", "weights"
    aimed = [pipeline.evaluate("aimed@builtin")]
    lll = [pipeline.evaluate("lll@builtin", seed=seed) for seed in range(5)]
    for index, first in enumerate(aimed[0]):
        cells = []
        for runs in (aimed, lll):
            results = [run[index] for run in runs]
            weights = np.mean([result.weights for result in results], axis=0)
            cells += cell(results), ", ".join(f"{weight:.2f}" for weight in weights)
        yield first.title, *cells


TABLES = {make.__name__: make for make in (alone, helped, unseen, kernels, report)}


def main(
    corpora: Path = Path("corpora"),
    table: Annotated[list[str] | None, typer.Option(help=", ".join(TABLES))] = None,
    preset: Annotated[list[str] | None, typer.Option(help=", ".join(PRESETS))] = None,
) -> None:
    warnings.simplefilter("ignore", pipeline.InputWarning)
    pipeline.parse([fetch(name, corpora) for name in PUBLISHED])
    for make in (TABLES[name] for name in table or TABLES):
        print(f"\n{make.__doc__}\n")
        for number, line in enumerate(make(preset or list(PRESETS))):
            print(f"| {' | '.join(line)} |", flush=True)
            if number == 0:
                print("|---" * len(line) + "|")


if __name__ == "__main__":
    typer.run(main)
