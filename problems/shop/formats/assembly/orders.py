"""What the tables say of each job: its release, due date and weight, and what it waits for."""

from functools import cached_property

import numpy as np

from heurion.io.cells import MISSING
from heurion.problems.shop.arrays import NEVER, Floats, Indices, Times, indices, times
from heurion.problems.shop.formats.assembly.steps import Steps
from heurion.problems.shop.formats.cells.names import ABSENT, Places
from heurion.problems.shop.formats.tables.clock import whole
from heurion.problems.shop.formats.tables.notes import few
from heurion.problems.shop.formats.tables.reading import Reading
from heurion.problems.shop.formats.tables.roles import ShopTable
from heurion.problems.shop.precedence import Precedence

MAX_PRIORITIES_NAMED = 6


class Orders:
    """A job's values may stand in a table of orders, or on any of its rows of operations."""

    def __init__(self, reading: Reading, steps: Steps) -> None:
        self._reading, self._steps = reading, steps
        self._tables = reading.of("operations", "orders")
        self._job = indices(steps.job[steps.leaders])
        self.first_operation: Indices = indices(
            np.searchsorted(self._job, np.arange(len(steps.jobs) + 1))
        )

    @cached_property
    def due(self) -> Times:
        """Each job's due date, or `NEVER`."""
        return times(np.nan_to_num(self._gather("due"), nan=NEVER))

    def releases(self) -> tuple[Times, Times]:
        """Returns the jobs' releases, and those of the operations that must wait for longer."""
        reading, steps = self._reading, self._steps
        own = steps.by_operation(reading, "release", steps.table.numbers("release"))
        of_job = np.fmax(reading.gather(reading.of("orders"), steps.jobs, "release"), 0)
        of_job = np.fmax(of_job, own[self.first_operation[:-1]])
        return times(of_job), times(np.where(own > of_job[self._job], own, 0))

    def weights(self) -> Floats:
        """Returns each job's weight. Priorities count down to 1, and an empty one is the lowest."""
        weight, priority = self._gather("weight"), self._gather("priority")
        is_ranked = np.isnan(weight) & ~np.isnan(priority)
        if is_ranked.any():
            levels = np.unique(priority[is_ranked])
            top = len(levels) + int((np.isnan(weight) & ~is_ranked & (self.due < NEVER)).any())
            weight[is_ranked] = top - np.searchsorted(levels, priority[is_ranked])
            written: dict[float, str] = {}
            for table in self._tables:
                written.update(
                    zip(table.numbers("priority").tolist(), table["priority"].read(), strict=True)
                )
            said = [
                f"{written[level]} weighs {top - at}" for at, level in enumerate(levels.tolist())
            ]
            if len(said) > MAX_PRIORITIES_NAMED:
                said[2:-1] = ["..."]
            self._reading.remarks.append(f"priority {', '.join(said)}")
        return np.nan_to_num(weight, nan=1)

    def arcs(self) -> Precedence | None:
        """Returns the arcs, if there are waits after operations or parents that follow children."""
        reading, steps, first = self._reading, self._steps, self.first_operation
        parent = reading.gather(self._tables, steps.jobs, "parent", self._parents)
        wait = whole(
            np.nan_to_num(steps.by_operation(reading, "wait", steps.table.numbers("wait")))
        )
        children = np.flatnonzero(~np.isnan(parent))
        if not len(children) and not wait.any():
            return None
        self._require_no_cycle(children, parent[children])
        chains = Precedence.chains(self._job)
        earlier = np.append(chains.earlier, first[children + 1] - 1)
        later = np.append(chains.later, first[parent[children].astype(int)])
        return Precedence(len(self._job), earlier, later, wait[earlier])

    def _require_no_cycle(self, children: Places, parents: Floats) -> None:
        jobs = self._steps.jobs
        cycle = Precedence(len(jobs), children, parents, np.zeros(len(children))).cycle()
        cause = f"closes a cycle, so none of {few([jobs.texts[job] for job in cycle])} can begin"
        for table in self._tables if len(cycle) > 1 else ():
            rows = np.isin(jobs.find(table["job"]), cycle) & table["parent"].where()
            self._reading.faults.in_cells(table["parent"], rows, cause)

    def _gather(self, role: str) -> Floats:
        return self._reading.gather(self._tables, self._steps.jobs, role)

    def _parents(self, table: ShopTable) -> Floats:
        """Returns each row's parent. One that is finished or cancelled waits for nothing."""
        faults, column = self._reading.faults, table["parent"]
        parent, job = self._steps.jobs.find(column), self._steps.jobs.find(table["job"])
        listed = set(table["job"].texts)
        is_unknown = column.where(lambda text: text not in listed and text.lower() not in MISSING)
        faults.in_cells(
            column, is_unknown & (parent == ABSENT) & (job >= 0), "is not among the orders"
        )
        faults.in_cells(column, (parent == job) & (job >= 0), "is the order itself")
        return np.where(parent < 0, np.nan, parent)
