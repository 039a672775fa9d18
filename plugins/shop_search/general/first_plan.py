"""A feasible schedule to start from, in a shop with extras."""

import numpy as np

from heurion import InputError, Search
from heurion.plugins.cpsat import Prover
from heurion.plugins.shop_search.general.priorities import Priorities
from heurion.plugins.shop_search.walker import Start, make_walker, offer, walk
from heurion.problems.shop.arrays import NEVER, NONE
from heurion.problems.shop.checker import faults
from heurion.problems.shop.dispatching import DISPATCH, dispatch
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.objectives import DUE_DATE_MEASURES

PATIENCE = 200
"""The moves without a gain after which a search for a feasible schedule starts anew."""
PROOF_AFTER = 20
"""The fruitless walks after which CP-SAT is asked whether there is one at all."""


def find_first_plan(search: Search, proofs: bool) -> None:
    """Offers the best schedule of the dispatching rules, or searches for one that is feasible.

    Raises `InputError` if pins or calendars leave none that it can find.
    """
    shop: Shop = search.instance
    classic = ["slack", "evolved"]
    if any(map(shop.objective.uses, (*DUE_DATE_MEASURES, "flow_time"))):
        classic = ["atc", "slack", "edd"]
    own = search.rules["dispatch"]
    others = [rule for rule in map(DISPATCH.builtin, classic) if rule.program != own.program]
    for rule in own, *others:
        schedule = dispatch(shop, rule, search.rules["machine"], lambda: search.progress)
        if not _may_be_infeasible(shop, schedule) or not faults(shop, schedule):
            offer(search, schedule)
        if search.done and search.solution is not None and search.time_limit is not None:
            break
    if search.solution is None:
        _repair(search, schedule, proofs, search.rng)


def _may_be_infeasible(shop: Shop, schedule: Schedule) -> bool:
    return bool((shop.pin != NONE).any() or schedule.end.max() >= NEVER)


def _repair(search: Search, schedule: Schedule, proofs: bool, rng: np.random.Generator) -> None:
    shop: Shop = search.instance
    walker, priorities = make_walker(shop, search.rules, rng), Priorities(shop, schedule, rng)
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
