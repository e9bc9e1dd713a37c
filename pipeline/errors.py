"""What the package says when its input is wrong."""

import warnings


class InputError(ValueError):
    """A fault that the user can mend. The message names the place and the remedy."""


class InputWarning(UserWarning):
    """The work went on, but the user should know how."""


def warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=2)


class Faults:
    """Collects faults, so that one run names them all."""

    def __init__(self) -> None:
        self.places: dict[str, list[str]] = {}

    def add(self, place: str, fault: str, remedy: str) -> None:
        self.places.setdefault(remedy, []).append(f"{place}: {fault}")

    def raise_any(self) -> None:
        if self.places:
            lines = [line for remedy, found in self.places.items() for line in (*found, remedy)]
            raise InputError("\n".join(lines))
