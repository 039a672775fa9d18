"""Between a table of settings and the attrs class that declares its options.

Nothing is coerced: `k = 3.7` and `flag = "false"` are errors, not 3 and True.
"""

import datetime
import hashlib
import math
import numbers
import os
import pickle
from collections.abc import Mapping
from pathlib import Path
from types import UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

import attrs

from heurion.contracts.plugin import in_words
from heurion.errors import InputError, unknown
from heurion.pipeline.settings import Setting, Settings

Options = TypeVar("Options")


def configure(cls: type[Options], table: str, settings: Settings) -> Options:
    """Builds `cls` from the keys of one table, whose name is only used in messages."""
    fields = attrs.fields_dict(attrs.resolve_types(cls))  # type: ignore[type-var, arg-type]
    values = {}
    for key, setting in settings.folded().items():
        if key not in fields:
            raise setting.error(unknown("key", f"{table}.{key}", (f"{table}.{k}" for k in fields)))
        field = fields[key]
        try:
            values[key] = convert(setting, field.type, key)
            if field.validator:
                field.validator(None, field, values[key])
        except ValueError as error:
            raise setting.error(f"{table}.{getattr(error, 'cause', error)}") from None
    for key, field in fields.items():
        if key not in values and field.default is attrs.NOTHING:
            raise InputError(
                f"{table}.{key} is required: add it to the pipeline or pass --set {table}.{key}=..."
            )
    try:
        return cls(**values)
    except ValueError as error:  # options that contradict each other
        file = next((setting.file for setting in settings.values()), None)
        raise InputError(f"[{table}] {error}", file) from None


def convert(setting: Setting, kind: Any, key: str) -> Any:
    """Returns the setting's value as the annotated type, or raises `InputError`."""
    try:
        return _convert(setting, kind)
    except (TypeError, OverflowError):
        raise setting.error(f"{key} must be {in_words(kind)}, not {setting.value!r}") from None


def _convert(setting: Setting, kind: Any) -> Any:
    value, origin, parts = setting.value, get_origin(kind), get_args(kind)
    text = value if setting.typed is None else setting.typed
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if origin in (Union, UnionType):
        for part in parts:
            try:
                return _convert(setting, part)
            except TypeError:
                continue
    elif origin is tuple:
        items = value if isinstance(value, list | tuple | range) else [value]
        return tuple(_convert(Setting(item, setting.file), parts[0]) for item in items)
    elif origin is Mapping and isinstance(value, Mapping):
        return {str(key): _convert(Setting(item), parts[1]) for key, item in value.items()}
    elif (
        (origin is Literal and value in parts)
        or (kind is bool and isinstance(value, bool))
        or (kind is object and not isinstance(value, str | numbers.Number))
    ):
        return value
    elif kind is int and is_number and isinstance(value, numbers.Integral):
        return int(value)
    elif kind is float and is_number and math.isfinite(value):
        return float(value)
    elif kind is str and isinstance(text, str):
        return text
    elif kind is str and isinstance(value, datetime.date | datetime.time):
        return str(value)
    elif kind is Path and isinstance(text, str | os.PathLike):
        return setting.locate(text)
    raise TypeError


def named_paths(options: Any) -> dict[str, Path]:
    """Returns the options whose value is a path."""
    values = attrs.asdict(options, recurse=False)
    return {key: value for key, value in values.items() if isinstance(value, Path)}


def as_table(options: Any) -> dict[str, Any]:
    """Returns the options that have a value, as JSON data. A Python object becomes a digest."""
    values = attrs.asdict(options, recurse=False)
    return {key: _as_json(value) for key, value in values.items() if value is not None}


def _as_json(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_as_json(item) for item in value]
    if isinstance(value, Path):
        return str(value)
    if isinstance(value, str | numbers.Number) or _is_plain_table(value):
        return value
    return f"<{type(value).__name__} {hashlib.sha256(pickle.dumps(value)).hexdigest()[:12]}>"


def _is_plain_table(value: Any) -> bool:
    return isinstance(value, dict) and all(
        isinstance(key, str) and isinstance(item, float | str) for key, item in value.items()
    )
