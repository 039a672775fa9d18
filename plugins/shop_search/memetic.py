"""The default solver for shops."""

from functools import partial
from typing import ClassVar

import attrs
import numpy as np

from heurion import Metaheuristic, Rule, Search, Slot
from heurion.plugins.shop_search.large import refine
from heurion.plugins.shop_search.population import Population, relink
from heurion.plugins.shop_search.slots import TENURE, WEIGHT_UPDATE
from heurion.plugins.shop_search.starts import Founders, paced_order
from heurion.plugins.shop_search.walker import expected_iterations, trajectory, walk
from heurion.problems.shop.dispatching import DISPATCH, MACHINE, Dispatcher
from heurion.problems.shop.model import Shop
from heurion.problems.shop.problem import KINDS


@attrs.frozen
class Memetic(Metaheuristic):
    """Tabu search in a population, with path relinking. It sizes itself to the shop and the budget.

    On a large shop it improves the best dispatched schedule instead, window by window. An
    iteration is one move.
    """

    name: ClassVar[str] = "memetic"
    problems: ClassVar[tuple[str, ...]] = KINDS
    takes_advice: ClassVar[bool] = False
    slots: ClassVar[tuple[Slot, ...]] = (WEIGHT_UPDATE, TENURE, DISPATCH, MACHINE)

    def solve(self, search: Search) -> None:
        shop: Shop = search.instance
        _dispatch(search, search.rules["dispatch"])
        moves = expected_iterations(search, len(shop.machine))
        if not search.done and _jobs_cannot_wait(search):
            trial = min(moves / search.threads / 8, 300 * shop.operations)
            search.parallel(partial(_pace, search, int(trial)))
        if search.done:
            return
        if shop.operations > 2500 and moves < 1500 * shop.operations:
            # Here the first schedule counts for most, and no one rule is best on all shops.
            for rule in map(DISPATCH.builtin, DISPATCH.builtins):
                untried = rule.program != search.rules["dispatch"].program
                if untried and not search.done and search.progress < 0.1:
                    _dispatch(search, rule)
            search.parallel(partial(refine, search))
        else:
            # A larger budget goes partly to more members and partly to longer walks, so that the
            # population always lives for some twenty generations.
            size = int(np.clip(13 * (moves / 5000 / max(shop.operations, 200)) ** 0.35, 3, 100))
            patience = int(max(moves / (45 * size), 50))
            search.parallel(partial(_breed, search, Population(shop, size), patience))


def _dispatch(search: Search, rule: Rule) -> None:
    dispatcher = Dispatcher(search.instance, rule, search.rules["machine"])
    search.offer(dispatcher.run(lambda: search.progress), dispatcher.schedule())


def _jobs_cannot_wait(search: Search) -> bool:
    shop: Shop = search.instance
    return bool(np.median(np.bincount(shop.job, shop.shortest)) > 0.9 * (search.bound or np.inf))


def _pace(search: Search, moves: int, rng: np.random.Generator) -> None:
    path = trajectory(search.instance, search.rules, rng)
    path.start(paced_order(search.instance), search.solution.option)
    walk(search, path, moves // 4, moves)


def _breed(search: Search, population: Population, patience: int, rng: np.random.Generator) -> None:
    """One thread's share of the work on the common population."""
    shop, best = search.instance, search.solution
    path, founders = trajectory(shop, search.rules, rng), Founders(shop, search.rules)
    path.start(best.order, best.option)
    while not search.done:
        walk(search, path, patience)
        population.admit(path.best_makespan, path.best(), search.progress)
        if population.full:
            path.start(*relink(shop, *population.parents(rng), rng))
        else:
            path.start(*founders.draw(rng))
