"""Score the assertion rules on BioRelEx.

    python scripts/score_assertions.py biorelex/train.json

BioRelEx says of two entities in a sentence whether they bind, are stated not to, or may do so. An
entity can have several mentions, and the two closest ones stand for the pair. The rules were
designed on two thirds of the papers, and by default the other third is scored.
"""

import zlib
from collections import Counter
from pathlib import Path

import msgspec
import typer

from pipeline.corpus.records import Mention, Pair, Sentence, Span
from pipeline.parsing.assertion import ASSERTED, NEGATED, SPECULATED, assertions
from pipeline.parsing.builtin import BuiltinParser

LABELS = {1: "binds", -1: "stated not to bind", 0: "unsure"}


class Name(msgspec.Struct):
    mentions: list[Span]


class Entity(msgspec.Struct):
    label: str
    names: dict[str, Name]


class Interaction(msgspec.Struct):
    participants: tuple[int, int]
    label: int


class Record(msgspec.Struct):
    """One sentence of BioRelEx."""

    id: str
    paperid: str
    text: str
    entities: list[Entity]
    interactions: list[Interaction]

    @property
    def is_held_out(self) -> bool:
        return zlib.crc32(self.paperid.encode()) % 3 == 0


def sentence_of(record: Record, proteins_only: bool) -> tuple[Sentence, list[int]]:
    """Return a record's sentence with one pair for each interaction, and those pairs' labels."""
    mentions: list[Mention] = []
    by_entity: dict[int, list[int]] = {}
    for number, entity in enumerate(record.entities):
        if entity.label.startswith("protein") or not proteins_only:
            for text, name in entity.names.items():
                for span in name.mentions:
                    by_entity.setdefault(number, []).append(len(mentions))
                    mentions.append(Mention(f"m{len(mentions)}", text, (span,)))

    def distance(pair: tuple[int, int]) -> int:
        return abs(mentions[pair[0]].spans[0][0] - mentions[pair[1]].spans[0][0])

    pairs, labels = [], []
    for interaction in record.interactions:
        first, second = (by_entity.get(entity, []) for entity in interaction.participants)
        if candidates := [(a, b) for a in first for b in second if a != b]:
            pairs.append(Pair(f"p{len(pairs)}", *min(candidates, key=distance), None))
            labels.append(interaction.label)
    paper = record.paperid
    return Sentence(record.id, paper, paper, record.text, 0, mentions, pairs, record.id), labels


def confusion(records: list[Record], proteins_only: bool) -> Counter[tuple[int, str]]:
    """Count the pairs by their label and by the rules' verdict."""
    sentences, labels = [], []
    for record in records:
        sentence, of_sentence = sentence_of(record, proteins_only)
        if sentence.pairs:
            sentences.append(sentence)
            labels += of_sentence
    return Counter(zip(labels, assertions(BuiltinParser().parse(sentences)), strict=True))


def read_records(path: Path, held_out: bool) -> list[Record]:
    records = msgspec.json.decode(path.read_bytes(), type=list[Record])
    return [record for record in records if record.is_held_out == held_out]


def main(biorelex: Path, held_out: bool = True) -> None:
    """Print how the pairs of each BioRelEx label are judged."""
    verdicts = (ASSERTED, NEGATED, SPECULATED)
    records = read_records(biorelex, held_out)
    for title, proteins_only in (("Proteins", True), ("All entities", False)):
        counts = confusion(records, proteins_only)
        print(f"{title:20}" + "".join(f"{verdict:>12}" for verdict in verdicts))
        for label, meaning in LABELS.items():
            print(f"{meaning:20}" + "".join(f"{counts[label, verdict]:12}" for verdict in verdicts))


if __name__ == "__main__":
    typer.run(main)
