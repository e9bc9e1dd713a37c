"""What reading hands to the later stages. Spans count code points and have exclusive ends."""

from typing import NamedTuple

from pipeline.corpus.concepts import concept_ids

Span = tuple[int, int]


class Mention(NamedTuple):
    """A name in the text, such as that of a gene or a drug.

    Attributes
    ----------
    id : str
        What relations call it. If it is empty, the mention gets the id `<document>.m<n>`.
    text : str
        The text at its spans, against which they are checked. It may be left empty.
    spans : tuple of (int, int)
        Its start and exclusive end in characters. A discontinuous mention has several spans.
    type : str
        Such as "Gene" or "Chemical".
    concept : str
        Its id in a database, or several ids joined by `,`, `;` or `|`.

    Examples
    --------
    >>> Mention("a", "ERK1/2", ((0, 6),), "Gene", "5595,5594").concepts
    ('5595', '5594')
    """

    id: str
    text: str
    spans: tuple[Span, ...]
    type: str = ""
    concept: str = ""

    @property
    def concepts(self) -> tuple[str, ...]:
        """Split `concept` into its ids."""
        return concept_ids(self.concept)


class PairRelation(NamedTuple):
    """A gold relation between the two mentions of a pair."""

    type: str  # empty if the file gives none
    source: int | None  # the index of the mention that it starts from; None if it is undirected


class Pair(NamedTuple):
    id: str
    e1: int  # indices into the sentence's list of mentions
    e2: int
    label: bool | None  # None in an unlabelled corpus
    relations: tuple[PairRelation, ...] = ()  # one for each type and direction, if it is positive


class GoldRelation(NamedTuple):
    """A gold relation as its document lists it. The ends are mention ids or concept ids."""

    source: str
    target: str
    type: str
    directed: bool


class Token(NamedTuple):
    text: str
    span: Span
    tag: str
    lemma: str


class Dependency(NamedTuple):
    governor: int
    dependent: int
    label: str


class Analysis(NamedTuple):
    """A parse that came with the file."""

    tokens: list[Token]
    dependencies: list[Dependency]
    bracketing: str


class Sentence(NamedTuple):
    id: str
    document: str
    group: str  # what a fold must not split
    text: str
    offset: int  # where the file's own offsets put the start of the text
    mentions: list[Mention]
    pairs: list[Pair]
    location: str  # file and line, for messages
    analysis: Analysis | None = None
    section: str = ""  # such as "title" or "abstract"


class Candidates(NamedTuple):
    """One document, split into sentences and paired. Only sentences with a pair are kept."""

    id: str
    group: str  # what a fold must not split, as the file says
    digest: str  # of the whole text, apart from case, spacing and punctuation
    sentences: list[Sentence]
    missed: tuple[GoldRelation, ...] = ()  # relations between mentions that form no pair
    # All of its relations between concepts, or None if its corpus does not label concepts.
    concept_relations: tuple[GoldRelation, ...] | None = None
