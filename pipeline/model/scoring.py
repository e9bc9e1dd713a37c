"""Parse and score the candidate pairs of documents, a bounded number of pairs at a time."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Floats
from pipeline.corpus.records import Candidates, Mention, Sentence
from pipeline.corpus.tally import Tally
from pipeline.data.chunks import sentence_chunks
from pipeline.data.labels import reading_order, reversed_class
from pipeline.kernels.kernel import PairError
from pipeline.model.prediction import Prediction, decision_of
from pipeline.model.predictor import Predictor
from pipeline.parsing.assertion import assertions
from pipeline.parsing.parser import Parser


class Measured(NamedTuple):
    """All that is kept of some sentences' parses. Each list and array has a row for each pair."""

    sentences: list[Sentence]
    margins: Floats
    assertions: list[str]


def measure(
    predictor: Predictor, parser: Parser, sentences: Iterable[Sentence], tally: Tally
) -> Iterator[Measured]:
    """Compute margins in order. A pair that a kernel refuses costs only its own sentence."""
    waiting = list(sentence_chunks(sentences))[::-1]
    while waiting:
        chunk = waiting.pop()
        if not chunk:
            continue
        parses = parser.parse(chunk)
        try:
            margins = predictor.margins(parses)
        except PairError as error:
            index = int(parses.columns.pair_sentence[error.pair])
            detail = f"a pair of sentence {chunk[index].id!r} {error.message}"
            tally.skip("sentence that a kernel refuses", chunk[index].location, detail)
            waiting += [chunk[index + 1 :], chunk[:index]]
        else:
            yield Measured(chunk, margins, assertions(parses))


def score_documents(
    predictor: Predictor,
    parser: Parser,
    documents: Sequence[Candidates],
    min_probability: float | None,
    tally: Tally,
) -> Iterator[tuple[Candidates, list[Prediction]]]:
    """Yield each document, less any sentence that was refused, and a prediction for each pair."""
    sentences = [sentence for document in documents for sentence in document.sentences]
    parts = list(measure(predictor, parser, sentences, tally))
    kept = {id(sentence) for part in parts for sentence in part.sentences}
    documents = [
        document._replace(sentences=[s for s in document.sentences if id(s) in kept])
        for document in documents
    ]
    if not parts:
        yield from ((document, []) for document in documents)
        return
    verdicts = predictor.decide(np.concatenate([part.margins for part in parts]), documents)
    rows = zip(
        verdicts.scores.tolist(),
        verdicts.probabilities.tolist(),
        verdicts.types,
        [assertion for part in parts for assertion in part.assertions],
        strict=True,
    )
    for document in documents:
        predictions: list[Prediction] = []
        for sentence in document.sentences:
            predictions += predictions_of(sentence, rows, min_probability)
        yield document, predictions


def predictions_of(
    sentence: Sentence,
    rows: Iterator[tuple[float, float, str, str]],
    min_probability: float | None,
) -> Iterator[Prediction]:
    """Make a sentence's predictions, taking one of `rows` for each of its pairs."""
    offsets = [offsets_of(mention, sentence) for mention in sentence.mentions]
    for pair in sentence.pairs:
        score, probability, kind, assertion = next(rows)
        e1, e2 = sentence.mentions[pair.e1], sentence.mentions[pair.e2]
        decision = decision_of(score, probability, min_probability)
        if kind and reading_order(sentence, pair)[0] != pair.e1:
            kind = reversed_class(kind)  # so that a direction speaks of the columns e1 and e2
        yield Prediction(
            id=pair.id,
            document=sentence.document,
            sentence=sentence.id,
            e1=e1.id,
            e1_text=e1.text,
            e1_offsets=offsets[pair.e1],
            e2=e2.id,
            e2_text=e2.text,
            e2_offsets=offsets[pair.e2],
            text=sentence.text,
            score=score,
            probability=probability,
            decision=decision,
            e1_type=e1.type,
            e1_concept=e1.concept,
            e2_type=e2.type,
            e2_concept=e2.concept,
            section=sentence.section,
            assertion=assertion,
            type=kind if decision > 0 else "",
        )


def offsets_of(mention: Mention, sentence: Sentence) -> str:
    """Write a mention's spans as its file counts them."""
    shift = sentence.offset
    return ",".join([f"{shift + start}-{shift + end}" for start, end in mention.spans])
