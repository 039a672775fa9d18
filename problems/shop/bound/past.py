"""What the frozen part of a plan has already settled about its measures."""

from typing import Self

import attrs
import numpy as np

from heurion.problems.shop.arrays import NEVER, NONE, Indices, Times, indices
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.objectives import measure


@attrs.frozen(eq=False)
class Past:
    """Relates a shop's open operations to the whole plan. With no freeze, nothing is settled."""

    whole: Shop
    operations: Indices
    """For each open operation, its number in the whole shop."""
    job_end: Times
    """For each job of the whole shop, its last frozen end, which may be below 0, or `-NEVER`."""
    last: Indices
    """Each machine's last frozen operation, or `NONE`."""
    measures: dict[str, float]
    """The `setup_time` and the `changes` among the frozen operations."""

    @classmethod
    def of(cls, shop: Shop) -> Self:
        """Returns the past of this shop."""
        frozen = shop.frozen
        whole = frozen.shop if frozen else shop
        operations = frozen.operations if frozen else indices(np.arange(shop.operations))
        job_end, last = np.full(whole.jobs, -NEVER), np.full(shop.machines + 1, NONE, np.int32)
        measures: dict[str, float] = {"setup_time": 0, "changes": 0}
        if frozen and len(order := frozen.schedule.order):
            done, facts = frozen.schedule, np.sort(order)
            np.maximum.at(job_end, whole.job[facts], done.end[facts])
            machines, latest = np.unique(whole.machine[done.option[order[::-1]]], return_index=True)
            last[machines] = order[::-1][latest]
            part, options = whole.restrict(facts, whole.opening)
            schedule = Schedule(
                np.searchsorted(facts, order),
                np.searchsorted(options, done.option[facts]),
                done.start[facts],
                done.end[facts],
                done.worker[facts],
            )
            measures = measure(part, schedule, list(measures))
        return cls(whole, operations, job_end, last[:-1], measures)

    @property
    def job(self) -> Indices:
        """For each open operation, its job in the whole shop."""
        return self.whole.job[self.operations]

    @property
    def mounted(self) -> Indices:
        """For each machine, the family from which the measure counts its next setup."""
        at_first = self.whole.opening.machine_family
        return np.where(self.last == NONE, at_first, self.whole.family[self.last])
