"""Specs such as `kbsps:k=1,strict=e`: a name, then values for the fields of a dataclass."""

import dataclasses
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from types import UnionType
from typing import Any, ClassVar, Literal, TypeVar, Union, get_args, get_origin

from pipeline.errors import InputError

Chosen = TypeVar("Chosen", bound="Spec")

TRUTH = {"true": True, "false": False}


def bounded(default: Any, least: float, most: float = 1e6) -> Any:
    """A numeric field with an inclusive range."""
    return dataclasses.field(default=default, metadata={"range": (least, most)})


def alternatives(annotation: Any) -> Iterator[Any]:
    """The types and the literal words that an annotation allows."""
    if get_origin(annotation) in (Union, UnionType, Literal):
        for part in get_args(annotation):
            yield from alternatives(part)
    elif annotation is not type(None):
        yield annotation


def read_value(field: dataclasses.Field[Any], text: str) -> Any:
    least, most = field.metadata.get("range", (-math.inf, math.inf))
    expected = []
    for kind in alternatives(field.type):
        if kind is str:
            return text
        if kind is bool:
            if text.lower() in TRUTH:
                return TRUTH[text.lower()]
            expected.append("true or false")
        elif kind in (int, float):
            with suppress(ValueError):
                if least <= kind(text) <= most:
                    return kind(text)
            expected.append(f"a {'whole ' * (kind is int)}number from {least:g} to {most:g}")
        elif text.lower() == kind:
            return kind
        else:
            expected.append(kind)
    raise InputError(f"{field.name} is {text!r}. It must be {' or '.join(expected)}.")


def write_value(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Spec:
    name: ClassVar[str]

    @classmethod
    def fields(cls) -> dict[str, dataclasses.Field[Any]]:
        """The parameters. A field that is left out of the repr is not one."""
        return {field.name: field for field in dataclasses.fields(cls) if field.repr}

    @property
    def parameters(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.fields()}

    def __str__(self) -> str:
        """The shortest spec that gives this object."""
        changed = ",".join(
            f"{field.name}={write_value(getattr(self, field.name))}"
            for field in self.fields().values()
            if getattr(self, field.name) != field.default
        )
        return f"{self.name}:{changed}" if changed else self.name


def read_spec(spec: str, table: Mapping[str, type[Chosen]], noun: str) -> Chosen:
    name, _, settings = (part.strip() for part in spec.partition(":"))
    if name.lower() not in table:
        raise InputError(f"There is no {noun} named {name!r}. Choose from: {', '.join(table)}.")
    chosen = table[name.lower()]
    fields = chosen.fields()
    spellings = {key.lower(): key for key in fields}
    values: dict[str, Any] = {}
    try:
        for setting in filter(str.strip, settings.split(",")):
            key, equals, text = (part.strip() for part in setting.partition("="))
            key = spellings.get(key.lower(), key)
            if key not in fields:
                raise InputError(f"There is no parameter {key!r}. It has: {', '.join(fields)}.")
            if not equals or key in values:
                raise InputError(f"Give {key} once, as {key}=VALUE.")
            values[key] = read_value(fields[key], text)
        return chosen(**values)
    except InputError as error:
        raise InputError(f"In the {noun} {spec!r}: {error}") from None
