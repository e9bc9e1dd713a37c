from pathlib import Path
from typing import Annotated

from typer import Option

import pipeline
from pipeline.cli import options
from pipeline.cli.output import print_json


def evaluate(
    names: options.Names = None,
    kernels: options.Kernels = None,
    methods: Annotated[
        list[str] | None,
        Option("--method", metavar="SPEC", help="svm, rbmkl, abmkl, bmkl or bayes. May repeat."),
    ] = None,
    preset: options.Preset = None,
    seed: options.Seed = 0,
    splits: options.Splits = 10,
    folds: options.Folds = None,
    test: Annotated[
        str | None, Option(metavar="NAME", help="Train on the named data sets, and test on this.")
    ] = None,
    matrices: Annotated[
        list[Path] | None,
        Option("--matrix", metavar="FILE", help="Your own .npy Gram matrix. May repeat."),
    ] = None,
    rows: Annotated[
        Path | None, Option(metavar="FILE", help="For --matrix: a TSV of id, group and label.")
    ] = None,
    repair: options.Repair = True,
    report: Annotated[Path | None, Option(metavar="FILE", help="Write an HTML report.")] = None,
    save: Annotated[
        Path | None, Option(metavar="DIR", help="Save the folds, the settings and every score.")
    ] = None,
    device: options.Device = None,
    cache: options.CacheFolder = None,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Cross-validate kernel machines. By default: sl, st and kbsps, alone and under MKL."""
    if matrices and names and all(name.endswith(".npy") for name in names):  # --matrix *.npy
        matrices, names = [*matrices, *map(Path, names)], None
    results = pipeline.evaluate(
        names,
        kernels,
        methods,
        preset=preset,
        seed=seed,
        splits=splits,
        folds=folds,
        test=test,
        matrices=matrices,
        rows=rows,
        repair=repair,
        report=report,
        save=save,
        device=device,
        cache=cache,
    )
    if as_json:
        print_json(results)
    else:
        from pipeline.report.terminal import print_results

        print_results(results)
