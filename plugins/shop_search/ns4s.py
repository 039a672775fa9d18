"""The solver of the NS4S paper."""

from functools import partial
from typing import Any, ClassVar

import attrs
import numpy as np

from heurion import Metaheuristic, Problem, Search, Slot
from heurion.plugins.shop_search.kernel._trajectory import Trajectory
from heurion.plugins.shop_search.slots import TENURE, WEIGHT_UPDATE
from heurion.plugins.shop_search.starts.initial import random_start
from heurion.plugins.shop_search.walker import Start, walk
from heurion.problems.shop.objectives import MAKESPAN
from heurion.problems.shop.problem import KINDS


@attrs.frozen
class NS4S(Metaheuristic):
    """Algorithm 1 of the NS4S paper: one trajectory of weighted tabu search from a random start.

    An iteration is one move. Each thread walks a trajectory of its own.
    """

    name: ClassVar[str] = "ns4s"
    problems: ClassVar[tuple[str, ...]] = KINDS
    takes_advice: ClassVar[bool] = False
    slots: ClassVar[tuple[Slot, ...]] = (attrs.evolve(WEIGHT_UPDATE, default="evolved"), TENURE)

    def refusal(self, problem: Problem[Any, Any], instance: Any) -> str | None:
        """Refuses a shop that is not plain. The changes to an earlier plan are merely ignored."""
        if instance.objective.levels == (*MAKESPAN.levels, {"changes": 1}):
            instance = attrs.evolve(instance, objective=MAKESPAN)
        return f"it has {' and '.join(instance.extras)}" if instance.extras else None

    def solve(self, search: Search) -> None:
        """Walks until the budget is spent."""
        search.parallel(partial(self._walk, search))

    def _walk(self, search: Search, rng: np.random.Generator) -> None:
        walker = Trajectory(search.instance, search.rules, int(rng.integers(2**63)))
        if search.start is None:
            walker.start(*random_start(search.instance, rng))
        else:
            walker.start(*Start.of(search.start))
        walk(search, walker)
        while not search.done:  # a dead end, which only tiny or degenerate shops have
            walker.start(*random_start(search.instance, rng))
            walk(search, walker)
