"""A table's cells by column, and the roles that its columns have."""

import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import cached_property
from itertools import count
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from heurion.errors import InputError
from heurion.io.tables import Sheet, mishap
from heurion.problems.shop.formats import columns

MAX_CELLS = 40_000_000
BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u200b\ud800-\udfff\ufeff\ufffe\uffff]+")


@attrs.frozen(eq=False)
class Column:
    table: "Table"
    title: str
    texts: list[str]
    """The distinct cells, so that each is interpreted only once."""
    codes: NDArray[np.intp]
    """Each row's place in `texts`."""

    def error(self, cause: str, text: str) -> InputError:
        """An error at the first row that holds this text."""
        return self.table.error(cause, int(np.argmax(self.codes == self.texts.index(text))))

    def filled(self) -> "Column":
        if "" in self.texts:
            raise self.error(f"the cell under {self.title!r} is empty", "")
        return self

    def intact(self) -> "Column":
        """For names, where nothing else would notice an error value."""
        for text in self.texts:
            if cause := mishap(text):
                raise self.error(f"{self.title} {text!r} {cause}", text)
        return self

    def cells(self, meanings: Sequence[Any]) -> list[Any]:
        """Each row's value, given that of each text."""
        return [meanings[code] for code in self.codes.tolist()]


@attrs.define(eq=False)
class Table:
    kind: str
    sheet: Sheet
    line: int
    titles: list[str]
    units: dict[int, str] = attrs.field(init=False, factory=dict)
    """By column, from a row below the header."""
    _lines: "array[int]" = attrs.field(init=False, factory=lambda: array("i"))
    _cells: "array[int]" = attrs.field(init=False, factory=lambda: array("i"))
    _pool: dict[str, int] = attrs.field(init=False, factory=lambda: defaultdict(count().__next__))

    def __len__(self) -> int:
        return len(self._lines)

    def append(self, line: int, cells: list[str]) -> None:
        width = len(self.titles)
        if len(cells) != width:
            if any(cells[width:]):
                raise self.sheet.error(
                    "this row has more cells than the header; a comma within a cell needs quotes",
                    line,
                )
            cells = cells[:width] + [""] * (width - len(cells))
        if len(self._cells) > MAX_CELLS:
            raise self.sheet.error(f"the table exceeds the limit of {MAX_CELLS:,} cells", line)
        self._lines.append(line)
        self._cells.extend(map(self._pool.__getitem__, cells))

    def error(self, cause: str, row: int | None = None) -> InputError:
        return self.sheet.error(cause, self.line if row is None else self._lines[row])

    @cached_property
    def columns(self) -> list[Column]:
        """Asked for once all rows are in."""
        return list(self._columns())

    def _columns(self) -> Iterator[Column]:
        pool = list(self._pool)
        grid = np.asarray(self._cells).reshape(len(self), len(self.titles))
        for at, (title, cells) in enumerate(zip(self.titles, grid.T, strict=True)):
            if at in self.units and columns.role(title) and not columns.unit(title):
                title += f" ({self.units[at].strip('()[]')})"
            used, codes = np.unique(cells, return_inverse=True)
            written = [tidy(pool[code]) for code in used.tolist()]
            if all(re.fullmatch(r"([0-9]+[.,]0)?", text) for text in written):
                written = [text[:-2] for text in written]  # whole numbers that were kept as floats
            texts: dict[str, int] = {}
            merged = [texts.setdefault(text, len(texts)) for text in written]
            yield Column(self, title, list(texts), np.array(merged, np.intp)[codes])

    def assign(self, kind: str, given: Iterable[Column]) -> tuple[dict[str, Column], list[Column]]:
        """The columns that this kind of table uses, by role, and the others that hold anything."""
        required, optional = columns.KINDS[kind]
        claims: dict[str | None, list[Column]] = defaultdict(list)
        for column in given:
            claims[columns.role(column.title)].append(column)
        for role, stand_in in (("operation", "step"), ("setup", "duration")):
            if role in required and not claims[role]:
                claims[role] = claims.pop(stand_in, [])
        found = {}
        for role in required + optional:
            exact = [column for column in claims[role] if columns.words(column.title) == role]
            if len(rivals := exact or claims[role]) > 1:
                raise self.error(
                    f"{rivals[0].title!r} and {rivals[1].title!r} both give the {role};"
                    f" keep one, or pass over the other: {ignoring(rivals[1].title)}"
                )
            if rivals:
                found[role] = rivals[0]
                claims[role].remove(rivals[0])
            elif role in required:
                others = [column.title for column in claims[None]]
                near = get_close_matches(role, others, n=1)
                raise self.error(
                    f"the column {role!r} is missing"
                    + (f" (is it {near[0]!r}?)" if near else "")
                    + f"; a table of this kind needs {', '.join(required)}"
                )
        return found, [column for rest in claims.values() for column in rest if any(column.texts)]

    def require_harmless(self, spare: list[Column], ignored: Iterable[str]) -> None:
        """Refuses the spare columns unless they are surely remarks."""
        constraints = []
        for column in spare:
            title = column.title
            if not title and (self.titles[0] or self.titles.count("") > 1):  # or it numbers rows
                text = next(filter(None, column.texts))
                raise column.error(f"{text[:40]!r} is in a column with no title", text)
            optional = columns.KINDS[self.kind][1]
            if near := get_close_matches(columns.words(title), optional, n=1, cutoff=0.82):
                cause = f"is the column {title!r} meant to be {near[0]!r}? Rename it"
            elif columns.role(title) == "setup":
                cause = (
                    f"the column {title!r} does not say between which families it applies. Add it"
                    " to the durations, or give a table with from, to and setup"
                )
            elif _mixes_units(column):
                cause = f"the column {title!r} has several units. Give all times in one"
            else:
                if columns.is_constraint(title) or columns.role(title) in columns.TIMES:
                    constraints.append(title)
                continue
            raise self.error(f"{cause}, or plan without it: {ignoring(*ignored, title)}")
        if constraints:
            raise self.error(
                f"Heurion cannot honour what looks like a constraint in the column"
                f"{'s' * (len(constraints) > 1)} {', '.join(map(repr, constraints))}."
                f" To plan without: {ignoring(*ignored, *constraints)}"
            )


def _mixes_units(column: Column) -> bool:
    texts = {text.lower() for text in column.texts if text}
    are_codes = all(len(text) == 1 for text in texts) and "unit" not in column.title.lower()
    are_units = all(re.fullmatch(columns.UNITS, text) for text in texts) and not are_codes
    return are_units and len({text[0] for text in texts}) > 1


def ignoring(*names: str) -> str:
    """How to pass over columns or sheets."""
    keys = sorted(columns.words(name).replace(" ", "_") for name in names)
    return f"--set problem.ignore={','.join(keys)}"


def tidy(text: str) -> str:
    """One spelling for names that look the same."""
    if text.isascii() and text.isprintable() and "  " not in text:
        return text
    return unicodedata.normalize("NFC", BLANKS.sub(" ", text)).strip()
