"""The search on shops that are too large for a population within the budget."""

import math

import numpy as np

from heurion import Search
from heurion.plugins.shop_search.walker import expected_iterations, make_walker, slices, walk
from heurion.plugins.shop_search.windows import Sweep
from heurion.problems.shop.model import Indices, Schedule, Shop

ROUNDS = 8
"""A round takes at most this part of the budget. Few long walks beat many short ones."""


def refine(search: Search, rng: np.random.Generator) -> None:
    """Improves the best schedule, each round in the way that last gained fastest.

    Windows win on square shops. Where one machine is the bottleneck, operations must move further
    than a window reaches.
    """
    ways = (_sweep, _walk)
    rates = [math.inf, math.inf]
    while not search.done:
        way = int(np.argmax(rates)) if any(rates) else int(rng.integers(2))
        before, began = search.trace[-1][2], search.progress
        ways[way](search, rng)
        rates[way] = (before - search.trace[-1][2]) / max(search.progress - began, 1e-9)


def _share(search: Search, part: Shop) -> int:
    """The moves that one round can spend on this part of the shop."""
    moves = expected_iterations(search, len(part.machine)) / search.threads / ROUNDS
    return int(min(moves * part.operations / search.instance.operations, 1e7)) + 4


def _walk(search: Search, rng: np.random.Generator) -> None:
    best, moves = search.solution, _share(search, search.instance)
    walker = make_walker(search.instance, search.rules, rng)
    walker.start(best.order, best.option)
    walk(search, walker, moves // 4, moves)


def _sweep(search: Search, rng: np.random.Generator) -> None:
    def improve(window: Shop, order: Indices, option: Indices) -> Schedule | None:
        if search.done:
            return None
        walker, moves = make_walker(window, search.rules, rng), _share(search, window)
        walker.start(order, option)
        for _ in slices(search, walker, moves // 4, moves):
            pass
        return walker.best()

    shop: Shop = search.instance
    width = max(int(rng.uniform(20, 60) * shop.machines), 1000)
    sweep = Sweep(shop, search.solution, tail_weight=rng.random())
    search.offer(*sweep.run(width, int(rng.integers(width // 3, width)), improve))
