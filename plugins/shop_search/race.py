"""Short trials that find out which search suits a shop, and then a long run of the winner.

Tabu search moves one critical operation at a time. That is slow where a gain needs a whole job or
batch to move, or many machines to trade work. Three other searches make such moves. They
only propose schedules, which the walker scores by the shop's own objective.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import attrs
import numpy as np

from heurion import Search
from heurion.plugins.shop_search.starts._insertion import JobInsertion
from heurion.plugins.shop_search.starts._loads import LoadAnnealer
from heurion.plugins.shop_search.starts.batches import BatchClimber
from heurion.plugins.shop_search.starts.initial import (
    dispatch_on,
    follow_busiest_machine,
    paced_order,
)
from heurion.plugins.shop_search.walker import (
    Levels,
    Pace,
    Start,
    closing_time,
    make_walker,
    slices,
    walk,
)
from heurion.problems.shop.arrays import NONE
from heurion.problems.shop.model import Boundary, Schedule, Shop
from heurion.problems.shop.retiming import close_gaps

FIRST_TRIAL, SECOND_TRIAL = 0.005, 0.025
"""The shares of the budget that each search gets in the two trials."""
AMPLE_TRIAL = 20_000
"""Where the budget is worth more moves per operation than this, the trials get smaller shares."""
MARGIN = 0.15
"""A search that is further behind the leader after the first trial gets no second one."""
LONGEST_ANNEALING_TRIAL = 0.06
"""Annealing may take this share of the budget in order to make one iteration per option."""
MOVES_PER_DISPATCH = 200
"""The iterations that a pass of dispatching counts as."""
LONGEST_CONSTRUCTION = 0.15
"""The share of the budget within which all jobs must have been inserted once."""
HOPELESS = 1.25
"""Insertion is given up when some of the jobs take so many times as long as the best schedule."""

State = TypeVar("State")


class Contender(ABC):
    """One kind of search, with the best schedule that it has found."""

    def __init__(self, search: Search) -> None:
        self._search, self._shop = search, search.instance
        self._bound = 0 if self._shop.extras else search.bound or 0
        """A makespan that cannot be beaten."""
        self.found: list[tuple[Levels, Schedule]] = []
        """What each run on each thread has found."""
        self._idle: list[Any] = []
        """The searches of earlier runs, which later ones continue."""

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

    def _resume(self, begin: Callable[[], State]) -> State:
        """Returns an idle search, or else a new one."""
        try:
            return cast(State, self._idle.pop())
        except IndexError:
            return begin()

    def _walk(self, start: Start, rng: np.random.Generator, share: float) -> None:
        """Walks from a start for a share of the budget, and keeps the best schedule."""
        walker = make_walker(self._shop, self._search.rules, rng)
        walker.start(*start)
        walk(self._search, walker, share=share)
        self.found.append((walker.best_levels, walker.best()))

    def _try(self, start: Start, rng: np.random.Generator) -> None:
        """Scores a start, with its gaps closed."""
        self._walk(start, rng, 0)
        if not self._search.done and self.found[-1][0][0] < math.inf:
            closed = close_gaps(self._shop, self.found[-1][1], closing_time(self._search))
            self._walk(Start.of(closed), rng, 0)


class Tabu(Contender):
    """A single walk of tabu search."""

    def __init__(self, search: Search, start: Start) -> None:
        super().__init__(search)
        self._start = start

    def _run(self, share: float, rng: np.random.Generator) -> None:
        self._walk(self._start, rng, share)


class Loads(Contender):
    """Annealing of the machines' loads, which suits parallel machines and long setups."""

    def __init__(self, search: Search) -> None:
        super().__init__(search)
        self.option = search.solution.option
        """The options that the last run chose."""

    def _run(self, share: float, rng: np.random.Generator) -> None:
        search, shop = self._search, _all_on_machines(self._shop)
        annealer = LoadAnnealer(shop, search.solution, int(rng.integers(2**63)))
        longest, made = max(share, LONGEST_ANNEALING_TRIAL), 0
        for moves, spent in slices(search, longest):
            cooled = max(spent, min(spent * longest / share, made / shop.options))
            if cooled >= 1 or annealer.best_makespan <= self._bound:
                break
            search.spend(count := annealer.advance(moves, cooled))
            made += count
        sequences, self.option = annealer.best()
        self._try(follow_busiest_machine(shop, sequences, self.option), rng)
        if shop.flexible and not search.done and self.best.end.max() > annealer.best_makespan:
            self._try(dispatch_on(self._shop, search.rules, self.option), rng)


