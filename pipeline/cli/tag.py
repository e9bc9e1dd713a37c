from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import pipeline
from pipeline.cli.options import CacheFolder, Genes, Jobs, Json, Scheduler, Strict
from pipeline.cli.output import report, skipped

if TYPE_CHECKING:
    from pipeline.workflow.tag import Tagged


def totals(tagged: "Tagged") -> str:
    return (
        f"{tagged.out}: {tagged.documents:,} documents, {tagged.mentions:,} mentions of genes, "
        f"{tagged.linked:,} with an id{skipped(tagged.skipped)}"
    )


def tag(
    sources: Annotated[
        list[str], Argument(metavar="SOURCE...", help="A file or a folder of papers.")
    ],
    out: Annotated[Path, Option(metavar="FILE", help="The PubTator file to write.")],
    genes: Genes = None,
    strict: Strict = False,
    scheduler: Scheduler = None,
    cache: CacheFolder = None,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Find the genes in papers, give them NCBI Gene ids, and write PubTator."""
    with pipeline.scheduler(scheduler):
        tagged = pipeline.tag(sources, out=out, genes=genes, strict=strict, cache=cache)
    report([tagged], as_json, totals, [out])
