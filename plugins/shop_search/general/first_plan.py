"""A feasible schedule to start from, in a shop with extras."""

import numpy as np

from heurion import InputError, Search
from heurion.plugins.cpsat import Prover
from heurion.plugins.shop_search.general.priorities import Priorities
from heurion.plugins.shop_search.general.simple_plans import classic_plans, further_plans
from heurion.plugins.shop_search.walker import Start, make_walker, offer, walk
from heurion.problems.shop.arrays import NEVER, NONE
from heurion.problems.shop.checker import faults
from heurion.problems.shop.model import Schedule, Shop

FURTHER_SHARE = 0.15
"""The share of the budget within which it tries more than the dispatching rules."""
PATIENCE = 200
"""The moves without a gain after which a search for a feasible schedule starts anew."""
PROOF_AFTER = 20
"""The fruitless walks after which CP-SAT is asked whether there is one at all."""


def find_first_plan(search: Search, proofs: bool) -> None:
    """Offers the best schedule of some simple methods, or searches for one that is feasible.

    Raises `InputError` if pins or calendars leave none that it can find.
    """
    shop: Shop = search.instance
    arguments = shop, search.rules, lambda: search.progress
    schedule = search.solution
    for plans, share in (classic_plans(*arguments), 1), (further_plans(*arguments), FURTHER_SHARE):
        while search.solution is None or _has_time(search, share):
            if (plan := next(plans, None)) is None:
                break
            schedule = plan
            if not _may_be_infeasible(shop, schedule) or not faults(shop, schedule):
                offer(search, schedule)
    if search.solution is None:
        _repair(search, schedule, proofs, search.rng)


def _has_time(search: Search, share: float) -> bool:
    return not search.proved and search.progress < share


def _may_be_infeasible(shop: Shop, schedule: Schedule) -> bool:
    return bool((shop.pin != NONE).any() or schedule.end.max() >= NEVER)


def _repair(search: Search, schedule: Schedule, proofs: bool, rng: np.random.Generator) -> None:
    shop: Shop = search.instance
    walker = make_walker(shop, search.rules, rng)
    priorities = Priorities(shop, schedule, search.rules, rng)
    walks = 0
    while search.solution is None and (not search.done or not walks):
        walker.start(*Start.of(schedule))
        walk(search, walker, PATIENCE)
        walks += 1
        if proofs and walks == PROOF_AFTER and search.solution is None:
            Prover(search).finish()
        schedule = priorities.draw()
    if search.solution is None:
        raise InputError(
            "no plan was found that keeps all pins and calendars. In the last one tried,"
            f" {faults(shop, walker.best())[0]}"
        )
