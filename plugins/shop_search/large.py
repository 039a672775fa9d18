"""The search on shops that are too large for a population within the budget."""

import itertools
import math
from collections.abc import Callable

import numpy as np

from heurion import Search
from heurion.plugins.shop_search.walker import (
    FOREVER,
    Start,
    closing_time,
    make_walker,
    offer,
    slices,
)
from heurion.plugins.shop_search.windows import Part, Sweep
from heurion.problems.shop.model import Schedule
from heurion.problems.shop.retiming import close_gaps

ROUND = 1 / 8
"""The share of the budget that a round takes at most. Few long walks beat many short ones."""
PATIENCE = 0.25
"""A walk ends when it has gained nothing for this part of its time."""
CHEAP_CLOSING = 0.005
"""Gaps are closed after each round as long as that takes less than this share of the budget."""
SMALLEST_PART, NARROWEST_WINDOW = 500, 1000
"""The fewest operations in a thread's part, and in a window."""
WINDOW_PER_MACHINE = 20, 60
"""The range from which a sweep draws the operations per machine in its windows."""

Way = Callable[[Search, Part, float, np.random.Generator], Schedule]
"""Improves a part of the schedule within a share of the budget."""


def refine(search: Search) -> None:
    """Improves the best schedule, each round in the way that last gained fastest.

    A round cuts the schedule into one part per thread, and either sweeps each part with windows or
    walks on it whole. Windows win on square shops. Where one machine is the bottleneck, operations
    must move further than a window reaches.
    """
    ways, rates, current = (_sweep, _walk), [math.inf, math.inf], search.solution
    closing_share = 0.0
    while not search.done:
        way = int(np.argmax(rates)) if max(rates) > 0 else int(search.rng.integers(2))
        before, began = search.levels[0], search.progress
        schedule = _round(search, Start.of(current), ways[way])
        if closing_share < CHEAP_CLOSING and (closing_began := search.progress) < 1 - ROUND:
            schedule = close_gaps(search.instance, schedule, closing_time(search))
            closing_share = search.progress - closing_began
            offer(search, schedule)
        current = schedule if schedule.end.max() <= search.levels[0] else search.solution
        rates[way] = (before - search.levels[0]) / max(search.progress - began, 1e-9)


def _round(search: Search, start: Start, way: Way) -> Schedule:
    """Improves one part of the schedule on each thread, and returns the whole."""
    shop, share = search.instance, min(ROUND, 1 - search.progress)
    count = min(search.threads, shop.operations // SMALLEST_PART)
    sweep = Sweep(shop, start, search.rng.random()) if count > 1 else None
    parts = sweep.split(count, search.rng) if sweep else [(shop, start)]
    turns, improved = itertools.count(), {}

    def improve_one(rng: np.random.Generator) -> None:
        if (index := next(turns)) < len(parts):
            improved[index] = way(search, parts[index], share, rng)

    try:
        search.parallel(improve_one)
    finally:  # after Ctrl-C the threads still finish, and their gains are kept
        if len(improved) == len(parts):
            whole = sweep.join([improved[i] for i in range(count)]) if sweep else improved[0]
            offer(search, whole)
    return whole


def _walk(search: Search, part: Part, share: float, rng: np.random.Generator) -> Schedule:
    shop, start = part
    walker = make_walker(shop, search.rules, rng)
    walker.start(*start)
    target = int(search.bound or 0) if shop is search.instance else 0
    levels, gained_at = walker.best_levels, 0.0
    for moves, spent in slices(search, share):
        if walker.best_levels < levels:
            levels, gained_at = walker.best_levels, spent
        if walker.stuck or levels[0] <= target or spent > gained_at + PATIENCE:
            break
        walker.progress = search.progress
        search.spend(walker.advance(moves, FOREVER, target))
    return walker.best()


def _sweep(search: Search, part: Part, share: float, rng: np.random.Generator) -> Schedule:
    shop, start = part

    def improve(window: Part) -> Schedule | None:
        if search.done:
            return None
        return _walk(search, window, share * window[0].operations / shop.operations, rng)

    width = max(int(rng.uniform(*WINDOW_PER_MACHINE) * shop.machines), NARROWEST_WINDOW)
    sweep = Sweep(shop, start, tail_weight=rng.random())
    return sweep.run(width, int(rng.integers(width // 3, width)), improve)
