"""Read GENIA and CRAFT from their archives."""

import re
import tarfile
from collections.abc import Iterator
from pathlib import Path

import conllu
from nltk import Tree

from pipeline.parsing.syntax import Phrase, Syntax

TRACE = "-NONE-"


def phrases_of(tree: Tree) -> tuple[list[Phrase], int]:
    """The phrases below the root, without traces and function tags, and the number of words."""

    def walk(node: Tree, start: int) -> tuple[list[Phrase], int]:
        if isinstance(node[0], str):
            return [], start + (node.label() != TRACE)
        below, end = [], start
        for child in node:
            found, end = walk(child, end)
            below += found
        if node is tree or end == start:
            return below, end
        return [Phrase(re.split("[-=]", node.label())[0], start, end), *below], end

    return walk(tree, 0)


def join(tokens: conllu.TokenList, brackets: str) -> Iterator[Syntax]:
    """One sentence, or none if its tree and its tokens disagree."""
    phrases, length = phrases_of(Tree.fromstring(brackets))
    if length == len(tokens) and phrases:
        words, tags, lemmas, relations = (
            [token[field] for token in tokens] for field in ("form", "xpos", "lemma", "deprel")
        )
        yield Syntax(words, tags, lemmas, [t["head"] - 1 for t in tokens], relations, phrases)


def texts(archive: Path) -> dict[str, str]:
    with tarfile.open(archive) as tar:
        files = ((member.name, tar.extractfile(member)) for member in tar)
        return {name: file.read().decode() for name, file in files if file}


def read_genia(folder: Path, *splits: str) -> list[Syntax]:
    files = texts(folder / "genia.tar.xz")
    return [
        sentence
        for split in splits
        for tokens in conllu.parse(files[f"genia/{split}.conllu"])
        for sentence in join(tokens, tokens.metadata["constituency"])
    ]


def read_craft(folder: Path) -> list[Syntax]:
    files = texts(folder / "craft.tar.xz")
    sentences: list[Syntax] = []
    for name in sorted(name for name in files if name.endswith(".tree")):
        trees = [line for line in files[name].splitlines() if line.strip()]
        parses = conllu.parse(files[name.removesuffix(".tree") + ".conllu"])
        for tokens, brackets in zip(parses, trees, strict=True):
            sentences += join(tokens, brackets)
    return sentences
