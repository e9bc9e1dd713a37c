"""Options that several verbs take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from pipeline.runtime.executor import jobs


def limit_jobs(context: Context, count: int | None) -> None:
    context.with_resource(jobs(count))


def import_code(files: list[Path] | None) -> None:
    if files:
        from pipeline.kernels import load_code

        for file in files:
            load_code(file)


Code = Annotated[
    list[Path] | None,
    Option(
        "--code",
        metavar="FILE.py",
        callback=import_code,
        help="Import your own kernels from this file first. May repeat.",
    ),
]
Strict = Annotated[bool, Option("--strict", help="Make anything that is skipped an error.")]
Replace = Annotated[
    bool, Option("--replace", help="Let this source take a name that another source has.")
]
PairTypes = Annotated[
    list[str] | None,
    Option("--pair-types", metavar="A:B", help="Pair only mentions of these types. May repeat."),
]
Genes = Annotated[
    Path | None,
    Option(metavar="FILE", help="An NCBI gene_info file to take ids from. Default: human genes."),
]
Labels = Annotated[
    str, Option(metavar="binary|types|directed", help="What the classes are to tell apart.")
]
Helpers = Annotated[
    list[str] | None,
    Option("--with", metavar="NAME", help="Another corpus that helps in training. May repeat."),
]
TableFile = Annotated[
    Path | None, Option("--table", metavar="FILE", help="Also write the table, as .csv or .tex.")
]
UnusedCache = Annotated[Path | None, Option("--cache", hidden=True)]  # every verb takes it
METHOD_NAMES = "svm, rbmkl, abmkl, bmkl, linear or bayes."
Names = Annotated[
    list[str] | None, Argument(metavar="[NAME]...", help="Default: all in the cache.")
]
Kernels = Annotated[
    list[str] | None,
    Option("--kernel", metavar="SPEC", help="Such as sl or kbsps:k=1,q_max=3. May repeat."),
]
CacheFolder = Annotated[
    Path | None, Option("--cache", metavar="DIR", help="Default: $PIPELINE_CACHE, or ./cache.")
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Jobs = Annotated[
    int | None,
    Option("--jobs", min=1, callback=limit_jobs, help="Threads or processes. Default: all cores."),
]
Device = Annotated[str | None, Option(help="For PyTorch models: cpu, cuda, cuda:1 or mps.")]
Offsets = Annotated[
    str | None,
    Option(metavar="inclusive|exclusive", help="How offsets end, where the file does not show it."),
]
EntityTypes = Annotated[
    list[str] | None,
    Option("--entity-type", metavar="TYPE", help="Keep only mentions of this type. May repeat."),
]
Name = Annotated[str, Argument(metavar="NAME")]
Dtype = Annotated[str, Option(metavar="float32|float64")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="Fixes the folds and all that is random.")]
Splits = Annotated[int, Option(min=2, help="The number of folds.")]
Folds = Annotated[
    Path | None,
    Option(metavar="FILE", help="A TSV of document and fold, or a folder of one list a fold."),
]
Preset = Annotated[str | None, Option(metavar="fast|best", help="In place of kernels and method.")]
Repair = Annotated[bool, Option(help="Clip the negative eigenvalues of an indefinite kernel.")]
Decimal = Annotated[
    str | None, Option(metavar=",|.", help="A table's decimal mark, where it is ambiguous.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help='Run on this Dask scheduler, or on "local".')
]
