"""Keeps text in a CSV file from acting as a formula when a spreadsheet opens it."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any

# Where the list separator is a semicolon, a spreadsheet begins a new cell at each one.
_CELL_START = r"(?:^|(?<=[;\t\r\n]))"
_FORMULA = r"(?=['\"\s]*[-=+@\uff1d\uff0b\uff0d\uff20])"
_UNGUARDED = re.compile(_CELL_START + _FORMULA)
_GUARD = re.compile(_CELL_START + "'" + _FORMULA)


def inert(value: Any) -> Any:
    """Returns a text with an apostrophe wherever a formula could begin. Other values pass."""
    return _UNGUARDED.sub("'", value) if isinstance(value, str) else value


def unguarded(text: str) -> str:
    """Returns the text that `inert` was given."""
    return _GUARD.sub("", text)


def as_csv(rows: Iterable[Iterable[Any]]) -> str:
    """Returns the text of a CSV file in which no cell can act as a formula."""
    text = io.StringIO()
    csv.writer(text).writerows(map(inert, row) for row in rows)
    return text.getvalue()


def csv_file(rows: Iterable[Iterable[Any]]) -> bytes:
    """Encodes `as_csv`. Text beyond ASCII gets a byte order mark, or Excel would garble it."""
    text = as_csv(rows)
    return text.encode("ascii" if text.isascii() else "utf-8-sig", errors="replace")
