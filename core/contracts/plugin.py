"""What all kinds of plugin share: a name, options and slots."""

from abc import ABC
from collections.abc import Mapping
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, ClassVar, Literal, Union, get_args, get_origin

import attrs

from heurion.rules import Slot

_IN_WORDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "a string",
    Path: "a path",
    Mapping[str, float]: "a table of numbers",
    Mapping[str, str]: "a table of strings",
    object: "a Python object",
}


@attrs.frozen
class Plugin(ABC):
    """The base of all plugins. A subclass's docstring describes it in `heurion plugins`."""

    name: ClassVar[str]
    slots: ClassVar[tuple[Slot, ...]] = ()
    """The decisions that this plugin leaves to rules."""


def option(
    default: Any = attrs.NOTHING,
    doc: str = "",
    *,
    low: float | None = None,
    high: float | None = None,
) -> Any:
    """Declares an option. One with no default is required; `low` and `high` are inclusive."""

    def within_range(_: object, field: "attrs.Attribute[Any]", value: float | None) -> None:
        if value is not None and low is not None and not value >= low:
            raise ValueError(f"{field.name} must be at least {low}, not {value}")
        if value is not None and high is not None and not value <= high:
            raise ValueError(f"{field.name} must be at most {high}, not {value}")

    return attrs.field(default=default, kw_only=True, validator=within_range, metadata={"doc": doc})


def in_words(kind: Any) -> str:
    """Says what an option of this type takes. Raises `KeyError` if no pipeline can set one."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Literal:
        return " or ".join(map(repr, parts))
    if origin is tuple:
        return f"a list, each item {in_words(parts[0])}"
    if origin in (Union, UnionType):
        return " or ".join(in_words(part) for part in parts if part is not NoneType)
    return _IN_WORDS[kind]
