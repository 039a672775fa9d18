"""The default solver for shops."""

from functools import partial
from typing import ClassVar

import attrs
import numpy as np

from heurion import Metaheuristic, Rule, Search, Slot, option
from heurion.plugins.shop_search.initial import InitialSchedules, paced_order
from heurion.plugins.shop_search.large import refine
from heurion.plugins.shop_search.population import Population, relink
from heurion.plugins.shop_search.slots import TENURE, WEIGHT_UPDATE
from heurion.plugins.shop_search.walker import expected_iterations, make_walker, walk
from heurion.problems.shop.dispatching import DISPATCH, MACHINE, Dispatcher
from heurion.problems.shop.model import Shop
from heurion.problems.shop.problem import KINDS

# A larger budget goes partly to more members and partly to longer walks, so that the population
# always lives for some twenty generations.
USUAL_SIZE, USUAL_MOVES = 13, 5000
"""The members for a budget of so many moves per operation."""
SIZE_EXPONENT = 0.35
"""The population grows with this power of the budget."""
SMALL_SHOP = 200
"""A shop with fewer operations gets the population of one with so many."""
PATIENCES_PER_MEMBER = 45
"""The budget per member, in units of the patience. A walk takes about two of them."""
AMPLE_MOVES = 1500
"""With so many moves per operation, a population pays on a shop of any size."""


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

    population: int | None = option(
        None, "The number of members. By default it follows from the budget.", low=3, high=1000
    )
    patience: int | None = option(
        None, "Moves without a gain that end a walk. By default it follows from the budget.", low=1
    )
    diversity: float = option(
        0.25, "The least distance between members at first, as a share of the mean.", low=0, high=1
    )
    crossover_by_job: float = option(
        0.6, "The share of children that mix their parents by job, not by time.", low=0, high=1
    )
    windows_above: int = option(
        2500, "The operations above which a short budget goes to windows, not a population.", low=0
    )

    def solve(self, search: Search) -> None:
        """Dispatches a first schedule, and improves it until the budget is spent."""
        shop: Shop = search.instance
        _dispatch(search, search.rules["dispatch"])
        moves = expected_iterations(search, len(shop.machine))
        if not search.done and _jobs_cannot_wait(search):
            trial = min(moves / search.threads / 8, 300 * shop.operations)
            search.parallel(partial(_pace, search, int(trial)))
        if search.done:
            return
        if shop.operations > self.windows_above and moves < AMPLE_MOVES * shop.operations:
            # Here the first schedule counts for most, and no one rule is best on all shops.
            for rule in map(DISPATCH.builtin, DISPATCH.builtins):
                untried = rule.program != search.rules["dispatch"].program
                if untried and not search.done and search.progress < 0.1:
                    _dispatch(search, rule)
            search.parallel(partial(refine, search))
        else:
            budget = moves / USUAL_MOVES / max(shop.operations, SMALL_SHOP)
            size = self.population or int(np.clip(USUAL_SIZE * budget**SIZE_EXPONENT, 3, 100))
            patience = self.patience or int(max(moves / (PATIENCES_PER_MEMBER * size), 50))
            population = Population(shop, size, self.diversity)
            search.parallel(partial(self._breed, search, population, patience))

    def _breed(
        self, search: Search, population: Population, patience: int, rng: np.random.Generator
    ) -> None:
        """Does one thread's share of the work on the common population."""
        shop, best = search.instance, search.solution
        walker, initial = make_walker(shop, search.rules, rng), InitialSchedules(shop, search.rules)
        walker.start(best.order, best.option)
        while not search.done:
            walk(search, walker, patience)
            population.admit(walker.best_levels, walker.best(), search.progress)
            if population.full:
                walker.start(*relink(shop, *population.parents(rng), self.crossover_by_job, rng))
            else:
                walker.start(*initial.draw(rng))


def _dispatch(search: Search, rule: Rule) -> None:
    dispatcher = Dispatcher(search.instance, rule, search.rules["machine"])
    search.offer(dispatcher.run(lambda: search.progress), dispatcher.schedule())


def _jobs_cannot_wait(search: Search) -> bool:
    shop: Shop = search.instance
    return bool(np.median(np.bincount(shop.job, shop.shortest)) > 0.9 * (search.bound or np.inf))


def _pace(search: Search, moves: int, rng: np.random.Generator) -> None:
    walker = make_walker(search.instance, search.rules, rng)
    walker.start(paced_order(search.instance), search.solution.option)
    walk(search, walker, moves // 4, moves)
