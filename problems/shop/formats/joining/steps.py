"""Each job's operations in their order, from a table of operations or from orders and routings."""

import re
from decimal import Decimal

import numpy as np

from heurion.io.columns import Column
from heurion.io.numbers import is_number
from heurion.problems.shop.arrays import Floats, indices, offsets, runs
from heurion.problems.shop.display.wording import few
from heurion.problems.shop.formats.cells.names import NameIndex, Positions, require_intact
from heurion.problems.shop.formats.tables.notes import Notes
from heurion.problems.shop.formats.tables.reading import Reader, Reading
from heurion.problems.shop.formats.tables.roles import ShopTable, missing_column
from heurion.problems.shop.replanning.facts import Status
from heurion.problems.shop.validation import oversize

_NUMBER = r"-?[0-9]{1,30}(?:[.,][0-9]{1,30})?"
_NUMBERED = (
    re.compile(rf"()({_NUMBER})"),
    re.compile(r"((?:op|step)?\W*)([0-9]{1,30})\W+\D.*", re.IGNORECASE),
    re.compile(r"(.{0,99}\D)([0-9]{1,30})"),
)
"""A prefix and a number: 10; `10 cut`; Op10 or J1_2. `Drill 8mm` has none."""

Ranked = tuple[Positions, Column]
"""Each row's rank within its job, with a column."""


class Steps:
    """The long table: an *entry* for each job, operation and row that says where it can be done.

    Entries are sorted by operation. In routings, one row has an entry for each order of its part.
    """

    def __init__(self, reading: Reading) -> None:
        [table] = reading.of("operations", "routings")
        self.reading, self.table = reading, table
        owner = "job" if table.kind == "operations" else "part"
        if not len(table):
            reading.faults.stop(table.table.error("there are no operations below the header"))
        owners = NameIndex.of(owner, [table.filled(owner)], reading.faults)
        if not len(owners):
            reading.faults.stop()
        group = owners.find(table[owner]).clip(min=0)
        rank, self.names = _rank_steps(reading, table, group)
        """The column that names the operations."""
        row = np.lexsort((rank, group))
        if table.kind == "operations":
            jobs, job = owners, group[row]
            for orders in reading.of("orders"):
                reading.note_strays(jobs, orders.filled("job"))
        else:
            jobs, part = _read_orders(reading, owners)
            first = offsets(np.bincount(group, minlength=len(owners)))
            counts = np.diff(first)[part]
            if cause := oversize(operations=int(counts.sum())):
                raise table.table.error(cause)
            row, job = row[runs(first, indices(part))], np.repeat(np.arange(len(jobs)), counts)
        begins = (np.diff(job, prepend=-1) != 0) | (np.diff(rank[row], prepend=-1) != 0)
        self.jobs = jobs
        self.row, self.operation = row, begins.cumsum() - 1
        """Each entry's row in the table, and its operation."""
        self.job, self.first_row = job[begins], row[begins]
        """Each operation's job, and the first of its rows."""

    def by_operation(self, role: str, given: Floats | None = None) -> Floats:
        """Returns each operation's value in a role, or NaN. Its alternatives must agree.

        `given` has each row's value, where that is no plain number or time.
        """
        cells = (self.table.numbers(role) if given is None else given)[self.row]
        values = np.full(len(self.job), np.nan)
        if not np.isnan(cells).all():
            np.fmax.at(values, self.operation, cells)
            cause = "differs from another row's for the same operation"
            self.table.reject_cells(role, self.row[cells < values[self.operation]], cause)
        return values

    def by_order(self, role: str, read: Reader | None = None) -> Floats:
        """Returns each job's value in a role as the tables of orders give it, or NaN."""
        return self.reading.gather(self.jobs, role, "orders", read=read)


def _read_orders(reading: Reading, parts: NameIndex) -> tuple[NameIndex, Positions]:
    """Returns the orders that are still to be made, and the part of each."""
    faults, tables = reading.faults, reading.of("orders", having="part")
    if not tables:
        [orders, *_] = reading.of("orders")
        faults.stop(orders.table.error(missing_column("part", [c.title for c in orders.spare])))
    NameIndex.of("job", [table.filled("job") for table in tables], faults)
    part_of: dict[str, int] = {}
    closed = []
    for table in tables:
        is_open, part = ~(table.statuses() >= Status.DONE), parts.find(table.filled("part"))
        table.reject_cells("part", is_open & (part < 0) & table["part"].where(), "has no routing")
        repeated = []
        for row, job in enumerate(table["job"].read()):
            if job in part_of:
                repeated.append(row)
            elif not is_open[row]:
                closed.append(job)
            elif part[row] >= 0:
                part_of[job] = part[row]
        table.reject_cells("job", np.array(repeated, int), "is on an earlier row too")
    if closed:
        reading.unused.append(f"order {few(closed)}, finished or cancelled")
    jobs = NameIndex("job", part_of)
    if not len(jobs):
        faults.stop_if_any()
        raise tables[0].table.error("there is no open order")
    for table in reading.of("orders"):
        if "part" not in table:
            reading.note_strays(jobs, table["job"])
    return jobs, np.array([part_of[job] for job in jobs.texts], np.intp)


