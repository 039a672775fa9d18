"""Search over the jobs' priorities, which moves whole orders where tabu search moves operations.

A schedule is built by booking the operations in order of priority, each into the gap where it ends
first. Jobs that end late are then moved up, as in squeaky wheel optimization (Joslin and Clements
1999). With calendars that matters: an order gains nothing until all its steps catch an earlier
shift.

In an overloaded shop it matters more which orders are sacrificed, and how much time goes to setups.
So some steps change one number for the whole shop: see `_Point`.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from heurion.plugins.shop_search.general.slots import ORDER_FACTS
from heurion.plugins.shop_search.general.targets import aims, deadlines
from heurion.problems.shop import urgency
from heurion.problems.shop.arrays import NONE, Times
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.objectives import evaluate, job_ends
from heurion.problems.shop.retiming import make_timetable
from heurion.rules import Rule

STEP = 2
"""The mean size of a random change to a priority, in mean durations."""
TILT_FACTOR = 4
"""The ratio between the tilts that the first steps try."""
FIRST_THRIFTS = (8, 32, 128)
"""The thrifts that the next steps try, in a shop with setups."""
GLOBAL_SHARE = 0.03
"""The share of the later steps that change the tilt, and the share that change the thrift."""


class _Point(NamedTuple):
    """What the search varies."""

    offset: NDArray[np.float64]
    """By order, what is added to its operations' priorities."""
    tilt: float = 0
    """So many times the logarithm of the order's work per weight is added too."""
    thrift: float = 0
    """How much later an operation may end, for each tick of setup that this saves."""


class Priorities:
    """A hill climber over the order of booking.

    The rule `booking_priority` gives each operation a priority, and `order_shift` moves the orders.
    """

    def __init__(
        self, shop: Shop, typical: Schedule, rules: Mapping[str, Rule], rng: np.random.Generator
    ) -> None:
        self._shop, self._rng, self._shift = shop, rng, rules["order_shift"]
        self._timetable = make_timetable(shop, typical)
        self._open = np.full(shop.operations, NONE, np.int32)
        self._jobs, first, self._order = np.unique(
            urgency.orders(shop), return_index=True, return_inverse=True
        )
        deadline = deadlines(shop, typical)
        self._deadline = deadline[self._jobs]
        facts = _describe_operations(shop, typical, deadline)
        self._base = rules["booking_priority"](**facts)
        self._latest = urgency.latest_starts_for_pins(shop) if (shop.pin != NONE).any() else np.inf
        self._facts = {name: facts[name][first] for name in ORDER_FACTS}
        self._step = STEP * facts["mean_duration"][0]
        burden = np.log((self._facts["order_work"] + 1) / (self._facts["weight"] + 1e-9))
        self._burden = burden - np.median(burden)
        self._untried = _first_changes(shop, typical, self._step)
        self._point = _Point(np.zeros(len(self._jobs)))
        self._lateness: Times = np.zeros(len(self._jobs), np.int64)
        self._stagnation = 0
        self.levels: tuple[float, ...] = (math.inf,)
        self.best = typical

    def advance(self, steps: int) -> bool:
        """Makes a change, and keeps it unless it does harm. Returns whether it gained."""
        point = self._point._replace(**self._change(steps))
        is_feasible, schedule = self._build(point)
        levels = evaluate(self._shop, schedule) if is_feasible else (math.inf,)
        has_gained = levels < self.levels
        self._stagnation = 0 if has_gained else self._stagnation + 1
        if levels <= self.levels:
            self.levels, self.best, self._point = levels, schedule, point
            self._lateness = job_ends(self._shop, schedule)[self._jobs] - self._deadline
        return has_gained

    def follow(self, leader: "Priorities") -> None:
        """Takes over another's priorities."""
        self.levels, self.best = leader.levels, leader.best
        self._point, self._lateness = leader._point, leader._lateness

    def draw(self) -> Schedule:
        """Returns the schedule of a random change to all priorities. It may be infeasible."""
        spread = self._rng.exponential(STEP) * self._step
        return self._build(_Point(self._rng.normal(0, spread, len(self._jobs))))[1]

    def _change(self, steps: int) -> dict[str, Any]:
        """Returns the field of the point that the next step changes, with its new value."""
        if self._untried:
            return self._untried.pop(0)
        rng, (offset, tilt, thrift) = self._rng, self._point
        kind = rng.random() // GLOBAL_SHARE
        if kind == 0:
            return {"tilt": tilt + rng.normal(0, 0.4) * max(abs(tilt), self._step)}
        if kind == 1 and self._shop.has_setups:
            return {"thrift": max((thrift + 1) * rng.lognormal(0, 0.7) - 1, 0)}
        return {"offset": offset + self._shifts(steps)}

    def _shifts(self, steps: int) -> NDArray[np.float64]:
        """Returns the rule's changes to the offsets. If it makes none, two random orders move."""
        rng, orders = self._rng, len(self._jobs)
        random, random2, random3 = rng.random((3, orders))
        shifts = self._shift(
            **self._facts,
            lateness=self._lateness,
            offset=self._point.offset,
            steps=steps,
            stagnation=self._stagnation,
            random=random,
            random2=random2,
            random3=random3,
            shared_random=rng.random(),
        )
        if not shifts.any():
            shifts[rng.integers(orders, size=2)] = rng.laplace(0, self._step, 2)
        return shifts

    def _build(self, point: _Point) -> tuple[bool, Schedule]:
        offset = point.offset + point.tilt * self._burden
        self._timetable.preference = {"duration": 0, "setup": point.thrift, "cost": 0}
        order = self._shop.precedence.sort(
            np.minimum(self._base + offset[self._order], self._latest)
        )
        is_feasible = self._timetable.lay_out(order, self._open, self._open, True)
        return is_feasible, self._timetable.schedule()


