"""Tables from Python's lists, dictionaries and data frames."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

import attrs
import numpy as np

from heurion.errors import InputError
from heurion.io.columns import Table
from heurion.io.tables import Sheet
from heurion.problems.shop.formats.tables.schema import USUAL, Schema
from heurion.problems.shop.formats.tables.sheets import ParsedSheet

SHAPES = {
    "operations": ("operations", ("job", "operation", "machine", "duration")),
    "orders": ("orders", ("order", "part", "quantity")),
    "machines": ("machines", ("machine", "work centre")),
    "setups": ("setups", ("machine", "from", "to", "setup")),
    "shifts": ("shifts", ("calendar", "days", "from", "to")),
    "exceptions": ("exceptions", ("machine", "from", "to")),
    "operators": ("operators", ("operator", "calendar", "work centres")),
    "progress": ("progress", ("order", "operation", "status")),
    "releases": ("orders", ("job", "release")),
    "families": ("orders", ("job", "family")),
    "available": ("machines", ("machine", "available")),
}
"""For each argument of `build_shop`, the kind of table and the columns of rows with no header."""

_PLAIN = {str, int, type(None)}


def could_be_shop(given: object) -> bool:
    """Tells whether an object looks like operations, or like the sheets of a workbook."""
    if _are_sheets(given):
        return any(map(could_be_shop, given.values()))  # type: ignore[attr-defined]
    if _is_frame(given):
        titles = given.columns  # type: ignore[attr-defined]
    elif _are_routes(given):
        return True
    elif isinstance(given, Mapping):
        titles = given
    elif not _is_list(given):
        return False
    elif not isinstance(titles := _first(given), Mapping):
        return _is_list(titles) and len(titles) == len(SHAPES["operations"][1])
    return USUAL.kind_of(list(map(str, titles)), is_top=True) in ("operations", "orders")


def parse_sheets(given: Any, schema: Schema) -> list[ParsedSheet]:
    """Returns the operations as a table, or each of a dictionary's data frames as a sheet."""
    if not _are_sheets(given):
        return [parse_table("operations", given)]
    found = []
    for name, frame in given.items():
        table = _table(Sheet(f"sheet {name!r}", lambda: iter(()), str(name)), frame, ())
        kind = schema.kind_of(table.titles, str(name), is_top=True)
        cells = () if kind else zip(*(column.read() for column in table.columns), strict=True)
        rows = list(enumerate([table.titles, *map(list, cells)]))
        sheet = attrs.evolve(table.sheet, rows=rows.__iter__)
        found.append(ParsedSheet(sheet, [(kind, table)] if kind else [], name=str(name)))
    return found


def parse_table(name: str, given: Any, place: str | None = None) -> ParsedSheet:
    """Returns an argument of `build_shop` as a table. A row's line is its place, from 1."""
    kind, usual = SHAPES[name]
    given = list(given) if isinstance(given, Iterator) else given
    if name == "operations" and _are_routes(given):
        given = list(_flatten(given))
    sheet = Sheet(place or name, lambda: iter(()))
    return ParsedSheet(sheet, [(kind, _table(sheet, given, usual))])


def _table(sheet: Sheet, given: Any, usual: Sequence[str]) -> Table:
    titles, columns = _columns(sheet, given, usual)
    return Table.of(sheet, [str(title).strip() for title in titles], list(map(_values, columns)))


def _columns(sheet: Sheet, given: Any, usual: Sequence[str]) -> tuple[Sequence[Any], Iterable[Any]]:
    if _is_frame(given):
        columns = (
            given.iloc[:, at] if hasattr(given, "iloc") else given[title]
            for at, title in enumerate(given.columns)
        )
        return list(given.columns), (column.to_numpy() for column in columns)
    if isinstance(given, Mapping) and all(map(_is_list, given.values())) and given:
        if len(set(map(len, given.values()))) > 1:
            raise sheet.error("the columns differ in length")
        return list(given), given.values()
    if hasattr(given, "items"):
        given = [(*key, time) if _is_list(key) else (key, time) for key, time in given.items()]
    if not isinstance(given, Iterable) or isinstance(given, str | bytes):
        raise sheet.error(f"expected a data frame, a list or a dictionary, not {given!r:.80}")
    rows, titles = list(given), usual
    if rows and all(isinstance(row, Mapping) for row in rows):
        titles = list({title: None for row in rows for title in row})
        return titles, ([row.get(title) for row in rows] for title in titles)
    if rows and not _is_list(rows[0]) and len(usual) == 2:
        rows = list(enumerate(rows))
    elif rows and _is_list(rows[0]) and USUAL.kind_of(list(map(str, rows[0]))):
        titles = rows.pop(0)
    elif rows and _is_list(rows[0]) and "setup" in usual and len(rows[0]) == 3:
        titles = usual[1:]
    for line, row in enumerate(rows, 1):
        if not _is_list(row) or len(row) != len(titles):
            raise sheet.error(f"expected ({', '.join(titles)}), not {row!r:.80}", line)
    return titles, zip(*rows, strict=True) if rows else [()] * len(titles)


def _values(column: Any) -> Sequence[Any]:
    """Returns a column as Python's own numbers, texts and dates, with None for what is missing."""
    is_array = isinstance(column, np.ndarray)
    if is_array and column.dtype != np.float32 and column.dtype.kind not in "mM":
        column = column.tolist()
    return column if set(map(type, column)) <= _PLAIN else list(map(_value, column))


def _value(value: Any) -> Any:
    if type(value) is float:
        return None if value != value else value
    if isinstance(value, np.datetime64 | np.timedelta64):
        return value.astype(f"{value.dtype.kind}8[us]").item()
    if isinstance(value, np.float32) and np.isfinite(value):  # a float would grow digits
        return Decimal(np.format_float_positional(value, trim="-"))
    if isinstance(value, np.generic):
        return _value(value.item())
    if isinstance(value, list | tuple | set | np.ndarray | dict):
        return ", ".join(map(str, value))
    return None if type(value).__name__ in ("NAType", "NaTType") else value


def _are_sheets(given: object) -> bool:
    """Tells a dictionary of data frames, as `pandas.read_excel(..., sheet_name=None)` returns."""
    return isinstance(given, Mapping) and bool(given) and all(map(_is_frame, given.values()))


def _are_routes(given: Any) -> bool:
    if not isinstance(given, Mapping) and not _is_list(given):
        return False
    route = _first(given.values() if isinstance(given, Mapping) else given)
    return _is_list(route) and (_is_list(step := _first(route)) or isinstance(step, Mapping))


def _flatten(routes: Any) -> Iterator[tuple[Any, ...]]:
    for job, route in routes.items() if isinstance(routes, Mapping) else enumerate(routes):
        if not _is_list(route) or not len(route):
            raise InputError(f"job {job!r} needs a list of operations, not {route!r:.80}")
        for operation, step in enumerate(route):
            if isinstance(step, Mapping):
                step = list(step.items())
            options = step if _is_list(step) and _is_list(_first(step)) else [step]
            for option in options:
                if not _is_list(option) or len(option) != 2:
                    raise InputError(
                        f"operation {operation} of job {job!r} must be (machine, duration) or"
                        f" {{machine: duration, ...}}, not {step!r:.80}"
                    )
                yield job, operation, *option


def _is_frame(given: object) -> bool:
    return hasattr(given, "columns") and hasattr(given, "shape")


def _is_list(given: object) -> bool:
    is_array = isinstance(given, np.ndarray) and given.ndim > 0
    return is_array or isinstance(given, list | tuple | range)


def _first(items: Any) -> Any:
    return next(iter(items), None)
