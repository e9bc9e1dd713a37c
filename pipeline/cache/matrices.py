"""Write a matrix as a plain .npy file, a block of rows at a time."""

import io
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from pipeline.arrays import Floats
from pipeline.errors import ResourceError
from pipeline.runtime.checksums import hasher_of

MATRIX = "matrix.npy"


def check_space(target: Path, needed: int, subject: str) -> None:
    """Refuse to start a file of `needed` bytes on a disk that cannot hold it."""
    existing = next(path for path in (target, *target.parents) if path.exists())
    free = shutil.disk_usage(existing).free
    if needed > free:
        raise ResourceError(
            f"{subject} needs {needed / 1e6:,.1f} MB of disk space, and {free / 1e6:,.1f} MB are "
            "free. Free some, or write to another disk."
        )


def write_matrix(
    path: Path,
    shape: tuple[int, int],
    dtype: str,
    step: int,
    blocks_from: Callable[[int], Iterable[Floats]],
) -> str:
    """Append the blocks of `step` rows that the file still lacks, and return its checksum.

    Appending, unlike writing to a memory map, turns a full disk into an error and not a crash,
    and the file's length says where to resume.
    """
    header = io.BytesIO()
    layout = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header, layout)
    row_bytes = shape[1] * np.dtype(dtype).itemsize
    with path.open("ab") as file:
        whole_rows = max(0, file.tell() - header.tell()) // row_bytes
        done = whole_rows - whole_rows % step
        file.truncate(header.tell() + done * row_bytes if done else 0)
        if not done:
            file.write(header.getvalue())
            file.flush()
        hasher = hasher_of(path)
        for block in blocks_from(done):
            file.write(block.data)
            hasher.update(block.data)
    return hasher.hexdigest()
