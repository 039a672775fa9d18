"""Fits the constants of the dispatching rules to the shop at hand.

How far to look ahead, or how much a setup should count, differs from shop to shop. One such change
affects every decision, so its gain does not shrink as the shop grows, as that of a move does.
"""

import math

import numpy as np
from numpy.typing import NDArray

from heurion import Rule
from heurion.problems.shop.dispatching.passes import dispatch, is_feasible
from heurion.problems.shop.model import Schedule, Shop
from heurion.problems.shop.objectives import evaluate

CHANGED = 3
"""How many constants a step changes, on average."""
SPREAD = 0.6
"""The standard deviation of the logarithm of a change's factor."""


class Fitting:
    """A hill climber over a factor for each constant of the rules `dispatch` and `machine`."""

    def __init__(
        self, shop: Shop, typical: Schedule, rules: tuple[Rule, Rule], rng: np.random.Generator
    ) -> None:
        self._shop, self._rules, self._rng = shop, rules, rng
        self._factors = np.ones(sum(len(rule.program.constants) for rule in rules))
        self._last_gain: NDArray[np.float64] | None = self._factors
        """The change to try again. The first step changes nothing."""
        self.levels: tuple[float, ...] = (math.inf,)
        self.best = typical

    def advance(self, steps: int) -> bool:
        """Makes a change, and keeps it if it gains. Returns whether it did."""
        change = self._draw() if self._last_gain is None else self._last_gain
        rule, routing = self._rules
        factors, split = self._factors * change, len(rule.program.constants)
        schedule = dispatch(
            self._shop, rule.scaled(factors[:split]), routing.scaled(factors[split:])
        )
        self._last_gain = None
        if (levels := evaluate(self._shop, schedule)) >= self.levels:
            return False
        if not is_feasible(self._shop, schedule):
            return False
        self.levels, self.best, self._factors = levels, schedule, factors
        self._last_gain = change if (change != 1).any() else None
        return True

    def follow(self, leader: "Fitting") -> None:
        """Takes over another's factors."""
        self.levels, self.best, self._factors = leader.levels, leader.best, leader._factors

    def _draw(self) -> NDArray[np.float64]:
        count = len(self._factors)
        change, changed = np.ones(count), min(1 + self._rng.poisson(CHANGED - 1), count)
        change[self._rng.permutation(count)[:changed]] = self._rng.lognormal(0, SPREAD, changed)
        return change
