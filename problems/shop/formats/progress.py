"""What is done, running or pinned, from a table of progress and from columns of statuses."""

import attrs
import numpy as np

from heurion.io.columns import Column
from heurion.problems.shop.arrays import NONE, Floats
from heurion.problems.shop.facts import Facts, Status
from heurion.problems.shop.formats.names import NameIndex, Places
from heurion.problems.shop.formats.reading import Reading, few
from heurion.problems.shop.formats.resources import Machines, Operators
from heurion.problems.shop.formats.roles import ShopTable
from heurion.problems.shop.formats.statuses import read_status
from heurion.problems.shop.formats.steps import Steps


@attrs.frozen(eq=False)
class Progress:
    """The facts, and each operation's quantity that is done, or NaN."""

    facts: Facts
    quantity_done: Floats

    @classmethod
    def read(
        cls, reading: Reading, steps: Steps, machines: Machines, operators: Operators
    ) -> "Progress | None":
        """Returns None if no table says how far anything has come."""
        job, orders = steps.job[steps.leaders], reading.of("orders")

        def statuses(table: ShopTable) -> Floats:
            return reading.choices(table["status"], read_status)

        status = steps.by_operation(reading, "status", statuses(steps.table))
        is_closed = reading.gather(orders, steps.jobs, "status", statuses)[job] >= Status.DONE
        status[is_closed] = Status.DONE
        done = steps.by_operation(reading, "done", steps.table.numbers("done"))
        done = np.fmax(done, reading.gather(orders, steps.jobs, "done")[job])
        if not reading.of("progress") and not (status > Status.OPEN).any() and not (done > 0).any():
            return None
        progress = cls(Facts.none(len(job)), done)
        facts = progress.facts
        facts.status[:] = np.nan_to_num(status, nan=Status.UNKNOWN)
        for table in reading.of("progress"):
            progress._add(reading, table, steps, machines, operators)
        facts.is_reduced[:] = (done > 0) & (facts.status == Status.RUNNING) & ("run" in steps.table)
        # Before a step that has begun, those of which nothing is said are done.
        last_begun = np.full(len(steps.jobs), NONE)
        begun = np.flatnonzero((facts.status == Status.RUNNING) | (facts.status == Status.DONE))
        np.maximum.at(last_begun, job[begun], begun)
        is_implied = (np.arange(len(job)) < last_begun[job]) & (facts.status == Status.UNKNOWN)
        facts.status[is_implied] = Status.DONE
        return progress

    def _add(
        self,
        reading: Reading,
        table: ShopTable,
        steps: Steps,
        machines: Machines,
        operators: Operators,
    ) -> None:
        faults, facts = reading.faults, self.facts
        status = reading.choices(faults.filled(table["status"]), read_status)
        is_over = status >= Status.DONE
        job = steps.jobs.require(faults.filled(table["job"]), faults, ~is_over)
        if gone := sorted({table["job"][row] for row in np.flatnonzero((job < 0) & is_over)}):
            reading.unused.append(f"the progress of order {few(gone)}")
        operation = _find_operations(steps, job, faults.filled(table["operation"]))
        is_lost = (job >= 0) & (operation == NONE) & table["operation"].where()
        faults.in_cells(table["operation"], is_lost, "does not name one step of this order")
        rows = np.flatnonzero((operation != NONE) & ~np.isnan(status))
        is_repeat = np.ones(len(rows), bool)
        is_repeat[np.unique(operation[rows], return_index=True)[1]] = False
        faults.in_cells(
            table["operation"], rows[is_repeat], "of this order is on an earlier row too"
        )

        # A work centre does not say which machine it was, and outside work has none.
        place, is_outside = (
            table["machine"],
            machines.is_outside[steps.row[steps.leaders]][operation],
        )
        named = [machines.called(text) for text in place.texts]
        is_unknown = place.where(lambda text: text and not machines.called(text))
        faults.at(
            table.table,
            is_unknown & ~is_over & ~is_outside,
            lambda row: machines.unknown(place[row]),
        )
        machine = np.array([each[0] if len(each) == 1 else NONE for each in named])[place.codes]
        workers = NameIndex("operator", operators.names)
        places = {name: at for at, name in enumerate(operators.names)}
        worker = np.array([*(places[name] for name in workers.texts), NONE, NONE])[
            workers.find(table["operator"])
        ]
        start, end = (reading.clock.in_unit(table.numbers(role)) for role in ("start", "end"))
        faults.in_cells(table["end"], end < start, "is before the start")
        is_loose = (status == Status.PINNED) & ~table["start"].where() & (machine == NONE)
        faults.at(table.table, is_loose, lambda _: "a pin needs a start, a machine or both")
        for array, values in (
            (facts.status, status),
            (facts.machine, machine),
            (facts.worker, worker),
            (facts.start, start),
            (facts.end, end),
        ):
            array[operation[rows]] = values[rows]
        self.quantity_done[operation[rows]] = np.fmax(
            self.quantity_done[operation[rows]], table.numbers("done")[rows]
        )


def _find_operations(steps: Steps, job: Places, written: Column) -> Places:
    """Returns each row's operation, by its number or by a name that only it has, or `NONE`."""
    leaders, found = steps.leaders, {}
    wanted = np.flatnonzero(np.isin(steps.job[leaders], job))
    for column in (steps.table["operation"], steps.table["step"], steps.names):
        own: dict[tuple[int, str], int] = {}
        for operation, entry in zip(wanted.tolist(), leaders[wanted].tolist(), strict=True):
            pair = int(steps.job[entry]), _plain(column[steps.row[entry]])
            own[pair] = NONE if pair in own else operation
        found |= own
    pairs = zip(job.tolist(), written.read(_plain), strict=True)
    return np.array([found.get(pair, NONE) for pair in pairs], np.intp)


def _plain(name: str) -> str:
    """One sheet may write 0010 where another writes 10."""
    return name.casefold().lstrip("0")
