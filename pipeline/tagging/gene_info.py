"""Read NCBI's `gene_info` format: a line for each gene, with its cells separated by tabs."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from pipeline.corpus.files import open_text
from pipeline.errors import InputError
from pipeline.tagging.names import Gene

# The columns that are read.
TAXON, ID, SYMBOL, LOCUS_TAG, SYNONYMS = range(5)
DESCRIPTION, TYPE, OFFICIAL_SYMBOL, OFFICIAL_NAME = range(8, 12)
DESIGNATIONS = 13

MOST_LINES = 1_000_000  # several times the size of any one species' file
REMEDY = "Give NCBI's gene_info file for one species, such as Mus_musculus.gene_info.gz, unchanged."


def require_file(path: Path) -> Path:
    if not path.is_file():
        raise InputError(f"{path} is not a file. {REMEDY}")
    return path


def rows_of(path: Path) -> Iterator[list[str]]:
    width = 0
    with open_text(path) as (lines, stream):
        for number, line in enumerate(lines, 1):
            stream.mark()
            if number > MOST_LINES:
                raise InputError(f"{path} is past the limit of {MOST_LINES:,} lines. {REMEDY}")
            cells = [cell.strip().strip('"') for cell in line.split("\t")]
            if not any(cells) or cells[TAXON].startswith(("#", "tax_id")):
                continue
            if len(cells) <= DESIGNATIONS:
                fault = f"has {len(cells)} of the 14 or more cells, separated by tabs, of a gene"
                raise InputError(f"{path}:{number}: the line {fault}. {REMEDY}")
            if not (cells[ID].isdecimal() and len(cells[ID]) < 10):
                raise InputError(f"{path}:{number}: {cells[ID]!r} is no GeneID. {REMEDY}")
            width = width or len(cells)
            if len(cells) != width:
                fault = f"has {len(cells)} cells, and the first gene's has {width}"
                raise InputError(f"{path}:{number}: the line {fault}. {REMEDY}")
            yield cells


def names_in(*cells: str) -> list[str]:
    return [name for cell in cells for name in cell.split("|") if name not in ("", "-")]


def read_gene_info(path: Path) -> list[Gene]:
    """Read the genes of the file's main species. NCBI adds a few of its subspecies and strains."""
    rows = [cells for cells in rows_of(path) if cells[TYPE] != "biological-region"]
    if not any(cells[TYPE] == "protein-coding" for cells in rows):
        raise InputError(f"{path} lists no gene with protein-coding in column 10. {REMEDY}")
    taxa = Counter(cells[TAXON] for cells in rows)
    main_taxon, count = taxa.most_common(1)[0]
    if count < 0.8 * len(rows):
        raise InputError(
            f"{path} mixes the genes of {len(taxa):,} species or strains. "
            "Keep only the lines of one tax_id, which is the first column."
        )
    return [
        Gene(
            id=int(cells[ID]),
            symbol=cells[SYMBOL],
            full_names=names_in(cells[DESCRIPTION], cells[OFFICIAL_NAME]),
            synonyms=names_in(cells[SYNONYMS], cells[LOCUS_TAG], cells[OFFICIAL_SYMBOL]),
            designations=names_in(cells[DESIGNATIONS]),
            is_coding=cells[TYPE] == "protein-coding",
        )
        for cells in rows
        if cells[TAXON] == main_taxon
    ]
