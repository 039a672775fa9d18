"""Turns the wide layouts in which shops are published into the one long table of operations."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from heurion.io.cells import MISSING
from heurion.io.columns import Column, Table
from heurion.io.headers import key, split_unit, words
from heurion.io.numbers import TIME_UNITS, is_number
from heurion.problems.shop.display.wording import few
from heurion.problems.shop.formats.tables.schema import KINDS, MOMENTS, Schema
from heurion.problems.shop.formats.tables.sheets import TOTAL

Step = tuple[int, str, str, str]
"""The row that it came from, and the operation's name, machine and duration."""

_SHORT = {"m": "machine", "t": "duration", "p": "duration", "d": "duration"}
_JOB = re.compile(r"(j|job|order)[ _]?\d+", re.IGNORECASE)
_ARROW = re.compile(r"\s*(?:-+>|=>|>|\u2192|;|\||(?<=[)\]])\s*[-,]?|,\s)\s*")
_VISIT = re.compile(r"(.+?)\s*(?:[(\[]\s*(\d[^()\[\]]*)[)\]]|[:=]\s*(\d.*))")
_ENDS_IN_A_TIME = re.compile(r"(.*[\sT])?\d\d?:\d\d(:\d\d)?( ?[ap]m)?", re.IGNORECASE)


def lengthen(tables: Sequence[Table], schema: Schema) -> tuple[Table, list[Table], str] | None:
    """Returns the table of operations that some of these tables stand for, if there is one.

    With it come the tables that it replaces, and words for the layout.
    """
    tables = [table for table in tables if len(table)]
    for table in tables:
        for other in tables:
            if found := _two_matrices(table, other, schema):
                return found, [table, other], "a sheet of machines and a sheet of times"
    for table in tables:
        if found := _pairs(table, schema):
            return found, [table], "pairs of machine and time"
        if found := _routes(table, schema):
            return found, [table], "a route in each row"
        if found := _matrix(_by_job(table, schema), schema):
            return found, [table], f"times on the machines {few(found.columns[-2].texts)}"
    return None


def _pairs(table: Table, schema: Schema) -> Table | None:
    """Job, Machine 1, Time 1, Machine 2, Time 2; or Job, M1, T1, M2, T2."""
    numbered: dict[str | None, list[Column]] = defaultdict(list)
    for column in _by_number(table.columns):
        bare = re.sub(r"(?i)(op(eration)?|step|task)?[\s_.#-]*\d+", "", column.title)
        numbered[_SHORT.get(key(bare)) or schema.role(bare)].append(column)
    machines, times = numbered["machine"] or numbered["centre"], numbered["duration"]
    if len(machines) != len(times) or len(machines) < 2:
        return None
    return _long(table, _side_by_side(machines, times), [*machines, *times], times, schema)


def _by_job(table: Table, schema: Schema) -> Table:
    """Turns a matrix with a row for each machine and the columns J1, J2, ... on its side."""
    first, *others = table.columns
    if schema.role(first.title) != "machine" or not all(_JOB.fullmatch(c.title) for c in others):
        return table
    turned = Table(table.sheet, table.line, ["job", *first.read()])
    for column in others:
        turned.append(table.line, [column.title, *column.read()])
    return turned


def _routes(table: Table, schema: Schema) -> Table | None:
    """Job, Route, with routes such as `Saw[4] -> Mill[3]`."""
    for column in table.columns:
        # 8:30 is no visit of 30 minutes to machine 8.
        are_clock_times = all(map(_ENDS_IN_A_TIME.fullmatch, filter(None, column.texts)))
        is_route = _VISIT.fullmatch(_ARROW.split(column[0])[0]) and not are_clock_times
        if is_route and schema.role(column.title) not in ("job", *MOMENTS):
            return _long(table, _visits(column), [column], [column], schema)
    return None


def _visits(routes: Column) -> Iterator[Step]:
    for row, route in enumerate(routes.read()):
        for number, text in enumerate(filter(None, _ARROW.split(route)) if route else [""], 1):
            if not (visit := _VISIT.fullmatch(text)):
                raise routes.table.error(f"{text[:40]!r} is not a step such as Saw[4]", row)
            yield row, str(number), visit[1], visit[2] or visit[3]