def _rank_steps(reading: Reading, table: ShopTable, group: Positions) -> Ranked:
    """Returns ranks that order each job's rows, and the column that names the operations.

    Alternatives share a rank.
    """
    faults = reading.faults
    given = [table.filled(role) for role in ("step", "operation") if role in table]
    for column in given:
        faults.parse(column, require_intact)
    numbered = [(ranks, column) for column in given if (ranks := _ranks(column, group)) is not None]
    if given and not numbered and 2 * sum(map(is_number, given[0].texts)) >= len(given[0].texts):
        faults.in_cells(given[0], ~given[0].where(is_number), "is not a number, as the others are")
        return given[0].codes, given[0]
    if not numbered:
        return _rank_by_rows(reading, table, group, given[-1] if given else None)
    rank, numbers = numbered[0]
    names = given[-1]
    is_numeric = all(re.fullmatch(_NUMBER, text) for text in names.texts)
    if len(numbered) == 2 and table.kind == "operations" and is_numeric:
        _require_same_order(reading, group, numbered[0], numbered[1])
        rank = numbered[1][0]
    steps, named = (_count_distinct(group, each) for each in (rank, names.codes))
    if _count_distinct(group, rank, names.codes) > steps:
        rows = np.lexsort((rank, group))
        is_same_step = (np.diff(group[rows]) == 0) & (np.diff(rank[rows]) == 0)
        differs = rows[1:][is_same_step & (np.diff(names.codes[rows]) != 0)]
        cause = "shares its number with another step; number them apart, or name alternatives alike"
        faults.in_cells(names, differs, cause)
    # Routings always go by number, so that a name that recurs in one part changes no other's.
    return rank, names if named == steps and table.kind == "operations" else numbers


def _require_same_order(
    reading: Reading, group: Positions, step: Ranked, operation: Ranked
) -> None:
    """Beside a column of steps, an operation's number may be a mere code."""
    rows = np.lexsort((operation[0], group))
    ahead, step_ahead = np.diff(operation[0][rows]), np.diff(step[0][rows])
    differs = (step_ahead < 0) | ((ahead == 0) & (step_ahead > 0))
    cause = (
        f"{operation[1].title!r} and {step[1].title!r} order this job differently. Pass over one"
        f" of them: {reading.waiver(step[1].title)}"
    )
    wrong = rows[1:][differs & (np.diff(group[rows]) == 0)]
    reading.faults.at(step[1].table, wrong[:1], cause)


def _rank_by_rows(notes: Notes, table: ShopTable, group: Positions, names: Column | None) -> Ranked:
    """Takes the order of the rows, unless they look sorted by something else."""
    rows = np.argsort(group, kind="stable")
    is_first = np.diff(group[rows], prepend=-1) != 0
    begins = np.ones(len(rows), bool)  # whether each row begins a step, or is an alternative
    is_doubtful = np.count_nonzero(np.diff(group)) >= np.count_nonzero(is_first)  # jobs mingle
    if names:
        alphabetical = np.argsort(np.argsort([text.casefold() for text in names.texts]))
        ahead = np.diff(alphabetical[names.codes[rows]], prepend=-1)
        begins = is_first | (ahead != 0)
        is_doubtful |= (ahead[~is_first] >= 0).all()
        is_doubtful |= _count_distinct(group, names.codes) < np.count_nonzero(begins)
    if (begins & ~is_first).any():
        notes.remarks.append("steps in the order of their rows")
        if is_doubtful:
            cause = "nothing says in which order a job's steps come; number them in a column 'step'"
            table.reject(cause)
    count = begins.cumsum()
    rank = np.empty(len(rows), np.intp)
    rank[rows] = count - np.maximum.accumulate(count * is_first) + 1
    return rank, names or Column.of(table.table, "operation", map(str, rank.tolist()))


def _ranks(column: Column, group: Positions) -> Positions | None:
    """Ranks the rows by the numbers in their cells, if those of a job stand behind one prefix."""
    numbers, prefixes = [], []
    for text in column.texts:
        matches = (pattern.fullmatch(text or "0") for pattern in _NUMBERED)
        if not (found := next(filter(None, matches), None)):
            return None
        prefixes.append(found[1].casefold().strip())
        numbers.append(Decimal(found[2].replace(",", ".")))
    prefix = np.unique(prefixes, return_inverse=True)[1][column.codes]
    if len(set(prefixes)) > 1 and _count_distinct(group, prefix) > _count_distinct(group):
        return None
    rank = {number: rank for rank, number in enumerate(sorted(set(numbers)))}
    return np.array([rank[number] for number in numbers], np.intp)[column.codes]


def _count_distinct(*keys: Positions) -> int:
    """Returns the number of different combinations among the rows."""
    combined = keys[0].astype(np.int64)
    for more in keys[1:]:
        combined = combined * (int(more.max()) + 1) + more
    return 1 + int(np.count_nonzero(np.diff(np.sort(combined))))
