"""Find the kernel that a user or a model file means."""

import dataclasses
import runpy
import traceback
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TypeAlias, cast

from pipeline.arrays import Array
from pipeline.errors import InputError, warn
from pipeline.kernels.kernel import KERNELS, Kernel
from pipeline.kernels.storing import KernelRecord
from pipeline.runtime.arguments import listed
from pipeline.specs import read_spec

# A spec, a kernel, or a function under `@feature_kernel`.
KernelLike: TypeAlias = str | Kernel | Callable[..., object]

HOW_TO_SUPPLY = (
    "Pass the file that defines it with --code FILE.py, install its package, "
    "or in Python define it before you load the model."
)

code_files: set[Path] = set()  # those that `load_code` has run, which no output may replace


def read_kernel(given: KernelLike) -> Kernel:
    """Return the kernel that a spec, a kernel object or a decorated function stands for."""
    if isinstance(given, str):
        return read_spec(given, KERNELS, "kernel")
    if isinstance(given, Kernel):
        check_definition(given)
        return given.checked()
    kernel_class = getattr(given, "kernel", given)
    if isinstance(kernel_class, type) and issubclass(kernel_class, Kernel):
        return read_kernel(kernel_class())
    raise InputError(
        f"{getattr(given, '__name__', type(given).__name__)!r} is not a kernel. Give a spec such "
        "as 'sl', a pipeline.Kernel, or a function under @pipeline.feature_kernel."
    )


def check_definition(kernel: Kernel) -> None:
    """Refuse a user's kernel that the cache and model files could not tell from another."""
    if kernel.is_built_in():
        return
    class_name = type(kernel).__name__
    if "name" not in vars(type(kernel)):
        raise InputError(f'The kernel class {class_name} needs its own name, as in name = "mine".')
    fields = {field.name for field in dataclasses.fields(kernel)}
    for attribute in vars(kernel):
        if attribute not in fields and not hasattr(type(kernel), attribute):
            raise InputError(
                f"{class_name}.{attribute} is not a field, so the cache would overlook it. "
                "Declare it as a field, under @dataclass(frozen=True, kw_only=True)."
            )


def read_kernels(
    given: KernelLike | Iterable[KernelLike] | None, device: str | None = None
) -> list[Kernel]:
    """Read one kernel or several, dropping repeats."""
    kernels = dict.fromkeys(map(read_kernel, cast(list[KernelLike], listed(given))))
    if not kernels:
        raise InputError("No kernel was named. Give one, as in --kernel kbsps.")
    return [kernel.on_device(device) for kernel in kernels]


def load_code(path: str | Path) -> None:
    """Run a user's Python file, so that the kernels that it defines can be named.

    Parameters
    ----------
    path : str or Path
        The file, as for ``--code``.

    Examples
    --------
    >>> pipeline.load_code("my_kernels.py")
    >>> pipeline.evaluate("sample", "between", "svm")
    """
    if not Path(path).is_file():
        raise InputError(f"{path} is not a file. Give --code a Python file that defines kernels.")
    code_files.add(Path(path).absolute())
    try:
        runpy.run_path(str(path), run_name="pipeline_user_code")
    except Exception as error:  # the user's code may raise anything
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        location = f"{path}:{lines[-1]}" if lines else path
        raise InputError(f"{location}: {type(error).__name__}: {error}") from error


def restore_kernel(
    record: KernelRecord, state: Mapping[str, Array], device: str | None = None
) -> Kernel:
    """Rebuild a model's kernel, or say what to pass if it is missing or has changed."""
    kernel_class = KERNELS.get(record.name.lower())
    if kernel_class is None:
        remedy = HOW_TO_SUPPLY if record.code else "Upgrade ppi-kernels."
        raise InputError(f"This model needs the kernel {record.name!r}. {remedy}")
    if record.code:
        changed = InputError(
            f"The kernel {record.name!r} has changed since this model was trained. Pass the code "
            "that it was trained with, as in --code FILE.py, or train again."
        )
    else:
        changed = InputError(f"This model needs a newer kernel {record.spec}. Upgrade ppi-kernels.")
    if kernel_class.revision != record.revision:
        raise changed
    try:
        kernel = kernel_class(**record.parameters).checked()
    except TypeError:  # a parameter has come or gone
        raise changed from None
    if kernel.code != record.code:
        python_then = record.code.partition("-")[0]
        python_now = kernel.code.partition("-")[0]
        if python_then == python_now or not (python_then and python_now):
            raise changed
        warn(
            f"This model was trained under Python {python_then}, so Python {python_now} cannot "
            f"check that the kernel {record.name!r} is unchanged."
        )
    return kernel.on_device(device).restored(record, state)
