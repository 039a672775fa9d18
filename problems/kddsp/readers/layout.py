"""Where the arcs of a table are: on which sheet, below which header, and in which columns."""

import io
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Self

import attrs

from heurion.errors import InputError
from heurion.io.files import Source
from heurion.io.tables import Row, Sheet, first_lines, is_workbook, sheets, split_line
from heurion.problems.kddsp.readers.arcs import WHOLE_NUMBER, Layout
from heurion.problems.kddsp.readers.headers import Ends, which_columns

LOOKAHEAD = 30
"""The number of rows among which the header is sought."""
DELIMITED = re.compile(r'(?![#%] )[^{]*?[\t;,|"]')
ALIGNED = re.compile(r"\t\d|\d+\t\t| *\d+ +\d+ *$")
"""A row of numbers whose tabs or spaces only align them."""


@attrs.frozen
class Top:
    """The first rows of a table, without its comments."""

    sheet: Sheet
    rows: list[Row]
    first: int = 0
    """The place of the first arc in `rows`."""
    header: Row = (0, [])
    ends: Ends = attrs.field(factory=Ends)
    other_sheets: Sequence[str] = ()

    @classmethod
    def of(cls, source: Source, layout: Layout) -> Self:
        """Finds the one sheet with arcs."""
        tops = [cls(sheet, _top_rows(sheet)) for sheet in _sheets(source, layout)]
        tops = [top for top in tops if top.rows] or tops[:1]
        headed = [top for top in tops if any(Ends.find(c, layout.columns) for _, c in top.rows)]
        if len(headed or tops) != 1:
            raise InputError("cannot tell which sheet has the arcs; head just one: source, target")
        top = (headed or tops)[0]
        return attrs.evolve(top, other_sheets=[t.sheet.name for t in tops if t is not top])

    def with_header(self, layout: Layout) -> Self:
        """Finds the header, if there is one, and the first arc."""
        rows = [cells for _, cells in self.rows]
        for place, cells in enumerate(rows if layout.header is not False else []):
            if ends := Ends.find(cells, layout.columns):
                below = next((other for other in rows[place + 1 :] if other != cells), [])
                if not layout.columns and re.search(r"\d", cells[ends.tail]) and Ends.find(below):
                    break  # these are arcs between user1, user2 and the like
                return attrs.evolve(self, first=place + 1, header=self.rows[place], ends=ends)
        if layout.columns:
            raise InputError(f"no header has the columns {' and '.join(map(repr, layout.columns))}")

        first = 0
        while first + 1 < len(rows) and " " in rows[first][0] and not any(rows[first][1:]):
            first += 1  # a title
        if not rows or layout.header is False:
            return attrs.evolve(self, first=first)
        words = _rows_above_numbers(rows)
        first, is_header = max(first, words - 1), bool(words or layout.header)
        if is_header and self.is_wide(first):
            raise which_columns(rows[first], self.rows[first][0])
        header = self.rows[first] if is_header else self.header
        return attrs.evolve(self, first=first + is_header, header=header)

    def is_wide(self, row: int) -> bool:
        """Tells whether a row has more than two cells. Blanks may only part a title's words."""
        return sum(map(bool, self.rows[row][1])) > 2 and self.sheet.delimiter != " "


def is_header_line(line: str, layout: Layout) -> bool:
    """Tells whether a line of text titles the columns of an edge list."""
    ends = Ends.find(split_line(line), layout.columns)
    # A sentence may well have "from" and "to" among its words.
    return ends is not None and (bool(DELIMITED.match(line)) or ends.tail + ends.head == 1)


def _sheets(source: Source, layout: Layout) -> list[Sheet]:
    if not is_workbook(source):
        lines = [line for line in first_lines(source)[:LOOKAHEAD] if line.strip()]
        has_spaces = any(ALIGNED.match(line) and "\t" not in line for line in lines)
        if has_spaces or ALIGNED.match("".join(lines[:1])) or not any(map(DELIMITED.match, lines)):
            return [Sheet(source.name, partial(_split_lines, source), delimiter=" ")]
    return sheets(source, lambda line: is_header_line(line, layout))


def _split_lines(source: Source) -> Iterator[Row]:
    """These lines are not for the CSV sniffer, since they may differ in their number of cells."""
    lines = io.TextIOWrapper(io.BytesIO(source.utf8), encoding="utf-8")
    return ((line, cells) for line, cells in enumerate(map(str.split, lines), 1) if cells)


def _top_rows(sheet: Sheet) -> list[Row]:
    """A lone # starts a comment, unless it is the title of a column that numbers the rows."""
    rows = list(islice(sheet.rows(), LOOKAHEAD))
    numbered = len(rows) > 1 and len(rows[0][1]) == len(rows[1][1]) > 2 and sheet.delimiter != " "
    return [
        (line, cells)
        for line, cells in rows
        if not re.match(r"[#%](?![^\s#%=*-])", cells[0]) or (numbered and line == rows[0][0])
    ]


def _rows_above_numbers(rows: list[list[str]]) -> int:
    """Returns how many rows of words stand above nothing but arcs between numbers, or 0."""
    numbers = [[bool(WHOLE_NUMBER.fullmatch(cell)) for cell in cells[:2]] for cells in rows]
    count = next((place for place, row in enumerate(numbers) if any(row)), 0)
    return count if all(map(all, numbers[count:])) else 0