class Batches(Contender):
    """Dispatching by family, which suits long setups in jobs of several operations."""

    def __init__(self, search: Search, loads: Loads) -> None:
        super().__init__(search)
        self._loads = loads

    def _run(self, share: float, rng: np.random.Generator) -> None:
        search = self._search
        climber = self._resume(
            lambda: BatchClimber(self._shop, search.rules["machine"], self._loads.option, rng)
        )
        for _ in slices(search, share):
            climber.step()
            search.spend(search.allowance(MOVES_PER_DISPATCH))
        if climber.best:
            self._try(climber.best, rng)
        self._idle.append(climber)


class Insertion(Contender):
    """Iterated insertion of whole jobs, which suits shops whose routes share a direction."""

    def _run(self, share: float, rng: np.random.Generator) -> None:
        search, shop = self._search, self._shop
        seed = int(rng.integers(2**63))
        insertion = self._resume(lambda: JobInsertion(_all_on_machines(shop), seed))
        hopeless = HOPELESS * search.solution.end.max()
        for moves, spent in slices(search, LONGEST_CONSTRUCTION):
            too_slow = spent > 0.1 + insertion.built**2  # an insertion costs as much as is built
            if insertion.built == 1 or too_slow or insertion.best_makespan > hopeless:
                break
            search.spend(insertion.advance(moves, 0))
        if insertion.built == 1:
            for moves, progress in slices(search, share):
                search.spend(insertion.advance(moves, progress))
                if insertion.best_makespan <= self._bound:
                    break
            jobs, option = insertion.best()
            self._try(Start(shop.precedence.sort(np.argsort(jobs)[shop.job]), option), rng)
            self._idle.append(insertion)


def race(search: Search, pace: Pace, final_share: float, before_final: Callable[[], None]) -> None:
    """Runs the trials, and gives `final_share` of the budget to a search that outpaces tabu.

    The first trial, of tabu search, is counted in `pace`.
    """
    shop, first = search.instance, search.solution
    tabu = Tabu(search, Start.of(first))
    pace.resume()
    tabu.run(FIRST_TRIAL)
    pace.pause()
    if search.done or not final_share:
        return

    scale = min(AMPLE_TRIAL * shop.operations * search.threads / max(pace.moves(), 1), 1)
    rivals = _rivals(search)
    for each in *rivals, Tabu(search, Start(paced_order(shop), first.option)):
        each.run(scale * FIRST_TRIAL)
    before = {each: each.levels for each in rivals if each.found and each.levels != tabu.levels}
    rivals = [each for each in before if _within(MARGIN, each.levels, search.levels)]
    for each in rivals:
        each.run(scale * SECOND_TRIAL)
    leader = min([tabu, *rivals], key=lambda each: each.levels)
    if leader is not tabu and not search.done:
        tabu = Tabu(search, Start.of(leader.best))
        tabu.run(scale * SECOND_TRIAL)
        if _gain(before[leader], leader.levels) >= _gain(leader.levels, search.levels):
            before_final()
            leader.run(scale * final_share)


def _rivals(search: Search) -> list[Contender]:
    shop, rivals = search.instance, list[Contender]()
    if shop.flexible or shop.has_setups:
        rivals.append(loads := Loads(search))
        if shop.has_setups and shop.operations > shop.jobs:
            rivals.append(Batches(search, loads))
    return [*rivals, Insertion(search)]


def _gain(before: Levels, after: Levels) -> Levels:
    return tuple(old - new for old, new in zip(before, after, strict=True))


def _within(margin: float, levels: Levels, leader: Levels) -> bool:
    """Returns whether the first level that differs is at most a margin above the leader's."""
    for own, lead in zip(levels, leader, strict=True):
        if own != lead:
            return own <= lead + margin * abs(lead)
    return True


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
