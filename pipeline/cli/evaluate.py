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
        Option("--method", metavar="SPEC", help=f"{options.METHOD_NAMES} May repeat."),
    ] = None,
    preset: options.Preset = None,
    labels: options.Labels = "binary",
    helpers: options.Helpers = None,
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
        Path | None,
        Option(metavar="FILE", help="For --matrix without a NAME: a TSV of id, group and label."),
    ] = None,
    repair: options.Repair = True,
    report: Annotated[Path | None, Option(metavar="FILE", help="Write an HTML report.")] = None,
    save: Annotated[
        Path | None, Option(metavar="DIR", help="Save the folds, the settings and every score.")
    ] = None,
    table: options.TableFile = None,
    code: options.Code = None,
    device: options.Device = None,
    cache: options.CacheFolder = None,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Cross-validate kernel machines. By default: sl, st and kbsps, alone and combined."""
    if matrices and names:  # the shell spreads --matrix *.npy over the names
        matrices += [Path(name) for name in names if name.endswith(".npy")]
        names = [name for name in names if not name.endswith(".npy")]
    results = pipeline.evaluate(
        names,
        kernels,
        methods,
        preset=preset,
        labels=labels,
        helpers=helpers,
        seed=seed,
        splits=splits,
        folds=folds,
        test=test,
        matrices=matrices,
        rows=rows,
        repair=repair,
        report=report,
        save=save,
        table=table,
        device=device,
        cache=cache,
    )
    if as_json:
        print_json(results)
    else:
        from pipeline.report.terminal import print_tables

        print_tables(results.tables())
