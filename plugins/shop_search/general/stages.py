"""What the default search does differently on a shop with extras."""

import math
from functools import partial

import numpy as np

from heurion import Search
from heurion.plugins.shop_search.general.priorities import Priorities
from heurion.plugins.shop_search.walker import Start, make_walker, slices, walk
from heurion.problems.shop import urgency
from heurion.problems.shop.model import Schedule, Shop

PRIORITY_SHARE = 0.5
"""The greatest share of the budget for the search over priorities."""
PRIORITY_PATIENCE = 100
"""It ends after so many steps without a gain, and as many again as it took to the last gain."""
MOVES_PER_STEP = 10
"""How many iterations one of its steps counts as. It takes about as long as so many moves."""
ROUNDS = 10
"""How often threads compare their priorities, and all go on from the best."""
POLISH_PATIENCE = 200
"""The moves without a gain after which a walk returns to the best schedule."""
SHARING_INTERVAL = 0.02
"""The share of the budget after which it does so anyway, if other threads may have gained."""
SHIFT_REACH = 4
"""How many orders a shifted one passes, on average."""


def search_priorities(search: Search) -> None:
    """Searches over the jobs' priorities for as long as that gains, and offers what it finds."""
    shop: Shop = search.instance
    rngs = search.rng.spawn(search.threads)
    idle = [Priorities(shop, search.solution, search.rules, rng) for rng in rngs]
    everyone, steps, gained_at = list(idle), 0, 0

    def run(round_: int, rng: np.random.Generator) -> None:
        nonlocal steps, gained_at
        priorities = idle.pop()
        for _, spent in slices(search, PRIORITY_SHARE / ROUNDS):
            if steps > 2 * gained_at + PRIORITY_PATIENCE:
                break
            steps += 1
            search.spend(search.allowance(MOVES_PER_STEP))
            if priorities.advance((round_ + spent) / ROUNDS):
                gained_at = steps
                search.offer(priorities.levels, priorities.best)

    for round_ in range(ROUNDS):
        if search.done or steps > 2 * gained_at + PRIORITY_PATIENCE:
            return
        search.parallel(partial(run, round_))
        idle += everyone
        leader = min(everyone, key=lambda each: each.levels)
        for each in everyone:
            each.follow(leader)


def polish(search: Search, rng: np.random.Generator) -> None:
    """Walks from the best schedule again and again, where the budget allows no population."""
    walker = make_walker(search.instance, search.rules, rng)
    while not search.done:
        walker.start(*Start.of(search.solution))
        walk(search, walker, POLISH_PATIENCE, SHARING_INTERVAL if search.threads > 1 else 1)


def shift_orders(shop: Shop, parent: Schedule, rng: np.random.Generator) -> Start:
    """Returns a start in which one order takes another's place in time, or the two trade places."""
    order_of = urgency.orders(shop)
    time = (parent.start + parent.end) / 2
    counts = np.bincount(order_of, minlength=shop.jobs)
    middle = np.bincount(order_of, time, shop.jobs) / np.maximum(counts, 1)
    by_time = np.argsort(np.where(counts, middle, math.inf))[: np.count_nonzero(counts)]
    place = rng.integers(len(by_time))
    reach = rng.geometric(1 / SHIFT_REACH) * rng.choice([-1, 1])
    one, other = by_time[place], by_time[np.clip(place + reach, 0, len(by_time) - 1)]
    distance = middle[other] - middle[one]
    time[order_of == one] += distance
    if rng.random() < 0.5:
        time[order_of == other] -= distance
    order = parent.order[np.argsort(time[parent.order], kind="stable")]
    return Start(shop.precedence.repair(order), parent.option, parent.worker)
