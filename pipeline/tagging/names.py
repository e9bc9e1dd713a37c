"""A table of gene names, made from an NCBI `gene_info` file."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Array, Hashes, Ints
from pipeline.tagging.hashing import as_lines, find_lines, hash_lines, index_of
from pipeline.tagging.spelling import respelled

GREEK_INITIALS = {
    "alpha": "a",
    "beta": "b",
    "gamma": "g",
    "delta": "d",
    "epsilon": "e",
    "zeta": "z",
    "kappa": "k",
}
ROMAN_NUMBERS = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "vi": "6", "vii": "7", "viii": "8"}
FILLERS = frozenset(
    ["protein", "gene", "type", "of", "the", "and", "for", "subunit", "member", "family", "human"]
)
GREEK = re.compile("|".join(GREEK_INITIALS))
PIECE = re.compile(r"[a-z]+|\d+")
NOT_ALPHANUMERIC = re.compile(r"[^a-z\d]+")
MEMBER_NUMBER = re.compile(r"(?<=[A-Za-z]{2})[ ,-]*\d+[A-Z]?$")
WORD_MARK = "+"  # sets the key of a word apart from that of a name


class Kind(IntEnum):
    """What a name is to its gene. Where genes share a name, the lowest kind wins."""

    SYMBOL = 0
    FULL_NAME = 1
    SYNONYM = 2
    DESIGNATION = 3
    NON_CODING = 4  # any name of a gene that codes for no protein
    FAMILY = 5  # a name without its number
    WORD = 6  # a word of a name


class Gene(NamedTuple):
    id: int
    symbol: str
    full_names: list[str]
    synonyms: list[str]
    designations: list[str]
    is_coding: bool


def spelling_key(name: str) -> str:
    """Reduce a name to its letters and digits, in lower case."""
    return NOT_ALPHANUMERIC.sub("", name.lower())


def greek_as_initials(key: str) -> str:
    return GREEK.sub(lambda found: GREEK_INITIALS[found[0]], key)


def words_in(name: str) -> list[str]:
    """List a name's telling words and numbers, each in one standard spelling."""
    words = [word[:-1] if is_plural(word) else word for word in PIECE.findall(name.lower())]
    words = [word for word in words if word not in FILLERS]
    return [ROMAN_NUMBERS.get(word) or GREEK_INITIALS.get(word) or word for word in words]


def words_key(words: list[str]) -> str:
    """Join words in sorted order, so that `type II collagen` meets `collagen 2`."""
    return " " + " ".join(sorted(words))


def is_plural(word: str) -> bool:
    return len(word) > 4 and word.endswith("s")


def keys_of(gene: Gene) -> Iterator[tuple[str, Kind]]:
    """Yield every key that finds this gene, some more than once."""
    names_by_kind = {
        Kind.SYMBOL: [gene.symbol],
        Kind.FULL_NAME: gene.full_names,
        Kind.SYNONYM: gene.synonyms,
        Kind.DESIGNATION: gene.designations,
    }
    for coding_kind, names in names_by_kind.items():
        kind = coding_kind if gene.is_coding else Kind.NON_CODING
        for name in map(respelled, names):
            key = spelling_key(name)
            if gene.is_coding or "pseudogene" not in key:
                yield key, kind
            if not gene.is_coding:
                continue
            yield greek_as_initials(key), max(kind, Kind.SYNONYM)
            yield spelling_key(MEMBER_NUMBER.sub("", name)), Kind.FAMILY
            words = words_in(name)
            if " " in name or coding_kind in (Kind.FULL_NAME, Kind.DESIGNATION):
                yield words_key(words), kind
            for word in words:
                yield WORD_MARK + word, Kind.WORD


class NameArrays(NamedTuple):
    keys: Hashes  # of the names, sorted
    sizes: Ints  # how many rows each key has
    kinds: Array  # by row; a key's rows are sorted by kind
    genes: Ints  # by row, as an index into `ids`
    ids: Ints  # NCBI's, sorted
    symbols: Array  # by gene, in UTF-8


class GeneNames:
    """Which genes have a name, and what kind of name it is to each."""

    def __init__(self, arrays: NameArrays) -> None:
        self.arrays = arrays
        self.index = index_of(arrays.keys)
        self.row_starts = np.append(0, np.cumsum(arrays.sizes))
        self.row_genes = arrays.ids[arrays.genes]
        self.best_kinds = arrays.kinds[self.row_starts[:-1]]

    @classmethod
    def of(cls, genes: Iterable[Gene]) -> "GeneNames":
        by_id = sorted({gene.id: gene for gene in genes}.values())
        keys: list[str] = []
        kinds: list[Kind] = []
        counts = []
        for gene in by_id:
            best: dict[str, Kind] = {}
            for key, kind in keys_of(gene):
                if key.strip() and kind < best.get(key, len(Kind)):
                    best[key] = kind
            keys += best
            kinds += best.values()
            counts.append(len(best))
        hashes = hash_lines(as_lines(keys))
        row_kinds = np.array(kinds, np.uint8)
        order = np.lexsort((row_kinds, hashes))
        distinct, sizes = np.unique(hashes, return_counts=True)
        gene_numbers = np.arange(len(by_id), dtype=np.min_scalar_type(len(by_id)))
        arrays = NameArrays(
            keys=distinct,
            sizes=sizes.astype(np.int32),
            kinds=row_kinds[order],
            genes=np.repeat(gene_numbers, counts)[order],
            ids=np.array([gene.id for gene in by_id], np.int32),
            symbols=np.array([gene.symbol.encode() for gene in by_id]),
        )
        return cls(arrays)

    def save(self, path: Path) -> None:
        np.savez_compressed(path, **self.arrays._asdict())

    @classmethod
    def load(cls, path: Path) -> "GeneNames":
        with np.load(path) as file:
            return cls(NameArrays(**file))

    def rows_of(self, keys: list[str]) -> list[list[int]]:
        return find_lines(self.index, self.row_starts, as_lines(keys)).tolist()

    def genes_named(self, keys: list[str]) -> list[dict[int, int]]:
        """For each key, map the genes that have it as a name to the kind of that name."""
        genes = self.row_genes.data
        kinds = self.arrays.kinds.data
        return [
            dict(zip(genes[start:end], kinds[start:end], strict=True)) if end else {}
            for start, end in self.rows_of(keys)
        ]

    def genes_with_words(self, words: list[str]) -> list[int]:
        """List the genes whose names, taken together, have all of these words."""
        rows = self.rows_of([WORD_MARK + word for word in words])
        genes, *others = sorted((self.row_genes[start:end] for start, end in rows), key=len)
        for other in others:
            if len(genes):
                genes = genes[other.take(other.searchsorted(genes), mode="clip") == genes]
        return genes.tolist()

    def shares_a_word(self, gene: int, name: str) -> bool:
        """Tell whether any of the gene's names has one of this name's longer words."""
        rows = self.rows_of([WORD_MARK + word for word in words_in(name) if len(word) > 3])
        return any(gene in self.row_genes[start:end] for start, end in rows)

    def symbol(self, gene: int) -> str | None:
        ids = self.arrays.ids
        row = int(ids.searchsorted(np.int32(gene)))
        return self.arrays.symbols[row].decode() if row < len(ids) and ids[row] == gene else None
