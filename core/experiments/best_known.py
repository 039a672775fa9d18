"""A table of best known values, such as one copied from a paper."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, Self
from unicodedata import normalize

import attrs

from heurion.batch.instances import without_ending
from heurion.io.files import Source
from heurion.io.tables import Sheet, sheets

NAME_COLUMNS = ("instance", "file", "name")
BEST_COLUMNS = ("best", "bestknown", "bestknownvalue", "bks", "optimum", "ub", "upperbound")
"""Of several, the first in this order counts."""

NO_VALUE = ("", "-", "?", "n/a", "n.a.", "na", "nan")


@attrs.frozen
class _Entry:
    line: int
    path: list[str]
    value: float
    cells: dict[str, str]


@attrs.frozen
class BestKnown:
    _sheet: Sheet
    _by_name: Mapping[str, list[_Entry]]

    @classmethod
    def read(cls, source: Source) -> Self:
        for sheet in sheets(source, lambda line: bool(_columns(re.split("[\t;,|]", line)))):
            rows = sheet.rows()
            for _, header in rows:
                if columns := _columns(header):
                    by_name = defaultdict(list)
                    for line, row in rows:
                        if any(row[len(header) :]):
                            raise sheet.error("this row has more cells than the header", line)
                        cells = dict(zip(map(_plain, header), row, strict=False))
                        name, best = (cells.get(column, "") for column in columns)
                        if name and best.lower() not in NO_VALUE:
                            path = _path(re.split(r"[/\\]", name))
                            value = _number(best, sheet, line)
                            by_name[path[-1]].append(_Entry(line, path, value, cells))
                    return cls(sheet, dict(by_name))
        raise source.error("there is no header with the columns instance and best")

    def look_up(self, parts: Sequence[str], options: Mapping[str, Any]) -> float | None:
        """A row fits a file if their paths end alike, and if it agrees with the problem's options
        in the columns that are named after them, such as k and d."""
        path = _path(parts)
        fitting = [
            entry
            for entry in self._by_name.get(path[-1], [])
            if all(ours == its for ours, its in zip(path[::-1], entry.path[::-1], strict=False))
            and all(_agrees(entry.cells.get(_plain(key), ""), options[key]) for key in options)
        ]
        for entry in fitting[1:]:
            if entry.value != fitting[0].value:
                raise self._sheet.error(
                    f"{parts[-1]} has another value on line {fitting[0].line}; tell the rows apart"
                    " by a folder in the name, or by a column for an option of the problem",
                    entry.line,
                )
        return fitting[0].value if fitting else None


def _columns(header: Sequence[str]) -> tuple[str, str] | None:
    titles = set(map(_plain, header))
    name, best = (next((t for t in c if t in titles), None) for c in (NAME_COLUMNS, BEST_COLUMNS))
    return (name, best) if name and best else None


def _plain(title: str) -> str:
    return re.sub(r"[\W_]+", "", title.casefold().removeprefix("problem."))


def _path(parts: Sequence[str]) -> list[str]:
    *folders, file = (normalize("NFC", part).casefold() for part in parts)
    return [*(folder for folder in folders if folder not in ("", ".", "..")), without_ending(file)]


def _agrees(cell: str, option: Any) -> bool:
    try:
        return bool(float(cell.replace(",", ".")) == option)
    except ValueError:
        return cell.casefold() in ("", str(option).casefold())


def _number(cell: str, sheet: Sheet, line: int) -> float:
    text = re.sub(r"[\s'\u2019]|\*$", "", cell)  # papers mark an optimum with a star
    # Where spreadsheets separate cells with semicolons, a dot groups thousands.
    if re.fullmatch(rf"-?[1-9]\d?\d?[,{'.' * (sheet.delimiter == ';')}]\d\d\d", text):
        raise sheet.error(
            f"{cell!r} could be thousands or decimals; write it without grouping", line
        )
    if not re.fullmatch(r"[+-]?\d{1,18}([.,]\d+)?([eE][+-]?\d\d?)?", text):
        raise sheet.error(f"the best known value {cell!r} is not a plain number", line)
    value = float(text.replace(",", "."))
    return int(value) if value.is_integer() else value
