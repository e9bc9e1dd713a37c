"""Print the tables of docs/accuracy.md, as Markdown.

    python scripts/accuracy.py                    # all tables; downloads the five corpora
    python scripts/accuracy.py --corpora FOLDER --table presets

The encoder rows need the `encoder` extra. Everything takes about half an hour on two cores.
"""

import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

import pipeline
from pipeline.corpus.download import PUBLISHED, fetch
from pipeline.evaluation.experiment import Result
from pipeline.evaluation.presets import PRESETS
from pipeline.learn.metrics import interval
from pipeline.report.tables import percent

NAMES = list(PUBLISHED)
KERNELS = ["sl", "st", "sst", "pt", "spt", "kbsps", "cosine", "edit", "apg", "encoder"]
Line = Sequence[str]


def named(*names: str) -> list[str]:
    return [f"{name}@builtin" for name in names]


def means(results: Iterable[Result]) -> str:
    f1, auc = np.mean([(result.f1, result.auc) for result in results], axis=0)
    return f"{percent(f1)} ({percent(auc)})"


def with_interval(results: Sequence[Result]) -> str:
    """The interval is over the resamples of all seeds together."""
    spread = interval(np.concatenate([result.resampled.f1 for result in results]))
    f1, auc = np.mean([(result.f1, result.auc) for result in results], axis=0)
    return f"{percent(f1, spread)} ({percent(auc)})"


def report() -> Iterator[Line]:
    """Erdoğan's experiment: F1 (AUC) and weights. AIMed has seed 0, LLL the mean of five seeds."""
    yield "Method", "aimed", "weights", "lll", "weights"
    runs = [
        [pipeline.evaluate(named(name), seed=s) for s in range(n)]
        for name, n in (("aimed", 1), ("lll", 5))
    ]
    for place, first in enumerate(runs[0][0]):
        cells = []
        for seeds in runs:
            weights = np.mean([results[place].weights for results in seeds], axis=0)
            cells += (
                means(results[place] for results in seeds),
                ", ".join(f"{w:.2f}" for w in weights),
            )
        yield first.title, *cells


def kernels() -> Iterator[Line]:
    """An SVM on each kernel: F1 (AUC), and the seconds that its matrix takes."""
    yield "Kernel", *NAMES
    for kernel in KERNELS:
        pipeline.gram(named("lll"), kernel)  # compiles it, or loads its model
        cells = []
        for name in named(*NAMES):
            pipeline.remove_from_cache(name, kernels=kernel)
            start = time.perf_counter()
            pipeline.gram(name, kernel)
            seconds = time.perf_counter() - start
            cells.append(f"{means(pipeline.evaluate(name, kernel, 'svm'))} {seconds:.2f} s")
        yield kernel, *cells


def presets() -> Iterator[Line]:
    """F1 [interval] (AUC), the mean of three seeds."""
    yield "Preset", *NAMES
    for preset in PRESETS:
        runs = (
            [pipeline.evaluate(name, preset=preset, seed=s)[0] for s in range(3)]
            for name in named(*NAMES)
        )
        yield preset, *map(with_interval, runs)


def cross() -> Iterator[Line]:
    """Train on four corpora and test on the fifth: F1 [interval] (AUC)."""
    yield "Preset", *NAMES
    for preset in PRESETS:
        runs = [
            pipeline.evaluate(
                named(*(n for n in NAMES if n != test)), preset=preset, test=named(test)[0]
            )
            for test in NAMES
        ]
        yield preset, *map(with_interval, runs)
    yield "Sentences left out", *(str(results[0].left_out_sentences) for results in runs)


TABLES = {make.__name__: make for make in (report, kernels, presets, cross)}


def main(
    corpora: Path = Path("corpora"), table: Annotated[list[str] | None, typer.Option()] = None
) -> None:
    warnings.simplefilter("ignore", pipeline.InputWarning)
    pipeline.parse([fetch(name, corpora) for name in NAMES])
    for make in (TABLES[name] for name in table or TABLES):
        print(f"\n{make.__doc__}\n")
        for number, line in enumerate(make()):
            print(
                "|",
                " | ".join(line),
                "|" + ("\n" + "|---" * len(line) + "|") * (number == 0),
                flush=True,
            )


if __name__ == "__main__":
    typer.run(main)