def _first_changes(shop: Shop, typical: Schedule, step: float) -> list[dict[str, Any]]:
    """Returns a line search over the tilt, up to the schedule's length, and one over the thrift."""
    powers = min(math.log(max(typical.end.max() / step, 1), TILT_FACTOR), 10)
    tilts = [{"tilt": tilt} for tilt in (0, *step * TILT_FACTOR ** np.arange(powers))]
    return tilts + [{"thrift": thrift} for thrift in FIRST_THRIFTS if shop.has_setups]


def _describe_operations(
    shop: Shop, typical: Schedule, deadline: Times
) -> dict[str, NDArray[np.float64]]:
    """Returns the inputs of the slot `booking_priority`, given the jobs' deadlines."""
    own, order, work = deadline[shop.job], urgency.orders(shop), urgency.machine_times(shop)
    wait = _usual_waits(shop, typical)
    price = wait / max(float(wait @ work) / max(work.sum(), 1), 1)
    facts: dict[str, ArrayLike] = {
        "latest_start": aims(shop, deadline),
        "earliest_start": shop.head,
        "duration": shop.shortest,
        "machine_time_remaining": urgency.machine_time_onward(shop),
        "usual_wait": wait,
        "dispatched_start": typical.start,
        "dispatched_lateness": (job_ends(shop, typical) - deadline)[order],
        "deadline": urgency.earliest_onward(shop, own),
        "room": (deadline - shop.ideal_ends)[order],
        "weight": shop.weight[order] / max(float(np.median(shop.weight)), 1e-9),
        "order_work": urgency.order_totals(shop, work),
        "congested_work": urgency.order_totals(shop, work * price),
        "mean_duration": np.full(shop.operations, max(shop.shortest.mean(), 1)),
    }
    return {name: np.asarray(values, np.float64) for name, values in facts.items()}


def _usual_waits(shop: Shop, schedule: Schedule) -> NDArray[np.float64]:
    """Returns for each operation how long work waits, on average, at the machines it may use."""
    arcs, ready = shop.precedence, shop.earliest.copy()
    np.maximum.at(ready, arcs.later, schedule.end[arcs.earlier] + arcs.lag)
    machine, size = shop.machine[schedule.option] + 1, shop.machines + 1
    total = np.bincount(machine, np.maximum(schedule.start - ready, 0), size)
    by_machine = total / np.maximum(np.bincount(machine, minlength=size), 1)
    return np.bincount(shop.owner, by_machine[shop.machine + 1]) / np.diff(shop.first_option)
