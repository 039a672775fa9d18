"""The tabu search for shops with extras, behind the interface that the solvers drive."""

import math

import attrs
import numpy as np

from heurion.plugins.shop_search.general._walk import Walk
from heurion.plugins.shop_search.general.targets import aims, deadlines
from heurion.problems.shop import urgency
from heurion.problems.shop._costs import Costs
from heurion.problems.shop.arrays import NONE, Indices
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.objectives import blend, evaluate
from heurion.problems.shop.retiming import lay_out


@attrs.frozen
class WalkParameters:
    """How the tabu search on a shop with extras chooses its moves."""

    tenure: float = 7
    """For how many iterations, on average, a move may not be undone."""
    work_weight: float = 0.5
    """The ticks on a critical path that are worth one tick less of work in the whole shop."""
    inner_share: float = 0.6
    """The share of a block's inner operations that are tried at its ends, for sums over jobs."""
    guidance: float = 0.15
    """How much it counts, beside a job's own lateness, that its operations are behind time."""
    leap_share: float = 0.1
    """The share of iterations in which a move that leaves the objective as it is, is tabu."""
    later_levels: float = 0.02
    """The share of iterations that work on a later level while an earlier one may still gain."""
    polish: float = 0.07
    """The last share of the budget, in which most iterations do so."""


class GeneralWalker:
    """A `Walker` for any shop. While a pin or a calendar is missed, all its levels are infinite."""

    def __init__(self, shop: Shop, rng: np.random.Generator) -> None:
        self._shop, self._parameters, self._seed = shop, WalkParameters(), int(rng.integers(2**62))
        self._walk: Walk
        self._best: Schedule | None = None
        self._levels: tuple[float, ...] | None = None
        self.progress = 0.0

    def start(self, order: Indices, option: Indices, worker: Indices | None = None) -> None:
        """Begins a walk. Workers that are left open, or do not fit the options, are chosen."""
        shop = self._shop
        if worker is None:
            worker = np.full(shop.operations, NONE, np.int32)
        if shop.workers and not (fits := shop.can_staff(option, worker)).all():
            worker = lay_out(shop, order, option, np.where(fits, worker, NONE)).worker
        if not hasattr(self, "_walk"):
            typical = lay_out(shop, order, option, worker)
            costs, aim = Costs(shop, blend(shop, typical)), aims(shop, deadlines(shop, typical))
            self._walk = Walk(shop, costs, aim, urgency.weights(shop), self._parameters, self._seed)
        self._walk.start(order, option, worker)
        self._best = self._levels = None

    def advance(self, iterations: int, patience: int, target: int) -> int:
        """Makes up to so many moves. The caller sees after each slice if the target is met."""
        parameters, cost = self._parameters, self._walk.best_cost
        is_late = self.progress > 1 - parameters.polish
        self._walk.onward = 0.8 if is_late else parameters.later_levels
        made = self._walk.advance(iterations, patience)
        if self._walk.best_cost < cost:
            self._best = self._levels = None
        return made

    def best(self) -> Schedule:
        """Returns the best schedule since `start`."""
        self._best = self._best or self._walk.best()
        return self._best

    @property
    def best_levels(self) -> tuple[float, ...]:
        """The value of that schedule."""
        if not self._walk.best_is_feasible:
            return (math.inf,) * len(self._shop.objective.levels)
        self._levels = self._levels or evaluate(self._shop, self.best())
        return self._levels

    @property
    def stagnation(self) -> int:
        """The number of moves since it was found."""
        return self._walk.stagnation

    @property
    def stuck(self) -> bool:
        """Whether nothing is left to gain in the current schedule."""
        return self._walk.stuck