def _matrix(table: Table, schema: Schema) -> Table | None:
    """A column of times for each machine.

    A row is a job that visits the machines from left to right, or, beside a column of operations,
    an operation that any of them can do.
    """
    roles = {schema.role(column.title): column for column in table.columns}
    times = [c for c in _beside_jobs(table, schema) if _has_times(c)]
    if len(times) < 2 or roles.keys() & {"machine", "centre", "duration", "run", "part"}:
        return None
    # Other titles could as well be a machine's number and a time, in another language.
    are_numbered = len({re.sub(r"\d+", "", column.title) for column in times}) == 1
    # Where each number titles several columns, they are more likely the steps of a route.
    counts = Counter(re.sub(r"\D", "", column.title) for column in _beside_jobs(table, schema))
    if counts["1"] > 1 and counts["1"] == counts["2"]:
        return None
    operation = roles.get("step") or roles.get("operation")
    is_by_job = "job" in roles and len(roles["job"].texts) == len(table)
    if not are_numbered and (operation or not is_by_job):
        return None
    machines = [split_unit(column.title)[0] for column in times]
    steps = (
        (row, operation[row] if operation else str(at + 1), machines[at], column[row])
        for row in range(len(table))
        for at, column in enumerate(times)
        if column[row].lower() not in MISSING
    )
    return _long(table, steps, [*times, *([operation] if operation else [])], times, schema)


def _two_matrices(machines: Table, times: Table, schema: Schema) -> Table | None:
    """Two sheets with a row for each job and a column for each step, told apart by their names."""
    named = [set(map(schema.role, words(table.sheet.name))) for table in (machines, times)]
    is_pair = "duration" not in named[0] and "duration" in named[1]
    if not is_pair or len(machines.titles) != len(times.titles):
        return None
    if machines.columns[0].read() != times.columns[0].read():
        raise times.error(f"the jobs differ from those on sheet {machines.sheet.name!r}")
    steps = _side_by_side(_by_number(machines.columns[1:]), _by_number(times.columns[1:]))
    return _long(times, steps, times.columns[1:], times.columns[1:], schema)


def _side_by_side(machines: Sequence[Column], times: Sequence[Column]) -> Iterator[Step]:
    for row in range(len(times[0].codes)):
        for number, (machine, time) in enumerate(zip(machines, times, strict=True), 1):
            if not {machine[row].lower(), time[row].lower()} <= MISSING:
                yield row, str(number), machine[row], time[row]


def _beside_jobs(table: Table, schema: Schema) -> list[Column]:
    """Returns the columns that have no role and no total, but for one that names the jobs."""
    has_jobs = any(schema.role(title) in ("job", "part") for title in table.titles)
    titled = [column for column in table.columns[0 if has_jobs else 1 :] if column.title]
    return [c for c in titled if not schema.role(c.title) and not TOTAL.fullmatch(c.title)]


def _by_number(columns: Sequence[Column]) -> list[Column]:
    """Sorts columns by the numbers in their titles. Those with none keep their order."""
    return sorted(columns, key=lambda column: list(map(int, re.findall(r"\d{1,9}", column.title))))


def _has_times(column: Column) -> bool:
    return all(is_number(text) or text.lower() in MISSING for text in column.texts)


def _long(
    wide: Table, steps: Iterable[Step], used: list[Column], times: list[Column], schema: Schema
) -> Table:
    """Returns a row for each step. The wide table's other columns are repeated on each."""
    rest = [column for column in wide.columns if column not in used]
    titles = [column.title for column in rest]
    if rest and not set(map(schema.role, titles)) & set(KINDS["operations"].required[0]):
        titles[0] = "job"
    units = {schema.unit(column.title) for column in times} - {""}
    if len(units) > 1:
        raise wide.error("these times are in different units; give them all in one")
    duration = f"duration ({units.pop()})" if units else "duration"
    table = Table(wide.sheet, wide.line, [*titles, "operation", "machine", duration])
    empty = set(range(len(wide)))
    for row, *step in steps:
        table.append(wide.lines[row], [*(column[row] for column in rest), *step])
        empty.discard(row)
    if empty:
        raise wide.error("this row has no time on any machine", min(empty))
    return table


def list_setups(grid: Table, schema: Schema) -> Table:
    """Returns setups as a list, also where they are a grid with a column for each next family."""
    roles = {schema.role(column.title): column for column in grid.columns}
    if roles.keys() & {"to", "setup"} or "from" not in roles:
        return grid
    keys = [roles[role] for role in ("machine", "centre", "from") if role in roles]
    others = [column for column in grid.columns if column not in keys and any(column.texts)]
    times = [c for c in others if c.title in keys[-1].texts or re.search(r"\d", "".join(c.texts))]
    if not times:
        return grid
    notes = [column for column in others if column not in times]
    units = map(schema.unit, (keys[-1].title, grid.sheet.name, *(column.title for column in times)))
    unit = next((unit for unit in units if re.fullmatch(TIME_UNITS, unit)), None)
    titles = [column.title for column in notes + keys[:-1]]
    titles += ["from", "to", f"setup ({unit})" if unit else "setup"]
    families = [column.title.removesuffix(f" ({unit})") for column in times]
    columns = [column.read() * len(times) for column in notes + keys]
    columns.append([family for family in families for _ in grid.lines])
    columns.append([cell for c in times for cell in c.cells([text or "-" for text in c.texts])])
    table = Table.of(grid.sheet, titles, columns, np.tile(grid.lines, len(times)))
    table.line = grid.line
    return table
