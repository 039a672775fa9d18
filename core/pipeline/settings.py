"""A pipeline's values by dotted key, each remembering where it was written."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import attrs
import tomli

from heurion.errors import InputError
from heurion.io.files import Source, StrPath, expand_home

_OPTION_TABLES = {
    "solver.name": ("solver", "decoder"),
    "solver.decoder": ("decoder",),
    "advisor.name": ("advisor",),
    "evolver.name": ("evolver",),
    "llm.name": ("llm",),
}
"""For each key that names a plugin, the tables that depend on that choice."""


@attrs.frozen
class Setting:
    """One value of a pipeline, and where it was written."""

    value: Any
    file: Path | None = None
    """The pipeline file, or None for the command line and for Python callers."""
    line: int | None = None
    typed: str | None = None
    """The text after `--set KEY=`, which is the value if the option takes a string."""
    is_guess: bool = False
    """Whether Heurion chose the value from the look of a file, and may be wrong."""

    def error(self, cause: str) -> InputError:
        """Returns an error that names the setting's file and line."""
        return InputError(cause, self.file, self.line)

    def locate(self, path: StrPath) -> Path:
        """Resolves a relative path from the setting's file, or else from the working directory."""
        if "\0" in str(path):
            raise self.error(f"{path!r} is not a path")
        return (self.file.parent if self.file else Path()) / expand_home(path)


class Settings(dict[str, Setting]):
    """Settings by dotted key. In `first + second`, the second wins where both have a key."""

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """Takes dotted keys, nested tables or both. A key whose value is None is left out."""
        return cls(
            (key, value if isinstance(value, Setting) else Setting(value))
            for key, value in _flatten(values)
            if value is not None
        )

    @classmethod
    def read(cls, path: StrPath) -> Self:
        """Reads a TOML file."""
        source = Source.open(path)
        try:
            tables = tomli.loads(source.text)
        except (tomli.TOMLDecodeError, RecursionError) as error:
            raise _not_toml(source, error) from None
        lines = _lines_of_keys(source.text)
        return cls({k: Setting(value, Path(path), lines.get(k)) for k, value in _flatten(tables)})

    @classmethod
    def parse(cls, assignments: Iterable[str]) -> Self:
        """Reads the `KEY=VALUE` arguments of `--set`."""
        settings = cls()
        for assignment in assignments:
            key, equals, text = (part.strip() for part in assignment.partition("="))
            if not equals:
                raise InputError(f"--set takes KEY=VALUE, not {assignment!r}")
            value = _typed_value(text)
            settings[key] = Setting(value, typed=value if isinstance(value, str) else text)
        return settings

    @classmethod
    def gather(cls, pipeline: StrPath | Mapping[str, Any] | None, *more: Mapping[str, Any]) -> Self:
        """Reads a pipeline, as a file or as tables, and overrides it with each mapping in turn."""
        pipeline = {} if pipeline is None else pipeline
        settings = cls.of(pipeline) if isinstance(pipeline, Mapping) else cls.read(pipeline)
        for values in more:
            settings += cls.of(values)
        return settings

    def folded(self) -> Self:
        """Returns one table's options, with a key such as `columns.job` put into `columns`."""
        folded = type(self)((key, setting) for key, setting in self.items() if "." not in key)
        for key, setting in self.items():
            name, _, entry = key.partition(".")
            table = folded[name].value if name in folded else {}
            if entry:
                value = setting.value
                merged = {**table, entry: value} if isinstance(table, Mapping) else {entry: value}
                folded[name] = attrs.evolve(setting, value=merged, typed=None)
        return folded

    def __add__(self, other: "Settings") -> Self:
        return type(self)({**self, **other})

    def overridden(self, changes: "Settings") -> Self:
        """Adds the changes, and drops the options of any plugin that they replace."""
        replaced = [
            table
            for key, tables in _OPTION_TABLES.items()
            if key in self and key in changes and self[key].value != changes[key].value
            for table in tables
        ]
        return self.without(*replaced) + changes

    def refuse_typed(self, *names: str, since: str) -> None:
        """Raises `InputError` if `--set` gave a key in these tables, which this command ignores.

        A file may have such keys, since it can serve several commands.
        """
        for key in sorted(self.keys() - self.without(*names).keys()):
            if self[key].typed is not None:
                raise InputError(f"--set {key} would have no effect, since {since}")

    def table(self, name: str) -> "Settings":
        """Returns the keys under `name`, without that prefix."""
        prefix = f"{name}."
        return Settings({k[len(prefix) :]: v for k, v in self.items() if k.startswith(prefix)})

    def without(self, *names: str) -> Self:
        """Returns all settings but these keys and tables."""
        prefixes = tuple(f"{name}." for name in names)
        return type(self)({k: v for k, v in self.items() if not f"{k}.".startswith(prefixes)})


def _typed_value(text: str) -> Any:
    """Parses a TOML value in which strings need no quotes, since a shell takes them away."""
    try:
        return tomli.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        if items := re.fullmatch(r"\[([^][]*)\]", text):
            return [_typed_value(item.strip()) for item in items[1].split(",") if item.strip()]
        return text


def _not_toml(source: Source, error: Exception) -> InputError:
    """Returns the error, naming any space that only looks like one, as in pasted text."""
    at = getattr(error, "pos", 0)
    if space := re.match(r"[^\S\x00-\x7f]|[\u200b\ufeff]", source.text[at : at + 1]):
        name, code = unicodedata.name(space[0], "control character").lower(), ord(space[0])
        cause = f"not valid TOML: replace each {name} (U+{code:04X}) with a plain space"
        return source.error(cause, source.text.count("\n", 0, at) + 1)
    return source.error(f"not valid TOML: {error}")


def _flatten(tables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tables.items():
        # A variant may be empty, and a problem's option may itself be a table.
        is_option = f"{prefix}{key}".split(".")[-2:-1] == ["problem"]
        is_empty_variant = prefix == "variants." and not value
        if isinstance(value, Mapping) and not (is_option or is_empty_variant):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _lines_of_keys(text: str) -> dict[str, int]:
    """Finds each key's line for messages, since tomli keeps no positions."""
    lines, table = {}, ""
    for number, line in enumerate(text.replace('"', "").splitlines(), 1):
        if header := re.match(r"\s*\[([\w.\- ]+)\]", line):
            table = f"{header[1].strip()}."
        elif key := re.match(r"\s*([\w.\-]+)\s*=", line):
            lines[table + key[1]] = number
    return lines
