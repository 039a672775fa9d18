"""What is done, running or pinned, from a table of progress and from columns of statuses."""

import unicodedata
from collections.abc import Callable
from decimal import Decimal
from itertools import compress

import numpy as np

from heurion.io.columns import Column
from heurion.io.numbers import is_number
from heurion.problems.shop.arrays import NONE, Floats, Mask
from heurion.problems.shop.display.wording import few
from heurion.problems.shop.formats.cells.names import Positions
from heurion.problems.shop.formats.joining.machines import Machines
from heurion.problems.shop.formats.joining.operators import Operators
from heurion.problems.shop.formats.joining.steps import Steps
from heurion.problems.shop.formats.tables.roles import ShopTable
from heurion.problems.shop.replanning.facts import Facts, Status


class Progress:
    """How far each operation has come."""

    def __init__(self, steps: Steps, machines: Machines, operators: Operators) -> None:
        self._reading, self._steps = steps.reading, steps
        self._machines, self._operators = machines, operators
        self.facts = Facts.none(len(steps.job))
        self.quantity_done = np.fmax(steps.by_operation("done"), steps.by_order("done")[steps.job])
        """By operation, or NaN."""
        self._add_columns()
        for table in (tables := steps.reading.of("progress")):
            self._add_table(table)
        status, has_begun = self.facts.status, self.quantity_done > 0
        self.is_given = bool(tables or (status > Status.OPEN).any() or has_begun.any())
        """Whether any table says how far anything has come."""
        self.facts.is_reduced[:] = has_begun & (status == Status.RUNNING) & ("run" in steps.table)
        self._imply_earlier_steps()

    def _add_columns(self) -> None:
        """Adds what the operations' own rows say, and then what those of the orders say."""
        steps, table, status = self._steps, self._steps.table, self._steps.table.statuses()
        of_operation = steps.by_operation("status", status)
        self.facts.status[:] = np.nan_to_num(of_operation, nan=Status.UNKNOWN)
        is_stated = status > Status.OPEN
        for role in ("start", "end"):
            way_out = f"say what it is, or plan without: {self._reading.waiver(table[role].title)}"
            cause = f"is on a row that is not done, running or pinned; {way_out}"
            table.reject_cells(role, ~np.isnan(table.numbers(role)) & ~is_stated, cause)
        if is_stated.any():
            operation = np.empty(len(table), np.intp)
            operation[steps.row] = steps.operation
            self._record(table, is_stated, operation, status)
            # A status on several alternatives does not say on which machine the work is.
            is_on_several = np.bincount(operation[is_stated], minlength=len(steps.job)) > 1
            self.facts.machine[is_on_several] = NONE
        of_job = steps.by_order("status", ShopTable.statuses)
        self.facts.status[of_job[steps.job] >= Status.DONE] = Status.DONE

    def _add_table(self, table: ShopTable) -> None:
        reading, faults, jobs = self._reading, self._reading.faults, self._steps.jobs
        for role in ("job", "operation", "status"):
            table.filled(role)
        status = table.statuses()
        # An export drops its finished orders, while their progress is still on the sheet.
        listed = {text for orders in reading.of("orders") for text in orders["job"].texts}
        may_be_gone = (status >= Status.DONE) | table["job"].where(listed.__contains__)
        job = jobs.require(table["job"], faults, ~may_be_gone)
        if gone := sorted(set(compress(table["job"].read(), (job < 0) & may_be_gone))):
            reading.unused.append(f"the progress of order {few(gone)}")
        operation = self._find_operations(job, table["operation"])
        is_lost = (job >= 0) & (operation == NONE) & table["operation"].where()
        table.reject_cells("operation", is_lost, "does not name one step of this order")
        is_stated = (operation != NONE) & ~np.isnan(status)
        is_repeat = is_stated.copy()
        is_repeat[np.unique(operation, return_index=True)[1]] = False
        table.reject_cells("operation", is_repeat, "of this order is on an earlier row too")
        is_inside = ~self._machines.is_outside[self._steps.first_row[operation]]
        self._machines.places.require(table["machine"], faults, (status < Status.DONE) & is_inside)
        self._record(table, is_stated, operation, status)
        np.fmax.at(self.quantity_done, operation[is_stated], table.numbers("done")[is_stated])

    def _record(self, table: ShopTable, rows: Mask, operation: Positions, status: Floats) -> None:
        """Stores what these rows say. A work centre or a crew does not say who did the work."""

        def only(column: Column, called: Callable[[str], list[int]]) -> Positions:
            named = map(called, column.texts)
            return np.array([each[0] if len(each) == 1 else NONE for each in named])[column.codes]

        scale = self._reading.scale
        machine = only(table.either("machine", "centre"), self._machines.called)
        worker = only(table["operator"], self._operators.called)
        start, end = (table.numbers(role) / 10.0**scale.decimals for role in ("start", "end"))
        table.reject_cells("end", end < start, "is before the start")
        latest = np.where(status >= Status.DONE, np.fmax(start, end), start)
        is_ahead = rows & (status >= Status.RUNNING) & (latest > (scale.now or 0))
        if scale.now is not None and is_ahead.any():
            lines = few([table.table.lines[row] for row in np.flatnonzero(is_ahead).tolist()])
            question = "is problem.now up to date?"
            self._reading.remarks.append(f"progress on line {lines} is later than now ({question})")
        is_loose = (status == Status.PINNED) & ~table["start"].where() & (machine == NONE)
        table.reject_rows(is_loose, "a pin needs a start, a machine or both")
        self.facts.put(operation, rows, status, machine, worker, start, end)

    def _imply_earlier_steps(self) -> None:
        """Before a step that has begun, those of which nothing is said are done."""
        status, job = self.facts.status, self._steps.job
        begun = np.flatnonzero((status == Status.RUNNING) | (status == Status.DONE))
        last_begun = np.full(len(self._steps.jobs), NONE)
        np.maximum.at(last_begun, job[begun], begun)
        status[(np.arange(len(job)) < last_begun[job]) & (status == Status.UNKNOWN)] = Status.DONE

    def _find_operations(self, job: Positions, written: Column) -> Positions:
        """Returns each row's operation, by its number or by a name that only it has, or `NONE`."""
        steps = self._steps
        wanted = np.flatnonzero(np.isin(steps.job, job)).tolist()
        found: dict[tuple[int, object], int] = {}
        for column in (steps.table["operation"], steps.table["step"], steps.names):
            names, own = column.read(_plain), {}
            for operation in wanted:
                pair = int(steps.job[operation]), names[steps.first_row[operation]]
                own[pair] = NONE if pair in own else operation
            found |= own
        pairs = zip(job.tolist(), written.read(_plain), strict=True)
        return np.array([found.get(pair, NONE) for pair in pairs], np.intp)


def _plain(name: str) -> object:
    """One sheet may write 0010 where another writes 10."""
    name = unicodedata.normalize("NFKC", name).casefold()
    is_plain_number = is_number(name) and name.replace(".", "", 1).replace("e+", "").isdigit()
    return Decimal(name) if is_plain_number else name
