"""A model's file: a zip archive of JSON and NumPy arrays. It holds no code and no pickle."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from pipeline.arrays import Array
from pipeline.data.datasets import TableOrigin
from pipeline.errors import InputError
from pipeline.kernels import KernelRecord, restore_kernel
from pipeline.kernels.kernel import Inputs
from pipeline.model.format1 import upgrade_description
from pipeline.model.predictor import Description, Predictor
from pipeline.model.scorers import KernelScorer, SupportScorer, WeightScorer
from pipeline.parsing.builtin import MEMBER
from pipeline.parsing.parses import Parses
from pipeline.tables.table import Table

FORMAT = 2
RECORD, ARRAYS, SUPPORT = "model.json", "arrays.npz", "support.npz"
STATE = "state."  # starts the names of the arrays that a kernel keeps for itself
UNREADABLE = (
    zipfile.BadZipFile,
    zlib.error,
    msgspec.MsgspecError,
    EOFError,
    KeyError,
    NotImplementedError,
    RuntimeError,
    ValueError,
)


class Version(msgspec.Struct):
    """What every format starts with."""

    kind: Literal["ppi-kernels model"]
    format: int


class Contents(Version):
    members: list[str]
    kernels: list[KernelRecord]


def write_model(predictor: Predictor, path: Path, parser_weights: bytes | None) -> None:
    """Write a model. Kernel m's arrays have names that end in m."""
    arrays: dict[str, Array] = {"bias": predictor.bias}
    if predictor.noise is not None:
        arrays["noise"] = predictor.noise
    members = {ARRAYS: io.BytesIO()}
    for m, scorer in enumerate(predictor.scorers):
        arrays |= {f"{name}{m}": array for name, array in scorer.arrays().items()}
        arrays |= {f"{STATE}{name}.{m}": array for name, array in scorer.kernel.state().items()}
        if isinstance(scorer, SupportScorer) and not isinstance(scorer.support, np.ndarray):
            members[SUPPORT] = io.BytesIO()  # all kernels have the same support vectors
            scorer.support.save(members[SUPPORT])
    np.savez(members[ARRAYS], allow_pickle=False, **arrays)
    if parser_weights is not None:
        members[MEMBER] = io.BytesIO(parser_weights)
    records = [kernel.record() for kernel in predictor.kernels]
    contents = Contents("ppi-kernels model", FORMAT, list(members), records)
    record = msgspec.to_builtins(contents) | msgspec.to_builtins(predictor.description)
    with zipfile.ZipFile(path, "w") as archive:
        # A bare ZipInfo has a fixed date, so equal models are equal files.
        archive.writestr(zipfile.ZipInfo(RECORD), msgspec.json.format(msgspec.json.encode(record)))
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content.getbuffer())


def read_model(path: Path, device: str | None = None) -> Predictor:
    """Read a model of any format up to this release's."""
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give a model that `train` wrote.")
    try:
        with zipfile.ZipFile(path) as archive:
            return read_archive(archive, path, device)
    except InputError:
        raise
    except UNREADABLE:
        raise InputError(
            f"{path} is damaged, or is not a model. Copy it again, or make one with `train`."
        ) from None


def read_archive(archive: zipfile.ZipFile, path: Path, device: str | None) -> Predictor:
    record = archive.read(RECORD)
    version = msgspec.json.decode(record, type=Version).format
    if version > FORMAT:
        raise InputError(
            f"{path} is in model format {version}, and this release reads formats up to {FORMAT}. "
            "Upgrade ppi-kernels."
        )
    contents = msgspec.json.decode(record, type=Contents)
    members = {name: io.BytesIO(archive.read(name)) for name in contents.members}  # checks each CRC
    arrays = dict(np.load(members[ARRAYS]))
    if version == 1:
        description = upgrade_description(record, members.get(SUPPORT))
        arrays = {name.replace("constants", f"{STATE}constants."): a for name, a in arrays.items()}
    else:
        description = msgspec.json.decode(record, type=Description)
    inputs_class = Table if isinstance(description.origin, TableOrigin) else Parses
    support = inputs_class.load(members[SUPPORT]) if SUPPORT in members else None
    scorers = [read_scorer(r, m, arrays, support, device) for m, r in enumerate(contents.kernels)]
    parser_file = path if MEMBER in members else None
    return Predictor(description, scorers, arrays["bias"], arrays.get("noise"), parser_file)


def read_scorer(
    record: KernelRecord,
    m: int,
    arrays: Mapping[str, Array],
    support: Inputs | None,
    device: str | None,
) -> KernelScorer:
    state = {
        name.removeprefix(STATE).removesuffix(f".{m}"): array
        for name, array in arrays.items()
        if name.startswith(STATE) and name.endswith(f".{m}")
    }
    kernel = restore_kernel(record, state, device)
    if f"keys{m}" in arrays:
        weights = arrays[f"weights{m}"]
        return WeightScorer(kernel, arrays[f"keys{m}"], np.column_stack([weights]))
    columns = arrays[f"vectors{m}"] if kernel.keeps_vectors else support
    if columns is None:
        raise KeyError(SUPPORT)
    return SupportScorer(kernel, columns, arrays[f"coefficients{m}"])
