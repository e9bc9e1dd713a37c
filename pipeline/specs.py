"""Specs such as `kbsps:k=1,strict=e`: a name, then values for the fields of a dataclass."""

import dataclasses
import itertools
import math
import numbers
import os
import sys
import typing
from collections.abc import Iterator, Mapping
from contextlib import suppress
from types import NoneType, UnionType
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeAlias, TypeVar, Union

import numpy as np

from pipeline.errors import InputError

Value: TypeAlias = bool | int | float | str | None
Chosen = TypeVar("Chosen", bound="Spec")

TRUTH = {"true": True, "false": False}
TYPES = (bool, int, float, str)
NO_RANGE = (-math.inf, math.inf)
SEARCHED_SPECS = 1000  # the most that one search may stand for


def bounded(default: Value, least: float, most: float = 1e6) -> Any:
    """Declare a numeric field with an inclusive range. As a `dataclasses.field`, it has no type."""
    return dataclasses.field(default=default, metadata={"range": (least, most)})


def write_value(value: object) -> str:
    """Spell a value as a spec does."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    return str(value)


class Parameter(NamedTuple):
    """One parameter of a kernel or method. Printing it gives `name=default (allowed values)`."""

    name: str
    default: Value  # None if it has to be given
    options: tuple[object, ...]  # the types and the literal values that it allows
    least: float
    most: float

    @property
    def allowed(self) -> str:
        """The values that it may take, in words."""
        span = f" from {self.least:g} to {self.most:g}" if math.isfinite(self.least) else ""
        words: dict[object, str] = {
            bool: "true or false",
            int: f"a whole number{span}",
            float: f"a number{span}",
            str: "text",
        }
        return " or ".join(words.get(option, str(option)) for option in self.options)

    def read(self, text: str) -> Value:
        """Convert the text of a value, or say what is allowed."""
        for option in self.options:
            if option is str:
                return text
            if option is bool and text.lower() in TRUTH:
                return TRUTH[text.lower()]
            if option is int or option is float:
                with suppress(ValueError, OverflowError):
                    number = int(text) if option is int else float(text)
                    if math.isfinite(number) and self.least <= number <= self.most:
                        return number
            elif isinstance(option, str | int) and text.lower() == str(option).lower():
                return option
        raise InputError(f"{self.name} is {text!r}. It must be {self.allowed}.")

    def check(self, value: object) -> Value:
        """Apply the same rules to a value that was given in Python."""
        if value is None and self.default is None:
            return None
        if not isinstance(value, str | numbers.Real | np.bool_ | os.PathLike):
            raise InputError(f"{self.name} is {value!r}. It must be {self.allowed}.")
        return self.read(write_value(value))

    def __str__(self) -> str:
        if self.default is None:
            return f"{self.name} ({self.allowed})"
        return f"{self.name}={write_value(self.default)} ({self.allowed})"


def options_of(annotation: object) -> Iterator[object]:
    """List the types and the literal values that an annotation allows."""
    if typing.get_origin(annotation) in (Union, UnionType, Literal):
        for part in typing.get_args(annotation):
            yield from options_of(part)
    elif annotation is not NoneType:
        yield annotation


def annotation_of(owner: type, field: dataclasses.Field[Value]) -> object:
    """Find a field's type, which is only text under `from __future__ import annotations`.

    `typing.get_type_hints` would need the class's module, which a worker process may lack.
    """
    if not isinstance(field.type, str):
        return field.type
    names = {"typing": typing, **vars(typing)}
    for base in reversed(owner.__mro__):
        names.update(vars(sys.modules.get(base.__module__, typing)))
    try:
        return eval(field.type, names)
    except NameError:
        return object  # which no parameter may have


def parameter_of(owner: type, field: dataclasses.Field[Value]) -> Parameter:
    """Describe a field as a parameter."""
    options = tuple(options_of(annotation_of(owner, field)))
    if not all(option in TYPES or isinstance(option, str | int) for option in options):
        raise InputError(
            f"The parameter {field.name} has the type {field.type}. "
            "Use bool, int, float, str or a Literal."
        )
    default = None if field.default is dataclasses.MISSING else field.default
    return Parameter(field.name, default, options, *field.metadata.get("range", NO_RANGE))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Spec:
    """An object that can be written as a spec. The fields of a subclass are its parameters."""

    name: ClassVar[str]

    @classmethod
    def fields(cls) -> dict[str, dataclasses.Field[Value]]:
        """Return the fields that are parameters. One that is left out of the repr is not."""
        return {field.name: field for field in dataclasses.fields(cls) if field.repr}

    @classmethod
    def describe(cls) -> list[Parameter]:
        """List the parameters, with their defaults and the values that they may take."""
        return [parameter_of(cls, field) for field in cls.fields().values()]

    @property
    def parameters(self) -> dict[str, Value]:
        """The value of every parameter, by name."""
        return {name: getattr(self, name) for name in self.fields()}

    def checked(self) -> Self:
        """Return a copy whose values have passed the rules that apply to a spec."""
        try:
            values: dict[str, Any] = {
                parameter.name: parameter.check(getattr(self, parameter.name))
                for parameter in self.describe()
            }
            return dataclasses.replace(self, **values)
        except InputError as error:
            raise InputError(f"In {self.name}: {error}") from None

    def __str__(self) -> str:
        """Write the shortest spec that gives this object."""
        changed = ",".join(
            f"{field.name}={write_value(getattr(self, field.name))}"
            for field in self.fields().values()
            if getattr(self, field.name) != field.default
        )
        return f"{self.name}:{changed}" if changed else self.name


def split_spec(spec: str) -> tuple[str, list[str]]:
    """Split a spec into its name and its `KEY=VALUE` settings."""
    name, _, settings = spec.partition(":")
    return name.strip(), [setting.strip() for setting in settings.split(",") if setting.strip()]


def search_specs(text: str) -> list[str]:
    """Expand `kbsps:q_max=1|2|3` into one spec for each combination of the listed values."""
    if "|" not in text:
        return [text]
    name, settings = split_spec(text)
    if "|" in name:
        raise InputError(f"In {text!r}, only values can be searched, as in 'kbsps:q_max=1|2|3'.")
    choices = []
    for setting in settings:
        key, equals, values = setting.partition("=")
        spelled = (f"{key.strip()}{equals}{value.strip()}" for value in values.split("|"))
        choices.append(list(dict.fromkeys(spelled)))
    count = math.prod(map(len, choices))
    if count > SEARCHED_SPECS:
        raise InputError(f"{text!r} has {count:,} combinations. List at most {SEARCHED_SPECS:,}.")
    return [f"{name}:{','.join(chosen)}" for chosen in itertools.product(*choices)]


def read_settings(chosen: type[Chosen], settings: list[str]) -> Chosen:
    """Build an object from its `KEY=VALUE` settings."""
    parameters = {parameter.name.lower(): parameter for parameter in chosen.describe()}
    values: dict[str, Value] = {}
    for setting in settings:
        key, equals, text = (part.strip() for part in setting.partition("="))
        parameter = parameters.get(key.lower())
        if parameter is None:
            known = ", ".join(chosen.fields()) or "none"
            raise InputError(f"There is no parameter {key!r}. It has: {known}.")
        if not equals or parameter.name in values:
            raise InputError(f"Give {parameter.name} once, as {parameter.name}=VALUE.")
        values[parameter.name] = parameter.read(text)
    for name, field in chosen.fields().items():
        if field.default is dataclasses.MISSING and name not in values:
            raise InputError(f"{name} has no default. Give it as {name}=VALUE.")
    return chosen(**values)


def read_spec(spec: str, table: Mapping[str, type[Chosen]], noun: str) -> Chosen:
    """Build the object that a spec names. `noun` is what messages call it, such as "kernel"."""
    if "|" in spec:
        raise InputError(
            f"The {noun} {spec!r} lists several values, but only `evaluate` and `train` search. "
            "Give one value."
        )
    name, settings = split_spec(spec)
    if name.lower() not in table:
        raise InputError(f"There is no {noun} named {name!r}. Choose from: {', '.join(table)}.")
    try:
        return read_settings(table[name.lower()], settings)
    except InputError as error:
        raise InputError(f"In the {noun} {spec!r}: {error}") from None
