"""From what the user gave (a path, a built-in name, an object) to a problem and its instance."""

import os
import pickle
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from inspect import getattr_static
from pathlib import Path
from typing import Any

import attrs

from heurion.contracts import Match, Problem
from heurion.errors import InputError
from heurion.io import Source
from heurion.pipeline import Registry, Setting, Settings, configure, named_paths

_SELF_DESCRIBING = (".csv", ".json", ".ods", ".tsv", ".xls", ".xlsm", ".xlsx")


def locate(given: Any, registry: Registry) -> Source | Any:
    """Opens a file, or else a built-in instance of that name. Other objects pass through."""
    if isinstance(given, str) and not Path(given).is_file():
        return builtin_instance(given, registry) or Source.open(given)
    return Source.open(given) if isinstance(given, str | os.PathLike) else given


def builtin_instance(name: str, registry: Registry) -> Source | None:
    """Returns the built-in instance of this name from whichever problem has it, or None."""
    sources = (problem.builtin(name) for problem in registry["problem"].values())
    return next(filter(None, sources), None)


def name_problem(given: Source | Any, settings: Settings, registry: Registry) -> Settings:
    """Returns the settings with `problem.name` filled in, from the input if need be."""
    if "problem.name" in settings:
        return settings
    options = settings.table("problem").without("instances")
    keys = options.folded().keys()
    problems = registry["problem"]
    # Options speak too: whoever sets `k` means a graph, though its rows could be jobs.
    fitting = {name: cls for name, cls in problems.items() if keys <= attrs.fields_dict(cls).keys()}
    names, match = _best_matches(given, fitting or problems)
    is_file = isinstance(given, Source)
    is_evident = match == Match.CERTAIN and _is_self_describing(given, registry)
    # Whoever loads a problem of their own means it, unless the input is evidently another's.
    own = [name for name, cls in fitting.items() if cls in registry.own]
    if not is_evident and (own := [name for name in own if not fitting[name].offers("recognize")]):
        names, match = own, Match.POSSIBLE
    is_builtin = is_file and given == builtin_instance(given.name, registry)
    is_settled = is_evident or (bool(keys) and len(fitting) == 1 and not is_builtin)
    if len(names) != 1 or (match == Match.NO and not keys):
        if is_file and not given.data.strip():
            raise given.error("the file is empty")
        raise InputError(
            f"cannot tell which problem this is; choose one with --problem: {', '.join(names)}",
            given.name if is_file else None,
        )
    chosen = Setting(names[0], is_guess=is_file and not is_settled)
    named = settings + Settings({"problem.name": chosen})
    if names[0] in fitting and fitting[names[0]].offers("narrower"):
        with admitting_guess(named, given):
            narrower = configure(fitting[names[0]], "problem", options).narrower(given)
        name = next((each for each in narrower if each in fitting), names[0])
        named["problem.name"] = attrs.evolve(chosen, value=name)
    return named


def _is_self_describing(given: Source | Any, registry: Registry) -> bool:
    """Titles and keys say what a table or a document holds, but bare numbers could be anything."""
    if not isinstance(given, Source):
        return True
    return given.suffix in _SELF_DESCRIBING or given == builtin_instance(given.name, registry)


def _best_matches(given: Any, problems: Mapping[str, type[Any]]) -> tuple[list[str], Match]:
    """Returns the names of the problems that recognize the input most surely, and how surely."""
    families: dict[object, Mapping[str, Match]] = {}  # by the method that the problems share
    matches = {}
    for name, cls in problems.items():
        method = getattr_static(cls, "recognize")
        found = families[method] if method in families else cls.recognize(given)
        if isinstance(found, Mapping):
            families[method], found = found, found.get(name, Match.NO)
        matches[name] = found
    surest = max(matches.values(), default=Match.NO)
    return sorted(name for name, match in matches.items() if match == surest), surest


@contextmanager
def admitting_guess(settings: Settings, given: Source | Any) -> Iterator[None]:
    """Adds to an error in the file that its problem was guessed, if `name_problem` did guess."""
    name = settings["problem.name"]
    try:
        yield
    except InputError as error:
        if not name.is_guess or str(error.file) != given.name:
            raise
        hint = f"the file was taken for {name.value}; if it is not, choose with --problem"
        raise given.error(f"{error.cause} ({hint})", error.line) from None


def _read(problem: Problem[Any, Any], source: Source) -> Any:
    """Calls `read`. A plugin's short reader may leave a malformed file to fail in any way."""
    try:
        return problem.read(source)
    except (ValueError, LookupError, StopIteration, OverflowError) as error:
        if isinstance(error, InputError) or type(problem).__module__.startswith("heurion."):
            raise
        line = traceback.extract_tb(error.__traceback__)[1]
        reader = f"{type(problem).__name__}.read ({Path(line.filename).name}, line {line.lineno})"
        cause = "the file ends early" if isinstance(error, StopIteration) else f"{error!s:.300}"
        raise source.error(f"{reader} failed on this: {type(error).__name__}: {cause}") from error


def read_instance(problem: Problem[Any, Any], given: Source | Any) -> tuple[Any, dict[str, Any]]:
    """Returns the instance, and what a result file says about it."""
    if isinstance(given, Source):
        instance, source = _read(problem, given), given
    else:
        instance = problem.adopt(given)
        source = Source(type(given).__name__, pickle.dumps(instance, protocol=5))
    about: dict[str, Any] = {"name": source.name, "sha256": source.sha256}
    paths = named_paths(problem).items()
    if files := {key: Source.open(path).sha256 for key, path in paths if path.is_file()}:
        about["files"] = files
    return instance, about | {"summary": problem.summarize(instance)}
