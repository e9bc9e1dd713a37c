"""`predict`: find interactions in new text, or classify a new table, with a trained model."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.corpus.document import Document
from pipeline.corpus.formats import FORMAT_LIST
from pipeline.corpus.reader import Readable
from pipeline.corpus.sources import files_in, locate
from pipeline.corpus.tally import Tally
from pipeline.data.guard import OutputGuard
from pipeline.errors import InputError, warn
from pipeline.model.folder_run import plan_tasks, run_tasks, stored_findings
from pipeline.model.model import Model, load_model, refuse_for_tables
from pipeline.model.streaming import TextScorer
from pipeline.model.verdict_files import Counts, write_pairs, write_samples
from pipeline.report.edges import write_edges
from pipeline.report.network import NetworkBuilder, building_network
from pipeline.report.network_graphml import write_graphml
from pipeline.runtime.arguments import Folder, listed
from pipeline.runtime.outputs import whole_file
from pipeline.runtime.progress import track

if TYPE_CHECKING:
    from pipeline.model.model import Input

PAGE_ENDINGS = (".html", ".htm")
NAMED_FAILURES = 20


@dataclass
class Predicted:
    """What a run of `predict` wrote and counted.

    Attributes
    ----------
    out, network, edges : pathlib.Path or None
        The outputs.
    documents, sentences : int
        How many were read.
    pairs, positives : int
        The lines of `out`, and those with the decision 1.
    skipped : dict
        How much was left out as faulty or past a limit, by reason.
    excluded : dict
        How much was left out as outside the task, such as references, by reason.
    node_count, edge_count : int
        The size of the network, if `edges` or `network` was written.
    files, reused : int
        If `out` is a folder: the input files, and those that an earlier run had done.
    failed : dict
        If `out` is a folder: the cause for each input file that failed.

    Examples
    --------
    >>> result = pipeline.predict("ppi", "papers/", out="pairs/", edges="edges.tsv")
    >>> result.edge_count, result.failed
    """

    out: Path
    network: Path | None
    documents: int = 0
    sentences: int = 0
    pairs: int = 0
    positives: int = 0
    skipped: dict[str, int] = field(default_factory=dict)
    excluded: dict[str, int] = field(default_factory=dict)
    edges: Path | None = None
    node_count: int = 0
    edge_count: int = 0
    files: int = 0
    reused: int = 0
    failed: dict[str, str] = field(default_factory=dict)

    def add(self, counts: Counts) -> None:
        """Count the lines of one TSV."""
        self.pairs += counts.pairs
        self.positives += counts.positives


def predict(
    model: str | Path | Model,
    sources: "Input | Sequence[Input]",
    *,
    out: str | Path,
    edges: str | Path | None = None,
    network: str | Path | None = None,
    min_probability: float | None = None,
    entity_types: str | Sequence[str] | None = None,
    pair_types: str | Sequence[str] | None = None,
    genes: str | Path | None = None,
    strict: bool = False,
    offsets: str | None = None,
    decimal: str | None = None,
    device: str | None = None,
    cache: Folder = None,
) -> Predicted:
    """Write a TSV with a line for each two mentions in a sentence, or each sample of a table.

    Parameters
    ----------
    model : str, path or Model
        A file that `train` wrote, or "ppi" for the packaged model.
    sources : path, Document or DataFrame, or several of them
        Files or folders of raw or tagged text; or tables, if the model was trained on one.
    out : path
        The TSV. If it is a folder, or a str that ends in "/", each input file gets its own TSV
        there, and a rerun skips the files that are done.
    edges : path, optional
        A TSV with one line for two concepts that interact.
    network : path, optional
        The network, as a page if the name ends in ".html", and otherwise as GraphML.
    min_probability : float, optional
        The probability from which a decision is positive. By default the model decides.
    entity_types : str or list of str, optional
        Keep only mentions of these types.
    pair_types : str or list of str, optional
        Pair only mentions of these types, as in "Chemical:Gene".
    genes : path, optional
        An NCBI gene_info file for ids and symbols, in place of the packaged human genes.
    strict : bool
        Whether anything that would be skipped, with a warning, is an error.
    offsets : {"inclusive", "exclusive"}, optional
        How the offsets of PPI XML end, where the file does not show it.
    decimal : {",", "."}, optional
        A table's decimal mark, where it is ambiguous.
    device : str, optional
        Where PyTorch runs, if the model uses it.
    cache : path, optional
        No output may replace a source of this cache's data sets. Nothing is stored in it.

    Returns
    -------
    Predicted

    Examples
    --------
    >>> pipeline.predict("ppi", "papers/", out="pairs.tsv", network="network.html").positives
    """
    loaded = model if isinstance(model, Model) else load_model(model, device=device)
    given = [locate(s) if isinstance(s, str | Path) else s for s in listed(sources)]
    if not given:
        raise InputError("Give at least one source.")
    paths = [source for source in given if isinstance(source, Path)]
    guard = OutputGuard(input_files(loaded, paths, genes), cache)
    to_folder = str(out).endswith(("/", os.sep)) or Path(out).expanduser().is_dir()
    result = Predicted(
        out=guard.folder(out) if to_folder else guard.file(out),
        network=None if network is None else guard.file(network),
        edges=None if edges is None else guard.file(edges),
    )
    if to_folder and not (loaded.reads_text and len(paths) == len(given)):
        raise InputError(f"{out} is a folder, which is only for files of text. Name a file.")
    if not loaded.reads_text:
        refuse_for_tables(
            network=network,
            edges=edges,
            entity_types=entity_types,
            pair_types=pair_types,
            genes=genes,
        )
        with whole_file(result.out) as draft:
            result.add(write_samples(draft, loaded.classify(given, min_probability, decimal)))
        return result

    wants_network = edges is not None or network is not None
    scorer = loaded.scorer(
        min_probability,
        entity_types,
        pair_types,
        genes,
        strict,
        offsets,
        wants_network or to_folder,
    )
    tally = Tally(strict=strict)
    with ExitStack() as stack:
        builder = stack.enter_context(building_network()) if wants_network else None
        if to_folder:
            fill_folder(result, scorer, paths, guard, tally, builder)
            tally.finish(scorer.options)
        else:
            fill_file(result, scorer, readable_sources(given, guard), tally, builder)
        if builder is not None:
            write_network(result, scorer, builder)
            if builder.replaced:
                tally.excluded["record that a later one replaces in the edges"] = builder.replaced
    result.documents = tally.documents
    result.sentences = tally.sentences
    result.skipped = dict(tally.skipped)
    result.excluded = dict(tally.excluded)
    return result


def input_files(model: Model, paths: Sequence[Path], genes: str | Path | None) -> list[Path]:
    """List what no output may replace, the annotations beside a standoff text included."""
    beside = [file for path in paths if path.is_file() for file in files_in(path)]
    return [model.path, *paths, *beside, *map(Path, listed(genes))]


def readable_sources(given: Sequence[object], guard: OutputGuard) -> list[Readable]:
    sources: list[Readable] = []
    for source in given:
        if isinstance(source, Document):
            sources.append(source)
        elif isinstance(source, Path):
            sources += guard.without_outputs(source)
        else:
            kind = type(source).__name__
            raise InputError(
                f"This model reads text, not a {kind}. Give files, folders or Documents."
            )
    return sources


def fill_file(
    result: Predicted,
    scorer: TextScorer,
    sources: Sequence[Readable],
    tally: Tally,
    builder: NetworkBuilder | None,
) -> None:
    """Write the pairs of all sources into one TSV."""
    with whole_file(result.out) as draft:
        results = track(scorer.score(sources, tally), "Scoring")
        result.add(write_pairs(draft, results, None if builder is None else builder.add))
        tally.finish(scorer.options)  # which may still refuse the run


def fill_folder(
    result: Predicted,
    scorer: TextScorer,
    paths: Sequence[Path],
    guard: OutputGuard,
    tally: Tally,
    builder: NetworkBuilder | None,
) -> None:
    """Write a TSV for each input file that has none, and gather the findings of all."""
    tasks = plan_tasks(paths, result.out, guard)
    outcomes = track(run_tasks(scorer, tasks), "Scoring files", len(tasks))
    for task, outcome in zip(tasks, outcomes, strict=True):
        if outcome.receipt is None:
            task.tsv.unlink(missing_ok=True)  # an earlier run's would pass for this one's
            if outcome.unknown_format:
                tally.skip("file in no known format", outcome.fault)
                continue
            result.failed[str(task.source.path)] = outcome.fault
        else:
            tally.merge(outcome.receipt.tally)
            result.add(outcome.receipt.counts)
            result.reused += outcome.reused
            if builder is not None:
                for findings in stored_findings(task):
                    builder.add(findings)
        result.files += 1
    if not result.files:
        raise InputError(f"No file in the sources can be read. {FORMAT_LIST}")
    if result.failed:
        report_failures(result, fatal=tally.strict or len(result.failed) == result.files)


def report_failures(result: Predicted, fatal: bool) -> None:
    """Name the files that failed, in an error or a warning."""
    lines = [f"{len(result.failed):,} of {result.files:,} files failed, and are left out:"]
    for file, fault in list(result.failed.items())[:NAMED_FAILURES]:
        lines.append(f"  {fault}" if fault.startswith(file) else f"  {file}: {fault}")
    lines.append("Mend or remove them, and run this again. The others will not be done twice.")
    if fatal:
        raise InputError("\n".join(lines))
    warn("\n".join(lines))


def write_network(result: Predicted, scorer: TextScorer, builder: NetworkBuilder) -> None:
    """Merge the findings into edges, and write them in the forms that were asked for."""
    network = builder.finish(lambda gene_id: scorer.tagger().symbol(gene_id))
    result.node_count = len(network.nodes)
    result.edge_count = network.edge_count
    if result.edges is not None:
        with whole_file(result.edges) as draft:
            write_edges(draft, network)
    if result.network is not None:
        with whole_file(result.network) as draft:
            if result.network.suffix.lower() in PAGE_ENDINGS:
                from pipeline.report.network_page import write_page  # which needs Jinja

                write_page(draft, network)
            else:
                write_graphml(draft, network)
