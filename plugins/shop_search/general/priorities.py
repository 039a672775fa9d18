"""Search over the jobs' priorities, which moves whole orders where tabu search moves operations.

A schedule is built by booking the operations in order of priority, each into the gap where it ends
first. Jobs that end late are then moved up, as in squeaky wheel optimization (Joslin and Clements
1999). With calendars that matters: an order gains nothing until all its steps catch an earlier
shift.
"""

import math

import numpy as np
from numpy.typing import NDArray

from heurion.plugins.shop_search.general.targets import aims, deadlines
from heurion.problems.shop import urgency
from heurion.problems.shop._costs import Costs
from heurion.problems.shop._timetable import Timetable
from heurion.problems.shop.arrays import NONE
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.objectives import blend, evaluate, job_ends

DEADLINE_SHARE = 0.5
"""An operation's priority lies this far from its latest start towards its order's deadline."""
STEP = 2
"""The mean change of a priority, in mean durations times the job's relative weight."""
FIRST_SHARE = 0.3
"""The share of the late jobs that a step moves at first. At last it moves one or two."""
BACKWARDS = 0.25
"""The share of those that go down instead, since giving up on one order can save several."""


class Priorities:
    """A priority for each job, which is an offset on its operations' latest starts."""

    def __init__(self, shop: Shop, typical: Schedule, rng: np.random.Generator) -> None:
        self._shop, self._rng = shop, rng
        self._timetable = Timetable(shop, Costs(shop, blend(shop, typical)))
        self._open = np.full(shop.operations, NONE, np.int32)
        self._deadline = deadlines(shop, typical)
        own = self._deadline[shop.job]
        latest = aims(shop, self._deadline)
        self._base = latest + DEADLINE_SHARE * (urgency.earliest_onward(shop, own) - latest)
        self._order = urgency.orders(shop)
        weight = shop.weight / max(float(np.median(shop.weight)), 1e-9)
        self._step = STEP * max(float(shop.shortest.mean()), 1) * weight.clip(0.2, 10)
        self._offset = np.zeros(shop.jobs)
        self._late = np.zeros(shop.jobs, bool)
        self.levels: tuple[float, ...] = (math.inf,)
        self.best = typical

    @property
    def is_feasible(self) -> bool:
        """Whether `best` is a feasible schedule that it has built."""
        return self.levels[0] < math.inf

    def advance(self, progress: float) -> bool:
        """Moves some late jobs, and keeps that unless it does harm. Returns whether it gained."""
        rng, late = self._rng, np.flatnonzero(self._late)
        moved = late[rng.random(len(late)) < FIRST_SHARE * (1 - progress) + 1.5 / max(len(late), 1)]
        if not len(moved) and self.is_feasible:
            moved = rng.integers(self._shop.jobs, size=2)
        offset = self._offset.copy()
        direction = np.where(rng.random(len(moved)) < BACKWARDS, 1, -1)
        offset[moved] += direction * rng.exponential(self._step[moved])
        is_feasible, schedule = self._build(offset)
        levels = evaluate(self._shop, schedule) if is_feasible else (math.inf,)
        has_gained = levels < self.levels
        if levels <= self.levels:
            self.levels, self.best, self._offset = levels, schedule, offset
            self._late = job_ends(self._shop, schedule) > self._deadline
        return has_gained

    def follow(self, leader: "Priorities") -> None:
        """Takes over another's priorities."""
        self.levels, self.best = leader.levels, leader.best
        self._offset, self._late = leader._offset, leader._late

    def draw(self) -> Schedule:
        """Returns the schedule of a random change to all priorities. It may be infeasible."""
        spread = self._rng.exponential(STEP) * self._step.mean()
        return self._build(self._offset + self._rng.normal(0, spread, self._shop.jobs))[1]

    def _build(self, offset: NDArray[np.float64]) -> tuple[bool, Schedule]:
        order = self._shop.precedence.sort(self._base + offset[self._order])
        is_feasible = self._timetable.lay_out(order, self._open, self._open, True)
        return is_feasible, self._timetable.schedule()
