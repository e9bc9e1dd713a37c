"""Recognise a document that was read before, and keep the ids of all others apart."""

import dataclasses
import re
import sqlite3
import unicodedata

import xxhash

from pipeline.corpus.document import Document, Section, with_part

NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
ASCII_NOT_ALPHANUMERIC = bytes(code for code in range(128) if not chr(code).isalnum())


def text_digest(text: str) -> str:
    """Give a digest of a text apart from its case, spacing and punctuation."""
    folded = unicodedata.normalize("NFKC", text).casefold().encode(errors="surrogatepass")
    letters = folded.translate(None, ASCII_NOT_ALPHANUMERIC)  # many times faster than the pattern
    if not letters.isascii():
        letters = NOT_ALPHANUMERIC.sub("", letters.decode(errors="surrogatepass")).encode()
    return xxhash.xxh3_128_hexdigest(letters)


class Seen:
    """The documents and ids of one reading."""

    def __init__(self) -> None:
        # A nameless database spills to a temporary file, so a stream's ids take no memory.
        self.database = sqlite3.connect("", check_same_thread=False)
        self.database.executescript(
            "CREATE TABLE texts (id TEXT, digest TEXT, PRIMARY KEY (id, digest)) WITHOUT ROWID;"
            "CREATE TABLE uses (id TEXT PRIMARY KEY, count INTEGER) WITHOUT ROWID;"
        )

    def close(self) -> None:
        self.database.close()

    def is_repeat(self, document: Document, supersedes: bool) -> bool:
        """Enter a document, and tell whether one with its id and text came before.

        A document that `supersedes` others of its id repeats only the last of them.
        """
        row = (document.id, text_digest(document.text))
        if supersedes:
            self.database.execute("DELETE FROM texts WHERE id = ? AND digest != ?", row)
        return not self.database.execute("INSERT OR IGNORE INTO texts VALUES (?, ?)", row).rowcount

    def forget(self, identifier: str) -> None:
        """Let a deleted document come again."""
        self.database.execute("DELETE FROM texts WHERE id = ?", (identifier,))

    def use(self, kind: str, identifier: str) -> int:
        """Enter one use of an id, and count its earlier uses."""
        key = (f"{kind} {identifier}",)
        if self.database.execute("INSERT OR IGNORE INTO uses VALUES (?, 0)", key).rowcount:
            return 0
        self.database.execute("UPDATE uses SET count = count + 1 WHERE id = ?", key)
        return int(self.database.execute("SELECT count FROM uses WHERE id = ?", key).fetchone()[0])

    def distinct(self, kind: str, identifier: str) -> str:
        return identifier and with_part(identifier, self.use(kind, identifier))

    def with_distinct_ids(self, document: Document) -> Document:
        """Mark the ids of the document, its sentences and its pairs that were used before."""
        pairs = document.pairs
        if pairs is not None:
            pairs = [pair._replace(id=self.distinct("pair", pair.id)) for pair in pairs]
        return dataclasses.replace(
            document,
            part=self.use("document", document.id),
            sections=[self.with_distinct_sentence(section) for section in document.sections],
            pairs=pairs,
        )

    def with_distinct_sentence(self, section: Section) -> Section:
        if section.sentence is None:
            return section
        identifier = self.distinct("sentence", section.sentence.id)
        return section._replace(sentence=section.sentence._replace(id=identifier))
