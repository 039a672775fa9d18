"""Where a table's arcs begin: below any title, and below a header if it has one."""

import re
from collections.abc import Hashable
from typing import Self

import attrs
import numpy as np

from heurion.errors import InputError
from heurion.io.tables import Row, Sheet
from heurion.problems.kddsp.readers.arcs import WHOLE_NUMBER, ArcList
from heurion.problems.kddsp.readers.headers import Columns, is_heading, which_columns

NUMBER = re.compile(r"[-+]?[.,]?\d")
"""How a weight or a time begins."""


@attrs.frozen
class Layout:
    """What the user says of a table."""

    header: bool | None = None
    columns: tuple[str, ...] = ()


@attrs.frozen
class Start:
    place: int
    """Of the first arc, among the table's top rows."""
    header: Row | None = None
    columns: Columns = attrs.field(factory=Columns)

    @classmethod
    def find(cls, top: list[Row], layout: Layout, sheet: Sheet) -> Self:
        rows = [cells for _, cells in top]
        if layout.header is not False:
            for place, cells in enumerate(rows):
                if columns := Columns.named(cells, layout.columns):
                    below = next((other for other in rows[place + 1 :] if other != cells), [])
                    if not columns.are_directed and Columns.named(below):
                        break  # arcs between user1, user2 and the like
                    return cls(place + 1, top[place], columns)
        if layout.columns:
            names = " and ".join(map(repr, layout.columns))
            raise sheet.error(f"no header has the columns {names}")

        first = 0
        while first + 1 < len(rows) and " " in rows[first][0] and not any(rows[first][1:]):
            first += 1  # a title
        if not rows or layout.header is False:
            return cls(first)
        words = _words_above_numbers(rows)
        first = max(first, words - 1)
        is_header = bool(words or layout.header)
        if _is_wide(rows[first], sheet) and (is_header or _stands_out(rows[first:])):
            raise _unclear(top[first], sheet)
        return cls(first + 1, top[first]) if is_header else cls(first)

    def confirm(self, top: list[Row], arcs: ArcList, sheet: Sheet) -> None:
        """Raises if the arcs that were read from here cast doubt on it."""
        if self.header:  # what was passed over has no business among the nodes
            passed = top[: self.place - self.columns.are_directed]
            labels = {_as_label(cell) for _, cells in passed for cell in cells[:2]}
            if labels and not labels.isdisjoint(arcs.labels):
                raise _header_or_arc(self.header, sheet)
        elif sheet.delimiter != " " and _starts_oddly(arcs):
            row = top[self.place]
            raise (_unclear if _is_wide(row[1], sheet) else _header_or_arc)(row, sheet)


def _is_wide(cells: list[str], sheet: Sheet) -> bool:
    """Blanks may part the words of a heading, as well as columns."""
    return sum(map(bool, cells)) > 2 and sheet.delimiter != " "


def _words_above_numbers(rows: list[list[str]]) -> int:
    """How many rows that start with words stand above nothing but arcs between numbers, or 0."""
    numbers = [[bool(WHOLE_NUMBER.fullmatch(cell)) for cell in cells[:2]] for cells in rows]
    count = next((place for place, row in enumerate(numbers) if any(row)), 0)
    return count if all(map(all, numbers[count:])) else 0


def _stands_out(rows: list[list[str]]) -> bool:
    """Whether the first row has a word above a column of numbers, or a heading above labels."""
    if any(map(NUMBER.match, rows[0][2:])):  # a weight, which no header has
        return False
    for place, cell in enumerate(rows[0]):
        below = [cells[place] for cells in rows[1:] if place < len(cells) and cells[place]]
        heads_numbers = not NUMBER.match(cell) and all(map(NUMBER.match, below))
        heads_labels = is_heading(cell) and not any(map(is_heading, below))
        if cell and below and (heads_numbers or heads_labels):
            return True
    return False


def _starts_oddly(arcs: ArcList) -> bool:
    """Whether the first arc touches no other, as a header would, and stands out otherwise too."""
    if len(arcs.pairs) < 3 or not isinstance(arcs.labels[0], str):
        return False
    apart = (np.bincount(arcs.pairs.ravel())[arcs.pairs] == 1).all(axis=1)
    first, second = (any(is_heading(str(arcs.labels[n])) for n in pair) for pair in arcs.pairs[:2])
    return bool(apart[0] and (apart.sum() == 1 or (first and not second)))


def _as_label(cell: str) -> Hashable:
    return int(cell.removesuffix(".0")) if WHOLE_NUMBER.fullmatch(cell) else cell


def _header_or_arc(row: Row, sheet: Sheet) -> InputError:
    return sheet.error(
        "cannot tell whether this is a header or an arc;"
        " say so with --set problem.header=true or false",
        row[0],
    )


def _unclear(row: Row, sheet: Sheet) -> InputError:
    otherwise = "if this is no header, --set problem.header=false"
    return sheet.error(f"{which_columns(row[1])}; {otherwise}", row[0])
