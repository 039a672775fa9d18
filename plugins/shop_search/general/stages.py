"""What the default search's walks do differently on a shop with extras."""

import math

import numpy as np

from heurion import Search
from heurion.plugins.shop_search.walker import Start, make_walker, walk
from heurion.problems.shop import urgency
from heurion.problems.shop.model import Schedule, Shop

POLISH_PATIENCE = 200
"""The moves without a gain after which a walk returns to the best schedule."""
SHARING_INTERVAL = 0.02
"""The share of the budget after which it does so anyway, if other threads may have gained."""
SHIFT_REACH = 4
"""How many orders a shifted one passes, on average."""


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
    return Start(shop.precedence.repair(parent.sorted_by(time)), parent.option, parent.worker)
