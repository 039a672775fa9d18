"""Short trials that find out which search suits a shop, and then a long run of the winner.

Tabu search moves one critical operation at a time. That is slow where a gain needs a whole job or
batch to move, or many machines to trade work. Two other searches make such moves. They only
propose schedules, which the walker scores by the shop's own objective.
"""

from abc import ABC, abstractmethod
from functools import partial

import attrs
import numpy as np

from heurion import Search
from heurion.plugins.shop_search.starts._insertion import JobInsertion
from heurion.plugins.shop_search.starts._loads import LoadAnnealer
from heurion.plugins.shop_search.starts.initial import (
    dispatch_on,
    follow_busiest_machine,
    paced_order,
)
from heurion.plugins.shop_search.walker import Levels, Start, make_walker, slices, walk
from heurion.problems.shop.arrays import NONE
from heurion.problems.shop.model import Boundary, Schedule, Shop

FIRST_TRIAL, SECOND_TRIAL = 0.005, 0.025
"""The shares of the budget that each search gets in the two trials."""
MARGIN = 0.02
"""A search that is further behind the leader after the first trial gets no second one."""
LONGEST_CONSTRUCTION = 0.15
"""The share of the budget within which all jobs must have been inserted once."""
HOPELESS = 1.25
"""Insertion is given up when some of the jobs take so many times as long as the best schedule."""


class Contender(ABC):
    """One kind of search, with the best schedule that it has found."""

    def __init__(self, search: Search) -> None:
        self._search, self._shop = search, search.instance
        self._bound = 0 if self._shop.extras else search.bound or 0
        """A makespan that cannot be beaten."""
        self.found: list[tuple[Levels, Schedule]] = []
        """What each run on each thread has found."""

    @property
    def levels(self) -> Levels:
        """The value of its best schedule."""
        return min(levels for levels, _ in self.found)

    @property
    def best(self) -> Schedule:
        """Its best schedule."""
        return min(self.found, key=lambda pair: pair[0])[1]

    def run(self, share: float) -> None:
        """Searches on all threads for a share of the budget, and offers what it finds."""
        if not self._search.done:
            self._search.parallel(partial(self._run, share))

    @abstractmethod
    def _run(self, share: float, rng: np.random.Generator) -> None:
        """Does one thread's part of `run`."""

    def _try(self, start: Start, rng: np.random.Generator, share: float = 0) -> None:
        """Scores a start, after walking from it for a share of the budget."""
        walker = make_walker(self._shop, self._search.rules, rng)
        walker.start(*start)
        walk(self._search, walker, share=share)
        self.found.append((walker.best_levels, walker.best()))


class Tabu(Contender):
    """A single walk of tabu search."""

    def __init__(self, search: Search, start: Start) -> None:
        super().__init__(search)
        self._start = start

    def _run(self, share: float, rng: np.random.Generator) -> None:
        self._try(Start.of(self.best) if self.found else self._start, rng, share)


class Loads(Contender):
    """Annealing of the machines' loads, which suits parallel machines and long setups."""

    def _run(self, share: float, rng: np.random.Generator) -> None:
        search, shop = self._search, _all_on_machines(self._shop)
        annealer = LoadAnnealer(shop, search.solution, int(rng.integers(2**63)))
        for moves, progress in slices(search, share):
            search.spend(annealer.advance(moves, progress))
            if annealer.best_makespan <= self._bound:
                break
        sequences, option = annealer.best()
        self._try(follow_busiest_machine(shop, sequences, option), rng)
        if shop.flexible and not search.done:
            self._try(dispatch_on(self._shop, search.rules, option), rng)


class Insertion(Contender):
    """Iterated insertion of whole jobs, which suits shops whose routes share a direction."""

    def __init__(self, search: Search) -> None:
        super().__init__(search)
        self._idle: list[JobInsertion] = []

    def _run(self, share: float, rng: np.random.Generator) -> None:
        search, shop = self._search, self._shop
        try:
            insertion = self._idle.pop()
        except IndexError:
            insertion = JobInsertion(_all_on_machines(shop), int(rng.integers(2**63)))
        for moves, _ in slices(search, LONGEST_CONSTRUCTION):
            if insertion.complete or insertion.best_makespan > HOPELESS * search.solution.end.max():
                break
            search.spend(insertion.advance(moves, 0))
        if insertion.complete:
            for moves, progress in slices(search, share):
                search.spend(insertion.advance(moves, progress))
                if insertion.best_makespan <= self._bound:
                    break
            jobs, option = insertion.best()
            self._try(Start(shop.precedence.sort(np.argsort(jobs)[shop.job]), option), rng)
            self._idle.append(insertion)


def race(search: Search, final_share: float) -> float:
    """Runs the trials, and a search that beats tabu search in them for `final_share` of the budget.

    Returns how many moves of tabu search the whole budget is worth, as the first trial counted.
    """
    shop, first = search.instance, search.solution
    tabu = Tabu(search, Start.of(first))
    moves, began = search.iterations, search.progress
    tabu.run(FIRST_TRIAL)
    moves_per_budget = (search.iterations - moves) / max(search.progress - began, 1e-9)
    if not final_share:
        return moves_per_budget

    rivals = [Insertion(search), Tabu(search, Start(paced_order(shop), first.option))]
    if shop.flexible or shop.has_setups:
        rivals.insert(0, Loads(search))
    for rival in rivals:
        rival.run(FIRST_TRIAL)
    limit = search.levels[0] + MARGIN * abs(search.levels[0])
    rivals = [each for each in rivals if not isinstance(each, Tabu) and each.found]
    before = {each: each.levels for each in rivals}
    rivals = [each for each in rivals if each.levels[0] <= limit and each.levels != tabu.levels]
    if rivals:
        for each in *rivals, tabu:
            each.run(SECOND_TRIAL)
        winner = min(rivals, key=lambda each: each.levels)
        if winner.levels < min(tabu.levels, before[winner]):
            winner.run(final_share)
    return moves_per_budget


def _all_on_machines(shop: Shop) -> Shop:
    """Returns the shop with its outside work on one more machine, where it takes no time."""
    outside = shop.machine == NONE
    if not outside.any():
        return shop
    opening, closing = (
        Boundary(end.job_time, np.append(end.machine_time, 0), np.append(end.machine_family, 0))
        for end in (shop.opening, shop.closing)
    )
    return attrs.evolve(
        shop,
        machines=shop.machines + 1,
        machine=np.where(outside, shop.machines, shop.machine),
        duration=np.where(outside, 0, shop.duration),
        setup=np.pad(shop.setup, ((0, 1), (0, 0), (0, 0))),
        opening=opening,
        closing=closing,
    )
