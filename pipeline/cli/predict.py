from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import pipeline
from pipeline.cli import options
from pipeline.cli.output import report, skipped


def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="A file that `train` wrote.")],
    sources: Annotated[
        list[str],
        Argument(
            metavar="SOURCE...", help="XML, PubTator or BioC with tagged mentions, or a table."
        ),
    ],
    out: Annotated[Path, Option(metavar="FILE", help="The TSV file to write.")],
    network: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the network, as GraphML.")
    ] = None,
    entity_types: options.EntityTypes = None,
    offsets: options.Offsets = None,
    decimal: options.Decimal = None,
    device: options.Device = None,
    scheduler: options.Scheduler = None,
    cache: Annotated[Path | None, Option(hidden=True)] = None,  # every verb takes it; none is used
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Score every pair of mentions in new text, or every sample of a table."""
    with pipeline.scheduler(scheduler):
        result = pipeline.predict(
            model,
            sources,
            out=out,
            network=network,
            entity_types=entity_types,
            offsets=offsets,
            decimal=decimal,
            device=device,
        )
    report(
        [result],
        as_json,
        lambda p: f"{p.out}: {p.pairs:,} scored, {p.positives:,} positive{skipped(p.skipped)}",
    )
