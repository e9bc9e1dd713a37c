"""From sources to predictions, as a stream: one process reads, and all of them do the rest."""

import itertools
import pickle
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pipeline.cache.manifests import TextOrigin
from pipeline.corpus.document import Document
from pipeline.corpus.formats import PUBMED
from pipeline.corpus.options import Options
from pipeline.corpus.reader import Readable, candidates_of, read_documents
from pipeline.corpus.records import Candidates
from pipeline.corpus.tally import Tally
from pipeline.data.chunks import chunks_of
from pipeline.errors import InputError
from pipeline.model.evidence import Findings, findings_of
from pipeline.model.loading import ModelFile, Opened
from pipeline.model.prediction import Prediction
from pipeline.model.scoring import score_documents
from pipeline.runtime.executor import in_cluster, job_count, map_tasks

if TYPE_CHECKING:
    from pipeline.tagging.tagger import GeneTagger

BATCH_CHARACTERS = 200_000
MENTION_CHARACTERS = 30  # what a tagged mention adds to a batch's size, for the pairs that it forms
BATCH_PAIRS = 50_000  # the most that a worker holds and sends back, give or take a document
SMALL_INPUT_CHARACTERS = 1_000_000  # one core is done with these before workers have started


class Scored(NamedTuple):
    """The results for some consecutive documents."""

    predictions: list[Prediction]
    findings: list[Findings]  # one for each document, if they were asked for


class ScoredBatch(NamedTuple):
    """What a worker sends back."""

    chunks: list[Scored]
    tally: Tally
    left_over: list[Document]  # if the batch had too many pairs


@dataclass
class TextScorer:
    """A model with the user's choices. It travels to workers without the model's weights."""

    file: ModelFile
    options: Options
    genes: Path | None
    min_probability: float | None
    wants_findings: bool
    opened: Opened | None = field(default=None, repr=False)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"opened": None}

    @property
    def model(self) -> Opened:
        """The model, which a worker reads on first use."""
        if self.opened is None:
            self.opened = self.file.read_once()
        return self.opened

    def uses_workers(self, input_is_large: bool) -> bool:
        """Tell whether to send work away. PyTorch uses all cores by threads of its own."""
        predictor, parser = self.model
        assert parser is not None
        forks = parser.forks and all(kernel.forks for kernel in predictor.kernels)
        if not (in_cluster() or (input_is_large and forks and job_count() > 1)):
            return False
        pickle.dumps(self.file)  # a kernel that cannot travel says why, which a pool would hide
        return True

    def score(self, sources: Iterable[Readable], tally: Tally) -> Iterator[Scored]:
        """Yield results in reading order, and count all that happens in `tally`."""
        batches = batches_of(with_deletions(sources, self.options, tally))
        most_if_small = SMALL_INPUT_CHARACTERS // BATCH_CHARACTERS
        first = list(itertools.islice(batches, most_if_small + 1))
        batches = itertools.chain(first, batches)
        if self.uses_workers(input_is_large=len(first) > most_if_small):
            for done in map_tasks(self.score_batch, batches):
                tally.merge(done.tally)
                yield from done.chunks
                yield from self.score_here(done.left_over, tally)
        else:
            for batch in batches:
                yield from self.score_here(batch, tally)
        self.check_analyses(tally)

    def score_batch(self, batch: list[Document]) -> ScoredBatch:
        """Do a worker's task. How many pairs raw text holds is not known before it is tagged."""
        tally = Tally()
        documents = iter(batch)
        chunks = []
        pairs = 0
        for chunk in self.score_here(documents, tally):
            chunks.append(chunk)
            pairs += len(chunk.predictions)
            if pairs >= BATCH_PAIRS:
                break
        return ScoredBatch(chunks, tally, list(documents))

    def score_here(self, documents: Iterable[Document], tally: Tally) -> Iterator[Scored]:
        """Tag, split, pair, parse and score in this process, one chunk of pairs at a time."""
        predictor, parser = self.model
        assert parser is not None

        def paired(document: Document) -> tuple[Document, Candidates]:
            return document, candidates_of(document, self.options, tally, self.tag, parser.fault)

        for chunk in chunks_of(map(paired, documents), lambda item: item[1].sentences):
            candidates = [candidates for _, candidates in chunk]
            results = score_documents(predictor, parser, candidates, self.min_probability, tally)
            scored = Scored([], [])
            for (document, _), (kept, predictions) in zip(chunk, results, strict=True):
                scored.predictions.extend(predictions)
                if self.wants_findings:
                    scored.findings.append(findings_of(document, kept, predictions))
            yield scored

    def tagger(self) -> "GeneTagger":
        """Give the gene tagger, which is loaded once in each process."""
        from pipeline.tagging.tagger import load_tagger  # tagged input does without it

        return load_tagger(self.genes)

    def tag(self, document: Document) -> Document:
        return self.tagger().tag(document)

    def check_analyses(self, tally: Tally) -> None:
        """Refuse a file's own parses if they are by another parser than those of training."""
        origin = self.model.predictor.origin
        assert isinstance(origin, TextOrigin)
        trained = str(origin.parser.get("analysis", ""))
        if others := tally.analyses - set(trained.split(", ")):
            raise InputError(
                f"The model needs analyses by {trained}, not by {', '.join(sorted(others))}. "
                "Train one with --parser builtin."
            )


def with_deletions(
    sources: Iterable[Readable], options: Options, tally: Tally
) -> Iterator[Document]:
    """Read the documents, with an empty revision wherever PubMed deletes a citation."""
    passed = len(tally.deleted)

    def deletions() -> Iterator[Document]:
        nonlocal passed
        for pmid in tally.deleted[passed:]:
            yield Document(pmid, "", pmid=pmid, tagged=True, format=PUBMED.name)
        passed = len(tally.deleted)

    for document in read_documents(sources, options, tally):
        yield from deletions()
        yield document
    yield from deletions()


def batches_of(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Group documents into tasks of about equal work."""
    batch: list[Document] = []
    size = 0
    for document in documents:
        batch.append(document)
        size += len(document.id) + len(document.text) + MENTION_CHARACTERS * len(document.mentions)
        if size >= BATCH_CHARACTERS:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch
