"""What a local search must offer to the solvers, and the loop that drives it within the budget."""

import math
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Protocol

import numpy as np

from heurion import Rule, Search
from heurion.plugins.shop_search.kernel._trajectory import Trajectory
from heurion.problems.shop.model import Indices, Schedule, Shop

Levels = tuple[int, ...]
"""The value of each level of the objective, the most important first. Lower is better."""

FOREVER = 2**62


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

    def start(self, order: Indices, option: Indices) -> None:
        """Begins a walk from the schedule with these options and this topological order."""

    def advance(self, iterations: int, patience: int, target: int) -> int:
        """Makes up to `iterations` moves, and returns their number.

        It stops early when `stagnation` reaches `patience`, when the first level reaches `target`,
        when it is stuck, or when the work that it has counted is worth a few milliseconds.
        """

    def best(self) -> Schedule:
        """Returns the best schedule since `start`."""


def make_walker(shop: Shop, rules: Mapping[str, Rule], rng: np.random.Generator) -> Walker:
    """Returns the tabu search that suits the shop and its objective."""
    return Trajectory(shop, rules, int(rng.integers(2**63)))


def slices(
    search: Search, walker: Walker, patience: int, iterations: int, target: int = -1
) -> Iterator[None]:
    """Advances until the patience, the iterations or the budget run out, pausing at each slice."""
    whole = expected_iterations(search, len(search.instance.machine)) / search.threads
    while not (search.done or walker.stuck or iterations <= 0 or walker.stagnation >= patience):
        # Slices are short at first, when gains come fast, and at last, to end on time.
        left = int(whole * (1 - search.progress))
        length = min(iterations, 20 + min(search.iterations, left) // 4)
        walker.progress = search.progress
        made = walker.advance(search.allowance(length), patience, target)
        search.spend(made)
        iterations -= made
        yield


def walk(
    search: Search, walker: Walker, patience: int = FOREVER, iterations: int = FOREVER
) -> None:
    """Advances a walker on the search's own shop, and offers what it finds."""
    for _ in chain([None], slices(search, walker, patience, iterations, int(search.bound or 0))):
        if search.improves(walker.best_levels[0]):
            search.offer(walker.best_levels[0], walker.best())


def expected_iterations(search: Search, options: int) -> float:
    """Returns roughly how many moves the budget allows on a shop with so many options.

    It only sizes a search, which then follows `search.progress`, so a slower machine does no harm.
    """
    seconds = math.inf if search.time_limit is None else search.time_limit * search.threads
    return min(seconds / (0.6e-6 + 2.2e-9 * options), search.iteration_limit or math.inf)
