"""Collects all that is wrong with some tables, so that one run reports it together."""

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

import numpy as np

from heurion.errors import InputError
from heurion.io.columns import Column, Table
from heurion.problems.shop.arrays import Floats, Mask

MAX_ALIKE = 5
"""The most rows that are listed for one kind of fault in one column."""
MAX_LISTED = 50
T = TypeVar("T")


class Faults:
    """The errors found so far. Reading goes on after each, as far as it can."""

    def __init__(self) -> None:
        self._errors: dict[str, InputError] = {}
        self.advice = ""
        """A way out of several of the errors, which follows the last."""

    def add(self, error: InputError) -> None:
        """Notes an error, unless the same one is noted already."""
        self._errors.setdefault(str(error), error)

    def at(self, table: Table, rows: Any, cause: str | Callable[[int], str]) -> None:
        """Notes an error for each of these rows, which may be given as a mask."""
        rows = np.asarray(rows)
        rows = np.flatnonzero(rows) if rows.dtype == bool else np.unique(rows)
        for count, row in enumerate(rows[:MAX_ALIKE].tolist(), 1):
            more = len(rows) - count if count == MAX_ALIKE else 0
            text = cause if isinstance(cause, str) else cause(row)
            self.add(table.error(text + (f" (and {more:,} more rows)" if more else ""), row))

    def in_cells(self, column: Column, rows: Any, cause: str) -> None:
        """Notes that these rows' cells are wrong. The cause follows the cell in the message."""
        self.at(column.table, rows, lambda row: f"{column.title} {column[row][:40]!r} {cause}")

    def filled(self, column: Column, rows: Mask | bool = True) -> Column:
        """Returns the column, having noted its empty cells in these rows."""
        self.at(column.table, ~column.where() & rows, f"the cell under {column.title!r} is empty")
        return column

    def parse(self, column: Column, parse: Callable[[str], T | None]) -> list[T | None]:
        """Returns each distinct text's meaning: None if it is empty, or if `parse` refuses it."""
        meanings: list[T | None] = []
        causes = {}
        for text in column.texts:
            try:
                meanings.append(parse(text) if text else None)
            except ValueError as error:
                meanings.append(None)
                causes[text] = f"{column.title} {text[:40]!r} {error}"
        if causes:
            self.at(column.table, column.where(causes.__contains__), lambda r: causes[column[r]])
        return meanings

    def read(self, column: Column, parse: Callable[[str], T | None]) -> list[T | None]:
        """Does the same for each row."""
        return column.cells(self.parse(column, parse))

    def numbers(self, column: Column, parse: Callable[[str], Any]) -> Floats:
        """Returns the number that `parse` gives for each row, or NaN."""
        return np.array(self.parse(column, parse), float)[column.codes]

    def stop(self, error: InputError | None = None) -> NoReturn:
        """Raises one `InputError` that lists all errors so far, and this one."""
        if error:
            self.add(error)
        first, *others = sorted(self._errors.values(), key=lambda e: (str(e.file), e.line or 0))
        if not others:
            cause = f"{first.cause}. {self.advice}" if self.advice else first.cause
            raise InputError(cause, first.file, first.line)
        lines = [f"{len(others) + 1} things need mending:", first, *others[: MAX_LISTED - 1]]
        lines += ["..." if others[MAX_LISTED - 1 :] else "", self.advice]
        raise InputError("\n  ".join(map(str, filter(None, lines))))

    def stop_if_any(self) -> None:
        """Stops if there is any error."""
        if self._errors:
            self.stop()
