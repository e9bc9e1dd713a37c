"""`predict`: score new text, or a new table, with a saved model."""

import dataclasses
import functools
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.cache.rows import write_tsv
from pipeline.corpus.reader import read_corpus
from pipeline.corpus.reading import Reading
from pipeline.corpus.records import Pair, Sentence
from pipeline.corpus.sources import Source, locate
from pipeline.errors import InputError
from pipeline.kernels.encoder import Encoder
from pipeline.kernels.kernel import PairError
from pipeline.model.file import Model
from pipeline.parsing.builtin import BuiltinParser
from pipeline.parsing.choices import read_parser
from pipeline.parsing.parser import Parser
from pipeline.parsing.spacy_parser import SpacyParser
from pipeline.report.network import Network
from pipeline.runtime.arguments import listed
from pipeline.runtime.checksums import digest_of
from pipeline.runtime.outputs import check_output, text_cell, whole_file
from pipeline.runtime.progress import track
from pipeline.workflow.parse import chunks_of, reading_options, spread

VERDICT = ("score", "probability", "decision")
loading = threading.Lock()


@dataclass
class Predicted:
    out: Path
    network: Path | None
    documents: int = 0
    sentences: int = 0
    pairs: int = 0
    positives: int = 0  # by the model's decision
    skipped: dict[str, int] = dataclasses.field(default_factory=dict)


class ModelFile(NamedTuple):
    """Small enough to send to a worker, which loads the model once."""

    path: Path
    digest: str
    device: str | None


@functools.lru_cache(1)
def opened(file: ModelFile) -> tuple[Model, Parser | None]:
    model = Model.load(file.path, file.device)
    facts = model.facts
    if facts["parser"]["name"] == "table":
        return model, None
    parser = read_parser(facts["parser_spec"], file.device)
    own = BuiltinParser(file.path, in_model=True)
    if isinstance(parser, BuiltinParser):
        parser = own
    elif isinstance(parser, SpacyParser):
        parser = dataclasses.replace(parser, trees=own)
    if parser.analysis is None and parser.signature() != facts["parser"]:
        raise InputError(
            f"{file.path} was trained with the parser {facts['parser']}, and the one here is "
            f"{parser.signature()}. Install that one, or train again."
        )
    return model, parser


class Scored(NamedTuple):
    """A line of the output, less the decision."""

    id: str
    document: str
    sentence: str
    e1: str
    e1_text: str
    e1_offsets: str
    e2: str
    e2_text: str
    e2_offsets: str
    text: str
    score: float
    probability: float


def scored(s: Sentence, pair: Pair, score: float, probability: float) -> Scored:
    e1, e2 = (
        (m.id, m.text, ",".join(f"{s.offset + a}-{s.offset + b}" for a, b in m.spans))
        for m in (s.mentions[pair.e1], s.mentions[pair.e2])
    )
    return Scored(pair.id, s.document, s.id, *e1, *e2, s.text, float(score), float(probability))


def score_chunk(file: ModelFile, sentences: list[Sentence]) -> list[Scored]:
    with loading:
        model, parser = opened(file)
    assert parser is not None
    pairs = [(sentence, pair) for sentence in sentences for pair in sentence.pairs]
    try:
        verdicts = zip(*model.score(parser.parse(sentences)), strict=True)
    except PairError as error:
        sentence, pair = pairs[error.pair]
        raise InputError(f"{sentence.location}: pair {pair.id!r} {error.message}") from None
    return [scored(*pair, *verdict) for pair, verdict in zip(pairs, verdicts, strict=True)]


def predict(
    model: str | Path,
    sources: str | Path | Sequence[str | Path],
    *,
    out: str | Path,
    network: str | Path | None = None,
    entity_types: str | Sequence[str] | None = None,
    offsets: str | None = None,
    decimal: str | None = None,
    device: str | None = None,
) -> Predicted:
    """Write a TSV with a line for each pair of tagged mentions, or each sample of a table.

    `network` names a GraphML file for the interactions found.
    """
    path = Path(model).expanduser().absolute()
    file = ModelFile(path, digest_of([path]) if path.is_file() else "", device)
    loaded, parser = opened(file)
    result = Predicted(check_output(out), None if network is None else check_output(network))
    paths = [locate(source) for source in listed(sources)]
    outputs = {own.resolve() for own in (result.out, result.network) if own}
    if not paths or len(outputs - {own.resolve() for own in (path, *paths)}) < 1 + bool(network):
        raise InputError("Give at least one source, and outputs that are none of the inputs.")
    if parser is None:
        if network:
            raise InputError("A table has no network. Leave out --network.")
        write_verdicts(result, ("id",), table_lines(loaded, paths, decimal))
        return result

    reading, graph = Reading(reading_options(parser, offsets, entity_types)), Network()
    chunks = chunks_of(read_corpus(Source("", paths).files(), reading))
    forks = parser.forks and not any(isinstance(kernel, Encoder) for kernel in loaded.kernels)

    def lines() -> Iterator[Scored]:
        for chunk in track(spread(forks)(functools.partial(score_chunk, file), chunks), "Scoring"):
            for line in chunk:
                if network and line.score > 0:
                    graph.add(line.e1_text, line.e2_text, line.document, line.probability)
                yield line
        if reading.analyses - set(loaded.facts["parser"].get("analysis", "").split(", ")):
            trained = loaded.facts["parser"]["analysis"]
            raise InputError(
                f"The model needs analyses by {trained}, not {reading.analyses}. "
                "Train one with --parser builtin."
            )

    write_verdicts(result, Scored._fields[:-2], lines())
    if result.network:
        with whole_file(result.network) as draft:
            graph.write(draft)
    totals = reading.totals
    return dataclasses.replace(
        result, documents=totals.documents, sentences=totals.sentences, skipped=dict(totals.skipped)
    )


def table_lines(
    model: Model, paths: Sequence[Path], decimal: str | None
) -> Iterator[tuple[Any, ...]]:
    from pipeline.tables.reading import Layout, read_table

    layout = Layout(**model.facts["options"] | {"decimal": decimal})
    for path in paths:
        samples = read_table(path, layout, model.support.names)  # type: ignore[union-attr]
        yield from zip(samples.ids, *model.score(samples.table), strict=True)


def write_verdicts(
    result: Predicted, header: Sequence[str], lines: Iterable[tuple[Any, ...]]
) -> None:
    """A line is some text, then a score and a probability. They are counted as they pass."""

    def cells(line: tuple[Any, ...]) -> tuple[Any, ...]:
        *texts, score, probability = line
        result.pairs += 1
        result.positives += bool(score > 0)
        return *map(text_cell, texts), f"{score:.6f}", f"{probability:.6f}", 1 if score > 0 else -1

    with whole_file(result.out) as draft:
        write_tsv(draft, (*header, *VERDICT), map(cells, lines))
