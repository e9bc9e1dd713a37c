"""Open a corpus file, plain or gzipped, within the limits."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lxml import etree

from pipeline import limits
from pipeline.errors import InputError

GZIP_MAGIC = b"\x1f\x8b"


class Stream(io.RawIOBase):
    """Counts the bytes that it gives. A reader calls `mark` whenever it has let go of a record."""

    def __init__(self, path: Path, file: io.BufferedReader) -> None:
        self.path, self.file = path, file
        self.source = gzip.open(file) if file.peek(2).startswith(GZIP_MAGIC) else file  # noqa: SIM115
        self.total = self.marked = 0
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
            raise InputError(message) from None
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
        raise InputError(f"{self.path} is past the limit of {limit}. {remedy}")


@contextmanager
def open_stream(path: Path) -> Iterator[Stream]:
    with path.open("rb") as file:
        yield Stream(path, file)


def xml_elements(path: Path, *names: str) -> Iterator[etree._Element]:
    """Each element with one of these names, in any namespace. It is freed on the next step."""
    with open_stream(path) as stream:
        events = etree.iterparse(
            stream,
            tag=[f"{{*}}{name}" for name in names],
            resolve_entities=False,
            load_dtd=False,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
        )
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
        # With a DOCTYPE, libxml2 drops an unknown entity and only logs it.
        for entry in events.error_log.filter_types([etree.ErrorTypes.WAR_UNDECLARED_ENTITY]):
            raise syntax_error(path, entry.line, entry.message)


def refuse_declared_entities(path: Path, element: etree._Element) -> None:
    """libxml2 expands entities in attributes whatever `resolve_entities` says."""
    doctype = element.getroottree().docinfo.internalDTD
    for entity in doctype.entities() if doctype is not None else ():
        raise syntax_error(path, 1, f"The DOCTYPE declares the entity {entity.name!r}")


def syntax_error(path: Path, line: int, reason: str) -> InputError:
    remedy = "Mend the XML there."
    if "depth" in reason.lower():
        remedy = f"The limit on XML depth is {limits.XML_DEPTH}: flatten the file."
    elif "entity" in reason.lower():
        remedy = "XML entities are never expanded: write the characters out, and & as &amp;."
    elif "encoding" in reason.lower():
        remedy = "Save the file as UTF-8, or name its encoding in its XML declaration."
    return InputError(f"{path}:{line}: cannot be read as XML. {reason}. {remedy}")


def local_name(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]
