"""Which predictions are evidence for an edge of the network, and between which nodes."""

import itertools
import re
from collections.abc import Mapping, Sequence

import msgspec

from pipeline.corpus.document import Document
from pipeline.corpus.formats import PUBMED
from pipeline.corpus.options import is_gene_type
from pipeline.corpus.records import Candidates, Mention, Span
from pipeline.data.labels import BACKWARD, FORWARD
from pipeline.model.prediction import Prediction
from pipeline.model.synonyms import is_in_brackets_after, stand_ins
from pipeline.parsing.assertion import ASSERTED
from pipeline.runtime.outputs import printable

# Such as 7157, NCBIGene:7157, GeneID:7157 and 7157(Tax:9606).
GENE_ID = re.compile(
    r"(?P<prefix>(ncbi|entrez)?[ _]?gene[ _]?(id)?: ?|entrez:)?(?P<number>[0-9]+)(\(tax:\d+\))?",
    re.IGNORECASE,
)


class End(msgspec.Struct, array_like=True):
    """A mention, as one end of an edge."""

    node: str  # the concept, or else the name in lower case
    concept: str
    name: str
    spans: tuple[Span, ...]  # in the sentence


class Evidence(msgspec.Struct, array_like=True):
    """A sentence's assertion that two nodes interact."""

    first: End
    second: End
    type: str
    directed: bool  # from the first to the second
    probability: float
    document: str
    pmid: str  # empty if the document has none
    sentence: str
    section: str
    text: str


class Findings(msgspec.Struct, array_like=True):
    """The evidence in one record, which replaces that of the same record in earlier files."""

    record: str  # the PMID, or else the id with a digest of the text
    file: str
    revises: bool  # also within its file; otherwise those records are passages of one paper
    evidence: list[Evidence]


def findings_of(
    document: Document, candidates: Candidates, predictions: Sequence[Prediction]
) -> Findings:
    """Collect the evidence of a document, which has one prediction for each of its pairs."""
    pairs = [(sentence, pair) for sentence in candidates.sentences for pair in sentence.pairs]
    synonyms = stand_ins(candidates)
    evidence = []
    for (sentence, pair), prediction in zip(pairs, predictions, strict=True):
        if prediction.decision < 0 or prediction.assertion != ASSERTED:
            continue
        mentions = [sentence.mentions[pair.e1], sentence.mentions[pair.e2]]
        if prediction.type.endswith(BACKWARD):
            mentions.reverse()
        kind = prediction.type.removesuffix(FORWARD).removesuffix(BACKWARD)
        for first, second in joined_ends(mentions[0], mentions[1], sentence.text, synonyms):
            found = Evidence(
                first=first,
                second=second,
                type=kind,
                directed=kind != prediction.type,
                probability=prediction.probability,
                document=document.pmid or document.id,
                pmid=document.pmid,
                sentence=sentence.id,
                section=sentence.section,
                text=sentence.text,
            )
            evidence.append(found)
    record = document.pmid or f"{document.id} {candidates.digest}"
    return Findings(record, document.file, document.format == PUBMED.name, evidence)


def joined_ends(
    first: Mention, second: Mention, text: str, synonyms: Mapping[str, Mention]
) -> list[tuple[End, End]]:
    """List the pairs of nodes that an interaction of two mentions joins, each once."""
    firsts, seconds = ends_of(first, synonyms), ends_of(second, synonyms)
    if {end.node for end in firsts} == {end.node for end in seconds}:
        return []
    if not (first.concepts and second.concepts) and name_one_thing(first, second, text):
        return []
    joined: dict[frozenset[str], tuple[End, End]] = {}
    for a, b in itertools.product(firsts, seconds):
        if a.node != b.node:
            joined.setdefault(frozenset((a.node, b.node)), (a, b))
    return list(joined.values())


def name_one_thing(first: Mention, second: Mention, text: str) -> bool:
    """Tell whether two mentions have one name, or stand as in "tumour necrosis factor (TNF)"."""
    same_name = tidy(first.text).casefold() == tidy(second.text).casefold()
    return same_name or is_in_brackets_after(first, second, text)


def ends_of(mention: Mention, synonyms: Mapping[str, Mention]) -> list[End]:
    """Give a mention's nodes: one for each concept, or else one for its name."""
    if not mention.concepts and (stand_in := synonyms.get(mention.text.casefold())):
        mention = stand_in._replace(spans=mention.spans)
    name = tidy(mention.text)
    concepts = [usual_form(tidy(concept), mention.type) for concept in mention.concepts]
    if concepts:
        return [End(concept, concept, name, mention.spans) for concept in concepts]
    node = f"name:{name}" if name.isdecimal() else name.casefold()
    return [End(node, "", name, mention.spans)]


def usual_form(concept: str, mention_type: str) -> str:
    """Write an NCBI Gene id as a bare number, and nothing else as one: 9606 is also a species."""
    if not (match := GENE_ID.fullmatch(concept)):
        return concept
    if match["prefix"] or is_gene_type(mention_type):
        return match["number"]
    return f"{tidy(mention_type)}:{concept}"


def tidy(text: str) -> str:
    """Put text on one line, with single spaces and no control characters."""
    return " ".join(printable(text).split())
