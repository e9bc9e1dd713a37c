"""A trained model, ready to score new text or new samples."""

import dataclasses
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from pipeline.cache.manifests import TableOrigin, TextOrigin
from pipeline.corpus.document import Document
from pipeline.corpus.options import reading_options
from pipeline.corpus.reader import Readable
from pipeline.corpus.sources import locate
from pipeline.corpus.tally import Tally
from pipeline.errors import InputError, warn
from pipeline.model.loading import ModelFile, find_model
from pipeline.model.prediction import Predictions, SamplePrediction, decision_of
from pipeline.model.streaming import TextScorer
from pipeline.runtime.arguments import listed
from pipeline.runtime.records import Records

if TYPE_CHECKING:
    from pandas import DataFrame

Input: TypeAlias = "str | Document | Path | DataFrame"


class Model:
    """A trained model. `pipeline.load_model` gives one.

    Attributes
    ----------
    path : pathlib.Path
        Its file, which must stay in place while the model is in use.
    kernels : list of str
        The specs of its kernels.
    classes : list of str
        The names of the classes that it tells from the negatives.
    reads_text : bool
        False if it was trained on a table.

    Examples
    --------
    >>> model = pipeline.load_model("ppi")
    >>> for found in model.predict("MDM2 binds p53."):
    ...     print(found.e1_text, found.e2_text, found.decision)
    MDM2 p53 1
    """

    def __init__(self, file: ModelFile) -> None:
        self.opened = file.read()
        predictor = self.opened.predictor
        user_kernels = tuple(kernel for kernel in predictor.kernels if not kernel.is_built_in())
        self.file = dataclasses.replace(file, user_kernels=user_kernels)
        self.path = file.path
        self.kernels = [str(kernel) for kernel in predictor.kernels]
        self.classes = list(predictor.classes)
        self.reads_text = isinstance(predictor.origin, TextOrigin)

    def __repr__(self) -> str:
        return f"Model({str(self.path)!r}, kernels={self.kernels}, classes={self.classes})"

    def predict(
        self,
        inputs: "Input | Iterable[Input]",
        *,
        min_probability: float | None = None,
        entity_types: str | Sequence[str] | None = None,
        pair_types: str | Sequence[str] | None = None,
        genes: str | Path | None = None,
        strict: bool = False,
    ) -> Predictions | Records[SamplePrediction]:
        """Score every two mentions that share a sentence, or every sample of a table.

        Parameters
        ----------
        inputs : str, Document, pathlib.Path or DataFrame, or several of them
            A str is the text itself. Its id is its position, from 0, or its key in a dict. Genes
            are tagged in all text without mentions. A model that was trained on a table takes
            DataFrames or paths.
        min_probability : float, optional
            The probability from which a decision is positive. By default the model decides.
        entity_types : str or list of str, optional
            Keep only mentions of these types.
        pair_types : str or list of str, optional
            Pair only mentions of these types, as in "Chemical:Gene".
        genes : path, optional
            An NCBI gene_info file to take ids from, in place of the packaged human genes.
        strict : bool
            Whether anything that would be skipped, with a warning, is an error.

        Returns
        -------
        list of Prediction, or of SamplePrediction
            In reading order. Their fields are the columns of the command's TSV. The list shows as
            a table in a notebook, and its `to_frame()` gives a DataFrame.

        Examples
        --------
        >>> results = pipeline.load_model("ppi").predict(["MDM2 binds p53.", "RAD51 binds BRCA2."])
        >>> results.to_frame()[["e1_text", "e2_text", "probability"]]
        """
        if not self.reads_text:
            refuse_for_tables(entity_types=entity_types, pair_types=pair_types, genes=genes)
            return Records(self.classify(listed(inputs), min_probability))
        scorer = self.scorer(min_probability, entity_types, pair_types, genes, strict)
        tally = Tally()
        predictions = Predictions()
        for scored in scorer.score(sources_of(inputs), tally):
            predictions += scored.predictions
        if tally.types or tally.skipped:  # a text without genes is no cause for a warning
            tally.finish(scorer.options)
        return predictions

    def scorer(
        self,
        min_probability: float | None,
        entity_types: str | Sequence[str] | None,
        pair_types: str | Sequence[str] | None,
        genes: str | Path | None,
        strict: bool,
        offsets: str | None = None,
        wants_findings: bool = False,
    ) -> TextScorer:
        """Check the user's choices for text, and fill in this model's defaults."""
        check_probability(min_probability)
        predictor, parser = self.opened
        assert parser is not None and isinstance(predictor.origin, TextOrigin)
        if not (entity_types or pair_types or self.file.is_packaged):
            pair_types = predictor.origin.pair_types
        options = reading_options(
            analysis=parser.analysis,
            offsets=offsets,
            entity_types=entity_types,
            pair_types=pair_types,
            strict=strict,
            new_text=True,
            genes_only=self.file.is_packaged,
        )
        gene_file = None if genes is None else Path(genes).expanduser().absolute()
        least = None if min_probability is None else float(min_probability)
        scorer = TextScorer(self.file, options, gene_file, least, wants_findings, self.opened)
        if gene_file is not None:
            scorer.tagger()  # a bad file is refused before any work
        return scorer

    def classify(
        self, tables: Iterable[object], min_probability: float | None, decimal: str | None = None
    ) -> list[SamplePrediction]:
        """Score the samples of DataFrames or files."""
        from pipeline.tables.reading import read_table

        check_probability(min_probability)
        predictor = self.opened.predictor
        assert isinstance(predictor.origin, TableOrigin)
        layout = dataclasses.replace(predictor.origin.layout, decimal=decimal)
        predictions = []
        for table in tables:
            samples = read_table(table_source(table), layout, predictor.origin.columns)
            verdicts = predictor.decide(predictor.margins(samples.table), [])
            scores, probabilities = verdicts.scores.tolist(), verdicts.probabilities.tolist()
            for sample, score, probability in zip(samples.ids, scores, probabilities, strict=True):
                decision = decision_of(score, probability, min_probability)
                predictions.append(SamplePrediction(sample, score, probability, decision))
        return predictions


