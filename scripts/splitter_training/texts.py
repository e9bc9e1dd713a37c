"""Read the treebanks as running text, and lay that text out in the ways that papers come."""

import random
import re
import tarfile
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pipeline.corpus.splitting.candidates import ABBREVIATIONS

Paragraph = list[str]  # its sentences

CITATIONS = [
    "{}",
    "{},{}",
    "{}-{}",
    "{}–{}",
    "{}, {}",
    "[{}]",
    "[{},{}]",
    " [{}]",
    "({})",
    " [{}-{}]",
]


class Text(NamedTuple):
    text: str
    starts: set[int]  # of its sentences


def members(archive: Path, pattern: str) -> Iterator[str]:
    """Yield the text of each file in a tar archive whose path matches the pattern."""
    with tarfile.open(archive) as tar:
        for member in tar:
            if re.search(pattern, member.name) and (file := tar.extractfile(member)):
                yield file.read().decode()


def craft(folder: Path, split: str) -> list[Paragraph]:
    paragraphs: list[Paragraph] = []
    for content in members(folder / "craft.tar.xz", rf"/{split}/\d+\.conllu$"):
        for block in content.split("# newpar")[1:]:
            sentences = re.findall(r"^# text = (.*\S)", block, re.MULTILINE)
            paragraphs.append([" ".join(sentence.split()) for sentence in sentences])
    return paragraphs


def genia(folder: Path, split: str) -> list[Paragraph]:
    """Rebuild each abstract from its tokens, as GENIA's treebank keeps no spacing."""
    abstracts: dict[str, Paragraph] = {}
    (content,) = members(folder / "genia.tar.xz", rf"/{split}\.conllu$")
    for block in content.strip().split("\n\n"):
        pmid = block.partition("=")[2].partition("-")[0]
        sentence = " ".join(re.findall(r"^\d+\t([^\t]+)", block, re.MULTILINE))
        sentence = re.sub(r" (?=[.,;:?!%)\]]( |$)|''|'s )|(?<=[(\[]) |(?<=``) ", "", sentence)
        abstracts.setdefault(pmid, []).append(re.sub("``|''", '"', sentence))
    return list(abstracts.values())


def without_headings(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """End a paragraph at each sentence without a stop. CRAFT leaves many such ends unmarked."""
    parts: list[Paragraph] = []
    for paragraph in paragraphs:
        parts.append([])
        for sentence in paragraph:
            parts[-1].append(sentence)
            if not re.search(r"[.!?][\"'”’)\]]*$", sentence):
                parts.append([])
    return [part for part in parts if part]


def joined(sentences: list[str], gap: str = " ") -> Text:
    starts = set()
    position = 0
    for sentence in sentences:
        starts.add(position)
        position += len(sentence) + len(gap)
    return Text(gap.join(sentences), starts)


def with_citations(paragraph: Paragraph, generator: random.Random) -> Text:
    """Put citation marks after the stops, as many journals do and neither treebank does."""
    sentences = []
    for sentence in paragraph:
        numbers = generator.randint(1, 60), generator.randint(1, 120)
        mark = generator.choice(CITATIONS).format(*numbers)
        # A year or a count is seldom the last word before a citation.
        is_cited = sentence.endswith(".") and not re.search(r"[\s(][\d.]+$", sentence)
        sentences.append(sentence + mark if is_cited else sentence)
    return joined(sentences)


def with_names(paragraph: Paragraph, names: list[str], generator: random.Random) -> Text:
    """Start sentences with lower-case names, and end them in a letter or a number."""
    sentences = []
    for sentence in paragraph:
        if sentence.endswith(".") and generator.random() < 0.3:
            ending = generator.choice(generator.choice(["ABCDEFGHIKLMRSTX", "123456789"]))
            sentence = f"{sentence[:-1]} {ending}."
        if generator.random() < 0.4:
            sentence = f"{generator.choice(names)} {sentence.partition(' ')[2]}".strip()
        sentences.append(sentence)
    return joined(sentences)


def with_abbreviations(paragraph: Paragraph, generator: random.Random) -> Text:
    """Put an abbreviation into each sentence, as the treebanks have few kinds of them."""
    sentences = []
    for sentence in paragraph:
        words = sentence.split()
        index = generator.randrange(len(words))
        if index and not (words[index].isalpha() and words[index].istitle()):
            words.insert(index, generator.choice(list(ABBREVIATIONS)) + ".")
        sentences.append(" ".join(words))
    return joined(sentences)


def on_lines(paragraphs: list[Paragraph], width: int = 0) -> Text:
    """Start each paragraph or heading on a new line, and wrap it if a width is given."""
    texts = [joined(paragraph) for paragraph in paragraphs]
    lines = []
    starts = set()
    position = 0
    for text, paragraph_starts in texts:
        starts |= {position + start for start in paragraph_starts}
        position += len(text) + 1
        if width:
            lines += textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
        else:
            lines.append(text)
    return Text("\n".join(lines), starts)


def training_texts(paragraphs: list[Paragraph], seed: int = 0) -> Iterator[Text]:
    """Yield every paragraph as it is, and some of them again in other styles."""
    generator = random.Random(seed)
    paragraphs = without_headings(paragraphs)
    words = {word for paragraph in paragraphs for word in " ".join(paragraph).split()}
    name = re.compile(r"[a-z]{1,4}-?[A-Z\d]\w*|(?:[a-zα-ω]|alpha|beta|gamma)-[a-z]{3,}")
    names = sorted(filter(name.fullmatch, words))
    for number, paragraph in enumerate(paragraphs):
        yield joined(paragraph)
        draw = generator.random()
        if draw < 0.15:
            yield with_citations(paragraph, generator)
        elif draw < 0.3:
            yield with_names(paragraph, names, generator)
        elif draw < 0.45:
            width = generator.choice([0, 0, 50, 60, 72, 80, 80, 100, 120])
            yield on_lines(paragraphs[number : number + 5], width)
        elif draw < 0.55:
            yield joined([*paragraphs[number - 1][-1:], *paragraph[:1]])
        elif draw < 0.6:
            yield with_abbreviations(paragraph, generator)
