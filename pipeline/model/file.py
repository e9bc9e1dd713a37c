"""A trained model, and its file: a zip archive of JSON and NumPy arrays, without pickle."""

import dataclasses
import functools
import io
import json
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

from pipeline.arrays import Floats
from pipeline.errors import InputError
from pipeline.kernels import read_kernel
from pipeline.kernels.encoder import Encoder
from pipeline.kernels.engines.feature_map import FeatureMap
from pipeline.kernels.kernel import Kernel
from pipeline.learn.bayes.links import log_odds
from pipeline.parsing.builtin import MEMBER
from pipeline.parsing.parses import Parses
from pipeline.tables.table import Table

FORMAT, KIND = 1, "ppi-kernels model"
FACTS, ARRAYS, SUPPORT = "model.json", "arrays.npz", "support.npz"
UNREADABLE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    RuntimeError,
    TypeError,
    ValueError,
)
Inputs = Parses | Table


@dataclass(frozen=True, eq=False)
class Model:
    """docs/predicting.md lists what `facts` and `arrays` hold."""

    facts: dict[str, Any]
    arrays: dict[str, Floats]
    support: Inputs | None  # the support vectors' inputs, if a kernel needs them
    device: str | None = None

    def save(self, path: Path, parser_weights: bytes | None) -> None:
        arrays, support = io.BytesIO(), io.BytesIO()
        np.savez(arrays, allow_pickle=False, **self.arrays)
        if self.support is not None:
            self.support.save(support)
        members = {ARRAYS: arrays.getvalue(), SUPPORT: support.getvalue(), MEMBER: parser_weights}
        head = {
            "kind": KIND,
            "format": FORMAT,
            "members": [name for name in members if members[name]],
        }
        facts = json.dumps(head | self.facts, indent=2).encode()
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in {FACTS: facts, **members}.items():
                if content:
                    archive.writestr(zipfile.ZipInfo(name), content)  # which has a fixed date

    @classmethod
    def load(cls, path: Path, device: str | None = None) -> "Model":
        if not path.is_file():
            raise InputError(f"{path} is not a file. Give a model that `train` wrote.")
        try:
            with zipfile.ZipFile(path) as archive:
                facts = json.loads(archive.read(FACTS))
                if facts["kind"] != KIND:
                    raise ValueError
                if facts["format"] > FORMAT:
                    newer = f"model format {facts['format']}, and this release reads {FORMAT}"
                    raise InputError(f"{path} is in {newer}. Upgrade ppi-kernels.")
                members = {name: io.BytesIO(archive.read(name)) for name in facts["members"]}
            arrays = dict(np.load(members[ARRAYS]))
            kind = Table if facts["parser"]["name"] == "table" else Parses
            support = kind.load(members[SUPPORT]) if SUPPORT in members else None
        except InputError:
            raise
        except UNREADABLE:
            raise InputError(
                f"{path} is damaged, or is not a model. Copy it again, or make one with `train`."
            ) from None
        return cls(facts, arrays, support, device)

    @functools.cached_property
    def kernels(self) -> list[Kernel]:
        kernels = []
        for m, stored in enumerate(self.facts["kernels"]):
            kernel = dataclasses.replace(read_kernel(stored["spec"]), **stored["parameters"])
            if isinstance(kernel, Encoder):
                revision, constants = stored["model_revision"], self.arrays[f"constants{m}"]
                kernel = dataclasses.replace(
                    kernel, device=self.device, model_revision=revision, constants=constants
                )
                kernel.check_revision()
            if kernel.revision != stored["revision"]:
                raise InputError(
                    f"This model needs revision {stored['revision']} of {kernel}. "
                    "Upgrade ppi-kernels."
                )
            kernels.append(kernel)
        return kernels

    @functools.cached_property
    def columns(self) -> dict[int, Any]:
        """The prepared support vectors of each kernel that has no weight vector."""
        return {
            m: self.arrays[f"vectors{m}"]
            if isinstance(kernel, Encoder)
            else kernel.prepare(self.support)
            for m, kernel in enumerate(self.kernels)
            if f"keys{m}" not in self.arrays
        }

    @functools.cached_property
    def projectors(self) -> list[Callable[[Any], Floats]]:
        return [
            kernel.projector(self.arrays[f"keys{m}"], self.arrays[f"weights{m}"])
            for m, kernel in enumerate(self.kernels)
            if isinstance(kernel, FeatureMap) and f"keys{m}" in self.arrays
        ]

    def latent(self, inputs: Inputs) -> Floats:
        """(row, draw). An SVM has one draw."""
        streams, total = {}, np.zeros((len(inputs), len(self.arrays["bias"])))
        shape = len(inputs), self.facts["support_vectors"]
        starts = max((kernel.block_starts(shape) for kernel in self.kernels), key=lambda r: r.step)
        for project in self.projectors:
            total[:, 0] += project(inputs)
        for m, columns in self.columns.items():
            kernel = self.kernels[m]
            fill = kernel.compare(kernel.prepare(inputs), columns, np.float32)
            streams[m] = kernel.blocks(fill, shape, np.float32, starts)
        if self.facts["multiplies"]:
            streams = {0: (np.prod(own, axis=0) for own in zip(*streams.values(), strict=True))}
        for m, stream in streams.items():
            total += np.concatenate([block @ self.arrays[f"coefficients{m}"] for block in stream])
        return total + self.arrays["bias"]

    def score(self, inputs: Inputs) -> tuple[Floats, Floats]:
        """Each row's score, which is positive for a yes, and its probability."""
        latent, likelihood = self.latent(inputs), self.facts["likelihood"]
        scores = log_odds(latent, self.arrays["noise"], likelihood) if likelihood else latent[:, 0]
        slope, intercept = self.facts["calibration"]
        return scores, expit(slope * scores + intercept)
