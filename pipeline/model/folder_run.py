"""Score many files, one task and one TSV each, so that a run can be resumed.

Beside each TSV, in a hidden folder, lies a zip archive with the file's findings and a receipt.
It is written last, and names the TSV's checksum, so a kill at any moment leaves no false receipt.
"""

import functools
import os
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import xxhash

from pipeline.corpus.formats import FORMAT_LIST, UnknownFormatError
from pipeline.corpus.sources import SourceFile, files_in, source_files
from pipeline.corpus.tally import Tally
from pipeline.data.guard import OutputGuard
from pipeline.errors import InputError
from pipeline.model.evidence import Findings
from pipeline.model.streaming import SMALL_INPUT_CHARACTERS, TextScorer
from pipeline.model.verdict_files import Counts, write_pairs
from pipeline.runtime.checksums import checksum_of, digest_of
from pipeline.runtime.executor import map_tasks
from pipeline.runtime.outputs import sweep_once, whole_file, written_by_us

DONE = ".done"
RECEIPT, FINDINGS = "receipt.json", "findings.jsonl"
PACKAGE = Path(__file__).parents[1]


class Receipt(msgspec.Struct):
    """What a finished file's results were made from, and what was counted in it."""

    settings: str  # a digest of the model and the options
    content: str  # a digest of the input
    tsv: str  # the checksum of the output
    counts: Counts
    tally: Tally


# A tally's counters are the one type that msgspec does not know.
receipt_decoder = msgspec.json.Decoder(Receipt, dec_hook=lambda _, counts: Counter(counts))


class FileTask(NamedTuple):
    """One input file, and where its results go."""

    source: SourceFile
    tsv: Path
    archive: Path


class Outcome(NamedTuple):
    """How a task ended: with a receipt, or with a fault."""

    receipt: Receipt | None
    reused: bool = False
    fault: str = ""
    unknown_format: bool = False


def plan_tasks(paths: Sequence[Path], folder: Path, guard: OutputGuard) -> list[FileTask]:
    """List the tasks in reading order. A TSV is named after its file's path within the source."""
    names: dict[Path, Path] = {}
    sources: dict[Path, SourceFile] = {}
    for path in paths:
        for source in source_files([path]):
            file = Path(os.path.abspath(source.path))
            is_earlier_tsv = source.in_folder and file.suffix == ".tsv" and written_by_us(file)
            if not (file in sources or is_earlier_tsv or guard.is_output(file)):
                sources[file] = source._replace(path=file)
                names[file] = source.path.relative_to(path) if path.is_dir() else Path(file.name)
    folder = folder.absolute()  # a cluster's workers may stand in another directory
    tasks = []
    for file, name in distinct_names(names).items():
        tsv = guard.inside(folder, f"{name}.tsv")
        tasks.append(FileTask(sources[file], tsv, folder / DONE / f"{name}.zip"))
    return tasks


def distinct_names(names: dict[Path, Path]) -> dict[Path, Path]:
    """Tell files of the same name apart by the folders in which their paths differ."""
    namesakes: dict[str, list[Path]] = defaultdict(list)
    for file, name in names.items():
        namesakes[str(name).casefold()].append(file)
    distinct = dict(names)
    for files in namesakes.values():
        if len(files) > 1:
            common = os.path.commonpath(files)
            distinct |= {file: file.relative_to(common) for file in files}
    return distinct


def run_tasks(scorer: TextScorer, tasks: Sequence[FileTask]) -> Iterator[Outcome]:
    """Yield each task's outcome in order. Workers read, score and write."""
    large = sum(task.source.path.stat().st_size for task in tasks) > SMALL_INPUT_CHARACTERS
    run = functools.partial(run_task, scorer, settings_digest(scorer))
    yield from map_tasks(run, tasks, processes=scorer.uses_workers(large), if_killed=killed)
    sweep_once.cache_clear()  # a worker may have died since, and left its drafts
    for folder in {path.parent for task in tasks for path in (task.tsv, task.archive)}:
        if folder.is_dir():
            sweep_once(folder)


def settings_digest(scorer: TextScorer) -> str:
    """Hash all that results depend on besides their input, the package's own files included."""
    package = sorted(
        path for path in PACKAGE.rglob("*") if path.is_file() and "__pycache__" not in path.parts
    )
    files = package if scorer.genes is None else [*package, scorer.genes]
    settings = (digest_of(files), scorer.file.checksum, scorer.options, scorer.min_probability)
    return xxhash.xxh3_128_hexdigest(msgspec.json.encode(settings))


def killed(task: FileTask) -> Outcome:
    """Give the outcome of a task that no worker survives."""
    return Outcome(None, fault="its worker died twice, most likely for lack of memory")


def run_task(scorer: TextScorer, settings: str, task: FileTask) -> Outcome:
    """Score one file, unless its results are there already."""
    try:
        content = digest_of(files_in(task.source.path))
        receipt = valid_receipt(task, settings, content)
        if receipt is not None:
            return Outcome(receipt, reused=True)
        return Outcome(score_file(scorer, task, settings, content))
    except UnknownFormatError as error:
        fault = str(error).removesuffix(FORMAT_LIST).rstrip()
        return Outcome(None, fault=fault, unknown_format=task.source.in_folder)
    except InputError as error:
        return Outcome(None, fault=str(error))
    except Exception as error:  # whatever it was, it must not cost the other files
        return Outcome(None, fault=f"{type(error).__name__}: {error}")


def valid_receipt(task: FileTask, settings: str, content: str) -> Receipt | None:
    """Return an earlier run's receipt, if its results are whole and were made from the same."""
    try:
        with zipfile.ZipFile(task.archive) as archive:
            receipt = receipt_decoder.decode(archive.read(RECEIPT))
            same = (receipt.settings, receipt.content) == (settings, content)
            whole = same and archive.testzip() is None and receipt.tsv == checksum_of(task.tsv)
    except (OSError, EOFError, KeyError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error):
        return None
    return receipt if whole else None


def score_file(scorer: TextScorer, task: FileTask, settings: str, content: str) -> Receipt:
    """Write one file's TSV, and then its archive."""
    tally = Tally()
    # Named alone, a damaged file fails as a whole, and no part of it passes for done.
    results = scorer.score([task.source._replace(in_folder=False)], tally)
    with (
        whole_file(task.archive) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        whole_file(task.tsv) as tsv,
    ):
        with archive.open(FINDINGS, "w", force_zip64=True) as lines:
            counts = write_pairs(tsv, results, lambda found: lines.write(json_line(found)))
        if digest_of(files_in(task.source.path)) != content:
            raise InputError("it changed while it was being read")
        receipt = Receipt(settings, content, checksum_of(tsv), counts, tally)
        archive.writestr(RECEIPT, msgspec.json.encode(receipt))
    return receipt


def json_line(findings: Findings) -> bytes:
    return msgspec.json.encode(findings) + b"\n"


def stored_findings(task: FileTask) -> Iterator[Findings]:
    """Read a finished file's findings, in reading order."""
    decoder = msgspec.json.Decoder(Findings)
    with zipfile.ZipFile(task.archive) as archive, archive.open(FINDINGS) as lines:
        yield from map(decoder.decode, lines)
