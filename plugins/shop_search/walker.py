"""Drives a trajectory in slices, between which the budget is read and improvements are offered."""

import math
from collections.abc import Iterator, Mapping
from itertools import chain

import numpy as np

from heurion import Rule, Search
from heurion.plugins.shop_search._trajectory import Trajectory
from heurion.problems.shop.model import Shop

WORK_A_SLICE = 4_000_000
"""Iterations times options: about 10 ms."""
FOREVER = 2**62


def trajectory(shop: Shop, rules: Mapping[str, Rule], rng: np.random.Generator) -> Trajectory:
    return Trajectory(shop, rules, int(rng.integers(2**63)))


def slices(
    search: Search, path: Trajectory, patience: int, iterations: int, target: int = -1
) -> Iterator[None]:
    """Advances until the patience, the iterations or the budget run out, pausing at each slice."""
    longest = max(20, WORK_A_SLICE // path.options)
    whole = expected_iterations(search, path.options) / search.threads
    while not (search.done or path.stuck or iterations <= 0 or path.stagnation >= patience):
        # Slices are short at first, when gains come fast, and at last, to end on time.
        left = int(whole * (1 - search.progress))
        length = min(longest, iterations, 20 + min(search.iterations, left) // 4)
        path.progress = search.progress
        made = path.advance(search.allowance(length), patience, target)
        search.spend(made)
        iterations -= made
        yield


def walk(
    search: Search, path: Trajectory, patience: int = FOREVER, iterations: int = FOREVER
) -> None:
    """Advances a trajectory on the search's own shop, and offers what it finds."""
    for _ in chain([None], slices(search, path, patience, iterations, int(search.bound or 0))):
        if search.improves(path.best_makespan):
            search.offer(path.best_makespan, path.best())


def expected_iterations(search: Search, options: int) -> float:
    """Roughly how many moves the budget allows on a shop with so many options.

    It only sizes a search, which then follows `search.progress`, so a slower machine does no harm.
    """
    seconds = math.inf if search.time_limit is None else search.time_limit * search.threads
    return min(seconds / (0.6e-6 + 2.2e-9 * options), search.iteration_limit or math.inf)
