"""What is done, running or pinned, from a table of progress and from columns of statuses."""

import unicodedata
from collections.abc import Callable
from decimal import Decimal

import numpy as np

from heurion.io.columns import Column
from heurion.io.numbers import is_number
from heurion.problems.shop.arrays import NONE, Floats, Mask
from heurion.problems.shop.formats.assembly.machines import Machines
from heurion.problems.shop.formats.assembly.operators import Operators
from heurion.problems.shop.formats.assembly.steps import Steps
from heurion.problems.shop.formats.cells.names import Places
from heurion.problems.shop.formats.cells.words import read_statuses
from heurion.problems.shop.formats.tables.notes import few
from heurion.problems.shop.formats.tables.reading import Reading
from heurion.problems.shop.formats.tables.roles import ShopTable
from heurion.problems.shop.replanning.facts import Facts, Status


class Progress:
    """How far each operation has come."""

    def __init__(
        self, reading: Reading, steps: Steps, machines: Machines, operators: Operators
    ) -> None:
        self._reading, self._steps = reading, steps
        self._machines, self._operators = machines, operators
        self._job = steps.job[steps.leaders]
        self.facts = Facts.none(len(self._job))
        self.quantity_done: Floats = np.fmax(
            steps.by_operation(reading, "done", steps.table.numbers("done")),
            reading.gather(reading.of("orders"), steps.jobs, "done")[self._job],
        )
        """By operation, or NaN."""

    @classmethod
    def read(
        cls, reading: Reading, steps: Steps, machines: Machines, operators: Operators
    ) -> "Progress | None":
        """Returns None if no table says how far anything has come."""
        progress = cls(reading, steps, machines, operators)
        progress._add_columns()
        for table in reading.of("progress"):
            progress._add_table(table)
        facts, has_begun = progress.facts, progress.quantity_done > 0
        if (
            not reading.of("progress")
            and not (facts.status > Status.OPEN).any()
            and not has_begun.any()
        ):
            return None
        facts.is_reduced[:] = has_begun & (facts.status == Status.RUNNING) & ("run" in steps.table)
        progress._imply_earlier_steps()
        return progress

    def _statuses(self, table: ShopTable) -> Floats:
        return read_statuses(table["status"], table["pinned"], self._reading.faults)

    def _add_columns(self) -> None:
        """Adds what the operations' own rows say, and then what those of the orders say."""
        reading, steps, table = self._reading, self._steps, self._steps.table
        status = self._statuses(table)
        of_operation = steps.by_operation(reading, "status", status)
        self.facts.status[:] = np.nan_to_num(of_operation, nan=Status.UNKNOWN)
        is_stated = status > Status.OPEN
        for role in ("start", "end"):
            way_out = (
                f"say what it is, or plan without: {reading.ignored.option(table[role].title)}"
            )
            cause = f"is on a row that is not done, running or pinned; {way_out}"
            reading.faults.in_cells(table[role], ~np.isnan(table.numbers(role)) & ~is_stated, cause)
        if is_stated.any():
            operation = np.empty(len(table), np.intp)
            operation[steps.row] = steps.operation
            self._record(table, is_stated, operation, status)
            # A status on several alternatives does not say on which machine the work is.
            is_on_several = np.bincount(operation[is_stated], minlength=len(self._job)) > 1
            self.facts.machine[is_on_several] = NONE
        of_job = reading.gather(reading.of("orders"), steps.jobs, "status", self._statuses)
        self.facts.status[of_job[self._job] >= Status.DONE] = Status.DONE

    def _add_table(self, table: ShopTable) -> None:
        reading, faults, jobs = self._reading, self._reading.faults, self._steps.jobs
        for role in ("job", "operation", "status"):
            faults.filled(table[role])
        status = self._statuses(table)
        # An export drops its finished orders, while their progress is still on the sheet.
        listed = {text for orders in reading.of("orders") for text in orders["job"].texts}
        may_be_gone = (status >= Status.DONE) | table["job"].where(listed.__contains__)
        job = jobs.require(table["job"], faults, ~may_be_gone)
        if gone := sorted(
            {table["job"][row] for row in np.flatnonzero((job < 0) & may_be_gone).tolist()}
        ):
            reading.unused.append(f"the progress of order {few(gone)}")
        operation = self._find_operations(job, table["operation"])
        is_lost = (job >= 0) & (operation == NONE) & table["operation"].where()
        faults.in_cells(table["operation"], is_lost, "does not name one step of this order")
        is_stated = (operation != NONE) & ~np.isnan(status)
        is_repeat = is_stated.copy()
        is_repeat[np.unique(operation, return_index=True)[1]] = False
        faults.in_cells(table["operation"], is_repeat, "of this order is on an earlier row too")
        is_outside = self._machines.is_outside[self._steps.row[self._steps.leaders]][operation]
        self._machines.places.require(
            table["machine"], faults, (status < Status.DONE) & ~is_outside
        )
        self._record(table, is_stated, operation, status)
        np.fmax.at(self.quantity_done, operation[is_stated], table.numbers("done")[is_stated])

    def _record(self, table: ShopTable, rows: Mask, operation: Places, status: Floats) -> None:
        """Stores what these rows say. A work centre or a crew does not say who did the work."""

        def only(column: Column, called: Callable[[str], list[int]]) -> Places:
            named = map(called, column.texts)
            return np.array([each[0] if len(each) == 1 else NONE for each in named])[column.codes]

        faults, clock = self._reading.faults, self._reading.clock
        machine = only(table.either("machine", "centre"), self._machines.called)
        worker = only(table["operator"], self._operators.called)
        start, end = (clock.in_unit(table.numbers(role)) for role in ("start", "end"))
        faults.in_cells(table["end"], end < start, "is before the start")
        latest = np.where(status >= Status.DONE, np.fmax(start, end), start)
        is_ahead = rows & (status >= Status.RUNNING) & (latest > (clock.now or 0))
        if clock.now is not None and is_ahead.any():
            lines = few([table.table.lines[row] for row in np.flatnonzero(is_ahead).tolist()])
            self._reading.remarks.append(
                f"progress on line {lines} is later than now (is problem.now up to date?)"
            )
        is_loose = (status == Status.PINNED) & ~table["start"].where() & (machine == NONE)
        faults.at(table.table, is_loose, lambda _: "a pin needs a start, a machine or both")
        stated = (values[rows] for values in (status, machine, worker, start, end))
        self.facts.put(operation[rows], *stated)

    def _imply_earlier_steps(self) -> None:
        """Before a step that has begun, those of which nothing is said are done."""
        status, job = self.facts.status, self._job
        begun = np.flatnonzero((status == Status.RUNNING) | (status == Status.DONE))
        last_begun = np.full(len(self._steps.jobs), NONE)
        np.maximum.at(last_begun, job[begun], begun)
        status[(np.arange(len(job)) < last_begun[job]) & (status == Status.UNKNOWN)] = Status.DONE

    def _find_operations(self, job: Places, written: Column) -> Places:
        """Returns each row's operation, by its number or by a name that only it has, or `NONE`."""
        steps = self._steps
        wanted = np.flatnonzero(np.isin(self._job, job))
        found: dict[tuple[int, object], int] = {}
        for column in (steps.table["operation"], steps.table["step"], steps.names):
            names, own = column.read(_plain), {}
            for operation, row in zip(
                wanted.tolist(), steps.row[steps.leaders[wanted]], strict=True
            ):
                pair = int(self._job[operation]), names[row]
                own[pair] = NONE if pair in own else operation
            found |= own
        pairs = zip(job.tolist(), written.read(_plain), strict=True)
        return np.array([found.get(pair, NONE) for pair in pairs], np.intp)


def _plain(name: str) -> object:
    """One sheet may write 0010 where another writes 10."""
    name = unicodedata.normalize("NFKC", name).casefold()
    is_plain_number = is_number(name) and name.replace(".", "", 1).replace("e+", "").isdigit()
    return Decimal(name) if is_plain_number else name