def load_model(model: str | Path, *, device: str | None = None) -> Model:
    """Load a model, to score text or samples in memory.

    Parameters
    ----------
    model : str or path
        A file that `train` wrote, or "ppi" for the packaged model if no file has that name.
    device : str, optional
        Where PyTorch runs, if the model uses it: "cpu", "cuda", "cuda:1" or "mps".

    Returns
    -------
    Model

    Examples
    --------
    >>> [found] = pipeline.load_model("ppi").predict("MDM2 binds p53.")
    >>> found.e1_concept, found.e2_concept, found.type
    ('4193', '7157', 'binding')
    """
    return Model(find_model(model, device))


def sources_of(inputs: object) -> list[Readable]:
    """List what is to be read. A text's id is its key in a mapping, or else its position."""
    if isinstance(inputs, Mapping):
        return [readable(str(key), given) for key, given in inputs.items()]
    if isinstance(inputs, Iterable) and getattr(inputs, "ndim", None) == 1:
        inputs = list(inputs)  # a DataFrame's column, which `listed` would keep whole
    return [readable(str(position), given) for position, given in enumerate(listed(inputs))]


def readable(identifier: str, given: object) -> Readable:
    """Take a str as a text, and any other path as a file or folder."""
    if isinstance(given, str):
        if os.path.exists(given) and Path(given).suffix:
            warn(f"{given!r} is scored as a text. To score the file, give Path({given!r}).")
        return Document(identifier, given)
    if isinstance(given, os.PathLike):
        return locate(Path(given))
    if isinstance(given, Document):
        return given
    raise InputError(
        f"This model reads text, and input {identifier} is a {type(given).__name__}. "
        "Give texts, such as one column of a DataFrame without gaps, or Documents."
    )


def table_source(given: object) -> "Path | DataFrame":
    """Take a str as a file's name."""
    if isinstance(given, str | os.PathLike) and os.path.exists(os.path.expanduser(given)):
        return locate(Path(given))
    from pandas import DataFrame

    if not isinstance(given, DataFrame):
        raise InputError(
            f"This model was trained on a table, and {repr(given)[:80]} is none. "
            "Give a DataFrame or a table's file."
        )
    return given


def check_probability(min_probability: float | None) -> None:
    if min_probability is not None and not 0 <= min_probability <= 1:
        raise InputError(f"--min-probability is {min_probability}. Give a number from 0 to 1.")


def refuse_for_tables(**options: object) -> None:
    """Refuse the options that mean something only for text."""
    given = [name for name, value in options.items() if value]
    if given:
        raise InputError(f"A table has no mentions and no network. Leave out {', '.join(given)}.")
