"""Dispatching that keeps families together, with priorities that a hill climber tunes."""

import math

import numpy as np

from heurion import Rule
from heurion.plugins.shop_search.walker import Levels, Start
from heurion.problems.shop.arrays import Indices
from heurion.problems.shop.dispatching import DISPATCH, Dispatcher
from heurion.problems.shop.model import Shop
from heurion.problems.shop.objectives import evaluate

RULE = "def dispatch(setup, idle): return setup + idle"
"""A machine takes the operation that loses it the least time, even if it must wait for it."""
STRENGTHS = 0.01, 30.0
"""The range of the weights of the family's rank, the remaining work and the planned machine.
Their unit is the longest setup."""
REDRAW = 0.4
"""The chance that a step draws a new weight, instead of a new rank for one family."""


class BatchClimber:
    """Searches for an order of the families, and for how strictly the machines should follow it.

    One step changes the schedule of whole batches on all machines, which tabu search cannot do.
    """

    def __init__(
        self, shop: Shop, routing: Rule, option: Indices, rng: np.random.Generator
    ) -> None:
        """`option` is a balanced choice of machines, which dispatching may favour."""
        self._shop, self._rng = shop, rng
        self._dispatcher = Dispatcher(shop, DISPATCH.compile(RULE), routing)
        self._unplanned = option[shop.owner] != np.arange(shop.options)
        # An operation without a family has its job's, so that it feeds the batches in their order.
        of_job = np.maximum.reduceat(shop.family, shop.first_operation[:-1])[shop.job]
        self._family = np.where(shop.family, shop.family, of_job)
        remaining = shop.after(shop.shortest) + shop.shortest
        self._lateness = 1 - remaining / max(remaining.max(), 1)
        self._unit = max(int(shop.setup.max()), 1)
        self._rank = np.linspace(0, 1, shop.setup.shape[1])
        self._weights = np.full(3, STRENGTHS[0])
        self.levels: Levels = (math.inf,)
        self.best: Start | None = None

    def step(self) -> None:
        """Dispatches once with changed priorities, and keeps them if they are no worse."""
        rng, rank, weights = self._rng, self._rank.copy(), self._weights.copy()
        if rng.random() < REDRAW:
            weights[rng.integers(len(weights))] = np.exp(rng.uniform(*np.log(STRENGTHS)))
        else:
            rank[rng.choice(self._family)] = rng.random()
        by_rank, by_work, by_option = self._unit * weights
        self._dispatcher.bias = by_rank * rank[self._family] + by_work * self._lateness
        self._dispatcher.option_bias = by_option * self._unplanned
        self._dispatcher.run()
        schedule = self._dispatcher.schedule()
        if (levels := evaluate(self._shop, schedule)) <= self.levels:
            self._rank, self._weights = rank, weights
            self.levels, self.best = levels, Start.of(schedule)
