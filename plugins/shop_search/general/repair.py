"""Search around an earlier plan, for an objective that counts the changes to it.

Keeping every sequence spreads a breakdown through the whole shop, while a fresh schedule shares
almost nothing with the plan. So the operations are booked into gaps in the plan's order, with the
plan's machines and workers. An order is moved, or a machine or worker left open, only for a gain.
"""

import math

import numpy as np

from heurion import Search
from heurion.plugins.shop_search.general.building import MOVES_PER_STEP
from heurion.plugins.shop_search.walker import slices
from heurion.problems.shop import urgency
from heurion.problems.shop.arrays import NONE, Floats, Mask, indices
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.objectives import evaluate, job_ends
from heurion.problems.shop.retiming import make_timetable

REPAIR_SHARE = 0.7
"""The greatest share of the budget. Tabu search from the best schedule has the rest."""
PATIENCE, PATIENCE_PER_OPERATION = 400, 5
"""The steps without a gain after which the search begins again from the plan; the fewer hold."""
OPERATIONS_PER_TRY = 20
"""It does so at most once for so many operations."""
SMALL_REPLAN = 120
"""Up to so many operations, the usual search follows, since it can often prove the optimum."""
REACH = 10
"""The mean width of a window of time that a step changes, in mean durations."""
LOOSENING = 0.7
"""The share of the steps that give more freedom, while the first level is above its bound."""


def repair(search: Search, rng: np.random.Generator) -> None:
    """Searches around the plan that the search started from, and offers what it finds."""
    shop: Shop = search.instance
    variant, idle, tries = Variant(shop, search.start, rng), 0, 0
    for _ in slices(search, REPAIR_SHARE):
        search.spend(search.allowance(MOVES_PER_STEP))
        idle += 1
        if variant.advance(search.bounds[0]):
            idle = 0
            search.offer(variant.levels, variant.schedule)
        elif idle > min(PATIENCE, PATIENCE_PER_OPERATION * shop.operations):
            if (tries := tries + 1) > shop.operations // OPERATIONS_PER_TRY:
                return
            variant.reset()


class Variant:
    """A plan with some of its orders shifted in time, and some machines and workers left open."""

    def __init__(self, shop: Shop, plan: Schedule, rng: np.random.Generator) -> None:
        assert shop.reference
        self._shop, self._plan, self._rng = shop, plan, rng
        self._timetable = make_timetable(shop, plan)
        self._order = urgency.orders(shop)
        """Each operation's order, which for a part of an assembly is that of the whole."""
        self._reach = REACH * max(float(shop.shortest.mean()), 1)
        self._is_new = shop.reference.position == NONE
        rank = np.argsort(np.lexsort((shop.reference.position, self._is_new)))
        self._time: Floats = rank.astype(float)
        """Each operation's priority. It has the plan's order, on a scale of time."""
        self.reset()
        self._time = np.sort(self._build()[1].start)[rank].astype(float)
        if shop.has_due_dates:  # what is new comes last, unless it is needed sooner
            needed = np.minimum(self._time, urgency.latest_starts(shop) - self._reach)
            self._time[self._is_new] = needed[self._is_new]

    def reset(self) -> None:
        """Returns to the plan, in which only what is new is open."""
        self._shift = np.zeros(self._shop.operations)
        self._any_machine, self._any_worker = self._is_new.copy(), self._is_new.copy()
        self.levels: tuple[float, ...] = (math.inf,)
        self.schedule, self._steps = self._plan, 0

    def advance(self, bound: float) -> bool:
        """Tries one change, and keeps it unless it does harm. Returns whether it gained."""
        before = self._shift.copy(), self._any_machine.copy(), self._any_worker.copy()
        if self._steps == 1:
            self._any_worker[:] = True
        elif self._steps and self.levels[0] > bound and self._rng.random() < LOOSENING:
            self._loosen()
        elif self._steps:
            self._tighten()
        self._steps += 1
        is_feasible, schedule = self._build()
        levels = evaluate(self._shop, schedule) if is_feasible else (math.inf,)
        has_gained = levels < self.levels
        if levels <= self.levels:
            self.levels, self.schedule = levels, schedule
            self._any_machine &= self._is_new | (schedule.option != self._plan.option)
        else:
            self._shift, self._any_machine, self._any_worker = before
        return has_gained

    def _loosen(self) -> None:
        """Helps one order that is late, or else that ends last."""
        shop, rng, schedule = self._shop, self._rng, self.schedule
        end = job_ends(shop, schedule)
        late = np.flatnonzero(end > shop.due if (end > shop.due).any() else end == end.max())
        own = self._order == self._order[shop.first_operation[rng.choice(late)]]
        step = rng.choice(np.flatnonzero(own))
        machine = shop.machine[schedule.option]
        # What is ahead of that step on its machine could go elsewhere, or later.
        gap = schedule.start[step] - schedule.start
        ahead = (machine == machine[step]) & (gap > 0) & (gap < rng.exponential(3 * self._reach))
        match rng.integers(6):
            case 0:
                self._shift[own] -= self._draw_shift()
            case 1:
                self._shift[own] -= self._draw_shift()
                self._any_machine |= own
            case 2:
                self._shift[own] += self._draw_shift()  # giving up on one order can save several
            case 3:
                self._any_machine |= (own | ahead) & (rng.random(shop.operations) < 0.5)
            case 4 if ahead.any():
                rival = self._order == self._order[rng.choice(np.flatnonzero(ahead))]
                self._shift[rival] += self._draw_shift()
            case _:
                self._any_worker |= self._near(step)
        self._any_worker |= own | self._any_machine

    def _tighten(self) -> None:
        """Takes back the freedom of one order, or that of the workers for a while."""
        rng = self._rng
        departed = np.flatnonzero((self._any_machine & ~self._is_new) | (self._shift != 0))
        step = rng.integers(self._shop.operations)
        match rng.integers(4):
            case 0 if len(departed):
                step = rng.choice(departed)
                self._any_machine[step] = self._is_new[step]
                self._shift[self._order == self._order[step]] *= rng.integers(2)
            case 1:
                self._any_worker &= (self._time < self._time[step]) == (rng.random() < 0.5)
            case 2:  # which may spare more changes elsewhere
                self._any_worker |= self._near(step)
                self._any_worker &= ~self._near(rng.integers(self._shop.operations))
            case _:
                self._any_worker &= ~self._near(step)
        self._any_worker |= self._any_machine

    def _draw_shift(self) -> float:
        """Returns a shift from a few operations' time up to a large part of the plan."""
        return float(self._reach * self._rng.lognormal(0, 1.5))

    def _near(self, operation: int | np.integer) -> Mask:
        distance: Floats = np.abs(self._time - self._time[operation])
        return distance < self._rng.exponential(self._reach)

    def _build(self) -> tuple[bool, Schedule]:
        order = self._shop.precedence.sort(self._time + self._shift)
        option = indices(np.where(self._any_machine, NONE, self._plan.option))
        worker = indices(np.where(self._any_worker, NONE, self._plan.worker))
        return self._timetable.lay_out(order, option, worker, True), self._timetable.schedule()
