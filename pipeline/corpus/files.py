"""Open a corpus file, plain or gzipped, within the limits."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lxml import etree

from pipeline import limits
from pipeline.errors import InputError

GZIP_MAGIC = b"\x1f\x8b"
CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")  # unfit for a table's cell
# No DOCTYPE or entity makes the XML parser read or fetch anything.
XML_SETTINGS = {
    "resolve_entities": False,
    "load_dtd": False,
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
}


class UnreadableFileError(InputError):
    """The rest of a file cannot be read, though other files may be."""


class Stream(io.RawIOBase):
    """Counts the bytes that it gives. A reader calls `mark` whenever it has let go of a record."""

    def __init__(self, path: Path, file: io.BufferedReader) -> None:
        self.path = path
        self.file = file
        self.source = gzip.open(file) if file.peek(2).startswith(GZIP_MAGIC) else file  # noqa: SIM115
        self.total = 0
        self.marked = 0
        self.record_limit = limits.RECORD_BYTES

    def readable(self) -> bool:
        return True

    def mark(self) -> None:
        self.marked = self.total

    def readinto(self, buffer: Any) -> int:
        try:
            count = self.source.readinto(buffer)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            message = f"{self.path}: the gzip data is damaged ({error}). Copy the file again."
            raise UnreadableFileError(message) from None
        self.total += count
        if self.total > limits.FILE_BYTES:
            self.refuse(f"{limits.FILE_BYTES >> 30} GiB a file", "Split the file.")
        if self.total > max(limits.RECORD_BYTES, limits.COMPRESSION_RATIO * self.file.tell()):
            limit = f"{limits.COMPRESSION_RATIO} to 1 on compression"
            self.refuse(limit, "If it really is a corpus, decompress it first.")
        if self.total - self.marked > self.record_limit:
            limit = f"{self.record_limit >> 20} MiB for one record"
            self.refuse(limit, f"Split or remove the one that starts near byte {self.marked:,}.")
        return count

    def refuse(self, limit: str, remedy: str) -> None:
        raise UnreadableFileError(f"{self.path} is past the limit of {limit}. {remedy}")


@contextmanager
def open_stream(path: Path) -> Iterator[Stream]:
    """Open a file for reading, and decompress it if it is gzipped."""
    try:
        file = path.open("rb")
    except OSError as error:
        message = f"{path} cannot be opened ({error.strerror}). Check its path and permissions."
        raise UnreadableFileError(message) from None
    with file:
        yield Stream(path, file)


@contextmanager
def open_text(path: Path, newline: str | None = None) -> Iterator[tuple[io.TextIOWrapper, Stream]]:
    """Open a UTF-8 file, and give its text with the stream beneath it."""
    with open_stream(path) as stream:
        try:
            yield io.TextIOWrapper(io.BufferedReader(stream), "utf-8-sig", newline=newline), stream
        except UnicodeDecodeError as error:
            byte = error.object[error.start]
            message = f"{path} is not UTF-8 (byte {byte:#x}). Save it as UTF-8."
            raise UnreadableFileError(message) from None


def read_text(path: Path) -> str:
    """Read a file that is one record, with its line ends as they are."""
    with open_text(path, newline="") as (text, _):
        return text.read()


def xml_elements(path: Path, *names: str, in_prose: bool = False) -> Iterator[etree._Element]:
    """Yield each element with one of these names, in any namespace, and free it afterwards.

    `in_prose` says that the text is in elements, not attributes. Its spaces and entity nodes stay.
    """
    with open_stream(path) as stream:
        tags = [f"{{*}}{name}" for name in names]
        events = etree.iterparse(stream, tag=tags, remove_blank_text=not in_prose, **XML_SETTINGS)
        try:
            for number, (_, element) in enumerate(events):
                if number == 0:
                    refuse_declared_entities(path, element)
                yield element
                element.clear()
                while (before := element.getprevious()) is not None and before.tag == element.tag:
                    before.getparent().remove(before)
                stream.mark()
        except etree.XMLSyntaxError as error:
            raise syntax_error(path, error.lineno or 1, error.msg) from None
        # With a DOCTYPE, libxml2 drops an unknown entity from an attribute and only logs it.
        dropped = events.error_log.filter_types([etree.ErrorTypes.WAR_UNDECLARED_ENTITY])
        if dropped and not in_prose:
            raise syntax_error(path, dropped[0].line, dropped[0].message)


def refuse_declared_entities(path: Path, element: etree._Element) -> None:
    """Refuse entities that the file declares, which libxml2 always expands in attributes."""
    doctype = element.getroottree().docinfo.internalDTD
    declared = [] if doctype is None else doctype.entities()
    if declared:
        raise syntax_error(path, 1, f"The DOCTYPE declares the entity {declared[0].name!r}")


def syntax_error(path: Path, line: int, reason: str) -> UnreadableFileError:
    remedy = "Mend the XML there."
    if "depth" in reason.lower():
        remedy = f"The limit on XML depth is {limits.XML_DEPTH}: flatten the file."
    elif "entity" in reason.lower():
        remedy = "XML entities are never expanded: write the characters out, and & as &amp;."
    elif "encoding" in reason.lower():
        remedy = "Save the file as UTF-8, or name its encoding in its XML declaration."
    return UnreadableFileError(f"{path}:{line}: cannot be read as XML. {reason}. {remedy}")


def local_name(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]


def stem_of(path: Path) -> str:
    """Give a file's name without its ending, and without ".gz"."""
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem
