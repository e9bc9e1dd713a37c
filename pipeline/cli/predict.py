"""The `predict` verb."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

import pipeline
from pipeline.cli import options
from pipeline.cli.output import report, skipped

if TYPE_CHECKING:
    from pipeline.workflow.predict import Predicted


def predict(
    model: Annotated[
        str,
        Argument(metavar="MODEL", help="A file that `train` wrote, or ppi for the packaged model."),
    ],
    sources: Annotated[
        list[str],
        Argument(
            metavar="SOURCE...", help="Files or folders of papers, raw or tagged; or a table."
        ),
    ],
    out: Annotated[
        str,
        Option(
            metavar="FILE|FOLDER/",
            help="The TSV of pairs. A folder gets one for each input file, and a rerun resumes.",
        ),
    ],
    edges: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a TSV with one line for two genes.")
    ] = None,
    network: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the network, as .html or .graphml.")
    ] = None,
    min_probability: Annotated[
        float | None,
        Option(metavar="P", help="Call a pair positive from this probability up."),
    ] = None,
    entity_types: options.EntityTypes = None,
    pair_types: options.PairTypes = None,
    genes: options.Genes = None,
    strict: options.Strict = False,
    offsets: options.Offsets = None,
    decimal: options.Decimal = None,
    code: options.Code = None,
    device: options.Device = None,
    scheduler: options.Scheduler = None,
    cache: options.UnusedCache = None,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Find interactions in new text, or classify the samples of a table."""
    with pipeline.scheduler(scheduler):
        result = pipeline.predict(
            model,
            sources,
            out=out,
            edges=edges,
            network=network,
            min_probability=min_probability,
            entity_types=entity_types,
            pair_types=pair_types,
            genes=genes,
            strict=strict,
            offsets=offsets,
            decimal=decimal,
            device=device,
            cache=cache,
        )
    report([result], as_json, summary, [result.out, result.edges, result.network])
    if result.failed:
        raise Exit(2)


def summary(result: "Predicted") -> str:
    """Say what was written."""
    line = f"{result.out}: {result.pairs:,} scored, {result.positives:,} positive"
    if result.reused or result.failed:
        line += f"; of {result.files:,} files, {result.reused:,} were done already"
        line += f" and {len(result.failed):,} failed"
    lines = [line + skipped(result.skipped | result.excluded)]
    for path in (result.edges, result.network):
        if path:
            lines.append(f"{path}: {result.node_count:,} nodes, {result.edge_count:,} edges")
    return "\n".join(lines)
