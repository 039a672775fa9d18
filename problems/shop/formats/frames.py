"""Shops from Python's lists, dictionaries and data frames."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from heurion.errors import InputError
from heurion.io.cells import cell_text
from heurion.io.tables import Sheet
from heurion.problems.shop.formats import columns
from heurion.problems.shop.formats.tables import Table
from heurion.problems.shop.formats.workshop import Contents, assemble
from heurion.problems.shop.model import Shop

OPERATION = ("job", "operation", "machine", "duration")
SETUP = ("machine", "from", "to", "setup")


def build_shop(
    operations: Any,
    *,
    setups: Any = None,
    releases: Any = None,
    available: Any = None,
    families: Any = None,
    ignore: Collection[str] = (),
) -> Shop:
    """A shop for `heurion.solve`. Each table is a data frame, or rows as dictionaries or tuples.

    operations: rows of (job, operation, machine, duration), or each job's route, in a list or by
        name. A step is `(machine, duration)`, or `{machine: duration, ...}` for a choice.
    setups: rows of (machine, from, to, setup) or (from, to, setup), or a dictionary from all but
        the last of these to the time.
    releases, families: by job. available: by machine, the time from which it is free.
    ignore: the columns to pass over.
    """
    contents = [*tabulate(operations)]
    for name, kind, given, titles in (
        ("setups", "setups", setups, SETUP),
        ("releases", "jobs", releases, ("job", "release")),
        ("families", "jobs", families, ("job", "family")),
        ("available", "machines", available, ("machine", "available")),
    ):
        if given is not None:
            contents += _table(name, kind, given, titles)
    return assemble(contents, [ignore] if isinstance(ignore, str) else ignore)


def tabulate(operations: Any, place: str = "operations") -> Contents:
    if isinstance(operations, Iterator):
        operations = list(operations)
    if _are_routes(operations):
        operations = list(_flatten(operations))
    return _table(place, "operations", operations, OPERATION)


def could_be_operations(given: object) -> bool:
    if _is_frame(given):
        titles = given.columns  # type: ignore[attr-defined]
    elif _are_routes(given):
        return True
    elif isinstance(given, Mapping):
        titles = given
    elif _is_list(given) and isinstance(titles := _first(given), Mapping):
        pass
    else:
        return _is_list(given) and _is_list(titles) and len(titles) == len(OPERATION)
    return columns.kind_of_header(list(map(str, titles))) == "operations"


def _table(place: str, kind: str, given: Any, usual: Sequence[str]) -> Contents:
    """A row's line is its place in the list, from 1."""
    titles, rows = _rows(place, given, usual)
    sheet = Sheet(place, lambda: iter(()))
    table = Table(kind, sheet, 0, [str(title).strip() for title in titles])
    for line, row in enumerate(rows, 1):
        if not _is_list(row) or len(row) != len(titles):
            raise sheet.error(f"expected ({', '.join(table.titles)}), not {row!r:.80}", line)
        if any(cells := list(map(_text, row))):
            table.append(line, cells)
    return [(sheet, [table])]


def _rows(place: str, given: Any, usual: Sequence[str]) -> tuple[Sequence[Any], Iterable[Any]]:
    if _is_frame(given):
        given = [
            list(given.columns),
            *zip(*(_column(given, at) for at in range(given.shape[1])), strict=True),
        ]
        return given[0], given[1:]
    if isinstance(given, Mapping) and all(map(_is_list, given.values())) and given:
        if len(set(map(len, given.values()))) > 1:
            raise InputError("the columns differ in length", place)
        return list(given), zip(*given.values(), strict=True)
    if hasattr(given, "items"):
        given = [(*key, time) if _is_list(key) else (key, time) for key, time in given.items()]
    if not isinstance(given, Iterable) or isinstance(given, str | bytes):
        raise InputError(f"expected a data frame, a list or a dictionary, not {given!r:.80}", place)
    rows = list(given)
    if rows and all(isinstance(row, Mapping) for row in rows):
        titles = list({title: None for row in rows for title in row})
        return titles, ([row.get(title) for title in titles] for row in rows)
    if rows and not _is_list(rows[0]) and len(usual) == 2:
        return usual, enumerate(rows)
    if rows and _is_list(rows[0]):
        if columns.kind_of_header(list(map(str, rows[0]))):
            return rows[0], rows[1:]
        if usual is SETUP and len(rows[0]) == 3:
            return usual[1:], rows
    return usual, rows


def _column(frame: Any, at: int) -> Any:
    """As numpy's scalars, since a float32 would otherwise grow digits that nobody wrote."""
    series = frame.iloc[:, at] if hasattr(frame, "iloc") else frame[frame.columns[at]]
    values = series.to_numpy()
    return (
        list(values) if values.dtype == np.float32 or values.dtype.kind in "mM" else values.tolist()
    )


def _text(value: Any) -> str:
    text = cell_text(value)
    return "" if text in ("nan", "<NA>", "NaT") and not isinstance(value, str) else text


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
    return isinstance(given, list | tuple | range) or (
        isinstance(given, np.ndarray) and given.ndim > 0
    )


def _first(items: Any) -> Any:
    return next(iter(items), None)
