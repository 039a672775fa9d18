"""Search on a large shop, one stretch of time after another.

A move costs time in proportion to the operations in the graph. So a stretch of a topological order
is cut out as a shop of its own, with the heads before it and the tails after it as its boundaries.
Any order within it leaves the whole feasible, and a shorter longest path through it is a gain.
"""

from collections.abc import Callable

import numpy as np

from heurion.plugins.shop_search.kernel._graph import Graph
from heurion.problems.shop.arrays import Indices, indices
from heurion.problems.shop.model import Boundary, Schedule, Shop

Improver = Callable[[Shop, Indices, Indices], Schedule | None]
"""From a window, its order and its options to a schedule for it; None ends the sweep."""


class Sweep:
    """One pass from the start of a schedule to its end."""

    def __init__(self, shop: Shop, schedule: Schedule, tail_weight: float) -> None:
        """A `tail_weight` of 0 cuts windows by earliest start, and one of 1 by latest start."""
        self._graph = graph = Graph(shop)
        graph.load(schedule.order, schedule.option)
        schedule = graph.schedule()
        self._shop, self._tail, self._option = shop, graph.tails(), schedule.option
        time = (1 - tail_weight) * schedule.start - tail_weight * self._tail
        self._order = schedule.order[np.argsort(time[schedule.order], kind="stable")]
        machine = shop.machine[self._option[self._order]]
        self._by_machine = self._order[np.argsort(machine, kind="stable")]
        self._stop = np.cumsum(np.bincount(machine, minlength=shop.machines))
        self._next = np.append(0, self._stop[:-1])
        """For each machine, where in `_by_machine` its operations after the window begin."""
        self._job_free = shop.opening.job_time.copy()
        self._machine_free = shop.opening.machine_time.copy()
        self._mounted = shop.opening.machine_family.copy()

    def run(self, width: int, first_width: int, improve: Improver) -> tuple[int, Schedule]:
        """Improves each window of `width` operations, and returns the makespan and schedule."""
        for stretch in np.split(self._order, np.arange(first_width, len(self._order), width)):
            ops = np.sort(stretch)
            window, options = self._cut(ops)
            order = indices(np.searchsorted(ops, stretch))
            option = indices(np.searchsorted(options, self._option[ops]))
            better = improve(window, order, option)
            if better is None:
                break
            stretch[:], self._option[ops] = ops[better.order], options[better.option]
            self._pass(ops, window, better)
        self._graph.load(self._order, self._option)
        return self._graph.makespan, self._graph.schedule()

    def _cut(self, ops: Indices) -> tuple[Shop, Indices]:
        """These operations as a shop, and the options of the whole that it has."""
        shop = self._shop
        after = np.zeros(shop.jobs, np.int32)
        after[shop.job[ops]] = ops + 1  # the last one of each job wins
        job_tail = self._tail.take(after, mode="clip") * (after < shop.first_operation[1:])
        self._next += np.bincount(shop.machine[self._option[ops]], minlength=shop.machines)
        upcoming, busy = self._by_machine.take(self._next, mode="clip"), self._next < self._stop
        opening = Boundary(self._job_free, self._machine_free, self._mounted)
        closing = Boundary(job_tail, self._tail[upcoming] * busy, shop.family[upcoming] * busy)
        return shop.restrict(ops, opening, closing)

    def _pass(self, ops: Indices, window: Shop, schedule: Schedule) -> None:
        """Moves the opening boundary to the end of the window."""
        end = schedule.start + window.duration[schedule.option]
        np.maximum.at(self._job_free, self._shop.job[ops], end)
        backwards = schedule.order[::-1]
        machines, last = np.unique(window.machine[schedule.option[backwards]], return_index=True)
        self._machine_free[machines] = end[backwards[last]]
        self._mounted[machines] = window.family[backwards[last]]
