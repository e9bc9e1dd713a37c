"""What the package says when its input is wrong."""

import warnings


class InputError(ValueError):
    """A fault that the user can mend. The message names the place and the remedy.

    Examples
    --------
    >>> try:
    ...     pipeline.parse("missing.xml")
    ... except pipeline.InputError as error:
    ...     print(error)
    """


class ResourceError(InputError):
    """The machine lacks memory, disk space or workers. The same input may succeed later."""


class InputWarning(UserWarning):
    """The work went on, but the user should know how.

    Examples
    --------
    >>> warnings.simplefilter("error", pipeline.InputWarning)
    """


def warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=2)


class Faults:
    """Collects faults, so that one run names them all."""

    def __init__(self) -> None:
        self.by_remedy: dict[str, list[str]] = {}

    def __bool__(self) -> bool:
        return bool(self.by_remedy)

    def add(self, location: str, fault: str, remedy: str) -> None:
        self.by_remedy.setdefault(remedy, []).append(f"{location}: {fault}")

    def raise_any(self) -> None:
        lines = []
        for remedy, faults in self.by_remedy.items():
            lines += [*faults, remedy]
        if lines:
            raise InputError("\n".join(lines))
