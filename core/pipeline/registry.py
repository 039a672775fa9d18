"""The plugins that are installed, by kind and name."""

import hashlib
import inspect
import os
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from importlib.metadata import entry_points
from types import ModuleType
from typing import Any

import attrs
import pluggy

from heurion.contracts.plugin import in_words
from heurion.errors import InputError, unknown
from heurion.io import Source, StrPath
from heurion.pipeline.hooks import KINDS, Hooks
from heurion.pipeline.sources import digest_of_class, digest_of_file, import_source

Offer = tuple[str, type[Any]]
"""A plugin's kind and its class."""


class Registry:
    """The installed plugins, and those in `files`: Python files, which are run, or plugin classes.

    An installed plugin that cannot be loaded, or a class whose name is taken, is listed in
    `failures`, and takes nothing else down. A fault in one of `files` raises `InputError`.
    """

    def __init__(self, files: Iterable[StrPath | type] = ()) -> None:
        given = [files] if isinstance(files, str | os.PathLike | type) else list(files)
        self._classes: dict[str, dict[str, type[Any]]] = {kind: {} for kind in KINDS}
        self.failures: list[str] = []
        self.files = [Source.open(path) for path in given if not isinstance(path, type)]
        self._digests: dict[type, str | None] = {}
        entries = [(entry, _release(entry.dist)) for entry in entry_points(group="heurion")]
        # Heurion's own come first, so that no other can take their names.
        for entry, release in sorted(entries, key=lambda pair: pair[1] is not None):
            self.add(entry.value, entry.load, release)
        before = set(self._digests)
        for source in self.files:
            self._add_file(source)
        for cls in given:
            if isinstance(cls, type):
                self._add_class(cls)
        self.own = self._digests.keys() - before
        """The classes that came from `files`, and are not installed."""

    def __getitem__(self, kind: str) -> Mapping[str, type[Any]]:
        """Returns the classes of one kind, such as "solver", by name."""
        return self._classes[kind]

    def digest_of(self, plugin: object) -> str | None:
        """Returns a digest of the plugin's code or package version, or None for Heurion's own."""
        return self._digests.get(type(plugin))

    def add(self, origin: str, load: Callable[[], object], digest: str | None = None) -> None:
        """Registers the hooks of the module or object that `load` returns."""
        try:
            self._admit(_offered(load()), origin, digest)
        except (Exception, SystemExit) as error:
            self.failures.append(f"plugin {origin} failed to load: {_in_brief(error)}")

    def _add_file(self, source: Source) -> None:
        try:
            module = import_source(source)
            self._admit(_offered(module, _defined_in(module)), source.name, digest_of_file(source))
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == source.name]
            line = lines[-1] if lines else getattr(error, "lineno", None)
            raise source.error(f"the plugin failed to load: {_in_brief(error)}", line) from error

    def _add_class(self, cls: type[Any]) -> None:
        if (kind := _kind_of(cls)) is None:
            bases = ", ".join(contract.__name__ for _, contract in KINDS.values())
            raise InputError(f"{cls.__name__} is no plugin: it must subclass one of {bases}")
        try:
            _vetted(cls, kind)
        except TypeError as error:
            raise InputError(str(error)) from None
        if cls.name in self[kind] and self[kind][cls.name] is not cls:
            raise InputError(f"the {kind} name {cls.name!r} is taken; give {cls.__name__} another")
        self._admit([(kind, cls)], cls.__name__, digest_of_class(cls))

    def _admit(self, offered: list[Offer], origin: str, digest: str | None) -> None:
        for kind, cls in offered:
            self._digests.setdefault(cls, digest)
            holder = self._classes[kind].setdefault(cls.name, cls)
            if holder is not cls:
                self.failures.append(
                    f"plugin {origin}: its {kind} {cls.name!r} is left out,"
                    f" since {holder.__module__} has taken that name"
                )


@cache
def installed() -> Registry:
    """Returns the registry that calls use unless they are given their own."""
    return Registry()


def _release(package: Any) -> str | None:
    """Returns a digest of the name and version of a package other than Heurion."""
    if package.name == "heurion":
        return None
    return hashlib.sha256(f"{package.name} {package.version}".encode()).hexdigest()


def _kind_of(cls: type[Any]) -> str | None:
    return next((kind for kind, (_, base) in KINDS.items() if issubclass(cls, base)), None)


def _defined_in(module: ModuleType) -> list[Offer]:
    """Returns the named plugin classes that a module defines itself, with their kinds."""
    named = [cls for cls in vars(module).values() if isinstance(cls, type) and "name" in vars(cls)]
    own = [cls for cls in named if cls.__module__ == module.__name__]
    return [(kind, cls) for cls in own if (kind := _kind_of(cls))]


def _offered(plugin: object, without_hooks: Sequence[Offer] = ()) -> list[Offer]:
    """Returns the classes of a plugin's hooks, with their kinds. One fault refuses them all."""
    manager = pluggy.PluginManager("heurion")
    manager.add_hookspecs(Hooks)
    manager.register(plugin)
    hooks = [hook for hook, _ in KINDS.values()]
    implemented = [caller.name for caller in manager.get_hookcallers(plugin) or []]
    if not implemented and without_hooks:
        return [(kind, _vetted(cls, kind)) for kind, cls in without_hooks]
    if not implemented:
        raise TypeError("it has no function marked @heurion.hookimpl")
    for name in implemented:
        if name not in hooks:
            raise TypeError(unknown("hook", name, hooks))
    offered = []
    for kind, (hook, _) in KINDS.items():
        for classes in getattr(manager.hook, hook)():
            if not isinstance(classes, Iterable):
                raise TypeError(f"{hook} must return a list of classes")
            offered += [(kind, _vetted(cls, kind)) for cls in classes]
    return offered


def _vetted(cls: Any, kind: str) -> type[Any]:
    """Returns the class, or raises `TypeError` if it breaks the contract of its kind."""
    _, contract = KINDS[kind]
    if not (isinstance(cls, type) and issubclass(cls, contract)):
        raise TypeError(f"{cls!r} is not a subclass of heurion.{contract.__name__}")
    if inspect.isabstract(cls):
        missing = ", ".join(sorted(cls.__abstractmethods__))
        raise TypeError(f"{cls.__name__} lacks {missing}")
    for name in inspect.get_annotations(contract).keys() | {"name"}:
        if not hasattr(cls, name):
            raise TypeError(f"{cls.__name__} must set `{name}`")
    vet_options(cls)
    return cls


def vet_options(cls: type[Any]) -> None:
    """Raises `TypeError` unless a pipeline can set each option."""
    if any(isinstance(value, type(attrs.field())) for value in vars(cls).values()):
        raise TypeError(f"{cls.__name__} has options, so it needs @attrs.frozen")
    if any(isinstance(field.type, str) for field in attrs.fields(cls)):
        attrs.resolve_types(cls)  # for every class, this would slow each command's start
    for field in attrs.fields(cls):
        try:
            in_words(field.type)
        except KeyError:
            raise TypeError(
                f"the option {cls.__name__}.{field.name} must be annotated as bool, int, float,"
                " str, Path, a Literal, tuple[one of these, ...] or a union"
            ) from None


def _in_brief(error: BaseException) -> str:
    if "heurion.abi does not export" in str(error):  # Cython's words
        return "it was built for another version of Heurion; rebuild it against the installed one"
    return f"{type(error).__name__}: {getattr(error, 'msg', error)}"
