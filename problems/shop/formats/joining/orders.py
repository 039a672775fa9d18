"""What the tables say of each job: its release, due date and weight, and what it waits for."""

import numpy as np

from heurion.problems.shop.arrays import NEVER, Floats, Times, offsets, times
from heurion.problems.shop.display.wording import few
from heurion.problems.shop.formats.cells.names import ABSENT, Positions
from heurion.problems.shop.formats.joining.steps import Steps
from heurion.problems.shop.formats.tables.reading import Reader
from heurion.problems.shop.formats.tables.roles import ShopTable
from heurion.problems.shop.formats.tables.timescale import round_up
from heurion.problems.shop.precedence import Precedence

MAX_PRIORITIES_NAMED = 6


class Orders:
    """A job's values may stand in a table of orders, or on any of its rows of operations."""

    def __init__(self, steps: Steps) -> None:
        self._reading, self._steps = steps.reading, steps
        self._tables = steps.reading.of("operations", "orders")
        self.first_operation = offsets(np.bincount(steps.job))
        self.due = times(np.nan_to_num(self._gather("due"), nan=NEVER))
        """Each job's due date, or `NEVER`."""

    def releases(self) -> tuple[Times, Times]:
        """Returns the jobs' releases, and those of the operations that must wait for longer."""
        own, of_order = self._steps.by_operation("release"), self._steps.by_order("release")
        of_job = np.fmax(np.fmax(of_order, 0), own[self.first_operation[:-1]])
        return times(of_job), times(np.where(own > of_job[self._steps.job], own, 0))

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
                levels_of_rows = table.numbers("priority").tolist()
                written.update(zip(levels_of_rows, table["priority"].read(), strict=True))
            said = [f"{written[level]} weighs {top - at}" for at, level in enumerate(levels)]
            if len(said) > MAX_PRIORITIES_NAMED:
                said[2:-1] = ["..."]
            self._reading.remarks.append(f"priority {', '.join(said)}")
        return np.nan_to_num(weight, nan=1)

    def arcs(self) -> Precedence | None:
        """Returns the arcs, if there are waits after operations or parents that follow children."""
        steps, first = self._steps, self.first_operation
        parent = self._gather("parent", self._parents)
        wait = round_up(np.nan_to_num(steps.by_operation("wait")))
        children = np.flatnonzero(~np.isnan(parent))
        if not len(children) and not wait.any():
            return None
        self._require_no_cycle(children, parent[children])
        chains = Precedence.chains(steps.job)
        earlier = np.append(chains.earlier, first[children + 1] - 1)
        later = np.append(chains.later, first[parent[children].astype(int)])
        return Precedence(len(steps.job), earlier, later, wait[earlier])

    def _require_no_cycle(self, children: Positions, parents: Floats) -> None:
        jobs = self._steps.jobs
        cycle = Precedence(len(jobs), children, parents, np.zeros(len(children))).cycle()
        cause = f"closes a cycle, so none of {few([jobs.texts[job] for job in cycle])} can begin"
        for table in self._tables if len(cycle) > 1 else ():
            rows = np.isin(jobs.find(table["job"]), cycle) & table["parent"].where()
            table.reject_cells("parent", rows, cause)

    def _gather(self, role: str, read: Reader | None = None) -> Floats:
        return self._reading.gather(self._steps.jobs, role, "operations", "orders", read=read)

    def _parents(self, table: ShopTable) -> Floats:
        """Returns each row's parent. One that is finished or cancelled waits for nothing."""
        parent, job = (self._steps.jobs.find(table[role]) for role in ("parent", "job"))
        is_listed = table["parent"].where(set(table["job"].texts).__contains__)
        is_unknown = (parent == ABSENT) & ~is_listed & ~table.is_blank("parent")
        table.reject_cells("parent", is_unknown & (job >= 0), "is not among the orders")
        table.reject_cells("parent", (parent == job) & (job >= 0), "is the order itself")
        return np.where(parent < 0, np.nan, parent)
