"""Find the files that make up one standoff document."""

from pathlib import Path

ENDINGS = (".ann", ".a1", ".a2")


def annotation_files(text: Path) -> list[Path]:
    """List the annotation files that lie beside a text."""
    if text.suffix != ".txt":
        return []
    return list(filter(Path.is_file, map(text.with_suffix, ENDINGS)))


def text_file(path: Path) -> Path:
    """Give the text of an annotation file. Any other path stands for itself."""
    if path.suffix in ENDINGS and path.with_suffix(".txt").is_file():
        return path.with_suffix(".txt")
    return path
