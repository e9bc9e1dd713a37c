"""Read a text with its standoff annotations: brat's .ann, or the .a1 and .a2 of BioNLP.

Events become relations between mentions. The themes of a Binding are related to each other, and
an event's cause is related to its theme, or to the themes of the event that is its theme. Triggers
are not mentions, and a negated event gives no relation.
"""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pipeline.corpus.document import Document, Relation
from pipeline.corpus.files import read_text
from pipeline.corpus.formats.plain_text import sections_of
from pipeline.corpus.options import Options
from pipeline.corpus.records import Mention
from pipeline.corpus.standoff_files import annotation_files
from pipeline.corpus.tally import Tally

MOST_ARGUMENTS = 100  # of an event or a set of equivalents, which are paired with each other
TEXT_BOUND = re.compile(r"(T\S*)\s+(\S+) ((?:\d{1,12} \d{1,12}; ?)*\d{1,12} \d{1,12})(?:\s(.*))?")
ANY_TEXT_BOUND = re.compile(r"^T\d+\t\S+ \d+ \d+", re.MULTILINE)
LINE_END = re.compile("\r\n?|\n")
PART_OF_PAPER = re.compile(r"(PMC-?\d+)-\d+-")  # BioNLP has a file for each section
ABSTRACT = re.compile(r"PMID-(\d+)")


def resembles(start: str) -> bool:
    return bool(ANY_TEXT_BOUND.search(start))


class Event(NamedTuple):
    type: str
    themes: list[str]
    causes: list[str]


class Annotations:
    """The lines of one text's annotation files, by their kind."""

    def __init__(self) -> None:
        self.text_bound: dict[str, Mention] = {}
        self.not_mentions: set[str] = set()  # triggers, and the sites and anaphors of an .a2 file
        self.concepts: dict[str, list[str]] = {}
        self.relations: list[Relation] = []
        self.events: dict[str, Event] = {}
        self.negated: set[str] = set()
        self.equivalents: dict[str, list[str]] = {}

    def add(self, line: str, has_mentions: bool) -> bool:
        """Add a line, and tell whether it is well formed."""
        if line.startswith("#"):
            return True
        if line.startswith("T"):
            return self.add_text_bound(line, has_mentions)
        identifier, *words = line.split()
        kind = identifier[0]
        if not words or (kind in "E*" and len(words) > MOST_ARGUMENTS):
            return False
        if kind == "E":
            self.add_event(identifier, words)
        elif kind == "R" and len(words) >= 3:
            first, second = words[1:3]
            if first.startswith("Arg2:"):
                first, second = second, first
            self.relations.append(Relation(argument_id(first), argument_id(second), words[0]))
        elif kind == "*" and words[0] == "Equiv":
            self.equivalents.update(dict.fromkeys(words[1:], words[1:]))
        elif kind == "*":
            for source, target in itertools.combinations(words[1:], 2):
                self.relations.append(Relation(source, target, words[0], directed=False))
        elif kind == "N" and len(words) >= 3:
            self.concepts.setdefault(argument_id(words[1]), []).append(words[2])
        elif kind in "AM" and len(words) >= 2:
            if words[0] in ("Negation", "Negated"):
                self.negated.add(words[1])
        else:
            return False
        return True

    def add_text_bound(self, line: str, is_mention: bool) -> bool:
        match = TEXT_BOUND.fullmatch(line)
        if match is None or match[1] in self.text_bound:
            return False
        identifier, mention_type, offsets, text = match.groups("")
        ends = [span.split() for span in offsets.split(";")]
        spans = tuple((int(start), int(end)) for start, end in ends)
        self.text_bound[identifier] = Mention(identifier, text, spans, mention_type)
        if not is_mention:
            self.not_mentions.add(identifier)
        return True

    def add_event(self, identifier: str, words: list[str]) -> None:
        event_type, _, trigger = words[0].partition(":")
        self.not_mentions.add(trigger)
        themes = [argument_id(word) for word in words[1:] if word.startswith("Theme")]
        causes = [argument_id(word) for word in words[1:] if word.startswith("Cause")]
        self.events[identifier] = Event(event_type, themes, causes)

    def mentions(self) -> list[Mention]:
        return [
            mention._replace(concept=",".join(self.concepts.get(mention.id, ())))
            for mention in self.text_bound.values()
            if mention.id not in self.not_mentions
        ]

    def themes_under(self, event: Event) -> list[str]:
        """List an event's themes, with those of nested events in place of these events."""
        themes = list(event.themes)
        for theme in themes:  # the list grows as it is walked, and holds each id once
            if theme in self.events:
                themes += [inner for inner in self.events[theme].themes if inner not in themes]
        return [theme for theme in themes if theme not in self.events]

    def event_relations(self) -> Iterator[Relation]:
        for identifier, event in self.events.items():
            if identifier in self.negated:
                continue
            if event.type == "Binding":
                for first, second in itertools.combinations(event.themes, 2):
                    yield Relation(first, second, event.type, directed=False)
            for cause in event.causes:
                for theme in self.themes_under(event):
                    if theme != cause:
                        yield Relation(cause, theme, event.type)

    def mention_relations(self, tally: Tally) -> Iterator[Relation]:
        """Yield the relations between mentions, for each name of an end that has several."""
        others = self.not_mentions | self.events.keys()
        for relation in (*self.relations, *self.event_relations()):
            if relation.source in others or relation.target in others:
                tally.excluded["relation with an event, a site or an anaphor"] += 1
                continue
            sources = self.equivalents.get(relation.source, [relation.source])
            targets = self.equivalents.get(relation.target, [relation.target])
            if sources is targets:
                yield relation
                continue
            for source, target in itertools.product(sources, targets):
                yield relation._replace(source=source, target=target)


def argument_id(argument: str) -> str:
    """Take the role off an argument such as "Theme:T4"."""
    return argument.rpartition(":")[2]


def read(path: Path, options: Options, tally: Tally) -> Iterator[Document]:
    files = annotation_files(path)
    endings = {file.suffix.lower() for file in files}
    annotations = Annotations()
    for file in files:
        has_mentions = file.suffix.lower() != ".a2" or ".a1" not in endings
        for number, line in enumerate(LINE_END.split(read_text(file)), 1):
            if line.strip() and not annotations.add(line.lstrip(), has_mentions):
                detail = f"{line[:60]!r} is no annotation, or repeats an id"
                tally.skip("damaged line", f"{file}:{number}", detail)
    text = read_text(path)
    paper = PART_OF_PAPER.match(path.stem)
    abstract = ABSTRACT.fullmatch(path.stem)
    yield Document(
        path.stem,
        text,
        annotations.mentions(),
        [] if options.new_text else list(annotations.mention_relations(tally)),
        sections_of(text),
        group=paper[1] if paper else "",
        pmid=abstract[1] if abstract else "",
        tagged=True,
        labelled=False if endings == {".a1"} else None,  # a blind test set has no .a2
        location=str(files[0]),
    )
