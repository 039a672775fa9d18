"""A table's cells by column. Each distinct text is stored and interpreted only once."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from decimal import Context, Decimal
from functools import cached_property
from itertools import count
from math import isfinite
from typing import Any, Self, TypeVar, overload

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.errors import InputError
from heurion.io.cells import cell_error, cell_text, tidy
from heurion.io.files import Source
from heurion.io.headers import Titles
from heurion.io.numbers import Numbers
from heurion.io.tables import Sheet, sheets, split_line

MAX_CELLS = 40_000_000
T = TypeVar("T")
_DIGITS = Context(prec=15)
"""As many as a spreadsheet shows, so that 0.1 + 0.2 is 0.3."""


@attrs.frozen(eq=False)
class Column:
    """A title and the cells below it."""

    table: "Table"
    title: str
    texts: list[str]
    """The distinct cells."""
    codes: NDArray[np.intp]
    """Each row's place in `texts`."""

    @classmethod
    def of(cls, table: "Table", title: str, cells: Iterable[str]) -> Self:
        """Returns a column with these cells, one for each row of the table."""
        texts: dict[str, int] = {}
        codes = [texts.setdefault(cell, len(texts)) for cell in cells]
        return cls(table, title, list(texts), np.array(codes, np.intp))

    def __getitem__(self, row: int) -> str:
        return self.texts[int(self.codes[row])]

    def where(self, test: Callable[[str], object] = bool) -> NDArray[np.bool_]:
        """Marks the rows whose cell passes the test, or by default is not empty."""
        return np.array([bool(test(text)) for text in self.texts], bool)[self.codes]

    def error(self, cause: str, text: str) -> InputError:
        """Returns an error at the first row that holds this text."""
        return self.table.error(cause, int(np.argmax(self.codes == self.texts.index(text))))

    def filled(self) -> Self:
        """Returns the column, or raises if one of its cells is empty."""
        if "" in self.texts:
            raise self.error(f"the cell under {self.title!r} is empty", "")
        return self

    def intact(self) -> Self:
        """Returns a column of names, or raises if a spreadsheet has lost one of them."""
        for text in self.texts:
            if cause := cell_error(text):
                raise self.error(f"{self.title} {text!r} {cause}", text)
        return self

    def cells(self, meanings: Sequence[T]) -> list[T]:
        """Returns each row's value, given that of each distinct text."""
        return [meanings[code] for code in self.codes.tolist()]

    @overload
    def read(self) -> list[str]: ...

    @overload
    def read(self, parse: Callable[[str], T]) -> list[T]: ...

    def read(self, parse: Callable[[str], Any] = str) -> list[Any]:
        """Returns each row's text or value. A ValueError from `parse` is reported with its cell."""
        meanings = []
        for text in self.texts:
            try:
                meanings.append(parse(text))
            except ValueError as error:
                raise self.error(f"{self.title} {text[:40]!r} {error}", text) from None
        return self.cells(meanings)

    def numbers(self) -> list[Decimal | None]:
        """Returns each row's number, or None where it has none."""
        return self.read(self.table.numbers(self.texts).read)


@attrs.define(eq=False)
class Table:
    """A header and the rows below it. Append all rows before asking for the columns."""

    sheet: Sheet
    line: int
    titles: list[str]
    lines: "array[int]" = attrs.field(init=False, factory=lambda: array("i"))
    """Each row's line in the file."""
    _given: dict[str, Decimal] = attrs.field(init=False, factory=dict)
    _cells: "array[int]" = attrs.field(init=False, factory=lambda: array("i"))
    _pool: dict[str, int] = attrs.field(init=False, factory=lambda: defaultdict(count().__next__))

    @classmethod
    def of(
        cls, sheet: Sheet, titles: list[str], columns: Iterable[Sequence[Any]], lines: Any = None
    ) -> Self:
        """Returns a table of Python's values, given by column. By default its lines count from 1.

        Numbers stay numbers: their text serves only for names and messages.
        """
        table, grid = cls(sheet, 0, titles), []
        for values in columns:
            texts = {value: cell_text(value) for value in dict.fromkeys(values)}
            numbers = (value for value in texts if type(value) in (int, float, Decimal))
            table._given |= {texts[n]: _DIGITS.create_decimal(n) for n in numbers if isfinite(n)}
            codes = {value: table._pool[text] for value, text in texts.items()}
            grid.append(np.fromiter(map(codes.__getitem__, values), np.intc, len(values)))
        cells = np.array(grid, np.intc, ndmin=2).T
        is_filled = (cells != table._pool[""]).any(axis=1)
        table._cells.frombytes(cells[is_filled].tobytes())
        lines = np.arange(1, len(cells) + 1) if lines is None else lines
        table.lines.frombytes(lines[is_filled].astype(np.intc).tobytes())
        return table

    def __len__(self) -> int:
        return len(self.lines)

    def append(self, line: int, cells: list[str]) -> None:
        """Adds a row, which may be shorter than the header but not longer."""
        width = len(self.titles)
        if len(cells) != width:
            if any(cells[width:]):
                cause = "this row has more cells than the header; a comma in a cell needs quotes"
                raise self.sheet.error(cause, line)
            cells = cells[:width] + [""] * (width - len(cells))
        if len(self._cells) > MAX_CELLS:
            raise self.sheet.error(f"the table exceeds the limit of {MAX_CELLS:,} cells", line)
        self.lines.append(line)
        self._cells.extend(map(self._pool.__getitem__, cells))

    def error(self, cause: str, row: int | None = None) -> InputError:
        """Returns an error at a row, counted from 0, or else at the header."""
        return self.sheet.error(cause, self.line if row is None else self.lines[row])

    def numbers(self, beside: Iterable[str]) -> Numbers:
        """Returns the reader of this table's numbers, given cells that may show their style."""
        return Numbers(beside, self.sheet.delimiter, self._given)

    @cached_property
    def columns(self) -> list[Column]:
        """The columns in the header's order, with tidy texts."""
        pool, columns = list(self._pool), []
        grid = np.asarray(self._cells).reshape(len(self), len(self.titles))
        for title, cells in zip(self.titles, grid.T, strict=True):
            used, codes = np.unique(cells, return_inverse=True)
            written = [tidy(pool[code]) for code in used.tolist()]
            if all(re.fullmatch(r"([0-9]+[.,]0)?", text) for text in written):
                written = [text[:-2] for text in written]  # whole numbers that were kept as floats
            distinct = Column.of(self, tidy(title), written)
            columns.append(attrs.evolve(distinct, codes=distinct.codes[codes]))
        return columns


def find_table(source: Source, titles: Titles, required: Collection[str]) -> dict[str, Column]:
    """Returns, by role, the columns below the first header that has all the required roles.

    Rows above the header are titles, and a repeated header is skipped. Each column's `table` has
    the other columns and the rows' lines.
    """

    def is_header(cells: list[str]) -> bool:
        return titles.find(cells).keys() >= set(required)

    for sheet in sheets(source, lambda line: is_header(split_line(line))):
        rows = sheet.rows()
        for line, header in rows:
            if is_header(header):
                table = Table(sheet, line, header)
                for row in rows:
                    if row[1] != header:
                        table.append(*row)
                return {role: table.columns[at] for role, at in titles.find(header).items()}
    raise source.error(f"there is no header with the columns {' and '.join(required)}")
