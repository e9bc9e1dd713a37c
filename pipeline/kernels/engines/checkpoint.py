"""The files of a Hugging Face model, which are read here without importing PyTorch."""

import functools
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.arrays import Json
from pipeline.errors import InputError
from pipeline.runtime.checksums import folder_digest
from pipeline.runtime.extras import require

LFS_POINTER = b"version https://git-lfs"
CASED_SHARE = 0.01  # of a vocabulary's pieces; a cased one has capitals in about 30%


class Checkpoint(NamedTuple):
    """One version of a model's files."""

    model: str  # a name on the hub, or an absolute folder
    revision: str  # the hub's commit, or the checksum of the folder
    keeps_case: bool = False  # whether its tokenizer must be told not to lower-case

    @property
    def is_folder(self) -> bool:
        return Path(self.model).is_absolute()

    @property
    def identity(self) -> dict[str, Json]:
        identity: dict[str, Json] = {"model_revision": self.revision}
        if self.keeps_case:
            identity["keeps_case"] = True
        return identity

    def is_unchanged(self) -> bool:
        """Tell whether these files can still be had. The hub serves any commit."""
        folder = Path(self.model)
        return not self.is_folder or (folder.is_dir() and folder_digest(folder) == self.revision)

    def file(self, name: str) -> Path | None:
        """Find one of the files, downloading it if need be."""
        if self.is_folder:
            path = Path(self.model, name)
            return path if path.is_file() else None
        hub = require("huggingface_hub", "encoder")
        try:
            return Path(hub.hf_hub_download(self.model, name, revision=self.revision))
        except hub.errors.EntryNotFoundError:
            return None

    def settings(self, name: str) -> dict[str, Any]:
        """Read one of the JSON files. One that is absent says nothing."""
        path = self.file(name)
        return json.loads(path.read_bytes()) if path else {}

    @property
    def is_bert(self) -> bool:
        """Whether it is a BERT. Those from before 2020 do not name their `model_type`."""
        config = self.settings("config.json")
        if "model_type" in config:
            return bool(config["model_type"] == "bert")
        architectures = config.get("architectures") or ["Bert"]
        return "type_vocab_size" in config and architectures[0].startswith("Bert")


def find(model: str) -> Checkpoint:
    """Fix the present version of a model."""
    with loading(model):
        if Path(model).is_dir():
            files = Checkpoint(model, folder_digest(Path(model)))
        else:
            files = Checkpoint(model, hub_commit(model))
        return files._replace(keeps_case=is_silently_cased(files))


@functools.cache
def hub_commit(model: str) -> str:
    if model.startswith(("/", ".", "~")):
        raise ValueError("there is no such folder")
    hub = require("huggingface_hub", "encoder")
    return Path(hub.hf_hub_download(model, "config.json")).parent.name


def is_silently_cased(files: Checkpoint) -> bool:
    """Detect a cased BERT, such as BioBERT, that does not say so: BERT lower-cases by default."""
    if not files.is_bert or "do_lower_case" in files.settings("tokenizer_config.json"):
        return False
    if vocabulary := files.file("vocab.txt"):
        pieces = vocabulary.read_text("utf-8").split()
    else:
        pieces = list(files.settings("tokenizer.json").get("model", {}).get("vocab", ()))
    cased = [piece for piece in pieces if piece != piece.lower() and not piece.startswith("[")]
    return len(cased) > CASED_SHARE * len(pieces)


def lfs_pointers(folder: Path) -> list[str]:
    """List the files that Git has left as pointers to their content."""
    small = (path for path in folder.glob("*") if path.is_file() and path.stat().st_size < 1024)
    return sorted(path.name for path in small if path.read_bytes().startswith(LFS_POINTER))


@contextmanager
def loading(model: str) -> Iterator[None]:
    """Turn any failure to fetch or read the model into a message with a remedy."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each of HTTP, safetensors, pickle and tokenizers has its own
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        if not Path(model).is_dir():
            remedy = "Check its name and your connection, and run again. Offline, name its folder."
        elif pointers := lfs_pointers(Path(model)):
            reason = f"{pointers[0]} is a Git LFS pointer, not the file itself"
            remedy = "Run `git lfs pull` in that folder."
        else:
            remedy = "The folder needs config.json, the weights and the tokenizer's files."
        raise InputError(f"The encoder {model!r} cannot be loaded ({reason}). {remedy}") from None
