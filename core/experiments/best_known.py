"""A table of best known values, such as one copied from a paper."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, Self
from unicodedata import normalize

import attrs

from heurion.batch.instances import without_ending
from heurion.io import Source
from heurion.io.columns import Table, find_table
from heurion.io.headers import Titles, key

TITLES = Titles(
    {
        "instance": "file, name",
        "best": "best known, best known value, bks, optimum, ub, upper bound",
    }
)


@attrs.frozen
class _Entry:
    row: int
    path: list[str]
    value: float


@attrs.frozen
class BestKnown:
    """The rows of a table with the columns `instance` and `best`."""

    _table: Table
    _by_name: Mapping[str, list[_Entry]]
    _columns: Mapping[str, list[str]]
    """Every column's cells, by the key of its title."""

    @classmethod
    def read(cls, source: Source) -> Self:
        """Reads a CSV file or a workbook. Rows without a name or a value are left out."""
        found = find_table(source, TITLES, required=("instance", "best"))
        table = found["best"].table
        texts = [text.rstrip("* ") for text in found["best"].texts]  # a star marks an optimum
        values = attrs.evolve(found["best"], texts=texts).numbers()
        by_name = defaultdict(list)
        for row, (name, value) in enumerate(zip(found["instance"].read(str), values, strict=True)):
            if name and value is not None:
                path = _path(re.split(r"[/\\]", name))
                number = int(value) if value == int(value) else float(value)
                by_name[path[-1]].append(_Entry(row, path, number))
        columns = {key(c.title.removeprefix("problem.")): c.read(str) for c in table.columns}
        return cls(table, dict(by_name), columns)

    def look_up(self, parts: Sequence[str], options: Mapping[str, Any]) -> float | None:
        """Returns the value for a file's path and a problem's options, if the table has one.

        A row fits if its name ends like the path, and if it agrees with the options in the columns
        that are named after them, such as k and d.
        """
        path = _path(parts)
        named = [(self._columns[key(o)], options[o]) for o in options if key(o) in self._columns]
        fitting = [
            entry
            for entry in self._by_name.get(path[-1], [])
            if all(ours == its for ours, its in zip(path[::-1], entry.path[::-1], strict=False))
            and all(_agrees(cells[entry.row], option) for cells, option in named)
        ]
        for entry in fitting[1:]:
            if entry.value != fitting[0].value:
                raise self._table.error(
                    f"{parts[-1]} has another value on line {self._table.lines[fitting[0].row]};"
                    " tell the rows apart by a folder in the name, or by a column for an option of"
                    " the problem",
                    entry.row,
                )
        return fitting[0].value if fitting else None


def _path(parts: Sequence[str]) -> list[str]:
    *folders, file = (normalize("NFC", part).casefold() for part in parts)
    return [*(folder for folder in folders if folder not in ("", ".", "..")), without_ending(file)]


def _agrees(cell: str, option: Any) -> bool:
    try:
        return bool(float(cell.replace(",", ".")) == option)
    except ValueError:
        return cell.casefold() in ("", str(option).casefold())
