from typing import Annotated, Any

from typer import Argument, Option

import pipeline
from pipeline.cli.options import CacheFolder, Device, EntityTypes, Jobs, Json, Offsets, Scheduler
from pipeline.cli.output import report, skipped


def totals(parsed: Any) -> str:
    return (
        f"{parsed.name}: {parsed.documents:,} documents, {parsed.sentences:,} sentences, "
        f"{parsed.pairs:,} pairs, {parsed.positives:,} positive{skipped(parsed.skipped)}"
    )


def parse(
    sources: Annotated[
        list[str] | None,
        Argument(
            metavar="[SOURCE]...",
            help="A file, a folder, or aimed, bioinfer, hprd50, iepa or lll. "
            "Default: each corpus in ./corpora, or else the packaged sample.",
        ),
    ] = None,
    name: Annotated[str | None, Option(help="Join all sources into one corpus.")] = None,
    parser: Annotated[
        str, Option(help="builtin, corpus[:PARSER], spacy:MODEL or stanza[:PACKAGE].")
    ] = "builtin",
    offsets: Offsets = None,
    entity_types: EntityTypes = None,
    device: Device = None,
    scheduler: Scheduler = None,
    cache: CacheFolder = None,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Parse corpora into tokens, tags, trees and dependency graphs."""
    with pipeline.scheduler(scheduler):
        results = pipeline.parse(
            sources,
            name=name,
            parser=parser,
            offsets=offsets,
            entity_types=entity_types,
            device=device,
            cache=cache,
        )
    report(results, as_json, totals)
