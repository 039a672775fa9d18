"""The stage that builds whole schedules again and again, before tabu search moves operations.

Two hill climbers compete in it. Dispatching wins where machines must never wait, and booking by
priority where orders must catch their shifts and their operators.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar

import numpy as np

from heurion import Rule, Search
from heurion.plugins.shop_search.general.fitting import Fitting
from heurion.plugins.shop_search.general.priorities import Priorities
from heurion.plugins.shop_search.walker import Levels, slices

TRIAL_SHARE = 0.1
"""The share of the budget that each climber gets at first."""
SMALL_SHARE, LARGE_SHARE = 0.5, 0.85
"""The share of the budget at which the stage ends, in a small and in a large shop."""
FEW_STEPS = 0.1
"""A shop is large if the whole budget is worth fewer steps than this for each operation."""
BOOKING_COST = 4
"""A step of booking can take as long as so many of fitting, and cannot be cut short."""
PATIENCE = 100
"""A climber ends after so many steps without a gain, and as many again as led to the last gain."""
MOVES_PER_STEP = 10
"""How many iterations a step counts as."""
ROUND = 0.05
"""The share of the budget after which all threads go on from the best one's state."""

Climber = TypeVar("Climber", Fitting, Priorities)


def build_schedules(search: Search, best_rules: tuple[Rule, Rule]) -> None:
    """Tries fitting these rules of dispatching and searching over priorities. One goes on."""
    shop, rules = search.instance, search.rules
    fitting = _Climb(search, partial(Fitting, shop, search.solution, best_rules))
    fitting.run(until=search.progress + TRIAL_SHARE)
    if BOOKING_COST * fitting.spent > (1 - search.progress) * fitting.steps / search.threads:
        fitting.run(until=LARGE_SHARE)
        return
    booking = _Climb(search, partial(Priorities, shop, search.solution, rules))
    booking.run(until=search.progress + TRIAL_SHARE)
    if booking.steps >= FEW_STEPS * shop.operations * booking.spent:
        booking.run(until=SMALL_SHARE)  # given time it catches up, and tabu search gains more on it
    else:
        (fitting if fitting.levels < booking.levels else booking).run(until=LARGE_SHARE)


class _Climb(Generic[Climber]):
    """One kind of hill climber, on all threads."""

    def __init__(self, search: Search, make: Callable[[np.random.Generator], Climber]) -> None:
        self._search = search
        self._climbers: list[Climber] = (
            [] if search.done else list(map(make, search.rng.spawn(search.threads)))
        )
        self.levels: Levels = (math.inf,)
        self.steps = self._gained_at = 0
        self.spent = 0.0
        """The share of the budget that its steps have taken."""

    def run(self, until: float) -> None:
        """Climbs until this share of the budget is spent, and offers what it finds."""
        search = self._search
        while not self._is_over(until):
            began = search.progress
            search.parallel(partial(self._climb, list(self._climbers), until))
            self.spent += search.progress - began
            leader = min(self._climbers, key=lambda each: each.levels)
            self.levels = leader.levels
            for each in self._climbers:
                each.follow(leader)

    def _climb(self, idle: list[Climber], until: float, rng: np.random.Generator) -> None:
        search, climber = self._search, idle.pop()
        for _ in slices(search, ROUND):
            if self._is_over(until):
                return
            self.steps += 1
            search.spend(search.allowance(MOVES_PER_STEP))
            if climber.advance(self.steps):
                self._gained_at = self.steps
                search.offer(climber.levels, climber.best)

    def _is_over(self, until: float) -> bool:
        has_stalled = self.steps > 2 * self._gained_at + PATIENCE
        return has_stalled or self._search.done or self._search.progress >= until
