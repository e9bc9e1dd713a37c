"""Read GENIA and CRAFT from their archives."""

import re
import tarfile
from pathlib import Path

import conllu
from nltk import Tree

from pipeline.parsing.syntax import Phrase, Syntax

TRACE = "-NONE-"


def phrases_of(tree: Tree) -> tuple[list[Phrase], int]:
    """Return the phrases below the root, without traces and function tags, and the word count."""

    def walk(node: Tree, start: int) -> tuple[list[Phrase], int]:
        if isinstance(node[0], str):
            return [], start if node.label() == TRACE else start + 1
        below = []
        end = start
        for child in node:
            found, end = walk(child, end)
            below += found
        if node is tree or end == start:
            return below, end
        return [Phrase(re.split("[-=]", node.label())[0], start, end), *below], end

    return walk(tree, 0)


def sentences_of(parses: list[conllu.TokenList], trees: list[str]) -> list[Syntax]:
    """Join dependencies with bracketed trees. A sentence where their words disagree is left out."""
    sentences = []
    for tokens, brackets in zip(parses, trees, strict=True):
        phrases, length = phrases_of(Tree.fromstring(brackets))
        if length == len(tokens) and phrases:
            sentence = Syntax(
                words=[token["form"] for token in tokens],
                tags=[token["xpos"] for token in tokens],
                lemmas=[token["lemma"] for token in tokens],
                heads=[token["head"] - 1 for token in tokens],
                relations=[token["deprel"] for token in tokens],
                phrases=phrases,
            )
            sentences.append(sentence)
    return sentences


def texts_in(archive: Path) -> dict[str, str]:
    """Return the text of each file in a tar archive, by its name."""
    texts = {}
    with tarfile.open(archive) as tar:
        for member in tar:
            if file := tar.extractfile(member):
                texts[member.name] = file.read().decode()
    return texts


def read_genia(folder: Path, *splits: str) -> list[Syntax]:
    texts = texts_in(folder / "genia.tar.xz")
    sentences = []
    for split in splits:
        parses = conllu.parse(texts[f"genia/{split}.conllu"])
        sentences += sentences_of(parses, [tokens.metadata["constituency"] for tokens in parses])
    return sentences


def read_craft(folder: Path) -> list[Syntax]:
    texts = texts_in(folder / "craft.tar.xz")
    sentences = []
    for name in sorted(name for name in texts if name.endswith(".tree")):
        trees = [line for line in texts[name].splitlines() if line.strip()]
        parses = conllu.parse(texts[name.removesuffix(".tree") + ".conllu"])
        sentences += sentences_of(parses, trees)
    return sentences
