"""What a local search must offer to the solvers, and the loop that drives it within the budget."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple, Protocol, Self

import numpy as np

from heurion import Rule, Search
from heurion.plugins.shop_search.general.walker import GeneralWalker
from heurion.plugins.shop_search.kernel._trajectory import Trajectory
from heurion.problems.shop.arrays import Indices
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.objectives import evaluate
from heurion.problems.shop.retiming import closing_seconds

Levels = tuple[float, ...]
"""The value of each level of the objective, the most important first. Lower is better."""

FOREVER = 2**62
CLOSING_SHARE = 0.08
"""The greatest share of a time limit that closing the gaps of one schedule may take."""


class Start(NamedTuple):
    """A schedule without its times."""

    order: Indices
    """A topological order, from which each machine and worker takes its sequence."""
    option: Indices
    worker: Indices | None = None
    """Where this is None or `NONE`, the walker chooses."""

    @classmethod
    def of(cls, schedule: Schedule) -> Self:
        """Returns the start that leads to this schedule."""
        return cls(schedule.order, schedule.option, schedule.worker)


class Walker(Protocol):
    """A local search that loads a schedule, walks from it, and keeps the best one that it meets."""

    progress: float
    """The share of the budget that is spent. The caller keeps it up to date."""

    @property
    def best_levels(self) -> Levels:
        """The value of the best schedule since `start`."""

    @property
    def stagnation(self) -> int:
        """The number of moves since that schedule was found."""

    @property
    def stuck(self) -> bool:
        """Whether the current schedule has no move."""

    def start(self, order: Indices, option: Indices, worker: Indices | None = None) -> None:
        """Begins a walk from the fields of a `Start`."""

    def advance(self, iterations: int, patience: int, target: int) -> int:
        """Makes up to `iterations` moves, and returns their number.

        It stops early when `stagnation` reaches `patience`, when the first level reaches `target`,
        when it is stuck, or when the work that it has counted is worth a few milliseconds.
        """

    def best(self) -> Schedule:
        """Returns the best schedule since `start`."""


def make_walker(shop: Shop, rules: Mapping[str, Rule], rng: np.random.Generator) -> Walker:
    """Returns the tabu search that suits the shop and its objective."""
    if shop.extras:
        return GeneralWalker(shop, rng)
    return Trajectory(shop, rules, int(rng.integers(2**63)), load_weight=1)


class Pace:
    """Counts the moves that the budget is worth, so that no machine's speed is built in.

    It counts between `resume` and `pause`. With a budget of iterations the result is that budget.
    """

    def __init__(self, search: Search) -> None:
        self._search = search
        self._moves, self._spent, self._running = 0, 0.0, False

    def resume(self) -> None:
        """Begins a stretch of the search that consists of tabu moves."""
        self._moves -= self._search.iterations
        self._spent -= self._search.progress
        self._running = True

    def pause(self) -> None:
        """Ends that stretch."""
        self._moves, self._spent = self._counted()
        self._running = False

    def moves(self, share: float = 1) -> float:
        """Returns how many moves all threads together make in a share of the budget."""
        moves, spent = self._counted()
        return share * moves / max(spent, 1e-9)

    def _counted(self) -> tuple[int, float]:
        if not self._running:
            return self._moves, self._spent
        return self._moves + self._search.iterations, self._spent + self._search.progress


def slices(search: Search, share: float) -> Iterator[tuple[int, float]]:
    """Divides a share of the budget into slices, between which the budget is read.

    Yields the most iterations that a slice may take, and how far the share is spent, from 0 to 1.
    """
    began = search.progress
    first = search.iterations if share < 1 else 0
    while not search.done and (spent := search.progress - began) < share:
        # Slices are short at first, when gains come fast, and at last, to end on time.
        length = 20 + min(search.iterations - first, search.allowance(FOREVER)) // 4
        yield search.allowance(length), spent / share


def walk(search: Search, walker: Walker, patience: int = FOREVER, share: float = 1) -> None:
    """Advances a walker on the search's own shop, and offers what it finds.

    The walk ends after `patience` moves without a gain, or after a share of the budget.
    """
    _offer_best(search, walker)
    # With several levels there is more to gain when the first has met its bound.
    target = int(search.bounds[0]) if len(search.bounds) == len(search.levels) == 1 else -FOREVER
    for moves, _ in slices(search, share):
        walker.progress = search.progress
        search.spend(walker.advance(moves, patience, target))
        _offer_best(search, walker)
        if walker.stuck or walker.stagnation >= patience:
            break


def closing_time(search: Search) -> float:
    """Returns the seconds that the budget allows for `close_gaps`."""
    limit = math.inf if search.time_limit is None else search.time_limit
    return min(closing_seconds(search.instance), CLOSING_SHARE * limit)


def offer(search: Search, schedule: Schedule) -> None:
    """Reports a schedule with its value, which after a freeze is that of the whole plan."""
    search.offer(evaluate(search.instance, schedule), schedule)


def _offer_best(search: Search, walker: Walker) -> None:
    if walker.best_levels[0] < math.inf and search.improves(walker.best_levels):
        offer(search, walker.best())
