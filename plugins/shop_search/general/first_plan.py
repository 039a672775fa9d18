"""A feasible schedule to start from, in a shop with extras."""

import math
from collections.abc import Iterable, Iterator
from itertools import product
from typing import TypeVar

from heurion import InputError, Rule, Search
from heurion.plugins.cpsat import Prover
from heurion.plugins.shop_search.general.priorities import Priorities
from heurion.plugins.shop_search.general.simple_plans import (
    classic_rules,
    further_rules,
    routings,
    sorted_plans,
)
from heurion.plugins.shop_search.walker import Levels, Start, make_walker, offer, walk
from heurion.problems.shop.checker import faults
from heurion.problems.shop.dispatching import dispatch
from heurion.problems.shop.dispatching.passes import is_feasible
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.objectives import evaluate

Item = TypeVar("Item")

FURTHER_SHARE = 0.15
"""The share of the budget within which it tries more than the dispatching rules."""
PATIENCE = 200
"""The moves without a gain after which a search for a feasible schedule starts anew."""
PROOF_AFTER = 20
"""The fruitless walks after which CP-SAT is asked whether there is one at all."""


def find_first_plan(search: Search, proofs: bool) -> tuple[Rule, Rule]:
    """Offers the best schedule of some simple methods, or searches for one that is feasible.

    Returns the dispatching rule and the machine rule that did best. Raises `InputError` if pins or
    calendars leave no schedule that it can find.
    """
    shop: Shop = search.instance
    own, routing, schedule = search.rules["dispatch"], search.rules["machine"], search.solution
    values: dict[tuple[Rule, Rule], Levels] = {(own, routing): (math.inf,)}
    classic = product(classic_rules(shop, own), [routing])
    further = product(further_rules(shop), routings(shop, routing))
    for pairs, share in (classic, 1), (further, FURTHER_SHARE):
        for pair in _while_in_time(search, pairs, share):
            schedule = dispatch(shop, *pair, lambda: search.progress)
            if is_feasible(shop, schedule):
                values[pair] = evaluate(shop, schedule)
                search.offer(values[pair], schedule)
    for schedule in _while_in_time(search, sorted_plans(shop), FURTHER_SHARE):
        if is_feasible(shop, schedule):
            offer(search, schedule)
    if search.solution is None:
        _repair(search, schedule, proofs)
    return min(values, key=values.__getitem__)


def _while_in_time(search: Search, items: Iterable[Item], share: float) -> Iterator[Item]:
    """Yields items until there is a schedule, and this share of the budget is spent."""
    left = iter(items)
    while search.solution is None or (not search.proved and search.progress < share):
        if (item := next(left, None)) is None:
            return
        yield item


def _repair(search: Search, schedule: Schedule, proofs: bool) -> None:
    shop: Shop = search.instance
    walker = make_walker(shop, search.rules, search.rng)
    priorities = Priorities(shop, schedule, search.rules, search.rng)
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
