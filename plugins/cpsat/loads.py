"""Constraints on the machines' loads. They are implied, but CP-SAT would learn them too slowly."""

from itertools import permutations

import numpy as np
from ortools.sat.python.cp_model import LinearExpr

from heurion.plugins.cpsat.constraints import ShopModel
from heurion.plugins.cpsat.sequences import least_gaps
from heurion.plugins.cpsat.ways import Expression
from heurion.problems.shop.arrays import NONE

MAX_FAMILIES = 20
"""The most families on a machine for which a tour of families is added."""


def work_on(stated: ShopModel, machine: int) -> Expression:
    """Returns the time for which operations hold a machine."""
    return LinearExpr.sum(
        [
            way.length * chosen
            for op in stated.on_machine[machine]
            for way, chosen in stated.ways[op].items()
            if stated.shop.machine[way.option] == machine
        ]
    )


def setups_on(stated: ShopModel, machine: int) -> Expression:
    """Returns the setups between a machine's operations, or a bound on them if it has no tour."""
    shop, model = stated.shop, stated.model
    setup = shop.setup[machine]
    terms = [
        int(setup[shop.family[earlier], shop.family[later]]) * holds
        for on, earlier, later, holds in stated.successions
        if on == machine and earlier != NONE
    ]
    families = len(set(shop.family[list(stated.on_machine[machine])]))
    has_few = setup.any() and 1 < families <= MAX_FAMILIES
    least = _tour_of_families(stated, machine) if has_few else 0
    total = model.new_int_var(0, stated.horizon, "")
    model.add(total == (LinearExpr.sum(terms) if terms else least))
    model.add(total >= least)
    return total


def _tour_of_families(stated: ShopModel, machine: int) -> Expression:
    """Returns the length of a path through the families that the machine runs.

    A sequence has at least the setups of the path that visits its families as they first appear, by
    the cheapest detours. Unlike the tour of operations, it has no symmetry within a family.
    """
    shop, model, present = stated.shop, stated.model, stated.on_machine[machine]
    families = np.unique(shop.family[list(present)])
    distance = least_gaps(shop.setup[machine][np.ix_(families, families)], np.zeros_like(families))
    depot = len(families)
    tour = {pair: model.new_bool_var("") for pair in permutations(range(depot + 1), 2)}
    skipped = [model.new_bool_var("") for _ in range(depot + 1)]
    for node, family in enumerate(families):
        members = [chosen for op, chosen in present.items() if shop.family[op] == family]
        model.add_max_equality(~skipped[node], members)
        model.add_implication(skipped[depot], skipped[node])
    loops = [(node, node, each) for node, each in enumerate(skipped)]
    model.add_circuit([*loops, *((*pair, holds) for pair, holds in tour.items())])
    return LinearExpr.sum(
        [int(distance[pair]) * holds for pair, holds in tour.items() if depot not in pair]
    )
