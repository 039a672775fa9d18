"""The solver of the NS4S paper."""

from functools import partial
from typing import ClassVar

import attrs
import numpy as np

from heurion import Metaheuristic, Search, Slot
from heurion.plugins.shop_search.initial import random_start
from heurion.plugins.shop_search.slots import TENURE, WEIGHT_UPDATE
from heurion.plugins.shop_search.walker import make_walker, walk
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

    def solve(self, search: Search) -> None:
        """Walks until the budget is spent."""
        search.parallel(partial(self._walk, search))

    def _walk(self, search: Search, rng: np.random.Generator) -> None:
        walker = make_walker(search.instance, search.rules, rng)
        if search.start is None:
            walker.start(*random_start(search.instance, rng))
        else:
            walker.start(search.start.order, search.start.option)
        walk(search, walker)
        while not search.done:  # a dead end, which only tiny or degenerate shops have
            walker.start(*random_start(search.instance, rng))
            walk(search, walker)
