"""Find a model's file, and open it once in each process."""

import functools
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, cast

from pipeline.cache.manifests import TextOrigin
from pipeline.errors import InputError
from pipeline.kernels import Kernel
from pipeline.model.file import read_model
from pipeline.model.predictor import Predictor
from pipeline.parsing.choices import Signature, parser_of_model
from pipeline.parsing.parser import Parser
from pipeline.runtime.checksums import checksum_of

PACKAGED = Path(__file__).with_name("packaged")
ENDING = ".model"

opening = threading.Lock()  # a Dask worker may have several threads


class Opened(NamedTuple):
    """What scores: the fitted model, and for text the parser that it was trained with."""

    predictor: Predictor
    parser: Parser | None


@dataclass(frozen=True)
class ModelFile:
    """A model's address, which is small enough to send to a worker with every task."""

    path: Path
    checksum: str
    device: str | None
    # Unpickling a user's kernel registers it, so a worker then finds it by name.
    user_kernels: tuple[Kernel, ...] = field(default=(), compare=False)

    @property
    def is_packaged(self) -> bool:
        return self.path.parent == PACKAGED

    def read(self) -> Opened:
        """Read the file, which must not have changed since its checksum was taken."""
        predictor = read_model(self.path, self.device)
        if checksum_of(self.path) != self.checksum:
            raise InputError(f"{self.path} has changed while it was in use. Run this again.")
        origin = predictor.origin
        if not isinstance(origin, TextOrigin):
            return Opened(predictor, None)
        signature = cast(Signature, origin.parser)  # it was decoded from JSON
        parser = parser_of_model(origin.parser_spec, signature, predictor.parser_file, self.device)
        return Opened(predictor, parser)

    def read_once(self) -> Opened:
        """Read the file, unless this worker's last task did."""
        with opening:
            return last_read(self, tuple(kernel.code for kernel in self.user_kernels))


@functools.lru_cache(1)
def last_read(file: ModelFile, user_code: tuple[object, ...]) -> Opened:
    """Keep the last model that was read. A change to `user_code` has it checked again."""
    return file.read()


def find_model(model: str | Path, device: str | None) -> ModelFile:
    """Locate a model by its path or, if no file has that name, among the packaged ones."""
    path = Path(model).expanduser()
    if not path.is_file():
        packaged = {file.stem: file for file in sorted(PACKAGED.glob(f"*{ENDING}"))}
        if str(model) not in packaged:
            choices = "".join(f", or {name} for the packaged one" for name in packaged)
            raise InputError(f"{path} is not a file. Give a model that `train` wrote{choices}.")
        path = packaged[str(model)]
    return ModelFile(path.absolute(), checksum_of(path), device)
