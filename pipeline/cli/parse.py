"""The `parse` command."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import pipeline
from pipeline.cli import options
from pipeline.cli.output import report, skipped

if TYPE_CHECKING:
    from pipeline.data.storing import Parsed


def totals(parsed: "Parsed") -> str:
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
    offsets: options.Offsets = None,
    entity_types: options.EntityTypes = None,
    pair_types: options.PairTypes = None,
    genes: options.Genes = None,
    strict: options.Strict = False,
    replace: options.Replace = False,
    device: options.Device = None,
    scheduler: options.Scheduler = None,
    cache: options.CacheFolder = None,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Parse corpora into tokens, tags, trees and dependency graphs."""
    with pipeline.scheduler(scheduler):
        results = pipeline.parse(
            sources or None,
            name=name,
            parser=parser,
            offsets=offsets,
            entity_types=entity_types,
            pair_types=pair_types,
            genes=genes,
            strict=strict,
            replace=replace,
            device=device,
            cache=cache,
        )
    report(results, as_json, totals)
