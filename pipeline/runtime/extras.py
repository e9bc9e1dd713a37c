"""Import the optional libraries, and say how to install one that is missing."""

import importlib
from typing import Any

from pipeline.errors import InputError


def require(module: str, extra: str) -> Any:
    """Import a module that comes with this extra of the package."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"This needs the {extra} extra ({error}). "
            f'In the project folder, run: pip install ".[{extra}]"'
        ) from None


def torch_device(name: str | None, extra: str) -> str:
    """Check the named device. With no name, choose a CUDA device if there is one."""
    torch = require("torch", extra)
    name = name or ("cuda" if torch.cuda.is_available() else "cpu")
    try:
        torch.zeros(1, device=name)
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).splitlines()[0]
        raise InputError(
            f"The device {name!r} cannot be used ({reason}). Try --device cpu."
        ) from None
    return name
