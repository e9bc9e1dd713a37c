"""What a model says of a pair of mentions, or of a table's sample: one line of `predict`'s TSV."""

from typing import TYPE_CHECKING, NamedTuple

from pipeline.runtime.records import Records

if TYPE_CHECKING:
    from pandas import DataFrame


class Prediction(NamedTuple):
    """The verdict on two mentions in one sentence.

    Attributes
    ----------
    id, document, sentence : str
        The ids of the pair, its document (the PMID, where there is one) and its sentence.
    e1, e1_text, e1_offsets, e2, e2_text, e2_offsets : str
        Each mention's id, its text, and its spans, such as "11-14", with exclusive ends.
    text : str
        The sentence.
    score : float
        Positive where the model finds an interaction.
    probability : float
        The score, calibrated on the model's training data.
    decision : int
        1 for an interaction, and otherwise -1.
    e1_type, e1_concept, e2_type, e2_concept : str
        Each mention's type and concept id. Either may be empty.
    section : str
        Such as "title" or "abstract".
    assertion : str
        "asserted", "negated" or "speculated".
    type : str
        The type of the interaction. It is empty if the decision is -1 or the model has no types.

    Examples
    --------
    >>> [found] = pipeline.load_model("ppi").predict("MDM2 binds p53.")
    >>> found.e1_text, found.e2_concept, found.assertion
    ('MDM2', '7157', 'asserted')
    """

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
    decision: int
    e1_type: str
    e1_concept: str
    e2_type: str
    e2_concept: str
    section: str
    assertion: str
    type: str


class SamplePrediction(NamedTuple):
    """The verdict on one sample of a table.

    Attributes
    ----------
    id : str
        The sample's id.
    score : float
        Positive where the model favours the positive class.
    probability : float
        That of the positive class.
    decision : int
        1 for the positive class, and otherwise -1.

    Examples
    --------
    >>> found = pipeline.load_model("leukaemia.model").predict(frame)
    >>> positive = [sample.id for sample in found if sample.decision == 1]
    """

    id: str
    score: float
    probability: float
    decision: int


class Predictions(Records[Prediction]):
    """A list of `Prediction`, which shows as a table in a notebook and converts to a DataFrame.

    Examples
    --------
    >>> frame = pipeline.load_model("ppi").predict("MDM2 binds p53.").to_frame()
    >>> frame[frame.decision == 1]
    """

    def to_frame(self) -> "DataFrame":
        """Make a DataFrame with the columns of the TSV, even if there is no pair."""
        from pandas import DataFrame

        return DataFrame(self, columns=Prediction._fields)


def decision_of(score: float, probability: float, min_probability: float | None) -> int:
    """Decide by the user's threshold if there is one, and otherwise by the model's."""
    positive = score > 0 if min_probability is None else probability >= min_probability
    return 1 if positive else -1
