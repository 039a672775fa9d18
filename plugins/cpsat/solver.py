"""CP-SAT as a solver in its own right."""

import math
from typing import Any, ClassVar

import attrs
import numpy as np

from heurion import InputError, Metaheuristic, Problem, Search
from heurion.errors import require
from heurion.plugins.cpsat import limits
from heurion.plugins.cpsat.ways import TooLarge
from heurion.problems.shop.checker import faults
from heurion.problems.shop.model import Shop
from heurion.problems.shop.objectives import evaluate
from heurion.problems.shop.problem import KINDS
from heurion.problems.shop.retiming import lay_out

WORK_PER_ITERATION = 0.001


@attrs.frozen
class CpSat(Metaheuristic):
    """OR-Tools' CP-SAT on an exact model of the shop. It needs the extra `ortools`.

    It starts from a greedy schedule, and minimises one level after another. An iteration is a
    thousandth of a unit of its deterministic time.
    """

    name: ClassVar[str] = "cpsat"
    problems: ClassVar[tuple[str, ...]] = KINDS
    takes_advice: ClassVar[bool] = False

    def refusal(self, problem: Problem[Any, Any], instance: Any) -> str | None:
        """Refuses a model that is too large, and weights that are no simple fractions."""
        return limits.refusal(instance)

    def solve(self, search: Search) -> None:
        """Lets CP-SAT search on all threads until it has a proof or the budget is spent."""
        with search.clock.paused():
            require("ortools.sat.python.cp_model", "ortools")
            from heurion.plugins.cpsat.exact import ExactSearch

        shop: Shop = search.instance
        greedy = lay_out(shop, np.lexsort((shop.head, shop.due[shop.job])), fill_gaps=True)
        if not faults(shop, greedy):
            search.offer(evaluate(shop, greedy), greedy)
        exact = ExactSearch(search)
        try:
            exact.run(
                (search.iteration_limit or math.inf) * WORK_PER_ITERATION,
                math.inf,
                only_better=False,
                num_workers=search.threads,
                random_seed=int(search.rng.integers(2**31)),
            )
        except TooLarge as error:
            raise InputError(f"the solver {self.name!r} cannot solve this: {error}") from None
        search.spend(search.allowance(math.ceil(exact.work / WORK_PER_ITERATION)))
