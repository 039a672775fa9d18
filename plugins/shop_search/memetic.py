"""The default solver for shops."""

from functools import partial
from typing import ClassVar

import attrs
import numpy as np

from heurion import Metaheuristic, Rule, Search, Slot, option
from heurion.plugins.shop_search.large import refine
from heurion.plugins.shop_search.population import Population, relink
from heurion.plugins.shop_search.race import race
from heurion.plugins.shop_search.slots import TENURE, WEIGHT_UPDATE
from heurion.plugins.shop_search.stall import Stall
from heurion.plugins.shop_search.starts.initial import InitialSchedules
from heurion.plugins.shop_search.walker import Start, make_walker, offer, walk
from heurion.problems.shop.dispatching import DISPATCH, MACHINE, Dispatcher
from heurion.problems.shop.model import Shop
from heurion.problems.shop.objectives import evaluate
from heurion.problems.shop.problem import KINDS
from heurion.problems.shop.retiming import close_gaps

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
DISPATCHING_SHARE = 0.1
"""The share of the budget within which a large shop tries further dispatching rules."""
CLOSING_SECONDS = 1e-6
"""The time per option that is set aside for closing gaps at the end."""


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
    specialist_share: float = option(
        0.6,
        "The share of the budget for load annealing or job insertion, if one beats tabu search in"
        " short trials. With 0 there are no trials.",
        low=0,
        high=1,
    )
    proofs: bool = option(
        True, "Whether CP-SAT, if installed, gets turns at a small shop that has stopped improving."
    )
    windows_above: int = option(
        2500, "The operations above which a short budget goes to windows, not a population.", low=0
    )

    def solve(self, search: Search) -> None:
        """Dispatches a first schedule, improves it, and closes the gaps that are left in it."""
        shop: Shop = search.instance
        if search.done and search.solution is not None:
            return
        limit = search.time_limit
        if limit is not None:
            search.time_limit = limit - CLOSING_SECONDS * shop.options
        self._improve(search)
        search.time_limit = limit
        schedule = close_gaps(shop, search.solution)
        search.revise(evaluate(shop, schedule), schedule)

    def _improve(self, search: Search) -> None:
        shop: Shop = search.instance
        is_large = shop.operations > self.windows_above
        _dispatch(search, search.rules["dispatch"])
        if is_large:  # the first schedule counts for most, and no one rule is best on all shops
            for rule in map(DISPATCH.builtin, DISPATCH.builtins):
                untried = rule.program != search.rules["dispatch"].program
                if untried and not search.done and search.progress < DISPATCHING_SHARE:
                    _dispatch(search, rule)
        moves = race(search, self.specialist_share) * (1 - search.progress)
        if search.done:
            return
        if is_large and not shop.extras and moves < AMPLE_MOVES * shop.operations:
            refine(search)
        else:
            size, patience = self._sizes(shop, moves)
            population = Population(shop, size, self.diversity)
            search.parallel(
                partial(self._breed, search, population, patience, Stall(search, self.proofs))
            )

    def _sizes(self, shop: Shop, moves: float) -> tuple[int, int]:
        """Returns the number of members and the patience for a budget of so many moves."""
        budget = moves / USUAL_MOVES / max(shop.operations, SMALL_SHOP)
        size = self.population or int(np.clip(USUAL_SIZE * budget**SIZE_EXPONENT, 3, 100))
        return size, self.patience or int(max(moves / (PATIENCES_PER_MEMBER * size), 50))

    def _breed(
        self,
        search: Search,
        population: Population,
        patience: int,
        stall: Stall,
        rng: np.random.Generator,
    ) -> None:
        """Does one thread's share of the work on the common population."""
        shop: Shop = search.instance
        walker, initial = make_walker(shop, search.rules, rng), InitialSchedules(shop, search.rules)
        start = Start.of(search.solution)
        while not search.done:
            walker.start(*start)
            walk(search, walker, patience)
            population.admit(walker.best_levels, walker.best(), search.progress)
            stall.record(walker.best_levels)
            if population.full:
                start = relink(shop, *population.parents(rng), self.crossover_by_job, rng)
            else:
                start = initial.draw(rng)


def _dispatch(search: Search, rule: Rule) -> None:
    dispatcher = Dispatcher(search.instance, rule, search.rules["machine"])
    dispatcher.run(lambda: search.progress)
    offer(search, dispatcher.schedule())
