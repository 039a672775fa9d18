"""`heurion plugins` as a function: what each plugin is, from its own class."""

import inspect
from typing import Any

import attrs

from heurion.contracts.plugin import in_words
from heurion.errors import InputError, unknown
from heurion.pipeline.hooks import KINDS
from heurion.pipeline.registry import Registry, installed
from heurion.rules import Slot


@attrs.frozen
class OptionInfo:
    """An option as `heurion plugins` shows it, with its type and its default in words."""

    name: str
    takes: str
    default: str
    doc: str


@attrs.frozen
class PluginInfo:
    """A plugin as `heurion plugins` shows it."""

    kind: str
    name: str
    doc: str
    options: tuple[OptionInfo, ...]
    slots: tuple[Slot, ...]

    @property
    def summary(self) -> str:
        """The first paragraph of its description, on one line."""
        return " ".join(self.doc.partition("\n\n")[0].split())


def list_plugins(name: str | None = None, *, registry: Registry | None = None) -> list[PluginInfo]:
    """Returns all plugins, or those of any kind that have this name."""
    registry = registry or installed()
    found = [
        PluginInfo(kind, key, inspect.getdoc(cls) or "", describe_options(cls), cls.slots)
        for kind in KINDS
        for key, cls in sorted(registry[kind].items())
        if name in (None, key)
    ]
    if name and not found:
        raise InputError(unknown("plugin", name, {key for k in KINDS for key in registry[k]}))
    return found


def describe_options(cls: type[Any]) -> tuple[OptionInfo, ...]:
    """Returns the options that a plugin class declares."""
    return tuple(
        OptionInfo(f.name, in_words(f.type), _as_toml(f.default), f.metadata.get("doc", ""))
        for f in attrs.fields(attrs.resolve_types(cls))
    )


def _as_toml(default: Any) -> str:
    if default is attrs.NOTHING:
        return "required"
    if isinstance(default, tuple):
        return f"[{', '.join(map(_as_toml, default))}]"
    if isinstance(default, bool):
        return str(default).lower()
    return "" if default is None else f'"{default}"' if isinstance(default, str) else str(default)
