"""A document as its file has it: text, sections, mentions and relations."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pipeline.corpus.records import Analysis, Mention

__all__ = ["Document", "GivenSentence", "ListedPair", "Mention", "Relation", "Section", "joined"]


class Relation(NamedTuple):
    """A true relation between two mentions, or between two concepts.

    Attributes
    ----------
    source, target : str
        The ids of the two mentions, or of the two concepts.
    type : str
        Such as "binding" or "inhibition".
    directed : bool
        Whether it matters which end is the source.
    between_concepts : bool
        Whether the ends are concept ids. The relation then holds for all of their mentions.

    Examples
    --------
    >>> Relation("a", "b", "binding", directed=False).type
    'binding'
    """

    source: str
    target: str
    type: str = ""
    directed: bool = True
    between_concepts: bool = False


class ListedPair(NamedTuple):
    """A candidate pair that the file itself lists. It is positive if a relation joins its ends."""

    id: str
    e1: str
    e2: str
    labelled: bool


class GivenSentence(NamedTuple):
    """What a file says about a sentence that it has split off itself."""

    id: str = ""
    location: str = ""
    analysis: Analysis | None = None


class Section(NamedTuple):
    """A stretch of a document's text that no sentence crosses, such as a title or a paragraph.

    Attributes
    ----------
    name : str
        Such as "abstract". `predict` leaves out "references" and "abbreviations".
    start, end : int
        Its span in the document's text.
    offset : int, optional
        Where the file's own offsets put its start, if not at `start`. Outputs count from there.
    sentence : GivenSentence, optional
        Present if the section is one sentence, which is then not split again.

    Examples
    --------
    >>> Section("title", 0, 15).name
    'title'
    """

    name: str
    start: int
    end: int
    offset: int | None = None
    sentence: GivenSentence | None = None


@dataclasses.dataclass(frozen=True)
class Document:
    """A text with its mentions and relations. Every format is read into these.

    Parameters
    ----------
    id : str
        Its name in outputs.
    text : str
        The whole text. It is split into sentences later.
    mentions : sequence of Mention
        The names to pair. Without any, the text counts as raw, and its genes are tagged.
    relations : sequence of Relation
        The true relations. All other pairs are negative, unless no document has a relation.
    sections : sequence of Section
        Its parts, which must not overlap.
    group : str
        Documents of one group stay in one fold. The default is the id.
    pmid : str
        Its PubMed id, if that is known.
    tagged : bool
        Says that a text without mentions is not raw.
    labelled : bool, optional
        Whether its pairs have labels. By default they do if any document has a relation.
    pairs : sequence of ListedPair, optional
        The only pairs to form. By default every two mentions of a sentence form one.
    format, file, location, part
        Set by the reader: the format and path of its file, its place there for messages, and how
        many earlier documents have the same id.

    Examples
    --------
    >>> mentions = [Mention("a", "MDM2", ((0, 4),)), Mention("b", "p53", ((11, 14),))]
    >>> Document("d1", "MDM2 binds p53.", mentions, [Relation("a", "b", "binding")]).raw
    False
    """

    id: str
    text: str
    mentions: Sequence[Mention] = ()
    relations: Sequence[Relation] = ()
    sections: Sequence[Section] = ()
    group: str = ""
    pmid: str = ""
    tagged: bool = False
    labelled: bool | None = None
    pairs: Sequence[ListedPair] | None = None
    format: str = ""
    file: str = ""
    location: str = ""
    part: int = 0

    @property
    def raw(self) -> bool:
        """Tell whether the text has yet to be tagged."""
        return not self.mentions and not self.tagged

    @property
    def id_prefix(self) -> str:
        """Give the start of the ids that are made for its sentences and mentions."""
        return with_part(self.id, self.part)

    def with_mentions(self, mentions: Iterable[Mention]) -> "Document":
        """Give a tagged copy that has these mentions in place of its own."""
        return dataclasses.replace(self, mentions=tuple(mentions), tagged=True)


def joined(blocks: Iterable[tuple[str, str]]) -> tuple[str, list[Section]]:
    """Make a text and its sections from named blocks, with one space between them."""
    texts = []
    sections = []
    start = 0
    for name, text in blocks:
        texts.append(text)
        sections.append(Section(name, start, start + len(text)))
        start += len(text) + 1
    return " ".join(texts), sections


def with_part(identifier: str, earlier: int) -> str:
    """Tell an id apart from its `earlier` uses."""
    return f"{identifier}.part{earlier + 1}" if earlier else identifier
