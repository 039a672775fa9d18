"""Collects all that is wrong with some tables, so that one run reports it together."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from heurion.errors import InputError
from heurion.io.columns import Column, Table
from heurion.problems.shop.arrays import Mask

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

    def at(self, table: Table, rows: Any, cause: Callable[[int], str]) -> None:
        """Notes an error for each of these rows, which may be given as a mask."""
        rows = np.asarray(rows)
        rows = np.flatnonzero(rows) if rows.dtype == bool else np.unique(rows)
        for count, row in enumerate(rows[:MAX_ALIKE].tolist(), 1):
            more = len(rows) - count if count == MAX_ALIKE else 0
            self.add(table.error(cause(row) + (f" (and {more:,} more rows)" if more else ""), row))

    def in_cells(self, column: Column, rows: Any, cause: str) -> None:
        """Notes that these rows' cells are wrong. The cause follows the cell in the message."""
        self.at(column.table, rows, lambda row: f"{column.title} {column[row][:40]!r} {cause}")

    def filled(self, column: Column, rows: Mask | bool = True) -> Column:
        """Returns the column, having noted its empty cells in these rows."""
        if "" in column.texts:
            cause = f"the cell under {column.title!r} is empty"
            self.at(column.table, ~column.where() & rows, lambda _: cause)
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

    def stop_if_any(self) -> None:
        """Raises one `InputError` that lists all errors, if there are any."""
        errors = sorted(self._errors.values(), key=lambda e: (str(e.file), e.line or 0))
        if len(errors) == 1:
            [only] = errors
            raise InputError(
                ". ".join(filter(None, (only.cause, self.advice))), only.file, only.line
            )
        if errors:
            lines = [f"{len(errors)} things need mending:", *map(str, errors[:MAX_LISTED])]
            lines += ["..."] if errors[MAX_LISTED:] else []
            raise InputError("\n  ".join(filter(None, [*lines, self.advice])))
