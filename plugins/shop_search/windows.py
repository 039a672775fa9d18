"""Cuts a long schedule into windows of time, which are searched one by one or side by side.

A move costs time in proportion to the operations in the graph. So a stretch of a topological order
is cut out as a shop of its own, with the heads before it and the tails after it as its boundaries.
Any order within it leaves the whole feasible, and a shorter longest path through it is a gain.
"""

from collections.abc import Callable, Sequence
from copy import deepcopy

import numpy as np

from heurion.plugins.shop_search.kernel._graph import Graph
from heurion.plugins.shop_search.walker import Start
from heurion.problems.shop.arrays import Indices, indices
from heurion.problems.shop.model import Boundary, Schedule, Shop

Part = tuple[Shop, Start]
"""A shop with its current schedule."""


class Sweep:
    """One pass from the start of a schedule to its end: either `run`, or `split` and `join`."""

    def __init__(self, shop: Shop, start: Start, tail_weight: float) -> None:
        """A `tail_weight` of 0 cuts windows by earliest start, and one of 1 by latest start."""
        self._graph = graph = Graph(shop)
        graph.load(start.order, start.option)
        schedule = graph.schedule()
        self._shop, self._tail = shop, graph.tails()
        self._option, self._end = schedule.option, schedule.end
        time = (1 - tail_weight) * schedule.start - tail_weight * self._tail
        self._order = schedule.sorted_by(time)
        machine = shop.machine[self._option[self._order]]
        self._by_machine = self._order[np.argsort(machine, kind="stable")]
        self._stop = np.cumsum(np.bincount(machine, minlength=shop.machines))
        self._next = np.append(0, self._stop[:-1])
        """For each machine, where in `_by_machine` its operations after the window begin."""
        self._opening = deepcopy(shop.opening)
        self._cuts: list[tuple[Indices, Indices]] = []
        """The stretch of `_order` and the options that each part has."""

    def run(
        self, width: int, first_width: int, improve: Callable[[Part], Schedule | None]
    ) -> Schedule:
        """Improves each window of `width` operations in turn, until `improve` returns None."""
        for stretch in np.split(self._order, np.arange(first_width, len(self._order), width)):
            better = improve(self._cut(stretch, self._closing(stretch)))
            if better is None:
                break
            self._paste(*self._cuts.pop(), better)
            self._pass(stretch)
        return self.join([])

    def split(self, count: int, rng: np.random.Generator) -> list[Part]:
        """Cuts the schedule into parts of about equal size, which can be improved all at once.

        Neighbours share out the slack between them, so that no two parts use up the same slack.
        """
        shop, opening, makespan, parts = self._shop, self._opening, self._graph.makespan, []
        shares = (np.arange(1, count) + rng.uniform(-0.2, 0.2)) / count
        stretches = np.split(self._order, (shares * shop.operations).astype(int))
        for stretch, share in zip(stretches, [*shares, 1], strict=True):
            before, closing = deepcopy(opening), self._closing(stretch)
            self._pass(stretch)
            setup = shop.setup[range(shop.machines), opening.machine_family, closing.machine_family]
            spans = np.isin(np.arange(shop.jobs), shop.job[stretch]) & (closing.job_time > 0)
            job_slack = (makespan - opening.job_time - closing.job_time) * spans
            machine_slack = makespan - opening.machine_time - closing.machine_time - setup
            for slack, head, tail in [
                (job_slack, opening.job_time, closing.job_time),
                (machine_slack.clip(0), opening.machine_time, closing.machine_time),
            ]:
                earlier = (share * slack).astype(np.int64)
                head += earlier
                tail += slack - earlier
            parts.append(self._cut(stretch, closing, before))
        return parts

    def join(self, schedules: Sequence[Schedule]) -> Schedule:
        """Returns the whole schedule, given a schedule for each part that `split` made."""
        for cut, schedule in zip(self._cuts, schedules, strict=False):
            self._paste(*cut, schedule)
        self._graph.load(self._order, self._option)
        return self._graph.schedule()

    def _closing(self, stretch: Indices) -> Boundary:
        """Returns the tails after the next stretch."""
        shop = self._shop
        after = np.zeros(shop.jobs, np.int32)
        after[shop.job[stretch]] = stretch + 1  # the last one of each job wins
        goes_on = after < shop.first_operation[1:]
        self._next += np.bincount(shop.machine[self._option[stretch]], minlength=shop.machines)
        upcoming, busy = self._by_machine.take(self._next, mode="clip"), self._next < self._stop
        return Boundary(
            np.where(goes_on, self._tail.take(after, mode="clip"), shop.closing.job_time),
            np.where(busy, self._tail[upcoming], shop.closing.machine_time),
            np.where(busy, shop.family[upcoming], shop.closing.machine_family),
        )

    def _cut(self, stretch: Indices, closing: Boundary, opening: Boundary | None = None) -> Part:
        """Returns a stretch as a shop of its own."""
        ops = np.sort(stretch)
        part, options = self._shop.restrict(ops, opening or self._opening, closing)
        self._cuts.append((stretch, options))
        order, option = np.searchsorted(ops, stretch), np.searchsorted(options, self._option[ops])
        return part, Start(indices(order), indices(option))

    def _paste(self, stretch: Indices, options: Indices, schedule: Schedule) -> None:
        """Replaces a stretch by a schedule of its part."""
        ops = np.sort(stretch)
        stretch[:] = ops[schedule.order]
        self._option[ops], self._end[ops] = options[schedule.option], schedule.end

    def _pass(self, stretch: Indices) -> None:
        """Moves the opening boundary to the end of a stretch."""
        shop, opening = self._shop, self._opening
        machine = shop.machine[self._option[stretch]]
        opening.job_time[shop.job[stretch]] = self._end[stretch]  # the last one wins
        opening.machine_time[machine] = self._end[stretch]
        opening.machine_family[machine] = shop.family[stretch]
