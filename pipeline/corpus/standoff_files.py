"""Find the files that make up one standoff document."""

from pathlib import Path

ENDINGS = (".ann", ".a1", ".a2")


def with_ending(path: Path, ending: str) -> Path:
    """Change a file's ending, in capitals if its own is."""
    return path.with_suffix(ending.upper() if path.suffix.isupper() else ending)


def annotation_files(text: Path) -> list[Path]:
    """List the annotation files that lie beside a text."""
    if text.suffix.lower() != ".txt":
        return []
    return [file for ending in ENDINGS if (file := with_ending(text, ending)).is_file()]


def text_file(path: Path) -> Path:
    """Give the text of an annotation file. Any other path stands for itself."""
    if path.suffix.lower() in ENDINGS and with_ending(path, ".txt").is_file():
        return with_ending(path, ".txt")
    return path
