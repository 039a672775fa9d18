"""The default solver for shops."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

import attrs
import numpy as np

from heurion import Metaheuristic, Search, Slot, option
from heurion.plugins.shop_search.general.building import build_schedules
from heurion.plugins.shop_search.general.first_plan import find_first_plan
from heurion.plugins.shop_search.general.repair import SMALL_REPLAN, repair
from heurion.plugins.shop_search.general.simple_plans import with_builtins
from heurion.plugins.shop_search.general.slots import BOOKING_PRIORITY, ORDER_SHIFT
from heurion.plugins.shop_search.general.stages import polish, shift_orders
from heurion.plugins.shop_search.large import refine
from heurion.plugins.shop_search.population import Population, relink
from heurion.plugins.shop_search.race import race
from heurion.plugins.shop_search.slots import TENURE, WEIGHT_UPDATE
from heurion.plugins.shop_search.stall import Stall
from heurion.plugins.shop_search.starts.initial import InitialSchedules
from heurion.plugins.shop_search.walker import Pace, Start, closing_time, make_walker, offer, walk
from heurion.problems.shop.dispatching import DISPATCH, MACHINE, dispatch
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
LEAST_PATIENCE = 50
"""However small the budget, a walk goes on for so many moves without a gain."""
AMPLE_MOVES = 1500
"""With so many moves per operation, a population pays on a shop of any size."""
LEAST_MOVES = 30
"""With fewer moves per operation, a shop with extras gets no population."""
SUM_SIZE_FACTOR, SUM_DIVERSITY_FACTOR, SUM_WALKS_FACTOR = 1.5, 1.6, 8
"""Sums over jobs need more members that are further apart, and many more and shorter walks."""
MAKESPAN_RULES = ("evolved", "fdd-wkr", "fifo", "mopnr", "mwkr", "spt")
DISPATCHING_SHARE = 0.1
"""The share of the budget within which a large shop tries further dispatching rules."""


@attrs.frozen
class Memetic(Metaheuristic):
    """Tabu search in a population, with path relinking. It sizes itself to the shop and the budget.

    Short trials first show whether moves of whole jobs or batches suit the shop better. On a large
    shop, windows of time take the place of the population. An iteration is one move.
    """

    name: ClassVar[str] = "memetic"
    problems: ClassVar[tuple[str, ...]] = KINDS
    takes_advice: ClassVar[bool] = False
    slots: ClassVar[tuple[Slot, ...]] = (
        WEIGHT_UPDATE,
        TENURE,
        DISPATCH,
        MACHINE,
        BOOKING_PRIORITY,
        ORDER_SHIFT,
    )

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
    shift_share: float = option(
        0.4,
        "Where the objective sums over jobs, the share of children that are one parent with an"
        " order shifted in time.",
        low=0,
        high=1,
    )
    specialist_share: float = option(
        0.6,
        "The share of the budget for a search that moves whole jobs or batches, if one beats tabu"
        " search in short trials. With 0 there are no trials.",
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
        limit, closing = search.time_limit, closing_time(search)
        if limit is not None:
            search.time_limit = limit - closing
        self._improve(search)
        search.time_limit = limit
        schedule = close_gaps(shop, search.solution, closing)
        search.revise(evaluate(shop, schedule), schedule)

    def _improve(self, search: Search) -> None:
        shop: Shop = search.instance
        is_large = shop.operations > self.windows_above
        if shop.extras:
            best_rules = find_first_plan(search, self.proofs)
            if search.start is not None and shop.objective.uses("changes"):
                search.parallel(partial(repair, search))
                if shop.operations > SMALL_REPLAN:  # a population would stray far from the plan
                    search.parallel(partial(polish, search))
                    return
            build_schedules(search, best_rules)
        else:
            _dispatch_plain(search, tries_all_rules=is_large)
        stall, pace = Stall(search, self.proofs), Pace(search)
        # The specialists shorten the makespan, which in a large order book seldom saves an order.
        is_order_book = is_large and shop.objective.is_about_due_dates
        race(search, pace, 0 if is_order_book else self.specialist_share, stall.try_proof)
        moves = pace.moves(left := 1 - search.progress)
        if search.done:
            return
        if is_large and not shop.extras and moves < AMPLE_MOVES * shop.operations:
            refine(search)
        elif shop.extras and moves < LEAST_MOVES * shop.operations:
            search.parallel(partial(polish, search))
        else:
            size, walks = self._sizes(shop, moves)
            factor = 1 if shop.objective.is_longest_path else SUM_DIVERSITY_FACTOR
            population = Population(shop, size, factor * self.diversity)
            pace.resume()

            def patience() -> int:
                return self.patience or int(max(pace.moves(left) / walks, LEAST_PATIENCE))

            search.parallel(partial(self._breed, search, population, patience, stall))

    def _sizes(self, shop: Shop, moves: float) -> tuple[int, int]:
        """Returns the number of members for so many moves, and that budget in patiences."""
        budget = moves / USUAL_MOVES / max(shop.operations, SMALL_SHOP)
        size, walks = USUAL_SIZE * budget**SIZE_EXPONENT, PATIENCES_PER_MEMBER
        if not shop.objective.is_longest_path:
            size, walks = SUM_SIZE_FACTOR * size, SUM_WALKS_FACTOR * walks
        size = self.population or int(np.clip(size, 3, 100))
        return size, walks * size

    def _breed(
        self,
        search: Search,
        population: Population,
        patience: Callable[[], int],
        stall: Stall,
        rng: np.random.Generator,
    ) -> None:
        """Does one thread's share of the work on the common population."""
        shop: Shop = search.instance
        walker, initial = make_walker(shop, search.rules, rng), InitialSchedules(shop, search.rules)
        start = Start.of(search.solution)
        while not search.done:
            walker.start(*start)
            walk(search, walker, patience())
            population.admit(walker.best_levels, walker.best(), search.progress)
            stall.record(walker.best_levels)
            if not population.full:
                start = initial.draw(rng)
            elif not shop.objective.is_longest_path and rng.random() < self.shift_share:
                start = shift_orders(shop, population.parents(rng)[0], rng)
            else:
                start = relink(shop, *population.parents(rng), self.crossover_by_job, rng)


def _dispatch_plain(search: Search, tries_all_rules: bool) -> None:
    """Offers the pipeline's rule's schedule. On a large shop the first schedule counts for most,
    and no one rule is best on all shops, so the other rules for the makespan get a turn too."""
    own = search.rules["dispatch"]
    for rule in with_builtins(own, MAKESPAN_RULES if tries_all_rules else ()):
        if rule is own or (not search.done and search.progress < DISPATCHING_SHARE):
            routing = search.rules["machine"]
            offer(search, dispatch(search.instance, rule, routing, lambda: search.progress))
