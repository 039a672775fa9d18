"""The failures that reach a user as one message, with no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType


class HeurionError(Exception):
    """A failure that is not the input's fault, such as a provider's error. Its exit status is 1."""


class InputError(HeurionError, ValueError):
    """A file, option or argument that cannot be used. Its exit status is 2."""

    def __init__(self, cause: str, file: object = None, line: int | None = None) -> None:
        self.cause, self.file, self.line = cause, file, line
        place = [str(part) for part in (file, line and f"line {line}") if part]
        super().__init__(f"{', '.join(place)}: {cause}" if place else cause)


class InvalidSolution(HeurionError):
    """A solution that breaks a constraint of its problem or misreports its value.

    Give it one argument for each broken constraint. Its message has one line for each.
    """

    def __str__(self) -> str:
        return "\n".join(map(str, self.args))


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """Returns the message for a name that does not exist, with the nearest one that does."""
    names = sorted(known)
    # A table that all keys share, such as "problem.", would make any two of them look alike.
    table = name[: name.rfind(".") + 1]
    start = len(table) if all(each.startswith(table) for each in names) else 0
    if nearest := get_close_matches(name[start:], [each[start:] for each in names], 1, 0.65):
        return f"unknown {what} {name!r}; did you mean {name[:start] + nearest[0]!r}?"
    return f"unknown {what} {name!r}; known: {', '.join(names) or 'none'}"


def require(module: str, extra: str) -> ModuleType:
    """Imports an optional dependency, or says which extra brings it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise HeurionError(
            f"this needs the package {error.name}: install Heurion with its extra {extra!r},"
            f" as in pip install '.[{extra}]'"
        ) from None
